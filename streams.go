package inred

import (
	"context"
	"slices"
	"time"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types/streams"
	"github.com/inred-go/inred/stream"
)

// The stream commands also return the errors of package stream.

func timeOf(k *keyspace.Key) time.Time { return time.UnixMilli(k.Now()) }

func logIDs(log *keyspace.Effect, ids ...stream.ID) *keyspace.Effect {
	for i := 0; log != nil && i < len(ids); i++ {
		log.Text(ids[i].String())
	}
	return log
}

// XAdd appends an entry, given as name, value, name, value, to a stream, and returns its ID.
func (c *commands) XAdd(key string, fields ...string) (stream.ID, error) {
	return c.XAddArgs(key, XAddArgs{}, fields...)
}

// XAddArgs are the options of XADD.
type XAddArgs struct {
	stream.AddOptions
	NoMkStream bool // a missing stream is ErrNotFound
}

// XAddArgs is XAdd with options.
func (c *commands) XAddArgs(key string, args XAddArgs, fields ...string) (stream.ID, error) {
	add := func(k *keyspace.Key, s *streams.Stream) (stream.ID, error) {
		id, trimmed, err := s.Under(k.Limits()).AddWith(timeOf(k), args.AddOptions, fields...)
		if err == nil {
			logIDs(k.Changed(EventXAdd).Log("XADD"), id).Text(fields...)
			reportTrim(k, s, trimmed)
		}
		return id, err
	}
	if args.NoMkStream {
		return grow(c, key, roomFor(fields...), ErrNotFound, add)
	}
	return upsert(c, key, roomFor(fields...), add)
}

func reportTrim(k *keyspace.Key, s *streams.Stream, trimmed int) {
	if trimmed > 0 {
		k.Changed(EventXTrim).Log("XTRIM").Text("MAXLEN").Int(int64(s.Len()))
	}
}

// XTrim removes a stream's oldest entries, and returns how many.
func (c *commands) XTrim(key string, trim stream.Trim) (int, error) {
	return edit(c, key, nil, func(k *keyspace.Key, s *streams.Stream) (int, error) {
		trimmed, err := s.Under(k.Limits()).Trim(trim)
		reportTrim(k, s, trimmed)
		return trimmed, err
	})
}

// XDel removes entries, and returns how many existed.
func (c *commands) XDel(key string, ids ...stream.ID) (int, error) {
	return edit(c, key, nil, func(k *keyspace.Key, s *streams.Stream) (int, error) {
		n := s.Delete(ids...)
		if n > 0 {
			logIDs(k.Changed(EventXDel).Log("XDEL"), ids...)
		}
		return n, nil
	})
}

// XSetID sets the last ID of a stream, which new entries must follow.
func (c *commands) XSetID(key string, id stream.ID, opts stream.SetIDOptions) error {
	return only(edit(c, key, ErrNotFound, func(k *keyspace.Key, s *streams.Stream) (none, error) {
		if err := s.SetID(id, opts); err != nil {
			return none{}, err
		}
		log := logIDs(k.Adjusted(EventXSetID).Log("XSETID"), id)
		if opts.EntriesAdded != nil {
			log.Text("ENTRIESADDED").Int(*opts.EntriesAdded)
		}
		if !opts.MaxDeletedID.IsZero() {
			logIDs(log.Text("MAXDELETEDID"), opts.MaxDeletedID)
		}
		return none{}, nil
	}))
}

// XLen returns the number of entries.
func (c *commands) XLen(key string) (int, error) { return length[*streams.Stream](c, key) }

// XRange returns up to count entries from start to end inclusive, or all if count
// is zero. The whole stream runs from stream.ID{} to stream.MaxID().
func (c *commands) XRange(key string, start, end stream.ID, count int) ([]stream.Entry, error) {
	return read(c, key, nil, func(s *streams.Stream) ([]stream.Entry, error) { return s.Range(start, end, count), nil })
}

// XRevRange is XRange from end back to start.
func (c *commands) XRevRange(key string, end, start stream.ID, count int) ([]stream.Entry, error) {
	return read(c, key, nil, func(s *streams.Stream) ([]stream.Entry, error) { return s.RevRange(end, start, count), nil })
}

// XInfoStream describes a stream.
func (c *commands) XInfoStream(key string) (stream.Info, error) {
	return read(c, key, ErrNotFound, func(s *streams.Stream) (stream.Info, error) { return s.Info(), nil })
}

// XInfoStreamFull describes a stream with its groups and consumers. Each list of
// entries is cut at count, unless that is zero.
func (c *commands) XInfoStreamFull(key string, count int) (stream.FullInfo, error) {
	now := c.now()
	return read(c, key, ErrNotFound, func(s *streams.Stream) (stream.FullInfo, error) { return s.FullInfo(now, count), nil })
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
}

// XRead returns up to count entries, or all if that is zero, from each of the
// streams that has any. If none has, the error is ErrNotFound.
func (c *commands) XRead(count int, from ...XFrom) ([]XEntries, error) {
	r := newStreamRead(count, from)
	return batch(c, keyspace.Read, r.keys, func(c commands) ([]XEntries, error) { return r.try(c, nil) })
}

// XReadBlock is XRead that waits until there is an entry or ctx ends.
func (c *commands) XReadBlock(ctx context.Context, count int, from ...XFrom) ([]XEntries, error) {
	r := newStreamRead(count, from)
	return await(ctx, c, keyspace.Wait{Keys: r.keys, Type: streams.Kind, Mode: keyspace.Read}, r.try)
}

type streamRead struct {
	count int
	from  []XFrom
	keys  []string
}

func newStreamRead(count int, from []XFrom) *streamRead {
	r := &streamRead{count: count, from: slices.Clone(from), keys: make([]string, len(from))}
	for i, f := range from {
		r.keys[i] = f.Key
	}
	return r
}

func (r *streamRead) try(c commands, _ []string) (results []XEntries, err error) {
	found, err := lookup[*streams.Stream](&c, r.keys)
	for i, s := range found {
		// What "new" and "last" mean is fixed at the first try.
		f := &r.from[i]
		if f.New || f.Last {
			*f = XFrom{Key: f.Key, After: startOf(s, f.Last)}
		}
		if s == nil {
			continue
		}
		if entries := s.Read(f.After, r.count); len(entries) > 0 {
			results = append(results, XEntries{f.Key, entries})
		}
	}
	if err == nil && results == nil {
		err = ErrNotFound
	}
	return results, err
}

// startOf returns the ID that only new entries follow, or those and the last one.
func startOf(s *streams.Stream, withLast bool) (id stream.ID) {
	switch {
	case s == nil:
	case withLast && s.Len() > 0:
		id, _ = s.RevRange(stream.MaxID(), stream.ID{}, 1)[0].ID.Prev()
	default:
		id = s.LastID()
	}
	return id
}
