package streams

import (
	"context"
	"slices"
	"time"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/stream"
)

func timeOf(k *keyspace.Key) time.Time { return time.UnixMilli(k.Now()) }

func logIDs(log *keyspace.Effect, ids ...stream.ID) *keyspace.Effect {
	for i := 0; log != nil && i < len(ids); i++ {
		log.Text(ids[i].String())
	}
	return log
}

// XAdd appends an entry, and returns its ID.
func XAdd(s *keyspace.Scope, key string, opts stream.AddOptions, create bool, fields []string) (stream.ID, error) {
	return write(s, key, create, types.GrowthFor(fields...), func(k *keyspace.Key, x *Stream) (stream.ID, error) {
		return x.add(k, Message{}, opts, fields)
	})
}

func write(s *keyspace.Scope, key string, create bool, growth int, add func(*keyspace.Key, *Stream) (stream.ID, error)) (stream.ID, error) {
	if create {
		return s.Upsert(key, Kind, growth, add)
	}
	return s.Edit(key, Kind, growth, keyspace.ErrNotFound, add)
}

// add appends an entry, and remembers its message if that has a producer.
func (x *Stream) add(k *keyspace.Key, m Message, opts stream.AddOptions, fields []string) (stream.ID, error) {
	id, trimmed, err := x.Under(k.Limits()).AddWith(timeOf(k), opts, fields...)
	if err != nil {
		return id, err
	}
	if x.producers != nil {
		x.producers.expire(k.Now())
	}
	log := k.Changed("xadd").Log("XADD")
	if m.Producer != "" {
		x.editProducers().remember(m.Producer, m.Name, id)
		log.Text("IDMP", m.Producer, m.Name)
	}
	logIDs(log, id).Text(fields...)
	reportTrim(k, x, opts.Trim.Mode, trimmed)
	return id, nil
}

func reportTrim(k *keyspace.Key, x *Stream, mode stream.RefMode, trimmed int) {
	if trimmed == 0 {
		return
	}
	switch log := k.Changed("xtrim").Log("XTRIM"); {
	case log == nil:
	case mode == stream.KeepRef:
		log.Text("MAXLEN").Int(int64(x.Len()))
	case mode == stream.DelRef:
		log.Text("MAXLEN").Int(int64(x.Len())).Text(mode.String())
	default: // where a trim by length stops would depend on the blocks
		if id, ok := x.firstNotPending(); ok {
			log.Text("MINID", id.String(), mode.String())
		} else {
			log.Text("MAXLEN", "0", mode.String())
		}
	}
}

// firstNotPending returns the first entry that is pending in no group.
func (x *Stream) firstNotPending() (stream.ID, bool) {
	groups := x.Groups()
	for e := range x.All() {
		if !slices.ContainsFunc(groups, func(g stream.GroupInfo) bool {
			_, pending := x.PendingEntry(time.Time{}, g.Name, e.ID)
			return pending
		}) {
			return e.ID, true
		}
	}
	return stream.ID{}, false
}

// XTrim removes the oldest entries, and returns how many.
func XTrim(s *keyspace.Scope, key string, trim stream.Trim) (int, error) {
	return s.Edit(key, Kind, 0, nil, func(k *keyspace.Key, x *Stream) (int, error) {
		trimmed, err := x.Under(k.Limits()).Trim(trim)
		reportTrim(k, x, trim.Mode, trimmed)
		return trimmed, err
	})
}

// XDel removes entries, and returns how many existed.
func XDel(s *keyspace.Scope, key string, ids []stream.ID) (int, error) {
	return s.Edit(key, Kind, 0, nil, func(k *keyspace.Key, x *Stream) (int, error) {
		n := x.Delete(ids...)
		if n > 0 {
			logIDs(k.Changed("xdel").Log("XDEL"), ids...)
		}
		return n, nil
	})
}

// XSetID sets the last ID.
func XSetID(s *keyspace.Scope, key string, id stream.ID, opts stream.SetIDOptions) error {
	return types.Only(s.Edit(key, Kind, 0, keyspace.ErrNotFound, func(k *keyspace.Key, x *Stream) (none types.None, _ error) {
		if err := x.SetID(id, opts); err != nil {
			return none, err
		}
		log := logIDs(k.Adjusted("xsetid").Log("XSETID"), id)
		if opts.EntriesAdded != nil {
			log.Text("ENTRIESADDED").Int(*opts.EntriesAdded)
		}
		if !opts.MaxDeletedID.IsZero() {
			logIDs(log.Text("MAXDELETEDID"), opts.MaxDeletedID)
		}
		return none, nil
	}))
}

// From says where to read one stream. The facade documents it.
type From struct {
	Key       string
	After     stream.ID
	New, Last bool
}

// Entries are those read from one stream.
type Entries struct {
	Key     string
	Entries []stream.Entry
	Claimed []stream.Claimed
}

// A Read is an XREAD.
type Read struct {
	count int
	from  []From
	keys  []string
}

// NewRead prepares to read up to count entries from each stream.
func NewRead(count int, from []From) *Read {
	r := &Read{count: count, from: slices.Clone(from), keys: make([]string, len(from))}
	for i, f := range from {
		r.keys[i] = f.Key
	}
	return r
}

// Now returns what there is, or ErrNotFound.
func (r *Read) Now(s *keyspace.Scope) ([]Entries, error) {
	return s.Batch(keyspace.Read, r.keys, func(batch keyspace.Scope) ([]Entries, error) { return r.try(batch, nil) })
}

// Await waits until there is something.
func (r *Read) Await(ctx context.Context, s *keyspace.Scope) ([]Entries, error) {
	return s.Block(ctx, keyspace.Wait{Keys: r.keys, Also: r.keys, Kind: Kind, Mode: keyspace.Read}, r.try)
}

func (r *Read) try(batch keyspace.Scope, _ []string) (results []Entries, err error) {
	streams, err := types.Lookup[*Stream](&batch, r.keys)
	for i, x := range streams {
		// What "new" and "last" mean is fixed at the first try.
		f := &r.from[i]
		if f.New || f.Last {
			*f = From{Key: f.Key, After: startOf(x, f.Last)}
		}
		if x == nil {
			continue
		}
		if entries := x.Read(f.After, r.count); len(entries) > 0 {
			results = append(results, Entries{Key: f.Key, Entries: entries})
		}
	}
	if err != nil {
		return nil, err
	}
	return types.Found(results, results != nil)
}

// startOf returns the ID that only new entries follow, or those and the last one.
func startOf(x *Stream, withLast bool) (id stream.ID) {
	switch {
	case x == nil:
	case withLast && x.Len() > 0:
		id, _ = x.RevRange(stream.MaxID(), stream.ID{}, 1)[0].ID.Prev()
	default:
		id = x.LastID()
	}
	return id
}
