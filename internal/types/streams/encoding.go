package streams

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"strings"
	"time"

	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/stream"
)

const (
	rawIDLen = 16
	// never is the active time of a consumer that has received nothing.
	never = -1
	// auxActive names the field after a stream that has its consumers' active times.
	auxActive = "inred-active"
)

func decodeID(d *rdb.Decoder) stream.ID { return stream.ID{Ms: d.Length(), Seq: d.Length()} }

func decodeRawID(d *rdb.Decoder) stream.ID { return parseRawID(d.Fixed(rawIDLen)) }

func parseRawID(b []byte) stream.ID {
	return stream.ID{Ms: binary.BigEndian.Uint64(b), Seq: binary.BigEndian.Uint64(b[8:])}
}

func activeTime(ms int64) time.Time {
	if ms == never {
		return time.Time{}
	}
	return time.UnixMilli(ms)
}

func decode(d *rdb.Decoder, t rdb.Type, _ *value.Limits) value.Object {
	var snap stream.Snapshot
	for n := d.Count(); d.More(&n); {
		if master := d.Blob(); len(master) == rawIDLen {
			id := parseRawID(master)
			snap.Blocks = append(snap.Blocks, stream.Block{Master: id, Listpack: bytes.Clone(d.Blob())})
		} else {
			d.Corrupt("a stream's block has an ID of %d bytes", len(master))
		}
	}
	c := &snap.Counters
	c.Length, c.LastID = d.Count(), decodeID(d)
	c.EntriesAdded = int64(c.Length)
	if t >= rdb.TypeStream2 {
		c.FirstID, c.MaxDeletedID, c.EntriesAdded = decodeID(d), decodeID(d), int64(min(d.Length(), math.MaxInt64))
	}
	for n := d.Count(); d.More(&n); {
		snap.Groups = append(snap.Groups, decodeGroup(d, t))
	}
	if t == rdb.TypeStream2 && d.AcceptAux(auxActive) {
		decodeActiveTimes(d, snap.Groups)
	}
	h := history{Window: DefaultWindow}
	if t >= rdb.TypeStream4 {
		h = decodeRedisHistory(d)
	} else if t == rdb.TypeStream2 && d.AcceptAux(auxWindow) {
		h = decodeHistory(d)
	}
	s := new(Stream)
	if d.Err() != nil || !d.Check(s.Restore(snap)) {
		return s
	}
	s.producers = h.index()
	if t == rdb.TypeStream1 {
		inferEntriesRead(d, s)
	}
	return s
}

func decodeGroup(d *rdb.Decoder, t rdb.Type) (g stream.GroupDetail) {
	g.Name, g.LastDeliveredID, g.EntriesRead = strings.Clone(d.Text()), decodeID(d), stream.Unknown
	if t >= rdb.TypeStream2 {
		g.EntriesRead = int64(d.Length())
	}
	unowned := map[stream.ID]int{}
	for n := d.Count(); d.More(&n); {
		p := stream.PendingEntry{ID: decodeRawID(d), DeliveredAt: time.UnixMilli(d.Int64()), Deliveries: int64(d.Length())}
		unowned[p.ID] = len(g.PendingEntries)
		g.PendingEntries = append(g.PendingEntries, p)
	}
	own := func(consumer string) (n int) {
		for left := d.Count(); d.More(&left); n++ {
			id := decodeRawID(d)
			if i, ok := unowned[id]; ok {
				g.PendingEntries[i].Consumer = consumer
				delete(unowned, id)
			} else {
				d.Corrupt("%v is not pending for exactly one consumer", id)
			}
		}
		return n
	}
	for n := d.Count(); d.More(&n); {
		c := stream.ConsumerInfo{Name: strings.Clone(d.Text()), SeenAt: time.UnixMilli(d.Int64())}
		c.ActiveAt = c.SeenAt
		if t >= rdb.TypeStream3 {
			c.ActiveAt = activeTime(d.Int64())
		}
		own(c.Name)
		g.Members = append(g.Members, stream.ConsumerDetail{ConsumerInfo: c})
	}
	if t >= rdb.TypeStream5 && own(stream.Nobody) > 0 { // what XNACK has released
		g.Members = append(g.Members, stream.ConsumerDetail{Name: stream.Nobody, SeenAt: time.UnixMilli(0)})
	}
	if len(unowned) > 0 {
		d.Corrupt("%d pending entries have no consumer", len(unowned))
	}
	return g
}

// inferEntriesRead fills in what the oldest layout does not record.
func inferEntriesRead(d *rdb.Decoder, s *Stream) {
	for _, g := range s.Groups() {
		if read := int64(s.Len()) - g.Lag; g.Lag != stream.Unknown {
			d.Check(s.SetGroupID(g.Name, stream.Position{After: g.LastDeliveredID, EntriesRead: &read}))
		}
	}
}

func decodeActiveTimes(d *rdb.Decoder, groups []stream.GroupDetail) {
	times := rdb.NewDecoder(d.Blob())
	for c := range consumers(groups) {
		c.ActiveAt = activeTime(times.Int64())
	}
	if times.Err() != nil || times.Buffered() > 0 {
		d.Corrupt("malformed %s field", auxActive)
	}
}

func consumers(groups []stream.GroupDetail) iter.Seq[*stream.ConsumerDetail] {
	return func(yield func(*stream.ConsumerDetail) bool) {
		for _, g := range groups {
			for i := range g.Members {
				if !yield(&g.Members[i]) {
					return
				}
			}
		}
	}
}

// Encode implements [value.Object].
func (s *Stream) Encode(e *rdb.Encoder) error {
	snap := s.Snapshot()
	e.SetType(rdb.TypeStream2)
	e.Count(len(snap.Blocks))
	for _, b := range snap.Blocks {
		encodeBlock(e, b)
	}
	encodeCounters(e, snap.Counters, len(snap.Groups))
	var times activeTimes
	for _, g := range snap.Groups {
		encodeGroup(e, g.GroupInfo)
		for _, p := range g.PendingEntries {
			encodePending(e, p)
		}
		e.Count(g.Consumers)
		for _, c := range g.Members {
			encodeConsumer(e, c.ConsumerInfo, &times)
			for _, p := range c.PendingEntries {
				encodeRawID(e, p.ID)
			}
		}
	}
	times.encode(e)
	for next := s.history().encode(func() *rdb.Encoder { return e }); next != nil; {
		next = next()
	}
	return nil
}

func encodeID(e *rdb.Encoder, id stream.ID) {
	e.Length(id.Ms)
	e.Length(id.Seq)
}

func encodeRawID(e *rdb.Encoder, id stream.ID) {
	e.Int64(int64(bits.ReverseBytes64(id.Ms))) // big-endian
	e.Int64(int64(bits.ReverseBytes64(id.Seq)))
}

func encodeBlock(e *rdb.Encoder, b stream.Block) {
	e.Count(rawIDLen)
	encodeRawID(e, b.Master)
	e.Blob(b.Listpack)
}

// encodeCounters writes what lies between the blocks and the groups.
func encodeCounters(e *rdb.Encoder, c stream.Counters, groups int) {
	e.Count(c.Length)
	encodeID(e, c.LastID)
	encodeID(e, c.FirstID)
	encodeID(e, c.MaxDeletedID)
	e.Length(uint64(c.EntriesAdded))
	e.Count(groups)
}

// encodeGroup writes what precedes a group's pending entries.
func encodeGroup(e *rdb.Encoder, g stream.GroupInfo) {
	e.Text(g.Name)
	encodeID(e, g.LastDeliveredID)
	e.Length(uint64(g.EntriesRead))
	e.Count(g.Pending)
}

func encodePending(e *rdb.Encoder, p stream.PendingEntry) {
	encodeRawID(e, p.ID)
	e.Int64(p.DeliveredAt.UnixMilli())
	e.Length(uint64(p.Deliveries))
}

// encodeConsumer writes what precedes the IDs of a consumer's pending entries.
func encodeConsumer(e *rdb.Encoder, c stream.ConsumerInfo, times *activeTimes) {
	e.Text(c.Name)
	e.Int64(c.SeenAt.UnixMilli())
	e.Count(c.Pending)
	times.add(c)
}

// activeTimes gathers the field that follows a stream.
type activeTimes struct {
	data   []byte
	needed bool
}

func (t *activeTimes) add(c stream.ConsumerInfo) {
	active := c.ActiveAt
	if active == (time.Time{}) { //nolint:staticcheck // the same instant from a clock is a time like any other
		active = time.UnixMilli(never)
	}
	t.data = binary.LittleEndian.AppendUint64(t.data, uint64(active.UnixMilli()))
	t.needed = t.needed || !active.Equal(c.SeenAt)
}

// encode adds nothing if each is the seen time, as readers assume.
func (t *activeTimes) encode(e *rdb.Encoder) {
	if t.needed {
		e.Aux(auxActive, t.data)
	}
}
