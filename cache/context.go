package cache

import (
	"context"
	"sync/atomic"
	"time"
)

// A term is what ends all of a cache's loads.
type term struct {
	open    context.Context // ends when the store closes
	timeout time.Duration
}

// A loadContext is a loader's context. It has its parent's values, and ends
// with the timeout, the store or the load. Setting that up costs more than the
// rest of a miss, so it waits until the loader first looks.
type loadContext struct {
	parent context.Context
	term   *term
	real   atomic.Pointer[realContext]
}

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
		ctx, cancel = context.WithTimeout(ctx, l.term.timeout)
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
