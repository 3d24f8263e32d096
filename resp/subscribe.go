package resp

import (
	"errors"
	"strings"

	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/engine/pubsub"
)

const (
	unsubscribeFlags = sessionFlags | command.PubSub
	subscribeFlags   = unsubscribeFlags | command.DenyOOM

	errSlow command.Error = "ERR closing the connection, which fell too far behind with its messages"
)

var subscriptionSpecs = []command.Spec{
	subscribeSpec("subscribe", pubsub.Channel),
	subscribeSpec("psubscribe", pubsub.Pattern),
	withKeys(subscribeSpec("ssubscribe", pubsub.Shard)),
	unsubscribeSpec("unsubscribe", pubsub.Channel),
	unsubscribeSpec("punsubscribe", pubsub.Pattern),
	withKeys(unsubscribeSpec("sunsubscribe", pubsub.Shard)),
}

func suitsSubscriber(cmd *command.Command) bool {
	return strings.HasSuffix(cmd.Name, "subscribe") || cmd.Name == "ping" || cmd.Name == "quit" || cmd.Name == "reset"
}

func subscribeSpec(name string, kind pubsub.Kind) command.Spec {
	return spec(name, -2, subscribeFlags, func(c *client, call *command.Call) error {
		if kind == pubsub.Shard && c.multi {
			return command.Error("ERR SSUBSCRIBE isn't allowed for a DENY BLOCKING client")
		}
		c.join()
		err := c.server.hub.Subscribe(c.subscriber, kind, call.Args[1:], c.confirmer(name))
		c.subscriptions[kind] = c.server.hub.Subscriptions(c.subscriber, kind)
		return err
	})
}

func unsubscribeSpec(name string, kind pubsub.Kind) command.Spec {
	return spec(name, -1, unsubscribeFlags, func(c *client, call *command.Call) error {
		c.join()
		counts := &c.subscriptions
		if len(call.Args) == 1 && counts[kind] == 0 {
			c.pushed = true
			call.Push(3)
			call.Bulk(name)
			call.Null()
			call.Int(oneIf(kind != pubsub.Shard) * int64(counts[pubsub.Channel]+counts[pubsub.Pattern]))
			return nil
		}
		c.server.hub.Unsubscribe(c.subscriber, kind, call.Args[1:], c.confirmer(name))
		counts[kind] = c.server.hub.Subscriptions(c.subscriber, kind)
		return nil
	})
}

// expectMessages puts messages from now on after the running command's reply.
func (c *client) expectMessages() {
	if !c.hears {
		c.hears = true
		c.call.Buf = c.out.hold(c.call.Buf, c.call.RESP3)
	}
}

// join gives the client a subscriber, if it has none.
func (c *client) join() {
	if c.expectMessages(); c.subscriber == nil {
		c.subscriber = &pubsub.Subscriber{Deliver: c.deliver, Ended: c.unsubscribed}
	}
}

// confirmer returns what answers for each name, under the hub's lock.
func (c *client) confirmer(verb string) func(name string, count int) {
	call := &c.call
	return func(name string, count int) {
		if !c.multi { // what was published before this point goes before it
			call.Buf = c.out.hold(call.Buf, call.RESP3)
		}
		c.pushed = true
		call.Push(3)
		bulks(call, verb, name)
		call.Int(int64(count))
	}
}

func (c *client) deliver(kind pubsub.Kind, name, channel, payload string) bool {
	return c.out.push(func(w *command.Writer) {
		switch kind {
		case pubsub.Pattern:
			w.Push(4)
			w.Bulk("pmessage")
			w.Bulk(name)
		case pubsub.Shard:
			w.Push(3)
			w.Bulk("smessage")
		default:
			w.Push(3)
			w.Bulk("message")
		}
		w.Bulk(channel)
		w.Bulk(payload)
	})
}

func (c *client) unsubscribed(why error) {
	if errors.Is(why, pubsub.ErrSlow) {
		c.fellBehind()
	} else if why != nil {
		c.cutOff(why)
	}
}

func (c *client) fellBehind() {
	if !c.ending.Load() {
		c.server.stats.cutOff.Add(1)
		c.cutOff(errSlow)
	}
}
