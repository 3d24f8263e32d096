package soak

import (
	"flag"
	"runtime"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
)

var (
	long = flag.Duration("long", 0, "soak for this long, under a larger bound")
	rate = flag.Int("rate", 0, "take at most this many steps a second, to leave the machine to others")
	seed = flag.Uint64("seed", 1, "of the writers' choices")
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func invariantsOf(s *inred.Store) error { return bridge.Scope(s).Keyspace().Check() }

// markedHeap returns what the collector finds reachable. On busy processors a
// collection takes so long that the heap's size would include much new garbage.
func markedHeap() int64 {
	runtime.GC()
	runtime.GC() // the second empties the pools
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// await polls, on this goroutine, and reports whether done came true in time.
func await(done func() bool) bool {
	for start := time.Now(); !done(); time.Sleep(time.Millisecond) {
		if time.Since(start) > time.Minute {
			return false
		}
	}
	return true
}

// A longest keeps the greatest of the durations that goroutines give it.
type longest struct{ ns atomic.Int64 }

func (l *longest) note(d time.Duration) {
	for old := l.ns.Load(); int64(d) > old && !l.ns.CompareAndSwap(old, int64(d)); {
		old = l.ns.Load()
	}
}

func (l *longest) get() time.Duration { return time.Duration(l.ns.Load()) }
