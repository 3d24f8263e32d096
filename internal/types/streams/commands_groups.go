package streams

import (
	"context"
	"errors"
	"time"

	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/stream"
)

// roomForMember is about what a group or a consumer takes, beside its name.
const roomForMember = 256

// logGroup logs where a group now stands, under a subcommand of XGROUP.
func logGroup(k *keyspace.Key, x *Stream, subcommand, group string) *keyspace.Effect {
	if !k.Logged() {
		return nil
	}
	g, _ := x.Group(group)
	return logIDs(k.LogBare("XGROUP").Text(subcommand, k.Name(), group), g.LastDeliveredID).Text("ENTRIESREAD").Int(g.EntriesRead)
}

// XGroupCreate adds a consumer group.
func XGroupCreate(s *keyspace.Scope, key, group string, at stream.Position, createStream bool) error {
	create := func(k *keyspace.Key, x *Stream) (none types.None, _ error) {
		err := x.CreateGroup(group, at)
		if err == nil {
			logGroup(k.Adjusted("xgroup-create"), x, "CREATE", group).Text("MKSTREAM")
		}
		return none, err
	}
	if createStream {
		return types.Only(s.Upsert(key, Kind, roomForMember+len(group), create))
	}
	return types.Only(s.Edit(key, Kind, roomForMember+len(group), keyspace.ErrNotFound, create))
}

// XGroupSetID moves a group to another place in its stream.
func XGroupSetID(s *keyspace.Scope, key, group string, at stream.Position) error {
	return types.Only(s.Edit(key, Kind, 0, keyspace.ErrNotFound, func(k *keyspace.Key, x *Stream) (none types.None, _ error) {
		err := x.SetGroupID(group, at)
		if err == nil {
			logGroup(k.Adjusted("xgroup-setid"), x, "SETID", group)
		}
		return none, err
	}))
}

// XGroupDestroy removes a group, and reports whether it existed.
func XGroupDestroy(s *keyspace.Scope, key, group string) (bool, error) {
	return s.Edit(key, Kind, 0, keyspace.ErrNotFound, func(k *keyspace.Key, x *Stream) (bool, error) {
		existed := x.DeleteGroup(group)
		if existed {
			k.Adjusted("xgroup-destroy").LogBare("XGROUP").Text("DESTROY", key, group)
		}
		return existed, nil
	})
}

// XGroupCreateConsumer adds a consumer to a group, and reports whether it is new.
func XGroupCreateConsumer(s *keyspace.Scope, key, group, consumer string) (bool, error) {
	return s.Edit(key, Kind, roomForMember+len(consumer), keyspace.ErrNotFound, func(k *keyspace.Key, x *Stream) (bool, error) {
		created, err := x.CreateConsumer(timeOf(k), group, consumer)
		reportDelivery(k, x, group, consumer, &stream.Delivery{ConsumerCreated: created}, false)
		return created, err
	})
}

// XGroupDelConsumer removes a consumer, and returns how many entries were pending for it.
func XGroupDelConsumer(s *keyspace.Scope, key, group, consumer string) (int, error) {
	return s.Edit(key, Kind, 0, keyspace.ErrNotFound, func(k *keyspace.Key, x *Stream) (int, error) {
		pending, existed, err := x.DeleteConsumer(group, consumer)
		if existed {
			k.Notify("xgroup-delconsumer")
			k.LogBare("XGROUP").Text("DELCONSUMER", key, group, consumer)
		}
		return pending, err
	})
}

// reportDelivery logs the effects of a read or a claim. As in Redis, neither
// counts as a change for watchers. Entries without fields are logged only if
// they are justIDs: otherwise they have been deleted, and a claim would drop them.
func reportDelivery(k *keyspace.Key, x *Stream, group, consumer string, d *stream.Delivery, justIDs bool) {
	if d.ConsumerCreated {
		k.Notify("xgroup-createconsumer")
		k.LogBare("XGROUP").Text("CREATECONSUMER", k.Name(), group, consumer)
	}
	if !k.Logged() {
		return
	}
	for _, e := range d.Entries {
		if p, ok := x.PendingEntry(timeOf(k), group, e.ID); ok && (justIDs || e.Fields != nil) {
			logIDs(k.Log("XCLAIM").Text(group, p.Consumer, "0"), e.ID).
				Text("TIME").Int(p.DeliveredAt.UnixMilli()).Text("RETRYCOUNT").Int(p.Deliveries).Text("FORCE", "JUSTID")
		}
	}
	if len(d.Deleted) > 0 {
		logIDs(k.Log("XACK").Text(group), d.Deleted...)
	}
	if d.GroupMoved {
		logMove(k, x, group)
	}
}

// logMove logs how far a group has read. XGROUP SETID caps that count at the
// entries added, which it passes if XSETID has understated those.
func logMove(k *keyspace.Key, x *Stream, group string) {
	if g, _ := x.Group(group); g.EntriesRead > int64(x.Len()) {
		if added := x.Info().EntriesAdded; g.EntriesRead > added {
			logAdded := func(n int64) { logIDs(k.Log("XSETID"), x.LastID()).Text("ENTRIESADDED").Int(n) }
			logAdded(g.EntriesRead)
			defer logAdded(added)
		}
	}
	logGroup(k, x, "SETID", group)
}

// A GroupRead is an XREADGROUP. The facade documents its fields.
type GroupRead struct {
	Group, Consumer string
	Keys            []string
	History         []types.Maybe[stream.ID]
	Count           int
	NoAck           bool
	Claim           *time.Duration
}

// Now delivers what there is, or returns ErrNotFound.
func (r *GroupRead) Now(s *keyspace.Scope) ([]Entries, error) {
	return s.EditMany(r.Keys, func(batch keyspace.Scope) ([]Entries, error) { return r.try(batch, nil) })
}

// Await waits until there is something to deliver.
func (r *GroupRead) Await(ctx context.Context, s *keyspace.Scope) ([]Entries, error) {
	wait := keyspace.Wait{Keys: r.Keys, Also: r.Keys, Kind: Kind, Gone: true, Mode: keyspace.Write}
	if r.Claim == nil || s.InBatch() {
		return s.Block(ctx, wait, r.try)
	}
	// No write tells that an entry has become idle enough, so the wait is in stretches.
	results, err := r.Now(s)
	for over := errors.Is(err, keyspace.ErrNotFound); over; {
		stretch, cancel := context.WithTimeout(ctx, r.untilIdle(s))
		results, err = s.Block(stretch, wait, r.try)
		cancel()
		over = errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil
	}
	return results, err
}

// untilIdle returns how soon an entry may be ready to claim, even one not delivered yet.
func (r *GroupRead) untilIdle(s *keyspace.Scope) time.Duration {
	soonest, now := *r.Claim, time.UnixMilli(s.Now())
	for _, key := range r.Keys {
		pending, _ := s.ViewObject(key, nil, func(x *Stream) ([]stream.PendingEntry, error) { // the read reports errors
			return x.Pending(now, r.Group, stream.PendingOptions{})
		})
		for _, p := range pending {
			if p.Idle >= 0 && p.Idle < *r.Claim {
				soonest = min(soonest, *r.Claim-p.Idle)
			}
		}
	}
	return max(soonest, 10*time.Millisecond)
}

func (r *GroupRead) options(i int) stream.ReadGroupOptions {
	opts := stream.ReadGroupOptions{Count: r.Count, NoAck: r.NoAck, Claim: r.Claim}
	if r.History != nil {
		opts.After, opts.History = r.History[i].Value, r.History[i].Found
	}
	return opts
}

// pends returns the most entries that the read of one stream makes pending, as deliver takes it.
func (x *Stream) pends(r *GroupRead, i int) int {
	g, _ := x.Group(r.Group)
	if opts := r.options(i); opts.NoAck || opts.History || g.LastDeliveredID.Compare(x.LastID()) >= 0 {
		return noEntries
	}
	const few = 1000 // more are worth counting the entries that there are to read
	if r.Count > few && x.DeliveryGrowth(r.Group, r.Consumer, 0) < x.DeliveryGrowth(r.Group, r.Consumer, r.Count) {
		return 0
	}
	return max(r.Count, 0)
}

func (r *GroupRead) try(batch keyspace.Scope, _ []string) (results []Entries, err error) {
	// All is checked first, so that an error leaves nothing delivered.
	var room int64
	counts := make([]int, 0, 4)
	for i, key := range r.Keys {
		x, err := batch.Lookup(key, keyspace.Read).As[*Stream]()
		if err != nil {
			return nil, err
		}
		if x == nil || !x.HasGroup(r.Group) {
			return nil, stream.ErrNoGroup
		}
		counts = append(counts, noEntries)
		if batch.Bounded() || invariants.Enabled {
			counts[i] = x.pends(r, i)
			room += int64(x.growth(r.Group, r.Consumer, counts[i]))
		}
	}
	if room > 0 && len(r.Keys) > 1 {
		err := types.Only(batch.Inspect(r.Keys[0], func(k *keyspace.Key) (none types.None, _ error) { return none, k.Reserve(types.ClampSize(room)) }))
		if err != nil {
			return nil, err
		}
	}
	for i, key := range r.Keys {
		opts := r.options(i)
		d, err := deliver(&batch, key, r.Group, r.Consumer, counts[i], false, func(now time.Time, x *Stream) (stream.Delivery, error) {
			return x.ReadGroup(now, r.Group, r.Consumer, opts)
		})
		if err != nil {
			return results, err
		}
		if len(d.Entries) > 0 || opts.History {
			results = append(results, Entries{key, d.Entries, d.Claimed})
		}
	}
	return types.Found(results, results != nil)
}

// noEntries is the count of a delivery that makes no entry pending. Zero is all.
const noEntries = -1

// growth returns what a delivery can add. It is zero where it can be, so that
// consumers can still poll a full store, and read their history from it.
func (x *Stream) growth(group, consumer string, count int) int {
	if count == noEntries && x.HasConsumer(group, consumer) {
		return 0
	}
	return x.DeliveryGrowth(group, consumer, max(count, -count))
}

// deliver runs a read or a claim that makes up to count entries pending.
func deliver(s *keyspace.Scope, key, group, consumer string, count int, justIDs bool, take func(time.Time, *Stream) (stream.Delivery, error)) (stream.Delivery, error) {
	return s.Edit(key, Kind, 0, stream.ErrNoGroup, func(k *keyspace.Key, x *Stream) (d stream.Delivery, err error) {
		if k.Bounded() || invariants.Enabled {
			if err := k.Admit(x.growth(group, consumer, count)); err != nil {
				return d, err
			}
		}
		d, err = take(timeOf(k), x)
		reportDelivery(k, x, group, consumer, &d, justIDs)
		return d, err
	})
}

// XClaim hands pending entries to a consumer.
func XClaim(s *keyspace.Scope, key, group, consumer string, opts stream.ClaimOptions, ids []stream.ID) (stream.Delivery, error) {
	count := noEntries
	if opts.Force && len(ids) > 0 {
		count = len(ids)
	}
	return deliver(s, key, group, consumer, count, opts.JustID, func(now time.Time, x *Stream) (stream.Delivery, error) {
		return x.Claim(now, group, consumer, opts, ids...)
	})
}

// XAutoClaim hands a consumer the entries that have been pending too long.
func XAutoClaim(s *keyspace.Scope, key, group, consumer string, opts stream.AutoClaimOptions) (stream.Delivery, error) {
	return deliver(s, key, group, consumer, noEntries, opts.JustID, func(now time.Time, x *Stream) (stream.Delivery, error) {
		return x.AutoClaim(now, group, consumer, opts)
	})
}

// XAck ends the pending state of entries, and returns how many were pending.
func XAck(s *keyspace.Scope, key, group string, ids []stream.ID) (int, error) {
	return s.Edit(key, Kind, 0, nil, func(k *keyspace.Key, x *Stream) (int, error) {
		n := x.Ack(group, ids...)
		if n > 0 {
			logIDs(k.Log("XACK").Text(group), ids...)
		}
		return n, nil
	})
}
