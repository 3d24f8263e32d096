package keyspace

import (
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred/internal/base/ticks"
)

// never is later than any deadline, and more than any bound.
const never = math.MaxInt64

func orNever(n int64) int64 {
	if n == 0 {
		return never
	}
	return n
}

// resync is how soon the clock notices that the wall clock has jumped.
const resync = 10 * time.Millisecond

// A clock tells Unix milliseconds. time.Now reads two system clocks, so this
// reads only the monotonic one and adds the last known gap between them.
type clock struct {
	custom func() time.Time
	start  time.Time
	gap    atomic.Int64 // Unix nanoseconds at start, by the wall clock
	synced atomic.Int64 // since start, until when gap is trusted

	// Until the processor's counter has gone a window past mark, the time is not
	// past horizon.
	window  uint64 // zero if every check must read the clock
	mark    atomic.Uint64
	horizon atomic.Int64
	marking sync.Mutex
}

func (c *clock) init(custom func() time.Time) {
	c.custom, c.start = custom, time.Now()
	c.gap.Store(c.start.UnixNano())
	c.horizon.Store(never)
	if custom == nil && isReal(c.start) {
		c.window = ticks.Window
	}
}

// isReal is false for a reading under testing/synctest, which has no monotonic part.
func isReal(t time.Time) bool { return t != t.Round(0) } // Equal would ignore that part

// surelyBefore reports, without reading the clock, that a deadline has not passed.
// If it is false, ask passed.
func (c *clock) surelyBefore(deadline int64) bool {
	// In this order: a horizon may be newer than its mark, but never older.
	mark := c.mark.Load()
	return deadline >= c.horizon.Load() && ticks.Now()-mark < c.window
}

// passed reports whether the time is past a deadline, and renews the horizon.
func (c *clock) passed(deadline int64) bool {
	if c.surelyBefore(deadline) {
		return false
	}
	if c.window == 0 || ticks.Now()-c.mark.Load() < c.window || !c.marking.TryLock() {
		return c.now() > deadline
	}
	defer c.marking.Unlock()
	// The counter comes first, so that a pause here cannot make an old time look fresh.
	mark, now := ticks.Now(), time.Now()
	if isReal(now) {
		c.horizon.Store(now.Add(ticks.WindowTime + time.Millisecond).UnixMilli())
		c.mark.Store(mark)
	}
	return now.UnixMilli() > deadline
}

// expired reports whether a key with this deadline, or with zero for none, is dead.
func (c *clock) expired(deadline int64) bool { return deadline != 0 && c.passed(deadline) }

func (c *clock) now() int64 {
	if c.custom != nil {
		return c.custom().UnixMilli()
	}
	elapsed := int64(time.Since(c.start))
	if elapsed < c.synced.Load() {
		return (c.gap.Load() + elapsed) / 1e6
	}
	now := time.Now()
	elapsed = int64(now.Sub(c.start))
	// The two readings inside time.Now may lie apart, so measure twice and
	// keep the later: a pause between them can only make the gap too small.
	again := time.Now()
	c.gap.Store(max(now.UnixNano()-elapsed, again.UnixNano()-int64(again.Sub(c.start))))
	c.synced.Store(elapsed + int64(resync))
	return again.UnixMilli()
}

// Time returns the time at the clock's full precision.
func (ks *Keyspace) Time() time.Time {
	if now := ks.clock.custom; now != nil {
		return now()
	}
	return time.Now()
}

// Now returns the time in Unix milliseconds. Within a batch it stands still.
func (s *Scope) Now() int64 {
	if s.op != nil && s.Err() == nil {
		return s.op.Now()
	}
	return s.ks.clock.now()
}

// A moment is the time of one call, in Unix milliseconds. It is zero until
// someone asks.
type moment int64

func (m *moment) read(c *clock) int64 {
	if *m == 0 {
		*m = moment(c.now())
	}
	return int64(*m)
}

// Now returns the time of the whole call.
func (op *op) Now() int64 { return op.now.read(&op.ks.clock) }

// passed reports whether something with this deadline is dead. As in Redis, it
// lives through the deadline's own millisecond.
func (op *op) passed(deadline int64) bool {
	switch {
	case deadline == never || op.config.replaying:
		return false
	case op.now == 0 && !op.batch && !op.ks.clock.expired(deadline): // a batch needs one instant for all its keys
		return false
	}
	return op.Now() > deadline
}

// Reached reports whether a deadline that is being set leaves no time to live.
func (op *op) Reached(deadline int64) bool { return deadline <= op.Horizon() }

// Horizon returns the latest deadline that is Reached.
func (op *op) Horizon() int64 {
	if op.config.replaying {
		return math.MinInt64
	}
	return op.Now()
}

// AllowsEarly reports whether a deadline at or before the start of 1970, which
// Redis refuses, is valid: the clock is that early, or was when a log was written.
func (s *Scope) AllowsEarly() bool {
	c := s.ks.config.Load()
	return c.replaying || c.following || s.Now() <= 0
}
