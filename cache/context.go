package cache

import (
	"context"
	"sync"
	"time"
)

// A loadContext is a loader's context. It has its parent's values, and ends
// with the timeout, the store or the load. Setting that up costs more than the
// rest of a miss, so it waits until the loader first looks.
type loadContext struct {
	parent, open context.Context
	timeout      time.Duration

	once    sync.Once
	real    context.Context
	release func()
}

func (l *loadContext) get() context.Context {
	l.once.Do(func() {
		var cancel context.CancelFunc
		if detached := context.WithoutCancel(l.parent); l.timeout < 0 {
			l.real, cancel = context.WithCancel(detached)
		} else {
			l.real, cancel = context.WithTimeout(detached, l.timeout)
		}
		stop := context.AfterFunc(l.open, cancel)
		l.release = func() { stop(); cancel() }
	})
	if l.real == nil { // first seen after the load
		ended, cancel := context.WithCancel(context.WithoutCancel(l.parent))
		cancel()
		return ended
	}
	return l.real
}

func (l *loadContext) end() {
	if l.once.Do(func() {}); l.release != nil {
		l.release()
	}
}

func (l *loadContext) Deadline() (time.Time, bool) { return l.get().Deadline() }
func (l *loadContext) Done() <-chan struct{}       { return l.get().Done() }
func (l *loadContext) Err() error                  { return l.get().Err() }
func (l *loadContext) Value(key any) any           { return l.get().Value(key) }
