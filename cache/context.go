package cache

import (
	"context"
	"sync/atomic"
	"time"
)

// A term is what ends all of a cache's loads.
type term struct {
	open    context.Context // ends when the cache or the store closes
	end     func()
	over    <-chan struct{} // closed from the start, for a call that must not wait
	began   time.Time
	timeout time.Duration
	alarm   atomic.Pointer[realContext]
}

func (t *term) begin(timeout time.Duration) {
	t.open, t.end = context.WithCancel(context.Background())
	over := make(chan struct{})
	close(over)
	t.over, t.began, t.timeout = over, time.Now(), timeout
}

// age is the cache's clock for loads. It costs half as much as time.Now.
func (t *term) age() time.Duration { return time.Since(t.began) }

// noLaterThan returns a context that ends with the store, and by a deadline or
// earlier. Callers share one, since a timer for each would slow every miss.
func (t *term) noLaterThan(deadline time.Time) context.Context {
	if shared := t.alarm.Load(); shared != nil && shared.Err() == nil {
		if at, _ := shared.Deadline(); !at.After(deadline) {
			return shared.Context
		}
	}
	ctx, cancel := context.WithDeadline(t.open, deadline)
	t.alarm.Store(&realContext{ctx, cancel})
	return ctx
}

// deadline returns when a load that started at some age is overdue.
func (t *term) deadline(started time.Duration) time.Time {
	const longest = Forever / 2 // in range for the monotonic clock
	if t.timeout < 0 {
		return t.began.Add(longest)
	}
	return t.began.Add(started + min(t.timeout, longest))
}

// A loadContext is a loader's context. It has its parent's values, and ends
// with the timeout, the store or the load. Setting that up costs more than the
// rest of a miss, so it waits until the loader first looks.
type loadContext struct {
	parent  context.Context
	term    *term
	started time.Duration
	real    atomic.Pointer[realContext]
}

func (l *loadContext) left() time.Duration { return time.Until(l.term.deadline(l.started)) }

type realContext struct {
	context.Context
	release func()
}

// unseen stands for the context of a load that ended before anyone looked.
var unseen = new(realContext)

func (l *loadContext) get() context.Context {
	if l.real.Load() == nil {
		if mine := l.start(); !l.real.CompareAndSwap(nil, mine) {
			mine.release()
		}
	}
	if real := l.real.Load(); real != unseen {
		return real.Context
	}
	ended, cancel := context.WithCancel(context.WithoutCancel(l.parent))
	cancel()
	return ended
}

func (l *loadContext) start() *realContext {
	var cancel context.CancelFunc
	ctx := context.WithoutCancel(l.parent)
	if l.term.timeout < 0 {
		ctx, cancel = context.WithCancel(ctx)
	} else {
		ctx, cancel = context.WithTimeout(ctx, l.left())
	}
	stop := context.AfterFunc(l.term.open, cancel)
	return &realContext{ctx, func() { stop(); cancel() }}
}

func (l *loadContext) end() {
	if !l.real.CompareAndSwap(nil, unseen) {
		l.real.Load().release()
	}
}

func (l *loadContext) Deadline() (time.Time, bool) { return l.get().Deadline() }
func (l *loadContext) Done() <-chan struct{}       { return l.get().Done() }
func (l *loadContext) Err() error                  { return l.get().Err() }
func (l *loadContext) Value(key any) any           { return l.get().Value(key) }
