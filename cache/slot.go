package cache

import (
	"context"
	"sync"
)

// slots holds a token for each load that runs under MaxLoads. It is also the
// key by which a loader's context gives its slot.
type slots chan struct{}

// A slot is one load's place. The load gives it up while it waits for another
// key of the cache, whose load might otherwise never get one.
type slot struct {
	of     slots
	ctx    context.Context // the load's
	mu     sync.Mutex
	held   bool
	pauses int
}

// lend pauses and returns the slot of the load that a context belongs to, or nil.
func (all slots) lend(ctx context.Context) *slot {
	if all == nil {
		return nil
	}
	s, ok := ctx.Value(all).(*slot)
	if ok {
		s.pause()
	}
	return s
}

func (s *slot) take() error {
	select {
	case s.of <- struct{}{}: // without starting the context's timer
	default:
		select {
		case s.of <- struct{}{}:
		case <-s.ctx.Done():
			return s.ctx.Err()
		}
	}
	s.held = true
	return nil
}

// pause gives up the place until each pause has had its resume.
func (s *slot) pause() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pauses++; s.held {
		s.held = false
		<-s.of
	}
}

func (s *slot) resume() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pauses--; s.pauses == 0 {
		_ = s.take() // a loader whose context has ended is on its way out
	}
}
