package recipes_test

import (
	"errors"
	"strconv"
	"strings"
	"sync"
	"testing"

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
	store := newStore(t, 0)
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
