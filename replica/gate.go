package replica

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred/internal/engine/keyspace"
)

// A gate makes reads fail while the copy is stale, and for good once the replica has stopped.
type gate struct {
	ks    *keyspace.Keyspace
	limit time.Duration // zero for none
	stale atomic.Bool
	ready chan struct{} // closed when the copy is first fit to read

	mu      sync.Mutex
	opened  bool
	stopped bool
	until   time.Time
	timer   *time.Timer
}

// verified notes that the copy has every write from before a time.
func (g *gate) verified(at time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	until := at.Add(g.limit)
	if g.stopped || until.Before(g.until) {
		return
	}
	g.until = until
	if g.limit > 0 {
		g.adjust()
	}
	if !g.opened && !g.stale.Load() {
		g.opened = true
		close(g.ready)
	}
}

// adjust lets reads through or not, as the time now is, and sets the timer.
func (g *gate) adjust() {
	left := time.Until(g.until)
	if stale := left <= 0; stale != g.stale.Swap(stale) {
		var failure error
		if stale {
			failure = ErrStale
		}
		g.ks.FailReads(failure)
	}
	switch {
	case left <= 0:
	case g.timer == nil:
		g.timer = time.AfterFunc(left, g.expire)
	default:
		g.timer.Reset(left)
	}
}

func (g *gate) expire() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.stopped {
		g.adjust()
	}
}

func (g *gate) stop(why error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.stopped = true
	if g.timer != nil {
		g.timer.Stop()
	}
	g.ks.FailReads(why)
}
