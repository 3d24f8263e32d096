package command

import (
	"strings"

	"github.com/inred-go/inred/internal/engine/pubsub"
)

var pubSubSpecs = []Spec{
	{"publish", 3, PubSub | anyTime | Fast | MayReplicate, noKeys, plain.publish, "Publish", "O(subscribers + patterns)"},
	{"spublish", 3, PubSub | anyTime | Fast | MayReplicate, oneKey, sharded.publish, "", "O(subscribers)"},
	{Name: "pubsub", Arity: -2},
	{"pubsub|channels", -2, PubSub | anyTime, noKeys, plain.channels, "PubSubChannels", "O(channels)"},
	{"pubsub|numsub", -2, PubSub | anyTime, noKeys, plain.numSub, "PubSubNumSub", "O(k)"},
	{"pubsub|numpat", 2, PubSub | anyTime, noKeys, numPat, "PubSubNumPat", "O(patterns)"},
	{"pubsub|shardchannels", -2, PubSub | anyTime, noKeys, sharded.channels, "", "O(channels)"},
	{"pubsub|shardnumsub", -2, PubSub | anyTime, noKeys, sharded.numSub, "", "O(k)"},
	helpSpec("pubsub",
		"CHANNELS [<pattern>]", "    List the channels that have subscribers.",
		"NUMSUB [<channel> ...]", "    Count the subscribers of each channel.",
		"NUMPAT", "    Count the patterns that have subscribers.",
		"SHARDCHANNELS [<pattern>]", "    The same as CHANNELS, for shard channels.",
		"SHARDNUMSUB [<channel> ...]", "    The same as NUMSUB, for shard channels."),
}

// A channelKind is one of the two namespaces of channels.
type channelKind pubsub.Kind

const (
	plain   = channelKind(pubsub.Channel)
	sharded = channelKind(pubsub.Shard)
)

func (c *Call) hub() *pubsub.Hub { return &c.scope().Keyspace().Hub }

// publish clones, because subscribers keep what they receive.
func (kind channelKind) publish(c *Call) error {
	return c.count(c.scope().Publish(pubsub.Kind(kind), strings.Clone(c.Args[1]), strings.Clone(c.Args[2])))
}

func (kind channelKind) channels(c *Call) error {
	pattern := "*"
	if len(c.Args) > 3 {
		return c.badSubcommand()
	} else if len(c.Args) == 3 {
		pattern = c.Args[2]
	}
	return c.list(c.hub().Names(pubsub.Kind(kind), pattern), nil)
}

func (kind channelKind) numSub(c *Call) error {
	c.Array(2 * len(c.Args[2:]))
	for _, name := range c.Args[2:] {
		c.named(name, int64(c.hub().Subscribers(pubsub.Kind(kind), name)))
	}
	return nil
}

func numPat(c *Call) error { return c.count(c.Tx.PubSubNumPat(), nil) }
