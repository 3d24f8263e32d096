package command

import (
	"cmp"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/types/streams"
	"github.com/inred-go/inred/stream"
)

var streamInfoSpecs = []Spec{
	{Name: "xinfo", Arity: -2},
	{"xinfo|stream", -3, ReadOnly, secondKey, xInfoStream, "XInfoStream, XInfoStreamFull, XInfoProducers", "O(m)"},
	{"xinfo|groups", 3, ReadOnly, secondKey, xInfoGroups, "XInfoGroups", "O(m)"},
	{"xinfo|consumers", 4, ReadOnly, secondKey, xInfoConsumers, "XInfoConsumers", "O(m)"},
	helpSpec("xinfo",
		"STREAM <key> [FULL [COUNT <count>]]", "    Describe a stream.",
		"GROUPS <key>", "    Describe a stream's groups.",
		"CONSUMERS <key> <group>", "    Describe a group's consumers."),
}

func (c *Call) namedID(name string, id stream.ID) {
	c.Bulk(name)
	c.id(id)
}

// startNamed starts a map of n pairs, of which it appends the first.
func (c *Call) startNamed(n int, name string) {
	c.Map(n)
	c.Bulk("name")
	c.Bulk(name)
}

// startStreamInfo starts a map that has room for more pairs.
func (c *Call) startStreamInfo(s stream.Counters, p streams.ProducerInfo, more int) {
	c.Map(13 + more)
	c.named("length", int64(s.Length))
	c.named("radix-tree-keys", int64(s.Blocks))
	c.named("radix-tree-nodes", int64(s.Blocks)+1) // the blocks and their index
	c.namedID("last-generated-id", s.LastID)
	c.namedID("max-deleted-entry-id", s.MaxDeletedID)
	c.named("entries-added", s.EntriesAdded)
	c.namedID("recorded-first-entry-id", s.FirstID)
	c.named("idmp-duration", int64(p.Seconds))
	c.named("idmp-maxsize", int64(p.Size))
	c.named("pids-tracked", int64(p.Producers))
	c.named("iids-tracked", int64(p.Tracked))
	c.named("iids-added", p.Added)
	c.named("iids-duplicates", p.Duplicates)
}

// describeStream returns a description, and that of the producers at the same instant.
func describeStream[T any](c *Call, describe func(*streams.Stream, time.Time) T) (info T, p streams.ProducerInfo, err error) {
	now := c.scope().Now()
	info, err = c.scope().ViewObject(c.Args[2], inred.ErrNotFound, func(s *streams.Stream) (T, error) {
		p = s.ProducerInfo(now)
		return describe(s, time.UnixMilli(now)), nil
	})
	return info, p, err
}

// groupProgress appends three pairs.
func (c *Call) groupProgress(g stream.GroupInfo) {
	c.namedID("last-delivered-id", g.LastDeliveredID)
	c.Bulk("entries-read")
	c.intIf(g.EntriesRead, g.EntriesRead != stream.Unknown)
	c.Bulk("lag")
	c.intIf(g.Lag, g.Lag != stream.Unknown)
}

func xInfoStream(c *Call) error {
	if len(c.Args) > 3 {
		return xInfoStreamFull(c)
	}
	info, producers, err := describeStream(c, func(s *streams.Stream, _ time.Time) stream.Info { return s.Info() })
	c.startStreamInfo(info.Counters, producers, 3)
	c.named("groups", int64(info.Groups))
	end := func(name string, e stream.Entry) {
		if c.Bulk(name); info.Length == 0 {
			c.Null()
		} else {
			c.entry(e)
		}
	}
	end("first-entry", info.First)
	end("last-entry", info.Last)
	return err
}

func xInfoStreamFull(c *Call) error {
	count := -1
	p := c.from(3)
	full := p.word("full")
	if len(p.rest) == 2 && full && p.word("count") {
		count = p.int()
	} else if !full || p.more() {
		p.fail(c.badSubcommand())
	}
	if p.err != nil {
		exists, err := c.holds(c.Args[2], inred.TypeStream)
		if !exists {
			return errNoKey
		}
		return cmp.Or(err, p.err)
	}
	if count < 0 {
		count = 10
	}
	info, producers, err := describeStream(c, func(s *streams.Stream, now time.Time) stream.FullInfo { return s.FullInfo(now, count) })
	c.startStreamInfo(info.Counters, producers, 2)
	c.Bulk("entries")
	each(c, info.Entries, c.entry)
	c.Bulk("groups")
	each(c, info.Groups, c.groupDetail)
	return err
}

func (c *Call) groupDetail(g stream.GroupDetail) {
	c.startNamed(8, g.Name)
	c.groupProgress(g.GroupInfo)
	c.named("pel-count", int64(g.Pending))
	c.named("nacked-count", int64(g.Nacked))
	c.pendingDetail(g.PendingEntries, true)
	c.Bulk("consumers")
	each(c, g.Members, func(m stream.ConsumerDetail) {
		c.startNamed(5, m.Name)
		c.named("seen-time", m.SeenAt.UnixMilli())
		active := m.ActiveAt.UnixMilli()
		if m.Inactive < 0 {
			active = -1
		}
		c.named("active-time", active)
		c.named("pel-count", int64(m.Pending))
		c.pendingDetail(m.PendingEntries, false)
	})
}

func (c *Call) pendingDetail(entries []stream.PendingEntry, withConsumer bool) {
	c.Bulk("pending")
	each(c, entries, func(e stream.PendingEntry) {
		c.Array(3 + oneIf(withConsumer))
		if c.id(e.ID); withConsumer {
			c.Bulk(e.Consumer)
		}
		c.Int(e.DeliveredAt.UnixMilli())
		c.Int(e.Deliveries)
	})
}

func xInfoGroups(c *Call) error {
	groups, err := c.Tx.XInfoGroups(c.Args[2])
	each(c, groups, func(g stream.GroupInfo) {
		c.startNamed(6, g.Name)
		c.named("consumers", int64(g.Consumers))
		c.named("pending", int64(g.Pending))
		c.groupProgress(g)
	})
	return err
}

func xInfoConsumers(c *Call) error {
	consumers, err := c.Tx.XInfoConsumers(c.Args[2], c.Args[3])
	each(c, consumers, func(m stream.ConsumerInfo) {
		c.startNamed(4, m.Name)
		c.named("pending", int64(m.Pending))
		c.named("idle", m.Idle.Milliseconds())
		c.named("inactive", m.Inactive.Milliseconds())
	})
	return c.noGroupIn(err)
}
