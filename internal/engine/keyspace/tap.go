package keyspace

import (
	"strings"
	"time"

	"github.com/inred-go/inred/internal/base/ticks"
	"github.com/inred-go/inred/internal/base/view"
)

// Sample has fn told of every use of a key, until it is called with nil. Fn runs on
// the caller's goroutine, perhaps under a lock, and must not keep the name.
func (ks *Keyspace) Sample(fn func(name string, write bool)) {
	if fn == nil {
		ks.sampler.Store(nil)
	} else {
		ks.sampler.Store(&fn)
	}
}

// sample takes a name that is not the caller's memory, which would escape.
func (ks *Keyspace) sample(name string, write bool) {
	if fn := ks.sampler.Load(); fn != nil {
		(*fn)(name, write)
	}
}

// sampleRead is sample for any name.
func (ks *Keyspace) sampleRead(name string) {
	if ks.sampler.Load() != nil {
		ks.sample(view.String([]byte(name)), false)
	}
}

// A SlowCall is a call that took long, not counting its wait for locks or the log.
type SlowCall struct {
	Key  string // one of its keys, if it named any
	Took time.Duration
}

// TimeCalls has fn told of each write, batch, hold or read of a mutable value that
// takes at least so long. Fn runs on the goroutine of that call, under no lock. Nil ends it.
func (ks *Keyspace) TimeCalls(least time.Duration, fn func(SlowCall)) {
	var t *timer
	if fn != nil {
		t = &timer{least: least, leastTicks: uint64(least), since: time.Now(), report: fn}
		if ticks.Window != 0 {
			t.leastTicks = uint64(float64(ticks.Window) * float64(least) / float64(ticks.WindowTime))
		}
		t.sinceTicks = t.now()
	}
	_ = ks.reconfigure(func(c *config) { c.timer = t }) // a closed keyspace has no calls
}

// A timer counts in the processor's ticks if it can, since the clock costs more than most calls.
type timer struct {
	least      time.Duration
	leastTicks uint64 // at the lowest rate that the counter may have
	since      time.Time
	sinceTicks uint64
	report     func(SlowCall)
}

func (t *timer) now() uint64 {
	if ticks.Window == 0 {
		return uint64(time.Since(t.since))
	}
	return ticks.Now()
}

// A stopwatch times one call. The zero value is off.
type stopwatch struct {
	timer   *timer
	started uint64
}

func (w *stopwatch) start(t *timer) { w.timer, w.started = t, t.now() }

// stop returns what reports the call if it was slow, or else nil.
func (w *stopwatch) stop(key string) (report func()) {
	t := w.timer
	w.timer = nil
	now := t.now()
	if now < w.started+t.leastTicks {
		return nil
	}
	tick := float64(time.Since(t.since)) / float64(max(now-t.sinceTicks, 1))
	took := time.Duration(float64(now-w.started) * tick)
	if took < t.least {
		return nil
	}
	call := SlowCall{strings.Clone(key), took}
	return func() { t.report(call) }
}

// endTimed is end for a call that is being timed.
func (op *op) endTimed(err error) error {
	key := op.key.name
	if h := op.hold; h != nil && len(h.keys) > 0 {
		key = h.keys[0].name
	}
	if report := op.stopwatch.stop(key); report != nil {
		defer report()
	}
	return op.end(err)
}
