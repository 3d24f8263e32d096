package inred

import (
	"cmp"
	"errors"
	"iter"
	"sync/atomic"

	"github.com/inred-go/inred/internal/engine/pubsub"
)

// A Message is what a subscriber receives.
type Message struct {
	Channel string
	Pattern string // that matched, if the subscription was by pattern
	Payload string
}

// PubSub is a subscription to channels and patterns, which can change while it runs.
type PubSub struct {
	Subscription[Message]
	hub        *pubsub.Hub
	subscriber pubsub.Subscriber
}

// SubscribeArgs describe a subscription.
type SubscribeArgs struct {
	Channels []string
	Patterns []string // globs
	Backlog  int      // messages that may wait to be read; 4,096 if zero
}

// Subscribe receives what is published on the channels from now on.
func (s *Store) Subscribe(channels ...string) (*PubSub, error) {
	return s.SubscribeArgs(SubscribeArgs{Channels: channels})
}

// PSubscribe is Subscribe for the channels that match glob patterns.
func (s *Store) PSubscribe(patterns ...string) (*PubSub, error) {
	return s.SubscribeArgs(SubscribeArgs{Patterns: patterns})
}

// SubscribeArgs is Subscribe with options.
func (s *Store) SubscribeArgs(args SubscribeArgs) (*PubSub, error) {
	p := &PubSub{hub: s.scope.Keyspace().Messages()}
	if err := p.init(args.Backlog); err != nil {
		return nil, err
	}
	p.cancel = func() { p.hub.Remove(&p.subscriber) }
	p.subscriber.Ended = p.end
	p.subscriber.Deliver = func(kind pubsub.Kind, name, channel, payload string) bool {
		if kind != pubsub.Pattern {
			name = ""
		}
		return p.offer(Message{Channel: channel, Pattern: name, Payload: payload})
	}
	// One that falls behind already says so as any other does, after its backlog.
	if err := errors.Join(p.Subscribe(args.Channels...), p.PSubscribe(args.Patterns...)); errors.Is(err, ErrClosed) {
		return nil, ErrClosed
	}
	return p, nil
}

// Subscribe adds channels.
func (p *PubSub) Subscribe(channels ...string) error { return p.add(pubsub.Channel, channels) }

// PSubscribe adds patterns.
func (p *PubSub) PSubscribe(patterns ...string) error { return p.add(pubsub.Pattern, patterns) }

func (p *PubSub) add(kind pubsub.Kind, names []string) error {
	if err := p.hub.Subscribe(&p.subscriber, kind, names, nil); err != nil {
		return err
	}
	return p.Err()
}

// Unsubscribe drops channels, or all of them if none is given.
func (p *PubSub) Unsubscribe(channels ...string) {
	p.hub.Unsubscribe(&p.subscriber, pubsub.Channel, channels, nil)
}

// PUnsubscribe drops patterns, or all of them if none is given.
func (p *PubSub) PUnsubscribe(patterns ...string) {
	p.hub.Unsubscribe(&p.subscriber, pubsub.Pattern, patterns, nil)
}

// Publish sends a message, and returns how many subscriptions took it. It never
// waits for a subscriber. Inside Atomic the message goes at the commit, and the
// count is of the subscriptions that there are now.
func (c *commands) Publish(channel, payload string) (int, error) {
	return c.scope.Publish(pubsub.Channel, channel, payload)
}

// PubSubChannels returns the channels that match a glob pattern and have a subscriber.
func (c *commands) PubSubChannels(pattern string) []string {
	return c.scope.Keyspace().Messages().Names(pubsub.Channel, pattern)
}

// PubSubNumSub returns how many subscribe to a channel by its name.
func (c *commands) PubSubNumSub(channel string) int {
	return c.scope.Keyspace().Messages().Subscribers(pubsub.Channel, channel)
}

// PubSubNumPat returns how many distinct patterns have a subscriber.
func (c *commands) PubSubNumPat() int { return c.scope.Keyspace().Messages().Count(pubsub.Pattern) }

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
// ended and its backlog is read; then Err says why. The channel holds only a few
// messages at a time, so its length is not that of the backlog.
func (s *Subscription[T]) C() <-chan T { return s.queue.C() }

// Poll receives the next value of the backlog, or reports false if that is empty.
func (s *Subscription[T]) Poll() (T, bool) { return s.queue.Poll() }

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
