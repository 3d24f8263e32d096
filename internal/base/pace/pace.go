// Package pace lets long work give way to other goroutines between its steps.
package pace

import (
	"runtime"
	"time"
)

// A Pacer belongs to one piece of work. The zero value is ready.
type Pacer struct{ next time.Time }

// Step yields the processor, so that a goroutine that an unlock has just woken
// can run. On busy processors a yield costs a whole round of the scheduler, so
// the work then goes on for several times as long before it yields again.
func (p *Pacer) Step() {
	const workPerWait = 8
	start := time.Now()
	if start.Before(p.next) {
		return
	}
	runtime.Gosched()
	p.next = start.Add((1 + workPerWait) * time.Since(start))
}
