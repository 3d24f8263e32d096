package inred

import (
	"errors"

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
	p := &PubSub{hub: s.hub}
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
// waits for a subscriber.
func (c *commands) Publish(channel, payload string) (int, error) {
	if c.scope.Ended() {
		return 0, ErrTxDone
	}
	return c.hub.Publish(pubsub.Channel, channel, payload)
}

// PubSubChannels returns the channels that match a glob pattern and have a subscriber.
func (c *commands) PubSubChannels(pattern string) []string {
	return c.hub.Names(pubsub.Channel, pattern)
}

// PubSubNumSub returns how many subscribe to a channel by its name.
func (c *commands) PubSubNumSub(channel string) int {
	return c.hub.Subscribers(pubsub.Channel, channel)
}

// PubSubNumPat returns how many distinct patterns have a subscriber.
func (c *commands) PubSubNumPat() int { return c.hub.Count(pubsub.Pattern) }
