package sandbox

import (
	"errors"
	"runtime"
	"runtime/metrics"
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
	Memory int64 // by which the process may grow
	Killed func() bool
}

const (
	stepsPerCheck = 256
	bytesPerStep  = 64
	weighInterval = time.Millisecond // in which a script can allocate a few MiB
	largeBlock    = 1 << 20
	maxString     = 512 << 20
)

// A meter stops a script that takes too long or holds too much. A short script
// ends before the first check, and so reads neither the clock nor the heap.
type meter struct {
	limits           Limits
	steps            int // until the next check
	started, weighed time.Time
	base             int64 // the process's memory when first weighed
}

func (m *meter) reset() {
	m.steps, m.started, m.base = stepsPerCheck, time.Time{}, 0
}

// Step counts work worth about n instructions.
func (t *Thread) Step(n int) {
	if t.steps -= n; t.steps < 0 {
		t.Check()
	}
}

// Scan counts a pass over n bytes.
func (t *Thread) Scan(n int) { t.Step(n/bytesPerStep + 1) }

// Reserve comes before an allocation of n bytes.
func (t *Thread) Reserve(n int64) {
	if n >= largeBlock {
		if n > maxString {
			t.halt(ErrMemory)
		}
		t.weigh(n)
	}
	t.Scan(int(n))
}

// Check stops the script now if it is to be stopped.
func (t *Thread) Check() {
	t.steps = stepsPerCheck
	now := time.Now()
	switch {
	case t.limits.Killed():
		t.halt(ErrKilled)
	case t.started.IsZero():
		t.started, t.weighed = now, now
	case now.Sub(t.started) > t.limits.Time:
		t.halt(ErrTimeout)
	case now.Sub(t.weighed) > weighInterval:
		t.weighed = now
		t.weigh(0)
	}
}

// weigh stops the script unless the process has room for more bytes. Go cannot
// say whose memory is whose, so all growth since the script began counts.
func (t *Thread) weigh(more int64) {
	used := memoryInUse()
	if t.base == 0 {
		t.base = used
	}
	if used+more-t.base <= t.limits.Memory {
		return
	}
	if more <= t.limits.Memory {
		runtime.GC() // garbage does not count
		if memoryInUse()+more-t.base <= t.limits.Memory {
			return
		}
	}
	t.halt(ErrMemory)
}

func memoryInUse() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() + samples[1].Value.Uint64())
}

func (t *Thread) halt(reason error) {
	f := t.failure(nil)
	f.Stopped = reason
	panic(f)
}

// Done counts an instruction. A Thread is the context of its own LState, whose
// only hook is that it asks for this channel before each one.
func (t *Thread) Done() <-chan struct{} {
	t.Step(1)
	return nil
}

// Deadline completes context.Context.
func (*Thread) Deadline() (time.Time, bool) { return time.Time{}, false }

// Err completes context.Context.
func (*Thread) Err() error { return nil }

// Value completes context.Context.
func (*Thread) Value(any) any { return nil }
