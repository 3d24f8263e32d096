package streams

import (
	"slices"
	"time"

	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/stream"
)

const (
	// A piece is up to this many blocks to count, or pending entries to write.
	pieceItems = 64
	// One call of a version's Encode writes up to this many pieces, or about this
	// many bytes.
	stepPieces, stepBytes = 16, 64 << 10
)

// A piece writes a little of a stream, and returns the piece that follows, or nil.
type piece func() piece

type version struct {
	*stream.Checkpoint
	live    *Stream
	history history

	encoder *rdb.Encoder // nil until Encode starts
	next    piece
	times   activeTimes
}

// Version implements [value.Versioned].
func (s *Stream) Version() value.Version {
	return &version{Checkpoint: s.Checkpoint(), live: s, history: s.history()}
}

func (v *version) Restore() {
	v.Checkpoint.Restore()
	if now := v.live.history(); now.Window != v.history.Window || !slices.Equal(now.receipts, v.history.receipts) {
		v.live.producers = v.history.index()
	} else if p := v.live.producers; p != nil {
		p.added, p.duplicates = v.history.added, v.history.duplicates
	}
}

func (v *version) Encode(e *rdb.Encoder) bool {
	if v.encoder == nil {
		e.SetType(rdb.TypeStream2)
		v.next = v.countBlocks(stream.ID{}, 0)
	}
	v.encoder = e
	for n, start := 0, e.Len(); v.next != nil && n < stepPieces && e.Len()-start < stepBytes; n++ {
		v.next = v.next()
	}
	return v.next != nil
}

// countBlocks comes first, because the blocks without entries are left out.
func (v *version) countBlocks(from stream.ID, before int) piece {
	return func() piece {
		n := 0
		for b := range v.Blocks(from) {
			if n == pieceItems {
				return v.countBlocks(b.Master, before+n)
			}
			n++
		}
		v.encoder.Count(before + n)
		return v.blocks(stream.ID{})
	}
}

func (v *version) blocks(from stream.ID) piece {
	return func() piece {
		start := v.encoder.Len()
		for b := range v.Blocks(from) {
			if v.encoder.Len()-start >= stepBytes/stepPieces {
				return v.blocks(b.Master)
			}
			encodeBlock(v.encoder, b)
		}
		encodeCounters(v.encoder, v.Counters(), v.NumGroups())
		return v.groups("")
	}
}

func (v *version) groups(from string) piece {
	return func() piece {
		for g := range v.Groups(from) {
			encodeGroup(v.encoder, g)
			return v.pending(g.Name, stream.PendingOptions{}, encodePending, func() piece {
				v.encoder.Count(g.Consumers)
				return v.consumers(g.Name, "")
			})
		}
		v.times.encode(v.encoder)
		return v.history.encode(func() *rdb.Encoder { return v.encoder })
	}
}

func (v *version) consumers(group, from string) piece {
	return func() piece {
		for c := range v.Consumers(time.Time{}, group, from) {
			encodeConsumer(v.encoder, c, &v.times)
			own := stream.PendingOptions{Consumer: c.Name, Unnamed: c.Name == ""}
			id := func(e *rdb.Encoder, p stream.PendingEntry) { encodeRawID(e, p.ID) }
			return v.pending(group, own, id, v.consumers(group, successor(c.Name)))
		}
		return v.groups(successor(group))
	}
}

// pending writes the entries that o selects, and then goes on to another piece.
func (v *version) pending(group string, o stream.PendingOptions, encode func(*rdb.Encoder, stream.PendingEntry), then piece) piece {
	return func() piece {
		o.Count = pieceItems + 1
		entries, _ := v.Pending(time.Time{}, group, o) // the group is one that v has yielded
		for i, p := range entries {
			if i == pieceItems {
				o.Start = p.ID
				return v.pending(group, o, encode, then)
			}
			encode(v.encoder, p)
		}
		return then
	}
}

// successor returns the least name that follows name.
func successor(name string) string { return name + "\x00" }

func (v *version) Rewind() { v.encoder, v.next, v.times = nil, nil, activeTimes{} }
