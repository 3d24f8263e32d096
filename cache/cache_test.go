package cache_test

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"math"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/bloom"
	"github.com/inred-go/inred/cache"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

var errSource = errors.New("the source is down")

func newStore(t testing.TB, opts inred.Options) *inred.Store {
	t.Helper()
	store, err := inred.New(opts)
	require.NoError(t, err)
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func newCache[V any](t testing.TB, store *inred.Store, opts cache.Options[V]) *cache.Cache[V] {
	t.Helper()
	c, err := cache.New(store, opts)
	require.NoError(t, err)
	return c
}

// A source answers each load with its number, after a delay, or with an error.
type source struct {
	calls atomic.Int64
	delay time.Duration
	ttl   time.Duration
	err   atomic.Pointer[error]
}

func (s *source) fail(err error) { s.err.Store(&err) }

func (s *source) load(ctx context.Context, _ string) (int, time.Duration, error) {
	n := int(s.calls.Add(1))
	if s.delay > 0 {
		select {
		case <-time.After(s.delay):
		case <-ctx.Done():
			return 0, 0, ctx.Err()
		}
	}
	if err := s.err.Load(); err != nil && *err != nil {
		return 0, 0, *err
	}
	return n, s.ttl, nil
}

// open returns a cache over the source, in a new store that counts hits.
func (s *source) open(t testing.TB, opts cache.Options[int]) (*cache.Cache[int], *inred.Store) {
	t.Helper()
	store := newStore(t, inred.Options{CountHits: true})
	opts.Load = s.load
	return newCache(t, store, opts), store
}

func gets[V any](t *testing.T, c *cache.Cache[V], key string, want V) {
	t.Helper()
	got, err := c.Get(t.Context(), key)
	if assert.NoError(t, err) {
		assert.Equal(t, want, got)
	}
}

func fails[V any](t *testing.T, c *cache.Cache[V], key string, want error) {
	t.Helper()
	_, err := c.Get(t.Context(), key)
	assert.ErrorIs(t, err, want)
}

func together(n int, work func(worker int)) {
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { work(i) })
	}
	wg.Wait()
}

func TestNewRefusesNonsense(t *testing.T) {
	store, load := newStore(t, inred.Options{}), new(source).load
	newCache(t, store, cache.Options[string]{Namespace: "taken"})
	for i, opts := range []cache.Options[int]{
		{Namespace: "taken"}, {Namespace: "a:b"}, {Codec: cache.JSON[int]{}}, {TTL: -1}, {MaxLoads: -1},
		{Jitter: 1.1}, {Jitter: math.NaN()}, {StaleFor: 1}, {RefreshAhead: 1}, {StaleFor: -1, Load: load},
		{Sliding: true, RefreshAhead: 1, Load: load}, {Filter: new(bloom.Filter)},
	} {
		_, err := cache.New(store, opts)
		require.ErrorIs(t, err, inred.ErrInvalid, "case %d", i)
	}
	_, err := cache.New(nil, cache.Options[int]{})
	require.ErrorIs(t, err, inred.ErrInvalid)
	require.NoError(t, store.Close())
	_, err = cache.New(store, cache.Options[int]{})
	require.ErrorIs(t, err, inred.ErrClosed)
}

func TestCachesKeepApart(t *testing.T) {
	store := newStore(t, inred.Options{})
	var caches []*cache.Cache[int]
	for _, namespace := range []string{"", "", "a", "ab", "1"} {
		caches = append(caches, newCache(t, store, cache.Options[int]{Namespace: namespace}))
	}
	keys := []string{"b:c"}
	for n := range 200 { // every size of entry
		keys = append(keys, strings.Repeat("k", n))
	}
	for i, c := range caches {
		for j, key := range keys {
			require.NoError(t, c.Set(key, 1000*i+j))
		}
	}
	for i, c := range caches {
		want := make(map[string]int)
		for j, key := range keys {
			want[key] = 1000*i + j
			gets(t, c, key, want[key])
		}
		require.Equal(t, want, maps.Collect(c.All()))
		require.NoError(t, c.DeletePrefix("kk"))
		require.NoError(t, c.Delete("k", "missing"))
		require.NoError(t, c.Delete())
		require.Equal(t, map[string]int{"": want[""], "b:c": want["b:c"]}, maps.Collect(c.All()))
		require.NoError(t, c.Clear())
		fails(t, c, "b:c", cache.ErrNotFound)
	}
	assert.Zero(t, store.Stats().Keys)
}

func TestValuesAreKeysOfTheStore(t *testing.T) {
	var removals []inred.Removal
	store := newStore(t, inred.Options{MaxKeys: 1, CountHits: true, OnRemove: func(r inred.Removal) { removals = append(removals, r) }})
	c := newCache(t, store, cache.Options[*User]{Namespace: "u"})
	ada := &User{Name: "Ada"}
	require.ErrorIs(t, c.SetEx("1", ada, 0), inred.ErrInvalidTTL)
	require.NoError(t, c.Set("1", ada))
	got, err := c.Get(t.Context(), "1")
	require.NoError(t, err)
	assert.Same(t, ada, got)
	fails(t, c, "2", cache.ErrNotFound)
	assert.Equal(t, cache.Stats{Hits: 1, Misses: 1}, c.Stats())
	assert.InDelta(t, 0.5, c.Stats().HitRatio(), 0)
	assert.Equal(t, [2]int64{1, 1}, [2]int64{store.Stats().Hits, store.Stats().Misses})

	_, err = store.Get("u:1")
	require.ErrorIs(t, err, inred.ErrWrongType)
	require.NoError(t, store.Rename("u:1", "u:2"))
	gets(t, c, "2", ada)
	removals = nil
	require.NoError(t, store.Set("u:3", "text"))
	assert.Equal(t, []inred.Removal{{Key: "u:2", Cause: inred.Evicted, Type: inred.TypeValue}}, removals)
	fails(t, c, "3", inred.ErrWrongType)
}

func TestLoopBodyMayUseTheCache(t *testing.T) {
	c := newCache(t, newStore(t, inred.Options{}), cache.Options[int]{})
	for i := range 2000 {
		require.NoError(t, c.Set(strconv.Itoa(i), i))
	}
	for range c.All() {
		break
	}
	seen := 0
	for key := range c.All() {
		require.NoError(t, c.Delete(key))
		seen++
	}
	assert.Equal(t, 2000, seen)
}

// A miss allocates, so this also shows that a hit finds names of every length.
func TestHitAllocatesNothing(t *testing.T) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	for i := 1; i < 36; i++ {
		c, _ := new(source).open(t, cache.Options[int]{Namespace: letters[:i]})
		for j := range 52 {
			assert.Zero(t, testing.AllocsPerRun(3, func() { _, _ = c.Get(context.Background(), letters[52-j:]) }), "%d+%d bytes", i, j)
		}
	}
	for _, opts := range []cache.Options[int]{{}, {TTL: time.Hour}, {TTL: time.Hour, Sliding: true}, {TTL: time.Hour, StaleFor: time.Hour, RefreshAhead: time.Minute}} {
		c, _ := new(source).open(t, opts)
		for _, key := range []string{"k", strings.Repeat("k", 60), strings.Repeat("k", 5000)} {
			ctx := t.Context()
			assert.Zero(t, testing.AllocsPerRun(100, func() { _, _ = c.Get(ctx, key) }), "key of %d", len(key))
		}
	}
}

func TestSaveAndLoad(t *testing.T) {
	saved, restored := newStore(t, inred.Options{}), newStore(t, inred.Options{})
	users := cache.Options[User]{Namespace: "u", Codec: cache.JSON[User]{}, TTL: time.Hour}
	before := newCache(t, saved, users)
	require.NoError(t, before.Set("1", User{"Ada", 36}))
	require.NoError(t, before.Set("2", User{"Alan", 41}))
	require.NoError(t, newCache(t, saved, cache.Options[string]{Namespace: "changed", Codec: cache.JSON[string]{}}).Set("1", "text"))
	require.NoError(t, newCache(t, saved, cache.Options[int]{}).Set("1", 1))
	var file bytes.Buffer
	progress, err := saved.Save(&file)
	require.NoError(t, err)
	assert.Equal(t, [2]int64{3, 1}, [2]int64{progress.Keys, progress.Skipped})

	_, err = restored.Load(&file)
	require.NoError(t, err)
	after := newCache(t, restored, users)
	gets(t, after, "1", User{"Ada", 36})
	assert.Equal(t, maps.Collect(before.All()), maps.Collect(after.All()))
	want, _ := saved.ExpireTime("u:1")
	got, err := restored.ExpireTime("u:1")
	require.NoError(t, err)
	assert.Equal(t, want, got)
	gets(t, newCache(t, restored, cache.Options[int]{Namespace: "changed", Codec: cache.JSON[int]{}, Load: new(source).load}), "1", 1)
}

type journal struct {
	strings.Builder
	err error
}

func (j *journal) Append(commands []byte) uint64 { j.Write(commands); return 0 }
func (j *journal) Await(uint64) error            { return nil }
func (j *journal) Err() error                    { return j.err }
func (j *journal) Close() error                  { return nil }

func TestLog(t *testing.T) {
	store, log := newStore(t, inred.Options{}), new(journal)
	require.NoError(t, bridge.Scope(store).Keyspace().Replay(func() (keyspace.Journal, error) { return log, nil }))
	coded := newCache(t, store, cache.Options[float64]{Namespace: "c", Codec: cache.JSON[float64]{}})
	require.NoError(t, coded.Set("1", 1.5))
	require.ErrorContains(t, coded.Set("1", math.NaN()), "encoding a value")
	gets(t, coded, "1", 1.5)
	assert.Equal(t, 1, strings.Count(log.String(), "RESTORE"))

	bare := newCache(t, store, cache.Options[int]{Namespace: "b", Load: new(source).load})
	require.NoError(t, store.Set("b:1", "old"))
	log.Reset()
	require.NoError(t, bare.Set("1", 1))
	gets(t, bare, "2", 1)
	assert.Equal(t, "*2\r\n$3\r\nDEL\r\n$3\r\nb:1\r\n", log.String())

	log.err = errors.New("the disk is full")
	gets(t, bare, "3", 2)
	gets(t, bare, "3", 3)
	require.ErrorIs(t, bare.Set("3", 0), inred.ErrLogFailed)
}
