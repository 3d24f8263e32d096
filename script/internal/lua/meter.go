package lua

import (
	"errors"
	"time"
)

// The reasons for which the meter stops a script.
var (
	ErrTimeout = errors.New("script: ran past its deadline")
	ErrMemory  = errors.New("script: used too much memory")
	ErrKilled  = errors.New("script: killed")
)

// Limits bound one run.
type Limits struct {
	Time   time.Duration
	Memory int64
	Killed func() bool
	// Stored returns the size of what the script's owner keeps for it, from any
	// origin. Its growth during a run counts as the script's memory.
	Stored func() int64
}

// MaxString is the length of the longest string.
const MaxString = 512 << 20

const (
	stepsPerCheck = 4096
	bytesPerStep  = 64
	// StepsPerCommand is for work that may take long or store much, so that the
	// meter checks after every few.
	StepsPerCommand = stepsPerCheck / 4
)

// A meter stops a script that takes too long or holds too much. A short script
// ends before the first check, and so does not read the clock.
type meter struct {
	limits       Limits
	steps        int // until the next check
	started      time.Time
	allocated    int64 // what the last census found, and all that was reserved since
	outside      int64 // the growth of Limits.Stored
	storedBefore int64
	nextCensus   int64 // when allocated and outside add up to more
	epoch        uint32
}

func (m *meter) reset() {
	*m = meter{limits: m.limits, steps: stepsPerCheck, nextCensus: m.limits.Memory}
}

// Step counts work worth about n instructions.
func (t *Thread) Step(n int) {
	if t.steps -= n; t.steps < 0 {
		t.Check()
	}
}

// Scan counts a pass over n bytes.
func (t *Thread) Scan(n int) { t.Step(n/bytesPerStep + 1) }

// Check stops the script now if it is to be stopped.
func (t *Thread) Check() {
	t.steps = stepsPerCheck
	now, stored := time.Now(), t.limits.Stored()
	switch {
	case t.limits.Killed():
		t.halt(ErrKilled)
	case t.started.IsZero():
		t.started, t.storedBefore = now, stored
	case now.Sub(t.started) > t.limits.Time:
		t.halt(ErrTimeout)
	}
	t.outside = max(stored-t.storedBefore, 0)
	t.admit(0)
}

// Reserve comes before an allocation of n bytes. They count for as long as the
// running Func does, and after that if the script can reach them.
func (t *Thread) Reserve(n int64) {
	if n > MaxString {
		t.halt(ErrMemory)
	}
	t.replace(0, n)
}

// replace is Reserve for a block that takes the place of an older one.
func (t *Thread) replace(old, n int64) {
	t.Step(int(n/bytesPerStep) + 1)
	t.admit(n)
	t.allocated += n
	t.frame.reserved = max(t.frame.reserved-old, 0) + n
}

// Retain counts n bytes until the script ends.
func (t *Thread) Retain(n int64) {
	t.Reserve(n)
	t.main.frames[0].reserved += n
}

// admit stops the script unless it has room for n more bytes.
func (t *Thread) admit(n int64) {
	if t.allocated+t.outside+n > t.nextCensus {
		t.recount(n)
	}
}

// recount finds out how much of what was allocated is garbage. The next time is
// at least an eighth of the limit away, or a script near it would do little else.
func (t *Thread) recount(n int64) {
	t.allocated, t.steps = t.MemoryInUse(), 0
	used := t.allocated + t.outside + n
	if used > t.limits.Memory {
		t.halt(ErrMemory)
	}
	t.nextCensus = max(t.limits.Memory, used+t.limits.Memory/8)
}

func (t *Thread) halt(reason error) { t.raise(&Failure{Stopped: reason}) }

// grow returns a copy of s with more room, and for at least n items.
func grow[T any](t *Thread, s []T, n int) []T {
	const large = 1 << 20
	room := 2 * cap(s)
	if cap(s) > large { // doubling would pass the limit long before the data does
		room = cap(s) + cap(s)/4
	}
	room = max(room, n)
	t.replace(bytesOf(s), int64(room)*sizeOf[T]())
	return append(make([]T, 0, room), s...)
}

func bytesOf[T any](s []T) int64 { return int64(cap(s)) * sizeOf[T]() }
