package soak

import (
	"io"
	"math"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
)

const (
	giantElements = 10_000_000
	giant         = "giant"
	template      = pinned + "template"
)

// A kind is a type of collection, and how to add an element to it.
type kind struct {
	name string
	add  func(s *inred.Store, key string, i int) error
}

func element(i int) string { return "e" + strconv.Itoa(i) }

var kinds = []kind{
	{"hash", func(s *inred.Store, key string, i int) error { return errorOf(s.HSet(key, element(i), "v")) }},
	{"list", func(s *inred.Store, key string, i int) error { return errorOf(s.RPush(key, element(i))) }},
	{"set", func(s *inred.Store, key string, i int) error { return errorOf(s.SAdd(key, element(i))) }},
	{"zset", func(s *inred.Store, key string, i int) error {
		return errorOf(s.ZAdd(key, inred.Z{Member: element(i), Score: float64(i)}))
	}},
	{"stream", func(s *inred.Store, key string, i int) error { return errorOf(s.XAdd(key, "f", element(i))) }},
}

// A yard is a store with a large collection to copy, and small keys in every shard.
type yard struct {
	*inred.Store
	bystanders []string
	skipped    atomic.Int64 // by the clock
	cause      atomic.Int32 // of the giant's last removal
}

func newYard(tb testing.TB, k kind, elements int) *yard {
	y := new(yard)
	y.Store = must(inred.New(inred.Options{
		MaxKeys: math.MaxInt32, Pinned: []string{pinned},
		Now: func() time.Time { return time.Now().Add(time.Duration(y.skipped.Load())) },
		OnRemove: func(r inred.Removal) {
			if r.Key == giant && r.Type != inred.TypeString {
				y.cause.Store(int32(r.Cause))
			}
		},
	}))
	tb.Cleanup(func() { y.Close() })
	for i := range 1024 {
		y.bystanders = append(y.bystanders, pinned+strconv.Itoa(i))
		must(y.Incr(y.bystanders[i]))
	}
	for i := range elements {
		must(0, k.add(y.Store, template, i))
	}
	return y
}

func (y *yard) raiseGiant() {
	must(0, y.SetMaxKeys(math.MaxInt32))
	must(y.Copy(template, giant, true))
	y.cause.Store(-1)
}

// removedBy waits, because a bystander may be the one who tells the listener.
func (y *yard) removedBy(cause inred.Cause) bool {
	return await(func() bool { return y.cause.Load() == int32(cause) })
}

var removals = []struct {
	cause  inred.Cause
	remove func(y *yard)
}{
	{inred.Deleted, func(y *yard) { must(y.Del(giant)) }},
	{inred.Replaced, func(y *yard) { must(0, y.Set(giant, "small")) }},
	{inred.Expired, func(y *yard) {
		must(y.Expire(giant, time.Hour))
		y.skipped.Add(int64(2 * time.Hour))
		must(y.Exists(giant))
	}},
	{inred.Evicted, func(y *yard) { must(0, y.SetMaxKeys(len(y.bystanders)+1)) }},
}

func timed(fn func()) time.Duration {
	start := time.Now()
	fn()
	return time.Since(start)
}

// No lock is held for longer than the call takes, so it is enough that the call
// does not slow with size. The best of several tries is proof against a busy machine.
func TestRemovalTakesNoLongerForAGiant(t *testing.T) {
	elements := 30_000
	if *long > 0 {
		elements = giantElements
	}
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			small, large := newYard(t, k, 1), newYard(t, k, elements)
			for _, r := range removals {
				once := func(y *yard) time.Duration {
					y.raiseGiant()
					took := timed(func() { r.remove(y) })
					require.True(t, y.removedBy(r.cause))
					return took
				}
				limit, best := 4*min(once(small), once(small), once(small))+50*time.Microsecond, once(large)
				for try := 0; try < 20 && best > limit; try++ {
					best = min(best, once(large))
				}
				require.LessOrEqual(t, best, limit, r.cause)
			}
			require.NoError(t, invariantsOf(large.Store))
		})
	}
}

// beside runs fn while a goroutine writes to keys in every shard, and returns
// how long fn took and the longest of those writes.
func (y *yard) beside(fn func()) (call, wait time.Duration) {
	var (
		wg   sync.WaitGroup
		done atomic.Bool
	)
	running := make(chan struct{})
	wg.Go(func() {
		close(running)
		for last := false; !last; {
			last = done.Load()
			for _, key := range y.bystanders {
				wait = max(wait, timed(func() { must(y.Incr(key)) }))
			}
		}
	})
	<-running
	call = timed(fn)
	done.Store(true)
	wg.Wait()
	return call, wait
}

// A stalledWriter stops a save at its first write, until it is resumed.
type stalledWriter struct {
	once             sync.Once
	stalled, resumed chan struct{}
	io.Writer
}

func (w *stalledWriter) Write(p []byte) (int, error) {
	w.once.Do(func() { close(w.stalled) })
	<-w.resumed
	return w.Writer.Write(p)
}

// stallSave returns with a save under way, which resume lets write to dst and end.
func stallSave(s *inred.Store, dst io.Writer) (resume func() error) {
	w := &stalledWriter{stalled: make(chan struct{}), resumed: make(chan struct{}), Writer: dst}
	saved := make(chan error)
	go func() { saved <- errorOf(s.Save(w)) }()
	<-w.stalled
	return func() error {
		close(w.resumed)
		return <-saved
	}
}

// A fullDisk spares a benchmark the rest of a save.
type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

// BenchmarkGiant reports the time of a call on 10M elements, and the longest that
// a write to another key took meanwhile. Each round copies the collection first,
// so give it -benchtime 1x or a few more.
func BenchmarkGiant(b *testing.B) {
	for _, k := range kinds {
		b.Run(k.name, func(b *testing.B) {
			y := newYard(b, k, giantElements)
			run := func(name string, round func() (call, wait time.Duration)) {
				b.Run(name, func(b *testing.B) {
					var calls, longestWait time.Duration
					for b.Loop() {
						call, wait := round()
						calls, longestWait = calls+call, max(longestWait, wait)
					}
					b.ReportMetric(float64(calls)/float64(b.N), "ns/op")
					b.ReportMetric(float64(longestWait), "other-key-ns")
				})
			}
			for _, r := range removals {
				run(r.cause.String(), func() (call, wait time.Duration) {
					y.raiseGiant()
					runtime.GC()
					return y.beside(func() { r.remove(y) })
				})
			}
			run("written-during-save", func() (call, wait time.Duration) {
				runtime.GC()
				defer stallSave(y.Store, fullDisk{})() //nolint:errcheck // it fails on purpose
				return y.beside(func() { must(0, k.add(y.Store, template, giantElements)) })
			})
		})
	}
}
