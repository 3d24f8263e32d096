package inred

import (
	"context"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types/streams"
	"github.com/inred-go/inred/stream"
)

// roomForMember is about what a group or a consumer takes, beside its name.
const roomForMember = 256

// logGroup logs where a group now stands, under a subcommand of XGROUP.
func logGroup(k *keyspace.Key, s *streams.Stream, subcommand, group string) *keyspace.Effect {
	if !k.Logged() {
		return nil
	}
	g, _ := s.Group(group)
	return logIDs(k.LogBare("XGROUP").Text(subcommand, k.Name(), group), g.LastDeliveredID).Text("ENTRIESREAD").Int(g.EntriesRead)
}

// XGroupCreate adds a consumer group to a stream that exists.
func (c *commands) XGroupCreate(key, group string, at stream.Position) error {
	return only(grow(c, key, roomForMember+len(group), ErrNotFound, groupCreator(group, at)))
}

// XGroupCreateMkStream is XGroupCreate that creates a missing stream.
func (c *commands) XGroupCreateMkStream(key, group string, at stream.Position) error {
	return only(upsert(c, key, roomForMember+len(group), groupCreator(group, at)))
}

func groupCreator(group string, at stream.Position) func(*keyspace.Key, *streams.Stream) (none, error) {
	return func(k *keyspace.Key, s *streams.Stream) (none, error) {
		err := s.CreateGroup(group, at)
		if err == nil {
			logGroup(k.Adjusted(EventXGroupCreate), s, "CREATE", group).Text("MKSTREAM")
		}
		return none{}, err
	}
}

// XGroupSetID moves a group to another place in its stream.
func (c *commands) XGroupSetID(key, group string, at stream.Position) error {
	return only(edit(c, key, ErrNotFound, func(k *keyspace.Key, s *streams.Stream) (none, error) {
		err := s.SetGroupID(group, at)
		if err == nil {
			logGroup(k.Adjusted(EventXGroupSetID), s, "SETID", group)
		}
		return none{}, err
	}))
}

// XGroupDestroy removes a group, and reports whether it existed.
func (c *commands) XGroupDestroy(key, group string) (bool, error) {
	return edit(c, key, ErrNotFound, func(k *keyspace.Key, s *streams.Stream) (bool, error) {
		existed := s.DeleteGroup(group)
		if existed {
			k.Adjusted(EventXGroupDestroy).LogBare("XGROUP").Text("DESTROY", key, group)
		}
		return existed, nil
	})
}

// XGroupCreateConsumer adds a consumer to a group, and reports whether it is new.
func (c *commands) XGroupCreateConsumer(key, group, consumer string) (bool, error) {
	return grow(c, key, roomForMember+len(consumer), ErrNotFound, func(k *keyspace.Key, s *streams.Stream) (bool, error) {
		created, err := s.CreateConsumer(timeOf(k), group, consumer)
		reportDelivery(k, s, group, consumer, &stream.Delivery{ConsumerCreated: created}, false)
		return created, err
	})
}

// XGroupDelConsumer removes a consumer, and returns how many entries were pending for it.
func (c *commands) XGroupDelConsumer(key, group, consumer string) (int, error) {
	return edit(c, key, ErrNotFound, func(k *keyspace.Key, s *streams.Stream) (int, error) {
		pending, existed, err := s.DeleteConsumer(group, consumer)
		if existed {
			k.Notify(EventXGroupDelConsumer)
			k.LogBare("XGROUP").Text("DELCONSUMER", key, group, consumer)
		}
		return pending, err
	})
}

// reportDelivery logs the effects of a read or a claim. As in Redis, neither
// counts as a change for watchers. Entries without fields are logged only if
// they are justIDs: otherwise they have been deleted, and a claim would drop them.
func reportDelivery(k *keyspace.Key, s *streams.Stream, group, consumer string, d *stream.Delivery, justIDs bool) {
	if d.ConsumerCreated {
		k.Notify(EventXGroupCreateConsumer)
		k.LogBare("XGROUP").Text("CREATECONSUMER", k.Name(), group, consumer)
	}
	if !k.Logged() {
		return
	}
	for _, e := range d.Entries {
		if p, ok := s.PendingEntry(timeOf(k), group, e.ID); ok && (justIDs || e.Fields != nil) {
			logIDs(k.Log("XCLAIM").Text(group, p.Consumer, "0"), e.ID).
				Text("TIME").Int(p.DeliveredAt.UnixMilli()).Text("RETRYCOUNT").Int(p.Deliveries).Text("FORCE", "JUSTID")
		}
	}
	if len(d.Deleted) > 0 {
		logIDs(k.Log("XACK").Text(group), d.Deleted...)
	}
	if d.GroupMoved {
		logMove(k, s, group)
	}
}

// logMove logs how far a group has read. XGROUP SETID caps that count at the
// entries added, which it passes if XSETID has understated those.
func logMove(k *keyspace.Key, s *streams.Stream, group string) {
	if g, _ := s.Group(group); g.EntriesRead > int64(s.Len()) {
		if added := s.Info().EntriesAdded; g.EntriesRead > added {
			logAdded := func(n int64) { logIDs(k.Log("XSETID"), s.LastID()).Text("ENTRIESADDED").Int(n) }
			logAdded(g.EntriesRead)
			defer logAdded(added)
		}
	}
	logGroup(k, s, "SETID", group)
}

// XReadGroupArgs describe a read by a consumer.
type XReadGroupArgs struct {
	Group, Consumer string
	Keys            []string
	// History is nil, or has an element for each of Keys. Where that is Found, the
	// read returns the consumer's own pending entries after the ID, not new ones.
	History []Maybe[stream.ID]
	Count   int  // the most entries from each stream; all if zero
	NoAck   bool // do not make the entries pending
}

// XReadGroup delivers entries that a group has not delivered yet. They stay
// pending until XAck. If there are none, the error is ErrNotFound; if a stream
// or its group is missing, it is stream.ErrNoGroup. Even a read that finds nothing
// creates the consumer.
func (c *commands) XReadGroup(args XReadGroupArgs) ([]XEntries, error) {
	c.scope.Unshare(args.Keys...)
	return batch(c, keyspace.Write, args.Keys, func(c commands) ([]XEntries, error) { return args.try(c, nil) })
}

// XReadGroupBlock is XReadGroup that waits as BLPop does.
func (c *commands) XReadGroupBlock(ctx context.Context, args XReadGroupArgs) ([]XEntries, error) {
	c.scope.Unshare(args.Keys...)
	return await(ctx, c, keyspace.Wait{Keys: args.Keys, Type: streams.Kind, Gone: true, Mode: keyspace.Write}, args.try)
}

func (args *XReadGroupArgs) try(c commands, _ []string) (results []XEntries, err error) {
	if args.History != nil && len(args.History) != len(args.Keys) {
		return nil, invalid("History needs an element for each key")
	}
	for _, key := range args.Keys {
		s, err := as[*streams.Stream](c.scope.Lookup(key, keyspace.Read))
		if err != nil {
			return nil, err
		}
		if s == nil || !s.HasGroup(args.Group) {
			return nil, stream.ErrNoGroup
		}
	}
	for i, key := range args.Keys {
		opts := stream.ReadGroupOptions{Count: args.Count, NoAck: args.NoAck}
		if args.History != nil {
			opts.After, opts.History = args.History[i].Value, args.History[i].Found
		}
		d, err := c.deliver(key, args.Group, args.Consumer, false, func(k *keyspace.Key, s *streams.Stream) (stream.Delivery, error) {
			return s.ReadGroup(timeOf(k), args.Group, args.Consumer, opts)
		})
		if err != nil {
			return results, err
		}
		if len(d.Entries) > 0 || opts.History {
			results = append(results, XEntries{key, d.Entries})
		}
	}
	return found(results, results != nil)
}

func (c *commands) deliver(key, group, consumer string, justIDs bool, take func(*keyspace.Key, *streams.Stream) (stream.Delivery, error)) (stream.Delivery, error) {
	return edit(c, key, stream.ErrNoGroup, func(k *keyspace.Key, s *streams.Stream) (stream.Delivery, error) {
		d, err := take(k, s)
		reportDelivery(k, s, group, consumer, &d, justIDs)
		return d, err
	})
}

// XAck ends the pending state of entries, and returns how many were pending.
func (c *commands) XAck(key, group string, ids ...stream.ID) (int, error) {
	return edit(c, key, nil, func(k *keyspace.Key, s *streams.Stream) (int, error) {
		n := s.Ack(group, ids...)
		if n > 0 {
			logIDs(k.Log("XACK").Text(group), ids...)
		}
		return n, nil
	})
}

// XClaim hands pending entries to a consumer, and returns those that it took.
func (c *commands) XClaim(key, group, consumer string, opts stream.ClaimOptions, ids ...stream.ID) ([]stream.Entry, error) {
	d, err := c.deliver(key, group, consumer, opts.JustID, func(k *keyspace.Key, s *streams.Stream) (stream.Delivery, error) {
		return s.Claim(timeOf(k), group, consumer, opts, ids...)
	})
	return d.Entries, err
}

// XAutoClaim hands a consumer the entries that have been pending too long. Call
// it again from the result's Next until that is zero.
func (c *commands) XAutoClaim(key, group, consumer string, opts stream.AutoClaimOptions) (stream.Delivery, error) {
	return c.deliver(key, group, consumer, opts.JustID, func(k *keyspace.Key, s *streams.Stream) (stream.Delivery, error) {
		return s.AutoClaim(timeOf(k), group, consumer, opts)
	})
}

// XPending counts a group's pending entries.
func (c *commands) XPending(key, group string) (stream.PendingSummary, error) {
	return read(c, key, stream.ErrNoGroup, func(s *streams.Stream) (stream.PendingSummary, error) { return s.PendingSummary(group) })
}

// XPendingExt lists a group's pending entries.
func (c *commands) XPendingExt(key, group string, opts stream.PendingOptions) ([]stream.PendingEntry, error) {
	now := c.now()
	return read(c, key, stream.ErrNoGroup, func(s *streams.Stream) ([]stream.PendingEntry, error) { return s.Pending(now, group, opts) })
}

// XInfoGroups describes a stream's groups.
func (c *commands) XInfoGroups(key string) ([]stream.GroupInfo, error) {
	return read(c, key, ErrNotFound, func(s *streams.Stream) ([]stream.GroupInfo, error) { return s.Groups(), nil })
}

// XInfoConsumers describes a group's consumers.
func (c *commands) XInfoConsumers(key, group string) ([]stream.ConsumerInfo, error) {
	now := c.now()
	return read(c, key, ErrNotFound, func(s *streams.Stream) ([]stream.ConsumerInfo, error) { return s.Consumers(now, group) })
}
