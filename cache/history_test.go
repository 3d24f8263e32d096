package cache_test

import (
	"context"
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/cache"
)

type verb int

const (
	get verb = iota
	set
	del
	peek
)

// A call is one step of a history of one key. Zero stands for absence, loads
// return positive values that are all different, and Set stores negative ones.
type call struct {
	verb       verb
	value      int
	start, end int64
}

// A point is a set of calls that have taken effect, and what they left.
type point struct {
	taken  uint32
	value  int
	loaded uint64 // the loads that have been used
}

// step applies a call to a cache in which a load and its storing are one instant.
func (p point) step(c call) (point, bool) {
	switch {
	case c.verb == set || c.verb == del:
		p.value = c.value
	case c.verb == get && p.value == 0 && c.value > 0 && p.loaded&(1<<c.value) == 0:
		p.value, p.loaded = c.value, p.loaded|1<<c.value
	default:
		return p, p.value == c.value
	}
	return p, true
}

// linearizable searches for an order of the calls that respects their times.
func linearizable(history []call, from point, failed map[point]bool) bool {
	if from.taken == 1<<len(history)-1 {
		return true
	}
	if failed[from] {
		return false
	}
	horizon := int64(1 << 62)
	for i, c := range history {
		if from.taken&(1<<i) == 0 {
			horizon = min(horizon, c.end)
		}
	}
	for i, c := range history {
		if next, ok := from.step(c); ok && from.taken&(1<<i) == 0 && c.start < horizon {
			if next.taken |= 1 << i; linearizable(history, next, failed) {
				return true
			}
		}
	}
	failed[from] = true
	return false
}

func TestCheckerRefusesALoadThatComesBack(t *testing.T) {
	history := []call{{get, 1, 1, 6}, {set, -1, 2, 3}, {peek, -1, 7, 8}}
	assert.True(t, linearizable(history, point{}, map[point]bool{}))
	history[2].value = 1
	assert.False(t, linearizable(history, point{}, map[point]bool{}))
}

func TestLinearizable(t *testing.T) {
	const workers, each = 4, 6
	var clock, loads atomic.Int64
	store := newStore(t, inred.Options{})
	c := newCache(t, store, cache.Options[int]{Load: func(context.Context, string) (int, time.Duration, error) {
		runtime.Gosched()
		return int(loads.Add(1)), 0, nil
	}})
	r, contexts := rand.New(rand.NewPCG(1, 2)), []context.Context{context.Background(), t.Context()}
	for range 2000 {
		require.NoError(t, c.Delete("k"))
		loads.Store(0)
		history := make([]call, workers*each)
		for i := range history {
			history[i].verb = [...]verb{get, get, get, set, del, del, peek}[r.IntN(7)]
		}
		together(workers, func(worker int) {
			for i := worker * each; i < (worker+1)*each; i++ {
				var err error
				call := &history[i]
				call.start = clock.Add(1)
				switch call.verb {
				case get:
					call.value, err = c.Get(contexts[i%2], "k")
				case set:
					call.value = -1 - i
					err = c.Set("k", call.value)
				case del:
					_, err = store.Del(c.Key("k"))
				default:
					call.value, _ = c.Peek("k")
				}
				call.end = clock.Add(1)
				assert.NoError(t, err)
				runtime.Gosched()
			}
		})
		require.True(t, linearizable(history, point{}, map[point]bool{}), "%v", history)
	}
	assert.Positive(t, c.Stats().Discarded, "some loads were overtaken")
}

// The order that the docs teach: change the source, then delete the key.
func TestNoReadIsOlderThanTheLastDelete(t *testing.T) {
	var version, published atomic.Int64
	c := newCache(t, newStore(t, inred.Options{}), cache.Options[int64]{Load: func(context.Context, string) (int64, time.Duration, error) {
		defer runtime.Gosched()
		return version.Load(), 0, nil
	}})
	together(5, func(worker int) {
		for i := range 3000 {
			if worker == 0 {
				v, forget := version.Add(1), c.Clear
				if i%16 != 0 {
					forget = func() error { return c.Delete("k") }
				}
				assert.NoError(t, forget())
				published.Store(v)
			} else {
				least := published.Load()
				if got, err := c.Get(t.Context(), "k"); err != nil || got < least {
					t.Errorf("got version %d and error %v after %d", got, err, least)
					return
				}
			}
			runtime.Gosched()
		}
	})
}
