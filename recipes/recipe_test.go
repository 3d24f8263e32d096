package recipes_test

import (
	"errors"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/recipes"
)

const bound = 256 << 10

func newStore(t testing.TB, maxMemory int64) *inred.Store {
	t.Helper()
	store, err := inred.New(inred.Options{MaxMemory: maxMemory, Pinned: []string{"r:", "ballast:"}})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, store.Close()) })
	return store
}

// churn returns a function that writes a new key, so that a bounded store keeps evicting.
func churn(t *testing.T, store *inred.Store, worker int) func() {
	n, value := 0, strings.Repeat("x", bound/64)
	return func() {
		n++
		if err := store.Set("copy:"+strconv.Itoa(worker)+":"+strconv.Itoa(n), value); !errors.Is(err, inred.ErrOutOfMemory) {
			assert.NoError(t, err)
		}
	}
}

// overfill leaves the store with far more pinned data than its bound.
func overfill(t *testing.T, store *inred.Store) {
	t.Helper()
	require.NoError(t, store.Set("ballast:1", "x"))
	require.NoError(t, store.SetMaxMemory(1))
	require.ErrorIs(t, store.Atomic([]string{"k"}, func(*inred.Tx) error { return nil }), inred.ErrOutOfMemory)
}

func together(n int, work func(worker int)) {
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { work(i) })
	}
	wg.Wait()
}

func TestRecipesRefuseKeysThatCouldBeEvicted(t *testing.T) {
	store := newStore(t, bound)
	_, err := recipes.NewLocker(store, "loose")
	require.ErrorIs(t, err, recipes.ErrNotPinned)
	require.ErrorContains(t, err, `add "loose:" to`)
	_, err = recipes.NewLimiter(store, "loose", recipes.LimiterOptions{Rate: 1})
	require.ErrorIs(t, err, recipes.ErrNotPinned)
	_, err = recipes.NewQueue(store, "loose", recipes.QueueOptions{})
	require.ErrorIs(t, err, recipes.ErrNotPinned)
	_, err = recipes.NewLocker(nil, "r")
	require.ErrorIs(t, err, inred.ErrInvalid)
}

func TestAStoreThatCannotEvictNeedsNoPins(t *testing.T) {
	for _, opts := range []inred.Options{{}, {Policy: inred.AllKeysLRU}, {MaxMemory: bound, MaxKeys: 100, Policy: inred.NoEviction}} {
		store := must(inred.New(opts))
		must(must(recipes.NewLocker(store, "r")).TryAcquire("a", time.Minute))
		assert.True(t, must(must(recipes.NewLimiter(store, "r", recipes.LimiterOptions{Rate: 1})).Allow("a")).Allowed)
		must(newQueue(t, store, 0).Push("job", 0))
		require.ErrorContains(t, errors.Join(store.SetPolicy(inred.AllKeysLRU), store.SetMaxMemory(1)), `"r:" must not be evicted`)
		require.NoError(t, errors.Join(store.SetPolicy(inred.NoEviction), store.SetMaxMemory(1)))
		assert.Equal(t, "job", must(newQueue(t, store, 0).TryClaim()).Payload)
		assert.Zero(t, store.Stats().Evicted)
		require.NoError(t, store.Close())
	}
	_, err := recipes.NewQueue(must(inred.New(inred.Options{MaxKeys: 100})), "r", recipes.QueueOptions{})
	require.ErrorIs(t, err, recipes.ErrNotPinned)
}

func TestAKeyOfAnotherTypeChangesNothing(t *testing.T) {
	for _, key := range []string{"r:due", "r:jobs", "r:clock", "r:fence", "r:lock:a", "r:keys", "r:shared"} {
		store := newStore(t, 0)
		must(store.RPush(key, "x"))
		_, pushErr := newQueue(t, store, 0).Push("job", 0)
		_, lockErr := newLocker(t, store).TryAcquire("a", time.Minute)
		_, limitErr := newLimiter(t, store, recipes.LimiterOptions{Rate: 1}).Allow("a")
		require.ErrorIs(t, errors.Join(pushErr, lockErr, limitErr), inred.ErrWrongType, key)
		for written, err := range map[string]error{"r:due": pushErr, "r:jobs": pushErr, "r:lock:a": lockErr, "r:keys": limitErr} {
			assert.Equal(t, err == nil || written == key, len(must(store.Keys(written))) == 1, "%s with a list at %s", written, key)
		}
	}
}
