package cache_test

import (
	"context"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/cache"
)

// storesWhile stores a value again and again, while a goroutine changes it.
func storesWhile[V any](t *testing.T, name string, bound int64, value V, change func(i int)) {
	t.Run(name, func(t *testing.T) {
		c := newCache(t, newStore(t, inred.Options{MaxMemory: bound}), cache.Options[V]{})
		var changes atomic.Int64
		together(2, func(worker int) {
			for i := 0; changes.Load() < 20_000; i++ {
				if worker == 0 {
					change(i)
					changes.Add(1)
				} else if !assert.NoError(t, c.Set("k", value)) {
					return
				}
			}
		})
	})
}

type table map[int]string

func (m table) change(i int) {
	m[i%500] = strconv.Itoa(i)
	delete(m, (i+250)%500)
}

type guarded[Guard any] struct {
	guard Guard
	data  table
	log   []string
}

func storesGuarded[Guard any](t *testing.T, name string, guard Guard) {
	g := &guarded[Guard]{guard: guard, data: table{}}
	storesWhile(t, name, 1<<30, g, func(i int) {
		g.data.change(i)
		g.log = append(g.log[:i%(len(g.log)+1)], "entry")
	})
}

func TestValuesThatChangeAreNotRead(t *testing.T) {
	type session struct {
		sync.Mutex
		data table
	}
	s := &session{data: table{}}
	storesWhile(t, "mutex", 1<<30, s, s.data.change)
	storesWhile(t, "in an interface", 1<<30, map[string]any{"s": s}, s.data.change)
	storesGuarded(t, "nested", struct{ mu [2]sync.RWMutex }{})
	storesGuarded(t, "pointer to a mutex", new(sync.Mutex))
	storesGuarded(t, "striped", make([]sync.Mutex, 4))
	storesGuarded[sync.Locker](t, "locker", new(sync.Mutex))
	storesGuarded(t, "channel", make(chan *int, 1))
	storesGuarded(t, "context", t.Context())

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	storesWhile(t, "bare context", 1<<30, []any{ctx}, func(int) {
		_, cancel := context.WithCancel(ctx)
		cancel()
	})
	rows := []table{{}, {}}
	storesWhile(t, "past the length", 1<<30, rows[:1], rows[1].change)
	storesWhile(t, "no bound", 0, rows, rows[1].change)
	var latest atomic.Value
	storesWhile(t, "atomic", 1<<30, &latest, func(i int) { latest.Store(table{i: "x"}) })
}

func TestMarkersAndCountersAreNoLocks(t *testing.T) {
	type message struct {
		_    [0]sync.Mutex
		hits atomic.Int64
		rows []string
	}
	matchesHeap(t, "message", func() *message {
		m := &message{rows: []string{text(3000)}}
		m.hits.Add(1)
		return m
	})
	type page struct {
		sync.Mutex
		body  []byte
		index map[int]int
	}
	matchesHeap(t, "a lock's own fields count", func() *page { return &page{body: make([]byte, 3000), index: map[int]int{1: 1}} })
}

func TestABoundThatComesLaterCountsEarlierValues(t *testing.T) {
	store := newStore(t, inred.Options{})
	c := newCache(t, store, cache.Options[*User]{})
	for i := range 1000 {
		require.NoError(t, c.Set(strconv.Itoa(i), &User{Name: text(10_000)}))
	}
	require.NoError(t, store.SetMaxMemory(1<<20))
	require.NoError(t, c.Set("next", new(User)))
	assert.InDelta(t, 95, store.Stats().Keys, 10)
}
