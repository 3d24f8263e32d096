// Package goroutine tells goroutines apart, and finds those that wait for each
// other in a cycle. No two live goroutines have the same ID, and none has zero.
package goroutine

import (
	"errors"
	"sync"
	"sync/atomic"
)

// ErrDeadlock means that a wait would never end.
var ErrDeadlock = errors.New("inred: the call would wait for a key that its own goroutine holds")

// A Task is work that one goroutine does and others may wait for.
type Task struct {
	owner atomic.Uintptr // zero before Start and after Finish
}

// Start makes the calling goroutine the task's owner.
func (t *Task) Start() { t.owner.Store(ID()) }

// Finish ends the task.
func (t *Task) Finish() { t.owner.Store(0) }

// Leave ends the calling goroutine's part in a task that another may have taken over.
func (t *Task) Leave() { t.owner.CompareAndSwap(ID(), 0) }

// Running reports whether the task has started and not finished.
func (t *Task) Running() bool { return t.owner.Load() != 0 }

// Mine reports whether the calling goroutine is the task's owner.
func (t *Task) Mine() bool { return t.owner.Load() == ID() }

// waiting has the task that each blocked goroutine waits for.
var waiting = struct {
	sync.Mutex
	on map[uintptr]*Task
}{on: map[uintptr]*Task{}}

// Wait calls block, which waits for the task, unless its owner is the calling
// goroutine or is waiting for it, however indirectly.
func (t *Task) Wait(block func()) error {
	self := ID()
	waiting.Lock()
	// A task may start after others wait for it, but only on a goroutine that is
	// not waiting then. So whoever closes a cycle finds it here, and none is recorded.
	for next := t; next != nil; {
		owner := next.owner.Load()
		if owner == self {
			waiting.Unlock()
			return ErrDeadlock
		}
		next = waiting.on[owner]
	}
	waiting.on[self] = t
	waiting.Unlock()
	defer func() {
		waiting.Lock()
		delete(waiting.on, self)
		waiting.Unlock()
	}()
	block()
	return nil
}
