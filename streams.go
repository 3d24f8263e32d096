package inred

import (
	"context"
	"time"

	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/internal/types/streams"
	"github.com/inred-go/inred/stream"
)

// The stream commands also return the errors of package stream.

// XAdd appends an entry, given as name, value, name, value, to a stream, and returns its ID.
func (c *commands) XAdd(key string, fields ...string) (stream.ID, error) {
	return c.XAddArgs(key, XAddArgs{}, fields...)
}

// XAddArgs are the options of XADD.
type XAddArgs struct {
	stream.AddOptions
	NoMkStream bool // a missing stream is ErrNotFound
	// Producer, if set, makes a retry harmless: while the stream remembers that this
	// producer has sent IdempotentID, the call adds nothing and returns the ID of the
	// first entry. If IdempotentID is empty, an entry is known by its pairs, in any
	// order. The entry's own ID must be left to the stream. See XCfgSet.
	Producer, IdempotentID string
}

// XAddArgs is XAdd with options.
func (c *commands) XAddArgs(key string, args XAddArgs, fields ...string) (stream.ID, error) {
	m := streams.Message{Producer: args.Producer, Name: args.IdempotentID}
	switch {
	case m == streams.Message{}:
		return streams.XAdd(&c.scope, key, args.AddOptions, !args.NoMkStream, fields)
	case m.Producer == "":
		return stream.ID{}, invalid("IdempotentID needs a Producer")
	case args.AutoSeq || !args.ID.IsZero():
		return stream.ID{}, invalid("an entry with a Producer cannot choose its ID")
	}
	return streams.XAddOnce(&c.scope, key, m, args.AddOptions, !args.NoMkStream, fields)
}

// XCfgSetArgs say how much a stream remembers of its producers. A zero field is left as it is.
type XCfgSetArgs struct {
	Duration time.Duration // how long an ID is remembered: whole seconds up to 24 hours; 100 s by default
	MaxSize  int           // idempotent IDs for each producer: up to 10,000; 100 by default
}

// XCfgSet configures a stream that exists. A change makes it forget every idempotent ID.
func (c *commands) XCfgSet(key string, args XCfgSetArgs) error {
	seconds := args.Duration / time.Second
	switch {
	case seconds < 0 || seconds > time.Duration(streams.MaxWindow.Seconds) || args.Duration%time.Second != 0:
		return invalid("Duration must be whole seconds, up to 24 hours")
	case args.MaxSize < 0 || args.MaxSize > streams.MaxWindow.Size:
		return invalid("MaxSize must be from 1 to 10,000")
	}
	return streams.XCfgSet(&c.scope, key, streams.Window{Seconds: int(seconds), Size: args.MaxSize})
}

// XProducers is the part of XINFO STREAM that concerns idempotent producers.
type XProducers struct {
	XCfgSetArgs
	Producers, IDs    int   // how many the stream remembers now
	Added, Duplicates int64 // how many entries with a Producer it has ever added, and dropped
}

// XInfoProducers describes what a stream remembers of its producers.
func (c *commands) XInfoProducers(key string) (XProducers, error) {
	now := c.scope.Now()
	return c.scope.ViewObject(key, ErrNotFound, func(s *streams.Stream) (XProducers, error) {
		p := s.ProducerInfo(now)
		return XProducers{XCfgSetArgs{time.Duration(p.Seconds) * time.Second, p.Size}, p.Producers, p.Tracked, p.Added, p.Duplicates}, nil
	})
}

// XTrim removes a stream's oldest entries, and returns how many.
func (c *commands) XTrim(key string, trim stream.Trim) (int, error) {
	return streams.XTrim(&c.scope, key, trim)
}

// XDel removes entries, and returns how many existed.
func (c *commands) XDel(key string, ids ...stream.ID) (int, error) {
	return streams.XDel(&c.scope, key, ids)
}

// XDelEx is XDel with a mode that says what to do about groups that still refer to
// the entries. It returns what became of each.
func (c *commands) XDelEx(key string, mode stream.RefMode, ids ...stream.ID) ([]stream.Removal, error) {
	return streams.XDelEx(&c.scope, key, mode, ids)
}

// XSetID sets the last ID of a stream, which new entries must follow.
func (c *commands) XSetID(key string, id stream.ID, opts stream.SetIDOptions) error {
	return streams.XSetID(&c.scope, key, id, opts)
}

// XLen returns the number of entries.
func (c *commands) XLen(key string) (int, error) {
	return c.scope.ViewObject(key, nil, func(s *streams.Stream) (int, error) { return s.Len(), nil })
}

// XRange returns up to count entries from start to end inclusive, or all if count
// is zero. The whole stream runs from stream.ID{} to stream.MaxID().
func (c *commands) XRange(key string, start, end stream.ID, count int) ([]stream.Entry, error) {
	return c.scope.ViewObject(key, nil, func(s *streams.Stream) ([]stream.Entry, error) { return s.Range(start, end, count), nil })
}

// XRevRange is XRange from end back to start.
func (c *commands) XRevRange(key string, end, start stream.ID, count int) ([]stream.Entry, error) {
	return c.scope.ViewObject(key, nil, func(s *streams.Stream) ([]stream.Entry, error) { return s.RevRange(end, start, count), nil })
}

// XInfoStream describes a stream.
func (c *commands) XInfoStream(key string) (stream.Info, error) {
	return c.scope.ViewObject(key, ErrNotFound, func(s *streams.Stream) (stream.Info, error) { return s.Info(), nil })
}

// XInfoStreamFull describes a stream with its groups and consumers. Each list of
// entries is cut at count, unless that is zero.
func (c *commands) XInfoStreamFull(key string, count int) (stream.FullInfo, error) {
	now := c.now()
	return c.scope.ViewObject(key, ErrNotFound, func(s *streams.Stream) (stream.FullInfo, error) { return s.FullInfo(now, count), nil })
}

func (c *commands) now() time.Time { return time.UnixMilli(c.scope.Now()) }

// XFrom says where to read one stream.
type XFrom struct {
	Key   string
	After stream.ID // entries that follow this ID
	New   bool      // instead, only entries added from now on: Redis's "$"
	Last  bool      // instead, from the last entry on: Redis's "+"
}

// XEntries are the entries read from one stream.
type XEntries struct {
	Key     string
	Entries []stream.Entry
	// The entries that XReadGroupArgs.Claim took over come first, and Claimed[i]
	// describes Entries[i].
	Claimed []stream.Claimed
}

// The two pairs must stay alike, for slices of them to be viewed as each other.
var _, _ = streams.From(XFrom{}), streams.Entries(XEntries{})

func entries(read []streams.Entries, err error) ([]XEntries, error) {
	return view.As[XEntries](read), err
}

// XRead returns up to count entries, or all if that is zero, from each of the
// streams that has any. If none has, the error is ErrNotFound.
func (c *commands) XRead(count int, from ...XFrom) ([]XEntries, error) {
	return entries(streams.NewRead(count, view.As[streams.From](from)).Now(&c.scope))
}

// XReadBlock is XRead that waits until there is an entry or ctx ends.
func (c *commands) XReadBlock(ctx context.Context, count int, from ...XFrom) ([]XEntries, error) {
	return entries(streams.NewRead(count, view.As[streams.From](from)).Await(ctx, &c.scope))
}

// XGroupCreate adds a consumer group to a stream that exists.
func (c *commands) XGroupCreate(key, group string, at stream.Position) error {
	return streams.XGroupCreate(&c.scope, key, group, at, false)
}

// XGroupCreateMkStream is XGroupCreate that creates a missing stream.
func (c *commands) XGroupCreateMkStream(key, group string, at stream.Position) error {
	return streams.XGroupCreate(&c.scope, key, group, at, true)
}

// XGroupSetID moves a group to another place in its stream.
func (c *commands) XGroupSetID(key, group string, at stream.Position) error {
	return streams.XGroupSetID(&c.scope, key, group, at)
}

// XGroupDestroy removes a group, and reports whether it existed.
func (c *commands) XGroupDestroy(key, group string) (bool, error) {
	return streams.XGroupDestroy(&c.scope, key, group)
}

// XGroupCreateConsumer adds a consumer to a group, and reports whether it is new.
func (c *commands) XGroupCreateConsumer(key, group, consumer string) (bool, error) {
	return streams.XGroupCreateConsumer(&c.scope, key, group, consumer)
}

// XGroupDelConsumer removes a consumer, and returns how many entries were pending for it.
func (c *commands) XGroupDelConsumer(key, group, consumer string) (int, error) {
	return streams.XGroupDelConsumer(&c.scope, key, group, consumer)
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
	// Claim, if set, first takes over the entries that have been pending at least this
	// long.
	Claim *time.Duration
}

func (a *XReadGroupArgs) read() (streams.GroupRead, error) {
	if a.History != nil && len(a.History) != len(a.Keys) {
		return streams.GroupRead{}, invalid("History needs an element for each key")
	}
	history := view.As[types.Maybe[stream.ID]](a.History)
	return streams.GroupRead{Group: a.Group, Consumer: a.Consumer, Keys: a.Keys, History: history, Count: a.Count, NoAck: a.NoAck, Claim: a.Claim}, nil
}

// XReadGroup delivers entries that a group has not delivered yet. They stay
// pending until XAck. If there are none, the error is ErrNotFound; if a stream
// or its group is missing, it is stream.ErrNoGroup. Even a read that finds nothing
// creates the consumer. Pending entries take memory, so a full store may refuse
// the read with ErrOutOfMemory: give a Count, or NoAck.
func (c *commands) XReadGroup(args XReadGroupArgs) ([]XEntries, error) {
	r, err := args.read()
	if err != nil {
		return nil, err
	}
	return entries(r.Now(&c.scope))
}

// XReadGroupBlock is XReadGroup that waits as BLPop does.
func (c *commands) XReadGroupBlock(ctx context.Context, args XReadGroupArgs) ([]XEntries, error) {
	r, err := args.read()
	if err != nil {
		return nil, err
	}
	return entries(r.Await(ctx, &c.scope))
}

// XAck acknowledges entries for a group, and returns how many were pending.
func (c *commands) XAck(key, group string, ids ...stream.ID) (int, error) {
	return streams.XAck(&c.scope, key, group, ids)
}

// XAckDel is XAck, and then XDelEx for the entries that were pending.
func (c *commands) XAckDel(key, group string, mode stream.RefMode, ids ...stream.ID) ([]stream.Removal, error) {
	return streams.XAckDel(&c.scope, key, group, mode, ids)
}

// XNack gives pending entries back, so that any consumer can claim them at once,
// and returns how many.
func (c *commands) XNack(key, group string, opts stream.NackOptions, ids ...stream.ID) (int, error) {
	return streams.XNack(&c.scope, key, group, opts, ids)
}

// XClaim hands pending entries to a consumer, and returns those that it took.
func (c *commands) XClaim(key, group, consumer string, opts stream.ClaimOptions, ids ...stream.ID) ([]stream.Entry, error) {
	d, err := streams.XClaim(&c.scope, key, group, consumer, opts, ids)
	return d.Entries, err
}

// XAutoClaim hands a consumer the entries that have been pending too long. Call
// it again from the result's Next until that is zero.
func (c *commands) XAutoClaim(key, group, consumer string, opts stream.AutoClaimOptions) (stream.Delivery, error) {
	return streams.XAutoClaim(&c.scope, key, group, consumer, opts)
}

// XPending counts a group's pending entries.
func (c *commands) XPending(key, group string) (stream.PendingSummary, error) {
	return c.scope.ViewObject(key, stream.ErrNoGroup, func(s *streams.Stream) (stream.PendingSummary, error) { return s.PendingSummary(group) })
}

// XPendingExt lists a group's pending entries.
func (c *commands) XPendingExt(key, group string, opts stream.PendingOptions) ([]stream.PendingEntry, error) {
	now := c.now()
	return c.scope.ViewObject(key, stream.ErrNoGroup, func(s *streams.Stream) ([]stream.PendingEntry, error) { return s.Pending(now, group, opts) })
}

// XInfoGroups describes a stream's groups.
func (c *commands) XInfoGroups(key string) ([]stream.GroupInfo, error) {
	return c.scope.ViewObject(key, ErrNotFound, func(s *streams.Stream) ([]stream.GroupInfo, error) { return s.Groups(), nil })
}

// XInfoConsumers describes a group's consumers.
func (c *commands) XInfoConsumers(key, group string) ([]stream.ConsumerInfo, error) {
	now := c.now()
	return c.scope.ViewObject(key, ErrNotFound, func(s *streams.Stream) ([]stream.ConsumerInfo, error) { return s.Consumers(now, group) })
}
