package store_test

import (
	"context"
	"errors"
	"io"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/bitmap"
	"github.com/inred-go/inred/cache"
	"github.com/inred-go/inred/internal/bridge"
)

func TestTheStoreWorksInsideAtomicOnAllButItsKeys(t *testing.T) {
	s, others := newStore(t, inred.Options{MaxKeys: 2000}), series("other", 500) // some in every shard
	names := must(cache.New(s, cache.Options[string]{
		Load: func(_ context.Context, key string) (string, time.Duration, error) {
			value, err := s.Get(key)
			return value, 0, err
		},
	}))
	must(0, s.Set("own", "before"))
	require.NoError(t, s.Atomic([]string{"own"}, func(tx *inred.Tx) error {
		require.ErrorIs(t, errorOf(s.Get("own")), inred.ErrDeadlock, "before any write")
		must(0, tx.Set("own", "after"))
		for _, key := range others {
			must(0, s.Set(key, key))
			require.Equal(t, key, must(names.Get(t.Context(), key)))
			must(0, s.Atomic([]string{key}, doNothing))
		}
		require.EqualValues(t, 1+2*len(others), s.Stats().Keys)
		require.Equal(t, len(others), must(s.DelPrefix("other")))
		must(s.Save(io.Discard))
		must(s.Events(inred.EventArgs{})).Close()

		for name, err := range map[string]error{
			"Get":                   errorOf(s.Get("own")),
			"Set":                   s.Set("own", "v"),
			"MGet":                  errorOf(s.MGet("other", "own")),
			"SUnion":                errorOf(s.SUnion("own")),
			"Atomic":                s.Atomic([]string{"own"}, doNothing),
			"AtomicAll":             s.AtomicAll(doNothing),
			"FlushAll":              s.FlushAll(),
			"Close":                 s.Close(),
			"a loader":              errorOf(names.Get(context.Background(), "own")),
			"a loader's goroutine ": errorOf(names.Get(t.Context(), "own")),
		} {
			assert.ErrorIs(t, err, inred.ErrDeadlock, name)
		}
		return nil
	}))
	require.Equal(t, "after", must(s.Get("own")))
}

func TestACycleOfHoldsIsAnError(t *testing.T) {
	const n = 3
	s, keys := newStore(t, inred.Options{}), series("key", n)
	var inside, refused atomic.Int32
	together(n, func(i int) {
		err := s.Atomic(keys[i:i+1], func(*inred.Tx) error {
			for inside.Add(1); inside.Load() < n; {
				runtime.Gosched()
			}
			return s.Set(keys[(i+1)%n], "v")
		})
		if errors.Is(err, inred.ErrDeadlock) {
			refused.Add(1)
		} else {
			assert.NoError(t, err)
		}
	})
	require.EqualValues(t, 1, refused.Load())
}

// hold runs steps in an Atomic that goes on until release is called.
func hold(s *inred.Store, keys []string, steps func(*inred.Tx)) (release func()) {
	held, end, ended := make(chan struct{}), make(chan struct{}), make(chan error)
	go func() {
		ended <- s.Atomic(keys, func(tx *inred.Tx) error {
			steps(tx)
			close(held)
			<-end
			return nil
		})
	}()
	<-held
	return func() {
		close(end)
		must(0, <-ended)
	}
}

func TestBackgroundWorkComesBackForAHeldKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		heard := make(chan inred.Removal, 100)
		s := newStore(t, inred.Options{MaxKeys: 3, OnRemove: func(r inred.Removal) { heard <- r }})
		must(0, s.SetEx("dying", "v", time.Second))
		moved := make(chan string, 2)
		for range 2 {
			go func() { moved <- must(s.BLMove(t.Context(), "jobs", "doing", inred.Left, inred.Left)) }()
			synctest.Wait()
		}

		release := hold(s, []string{"dying", "doing"}, func(*inred.Tx) {})
		must(s.RPush("jobs", "first", "second"))
		time.Sleep(time.Minute)
		synctest.Wait()
		require.Empty(t, moved)
		require.Empty(t, heard)
		require.Equal(t, []string{"jobs"}, must(s.Keys("*")))
		require.Equal(t, 1, must(s.DBSize()))

		release()
		time.Sleep(time.Minute)
		require.ElementsMatch(t, []string{"first", "second"}, []string{<-moved, <-moved})
		require.EqualValues(t, 1, s.Stats().Expired)

		keys := series("key", 4)
		release = hold(s, keys, func(tx *inred.Tx) {
			for _, key := range keys {
				must(0, tx.Set(key, "v"))
			}
		})
		setAll(t, s, series("other", 20), 0)
		release()
		require.Equal(t, len(keys), must(s.Exists(keys...)))
	})
}

func TestAListenerNeverRunsInsideAHold(t *testing.T) {
	var s *inred.Store
	seen := make(chan error, 1)
	s = newStore(t, inred.Options{OnRemove: func(inred.Removal) { seen <- errorOf(s.Incr("own")) }})
	must(0, s.Set("other", "v"))
	require.NoError(t, s.Atomic([]string{"own"}, func(*inred.Tx) error { return errorOf(s.Del("other")) }))
	require.NoError(t, <-seen)
}

func TestAWaiterIsNotStarvedByHoldsInALoop(t *testing.T) {
	s := newStore(t, inred.Options{})
	var stopped atomic.Bool
	together(3, func(i int) {
		for i > 0 && !stopped.Load() {
			must(0, s.Atomic([]string{numbered("k", i)}, func(*inred.Tx) error {
				time.Sleep(time.Millisecond)
				return nil
			}))
		}
		for round := 0; i == 0 && round < 10; round++ {
			must(s.Incr("k1"))
			must(0, s.MSet("k1", "0", "k2", "0"))
			must(0, s.AtomicAll(doNothing))
		}
		stopped.Store(true)
	})
}

func TestLongReadsAndUnionsSeeOneInstant(t *testing.T) {
	const n = 3000 // enough for a union to hold its keys, and a writer to wait for a reader
	s, members := newStore(t, inred.Options{}), series("member", n)
	must(s.SAdd("a", members...))
	must(s.SAdd("b", "spare"))
	defer meanwhile(func(round int) {
		member := members[round%n]
		must(s.SMove("a", "b", member))
		_ = s.Atomic([]string{"a", "b"}, func(tx *inred.Tx) error {
			must(tx.SRem("b", member))
			must(tx.SAdd("a", member))
			return nil
		})
		must(s.SAdd("a", "extra1", "extra2"))
		must(s.SRem("a", "extra1", "extra2"))
	})()
	together(3, func(i int) {
		for range work(60) {
			assert.Contains(t, []int{n + 1, n + 3}, len(must(s.SUnion("a", "b"))))
			assert.Contains(t, []int{n + 1, n + 3}, must(s.SUnionStore(numbered("union", i), "a", "b")))
			assert.Contains(t, []int{n - 1, n, n + 2}, len(must(s.SMembers("a"))))
		}
	})
}

func TestAWaiterForAHeldKeyHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStore(t, inred.Options{})
		moved := make(chan string)
		go func() { moved <- must(s.BLMove(t.Context(), "jobs", "held", inred.Left, inred.Left)) }()
		synctest.Wait()
		require.NoError(t, s.Atomic([]string{"held"}, func(*inred.Tx) error {
			must(s.RPush("jobs", "first", "second"))
			_, _, err := s.BLPop(t.Context(), "jobs")
			return err
		}))
		require.Equal(t, "second", <-moved)
	})
}

func TestASaveThatWaitsForAHoldLetsItsOwnerTry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, saved := newStore(t, inred.Options{}), make(chan error)
		require.ErrorIs(t, s.AtomicAll(func(*inred.Tx) error {
			go func() { saved <- errorOf(s.Save(io.Discard)) }()
			synctest.Wait()
			return errorOf(s.Save(io.Discard))
		}), inred.ErrDeadlock)
		require.NoError(t, <-saved)
	})
}

func TestUnionsInALoopStarveNoWriter(t *testing.T) {
	s := newStore(t, inred.Options{})
	must(s.SAdd("a", series("member", 5000)...))
	for range 3 {
		defer meanwhile(func(int) { must(s.SUnion("a", "b")) })()
	}
	for _, member := range series("late", 10) {
		require.Equal(t, 1, must(s.SAdd("a", member)))
	}
}

func TestAMoveThatWaitsForASlowReaderHoldsUpNoOtherKey(t *testing.T) {
	s := newStore(t, inred.Options{})
	must(s.RPush("source", "a", "b"))
	must(s.LLen("source"))
	reading := must(bridge.Scope(s).Read("source"))
	moved := make(chan string)
	go func() { moved <- must(s.LMove("source", "target", inred.Left, inred.Left)) }()
	for range 20 {
		time.Sleep(time.Millisecond)
		setAll(t, s, series("other", 500), 0)
	}
	reading.End()
	require.Equal(t, "a", <-moved)
}

func TestBitOpOfLargeValues(t *testing.T) {
	const size = 3 << 20
	s := newStore(t, inred.Options{CountHits: true})
	must(0, s.Set("ones", strings.Repeat("\xff", size)))
	must(s.SetBit("few", 8*size+3, true))
	require.Equal(t, size+1, must(s.BitOp(bitmap.Xor, "few", "ones", "few")))
	require.EqualValues(t, 2, s.Stats().Hits)
	require.Equal(t, strings.Repeat("\xff", size)+"\x10", must(s.Get("few")))
}
