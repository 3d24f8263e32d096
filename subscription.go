package inred

import (
	"cmp"
	"iter"
	"sync/atomic"

	"github.com/inred-go/inred/internal/engine/pubsub"
)

// ErrSlowSubscriber is why a subscription ends when its backlog is full.
var ErrSlowSubscriber = pubsub.ErrSlow

// A Subscription is a stream of messages or events. Its reader never holds up a
// writer: if it falls behind by more than its backlog, the stream ends with
// ErrSlowSubscriber, so nothing is dropped in silence. The backlog takes memory
// only as it fills.
type Subscription[T any] struct {
	queue  pubsub.Queue[T]
	err    atomic.Pointer[error]
	cancel func()
}

func (s *Subscription[T]) init(backlog int) error {
	const usual, most = 4096, 1 << 22
	if backlog < 0 || backlog > most {
		return invalid("Backlog must be from 0 to 4,194,304")
	}
	s.queue.Init(cmp.Or(backlog, usual))
	return nil
}

// offer and end must not run at the same time, and nothing follows end.
func (s *Subscription[T]) offer(v T) bool { return s.queue.Offer(v) }

func (s *Subscription[T]) end(why error) {
	s.err.Store(&why)
	s.queue.Close()
}

// C returns the channel to receive from. It closes when the subscription has
// ended and its backlog is read; then Err says why. The channel holds only the
// first few of the backlog at a time, so its length does not measure that.
func (s *Subscription[T]) C() <-chan T { return s.queue.C() }

// All receives in a loop. If the subscription ends other than by its Close, the
// last pair holds the reason. Leaving the loop closes the subscription.
func (s *Subscription[T]) All() iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		defer s.Close()
		for v := range s.C() {
			if !yield(v, nil) {
				return
			}
		}
		if err := s.Err(); err != nil {
			var zero T
			yield(zero, err)
		}
	}
}

// Err returns ErrSlowSubscriber or ErrClosed if that ended the subscription.
func (s *Subscription[T]) Err() error {
	if why := s.err.Load(); why != nil {
		return *why
	}
	return nil
}

// Close ends the subscription, unless it has ended.
func (s *Subscription[T]) Close() { s.cancel() }
