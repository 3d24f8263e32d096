package store_test

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/engine/evict/evicttest"
)

// The policy's own tests run these loads too. Here they show that the store
// tells it of sizes and misses, whichever command is used.

func TestSmallHotKeysOutlastLargeValues(t *testing.T) {
	text := strings.Repeat("v", evicttest.MaxValue)
	for name, setLarge := range map[string]func(s *inred.Store, key string, size int){
		"strings": func(s *inred.Store, key string, size int) { must(0, s.Set(key, text[:size])) },
		"growing lists": func(s *inred.Store, key string, size int) {
			must(s.RPush(key, "first"))
			must(s.Expire(key, time.Hour))
			for range size / 10_000 {
				must(s.RPush(key, text[:10_000]))
			}
		},
	} {
		load := evicttest.LargeScan(20_000, 100, 100)
		s := newStore(t, inred.Options{MaxMemory: int64(load.Bytes)})
		require.Greater(t, load.Run(evicttest.Cache{
			Get: func(id int) bool { return errorOf(s.Get(numbered("key", id))) == nil },
			Set: func(id, size int) {
				if size > evicttest.SmallValue {
					setLarge(s, numbered("key", id), size)
				} else {
					must(0, s.Set(numbered("key", id), text[:size]))
				}
			},
		}), 99.0, name)
	}
}

func TestCodesAreThereWhenGetDelComes(t *testing.T) {
	load := evicttest.ReadOnce(2800, 10, 500)
	s := newStore(t, inred.Options{MaxKeys: load.Keys})
	require.Greater(t, load.Run(evicttest.Cache{
		Get: func(id int) bool {
			get := s.Get
			if id >= 50*load.Keys {
				get = s.GetDel
			}
			return !errors.Is(errorOf(get(numbered("key", id))), inred.ErrNotFound)
		},
		Set: func(id, _ int) { must(0, s.Set(numbered("key", id), "v")) },
	}), 90.0)
}

// The policy sizes a collection that another goroutine may be changing.
func TestLargeCollectionsAreEvictedBesideTheirWriters(t *testing.T) {
	const bound = 1 << 20
	s, item := newStore(t, inred.Options{MaxMemory: bound}), strings.Repeat("v", 4000)
	setAll(t, s, series("small", 4000), 0)
	var wg sync.WaitGroup
	for g := range 3 {
		wg.Go(func() {
			for i := range 1000 {
				key := numbered("list", (i+g)%200)
				must(s.RPush(key, item))
				must(s.Expire(key, time.Hour))
			}
		})
	}
	wg.Wait()
	require.Positive(t, s.Stats().Evicted)
}
