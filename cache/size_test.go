package cache_test

import (
	"context"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/cache"
	"github.com/inred-go/inred/test/heaptest"
)

// matchesHeap fills a cache, and compares the store's count with the runtime's.
func matchesHeap[V any](t *testing.T, name string, build func() V) {
	t.Run(name, func(t *testing.T) {
		store := newStore(t, inred.Options{MaxMemory: 1 << 30})
		c := newCache(t, store, cache.Options[V]{})
		before, counted := heaptest.Live(), int64(0)
		for i := 0; counted < 4<<20; i++ {
			require.NoError(t, c.Set(strconv.Itoa(i)+strings.Repeat("k", i%128), build()))
			if i%32 == 0 {
				counted = store.Stats().Bytes
			}
		}
		ratio := float64(store.Stats().Bytes) / float64(heaptest.Live()-before)
		t.Logf("%.2f of the heap", ratio)
		assert.InDelta(t, 1.05, ratio, 0.1)
	})
}

type node struct {
	next, previous *node
	label          string
}

func ring(n int) *node {
	first := &node{label: text(20)}
	last := first
	for range n - 1 {
		last.next = &node{previous: last, label: text(20)}
		last = last.next
	}
	last.next, first.previous = first, last
	return first
}

func text(n int) string { return strings.Repeat("x", n) }

func TestEstimateMatchesTheHeap(t *testing.T) {
	matchesHeap(t, "int", func() int { return 1 })
	matchesHeap(t, "array", func() (a [700]byte) { return a })
	matchesHeap(t, "struct", func() User { return User{Name: text(100)} })
	matchesHeap(t, "time", func() *time.Time { now := time.Now(); return &now })
	matchesHeap(t, "spare capacity", func() []string { return append(make([]string, 0, 60), text(50)) })
	matchesHeap(t, "bytes twice", func() [2][]byte { b := make([]byte, 10, 3000); return [2][]byte{b, b} })
	matchesHeap(t, "cycle", func() *node { return ring(30) })
	matchesHeap(t, "channel", func() chan int { return make(chan int, 100) })
	matchesHeap(t, "document", func() any {
		m := map[string]any{text(16): []any{text(300), User{Name: text(40)}, new(User)}}
		m[text(32)] = m
		return m
	})
	matchesHeap(t, "large elements", func() map[int][200]byte { return map[int][200]byte{1: {}, 2: {}} })
	for _, n := range []int{0, 8, 9, 14, 15, 100, 700, 2500} {
		matchesHeap(t, "map of "+strconv.Itoa(n), func() map[int32]string {
			m := make(map[int32]string)
			for i := range n {
				m[int32(i)] = text(16)
			}
			return m
		})
	}
}

func TestSizeIsNeverSilentlyZero(t *testing.T) {
	store := newStore(t, inred.Options{MaxMemory: 1 << 20})
	opaque := newCache(t, store, cache.Options[func()]{
		Load: func(context.Context, string) (func(), time.Duration, error) { return runtime.GC, 0, nil },
	})
	require.ErrorIs(t, opaque.Set("k", runtime.GC), cache.ErrUnsized)
	fails(t, opaque, "k", cache.ErrUnsized)
	require.ErrorIs(t, newCache(t, store, cache.Options[*node]{}).Set("k", ring(200_000)), inred.ErrOutOfMemory)

	sized := newCache(t, store, cache.Options[int]{
		Size: func(n int) int { return n },
		Load: func(context.Context, string) (int, time.Duration, error) { return 2 << 20, 0, nil },
	})
	require.ErrorIs(t, sized.Set("k", -1), inred.ErrInvalid)
	require.ErrorIs(t, sized.Set("k", 1<<30), inred.ErrTooLarge)
	gets(t, sized, "too large to keep", 2<<20)
	assert.EqualValues(t, 1, sized.Stats().Discarded)
	for i := range 100 {
		require.NoError(t, sized.Set(strconv.Itoa(i), 100_000))
	}
	assert.EqualValues(t, 10, store.Stats().Keys)
}
