package store_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
)

// waiting starts a call in a synctest bubble, and returns once it is done or blocked.
func waiting[T any](call func() T) <-chan T {
	result := make(chan T, 1)
	go func() { result <- call() }()
	synctest.Wait()
	return result
}

func requireBlocked[T any](t *testing.T, result <-chan T) {
	t.Helper()
	synctest.Wait()
	require.Empty(t, result)
}

func TestWaitersAreServedInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStore(t, inred.Options{})
		var results []<-chan string
		for i := range 6 {
			results = append(results, waiting(func() string { return answer(s.BLPop(t.Context(), numbered("own", i), "queue", "queue")) }))
		}
		require.Equal(t, 3, must(s.RPush("queue", "a", "b", "c")))
		require.Zero(t, must(s.LLen("queue")), "the push serves them before it returns")
		must(s.RPush("own4", "d"))
		must(s.RPush("queue", "e", "f", "g"))
		for i, want := range [][2]string{{"queue", "a"}, {"queue", "b"}, {"queue", "c"}, {"queue", "e"}, {"own4", "d"}, {"queue", "f"}} {
			require.Equal(t, answer(want[0], want[1], nil), <-results[i])
		}
		require.Equal(t, []string{"g"}, must(s.LRange("queue", 0, -1)))
	})
}

func TestAWaiterWakesHoweverItsKeyComesToExist(t *testing.T) {
	lists := map[string]func(s *inred.Store) error{
		"Rename":    func(s *inred.Store) error { return s.Rename("source", "k") },
		"Copy":      func(s *inred.Store) error { return errorOf(s.Copy("source", "k", false)) },
		"LMove":     func(s *inred.Store) error { return errorOf(s.LMove("source", "k", inred.Left, inred.Left)) },
		"SortStore": func(s *inred.Store) error { return errorOf(s.SortStore("k", "source", inred.SortArgs{Alpha: true})) },
		"Restore":   func(s *inred.Store) error { return s.Restore("k", must(s.Dump("source")), inred.RestoreArgs{}) },
		"Atomic": func(s *inred.Store) error {
			return s.Atomic([]string{"k"}, func(tx *inred.Tx) error { return errorOf(tx.LPush("k", "v")) })
		},
		"after another type": func(s *inred.Store) error { return errors.Join(s.Set("k", "text"), s.Rename("source", "k")) },
		"after a flush":      func(s *inred.Store) error { return errors.Join(s.FlushAll(), errorOf(s.LPush("k", "v"))) },
	}
	for name, create := range lists {
		synctest.Test(t, func(t *testing.T) {
			s := newStore(t, inred.Options{})
			must(s.RPush("source", "v"))
			popped := waiting(func() string { return answer(s.BRPop(t.Context(), "k")) })
			require.NoError(t, create(s), name)
			require.Equal(t, answer("k", "v", nil), <-popped, name)
		})
	}
	source := inred.ZCombine{Keys: []string{"source"}}
	sortedSets := map[string]func(s *inred.Store) error{
		"ZIncrBy":     func(s *inred.Store) error { return errorOf(s.ZIncrBy("k", 1, "m")) },
		"ZUnionStore": func(s *inred.Store) error { return errorOf(s.ZUnionStore("k", source)) },
		"ZRangeStore": func(s *inred.Store) error { return errorOf(s.ZRangeStore("k", "source", inred.ByRank(0, -1))) },
	}
	for name, create := range sortedSets {
		synctest.Test(t, func(t *testing.T) {
			s := newStore(t, inred.Options{})
			must(s.ZAdd("source", inred.Z{Member: "m", Score: 1}))
			other := waiting(func() string { return answer(s.BLPop(t.Context(), "k")) })
			popped := waiting(func() string { return answer(s.BZPopMin(t.Context(), "k")) })
			require.NoError(t, create(s), name)
			require.Equal(t, answer("k", inred.Z{Member: "m", Score: 1}, nil), <-popped, name)
			requireBlocked(t, other)
		})
	}
}

func TestAnElementPassesAlongAChainOfMoves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStore(t, inred.Options{})
		for i := range 50 {
			waiting(func() string {
				return must(s.BLMove(t.Context(), numbered("q", i), numbered("q", (i+1)%50), inred.Left, inred.Right))
			})
		}
		must(s.LPush("q0", "v"))
		require.Equal(t, []string{"q0"}, must(s.Keys("*")), "it has gone all the way round")

		must(0, s.Set("text", "v"))
		refused := waiting(func() error { return errorOf(s.BLMove(t.Context(), "from", "text", inred.Left, inred.Left)) })
		next := waiting(func() string { return answer(s.BLMPop(t.Context(), inred.Left, 5, "from")) })
		must(s.RPush("from", "a", "b"))
		require.ErrorIs(t, <-refused, inred.ErrWrongType)
		require.Equal(t, answer("from", []string{"a", "b"}, nil), <-next)
	})
}

func TestWaitersSeeOnlyTheEndOfAnAtomic(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStore(t, inred.Options{})
		popped := waiting(func() string { return answer(s.BLPop(t.Context(), "k")) })
		require.NoError(t, s.Atomic([]string{"k"}, func(tx *inred.Tx) error {
			_, _, err := tx.BLPop(t.Context(), "k")
			require.ErrorIs(t, err, inred.ErrNotFound, "a Tx does not wait")
			must(tx.LPush("k", "v"))
			return errorOf(tx.Del("k"))
		}))
		requireBlocked(t, popped)
	})
}

func TestAWaitEndsWithItsContextOrItsStore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStore(t, inred.Options{})
		pop := func(ctx context.Context) error {
			_, _, err := s.BLPop(ctx, series("k", 100)...)
			return err
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		require.ErrorIs(t, pop(ctx), context.DeadlineExceeded)
		must(s.LPush("k7", "v"))
		require.NoError(t, pop(ctx), "what is there needs no wait")

		first, second := waiting(func() error { return pop(t.Context()) }), waiting(func() error { return pop(t.Context()) })
		require.NoError(t, s.Close())
		require.ErrorIs(t, <-first, inred.ErrClosed)
		require.ErrorIs(t, <-second, inred.ErrClosed)
	})
}

func TestACancelThatRacesAPushLosesNothing(t *testing.T) {
	s := newStore(t, inred.Options{})
	for range work(4000) {
		ctx, cancel := context.WithCancel(t.Context())
		var err error
		together(3, func(role int) {
			switch role {
			case 0:
				runtime.Gosched()
				cancel()
			case 1:
				must(s.LPush("b", "v"))
			default:
				_, _, err = s.BLPop(ctx, "a", "b")
			}
		})
		require.Equal(t, err != nil, must(s.Del("b")) == 1, err)
	}
}

func TestEachElementReachesOneOfManyWaiters(t *testing.T) {
	s, queues := newStore(t, inred.Options{MaxKeys: 100}), []string{"a", "b", "c"}
	elements := series("element", work(8000))
	ctx, finish := context.WithCancel(t.Context())
	defer finish()
	taken := make(chan string, len(elements))
	var consumers sync.WaitGroup
	for i := range 6 {
		consumers.Go(func() {
			// Only the impatient would recover from a lost wake-up, and they never ask for "c".
			for keys := queues[:2+i%2]; ctx.Err() == nil; {
				wait, cancel := context.WithTimeout(ctx, []time.Duration{20 * time.Microsecond, time.Hour}[i%2])
				if i == 0 {
					_, _ = s.BLMove(wait, "a", "c", inred.Left, inred.Right)
				} else if _, value, err := s.BLPop(wait, keys...); err == nil {
					taken <- value
				}
				cancel()
			}
		})
	}
	together(4, func(p int) {
		for i := p; i < len(elements); i += 4 {
			must(s.RPush(queues[i%3], elements[i]))
			runtime.Gosched()
		}
	})
	assert.Eventually(t, func() bool { return len(taken) == len(elements) }, time.Minute, time.Millisecond)
	finish()
	consumers.Wait()
	got := make([]string, len(taken))
	for i := range got {
		got[i] = <-taken
	}
	require.True(t, slices.Equal(sorted(elements), sorted(got)))
}
