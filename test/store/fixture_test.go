package store_test

import (
	"errors"
	"flag"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/test/storetest"
)

var long = flag.Bool("long", false, "give the random and concurrent tests twenty times the work")

// work scales a number of steps to the kind of run.
func work(steps int) int {
	switch {
	case *long:
		return 20 * steps
	case invariants.Enabled: // which make each change as slow as the value is large
		return max(steps/16, 1)
	case testing.Short():
		return max(steps/4, 1)
	}
	return steps
}

var (
	evictingPolicies = []inred.Policy{
		inred.Adaptive, inred.AllKeysLRU, inred.AllKeysLFU, inred.AllKeysRandom,
		inred.VolatileLRU, inred.VolatileLFU, inred.VolatileRandom, inred.VolatileTTL,
	}
	allPolicies = append(slices.Clip(evictingPolicies), inred.NoEviction)
)

// newStore returns a store whose invariants are checked when the test ends.
func newStore(t testing.TB, opts inred.Options) *inred.Store {
	t.Helper()
	s, err := inred.New(opts)
	require.NoError(t, err)
	t.Cleanup(func() {
		defer s.Close()
		if err := invariantsOf(s); !errors.Is(err, inred.ErrClosed) {
			require.NoError(t, err)
		}
	})
	return s
}

func invariantsOf(s *inred.Store) error { return bridge.Scope(s).Keyspace().Check() }

// must returns the result of a call that has no reason to fail.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func errorOf[T any](_ T, err error) error { return err }

// A manualClock moves only when told to.
type manualClock struct{ elapsed atomic.Int64 }

func (c *manualClock) now() time.Time {
	return time.Unix(1_800_000_000, 0).Add(time.Duration(c.elapsed.Load()))
}

func (c *manualClock) advance(d time.Duration) { c.elapsed.Add(int64(d)) }

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 1)) }

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func numbered(prefix string, i int) string { return prefix + strconv.Itoa(i) }

func series(prefix string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = numbered(prefix, i)
	}
	return names
}

// setAll gives each key its own name as a value, with a TTL unless that is zero.
func setAll(t testing.TB, s *inred.Store, keys []string, ttl time.Duration) {
	t.Helper()
	for _, key := range keys {
		if err := s.SetBytes(key, []byte(key), ttl); err != nil {
			require.NoError(t, err, key)
		}
	}
}

// together runs n goroutines and waits for them.
func together(n int, fn func(i int)) {
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { fn(i) })
	}
	all.Wait()
}

// meanwhile repeats fn in the background until stop is called.
func meanwhile(fn func(round int)) (stop func()) {
	var stopped atomic.Bool
	var running sync.WaitGroup
	running.Go(func() {
		for round := 0; !stopped.Load(); round++ {
			fn(round)
			runtime.Gosched()
		}
	})
	return func() {
		stopped.Store(true)
		running.Wait()
	}
}

func sorted(s []string) []string { return slices.Sorted(slices.Values(s)) }

var contents = storetest.Contents
