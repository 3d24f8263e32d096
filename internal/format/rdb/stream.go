package rdb

import (
	"bytes"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/inred-go/inred/internal/object"
	"github.com/inred-go/inred/stream"
)

const (
	rawIDLen = 16
	// never is the active time of a consumer that has received nothing.
	never = -1
)

var activePrefix = appendString([]byte{opAux}, auxActive)

func (d *decoder) id() stream.ID { return stream.ID{Ms: d.length(), Seq: d.length()} }

func (d *decoder) rawID() stream.ID { return parseRawID(d.fixed(rawIDLen)) }

func parseRawID(b []byte) stream.ID { return stream.ID{Ms: be.Uint64(b), Seq: be.Uint64(b[8:])} }

func activeTime(ms int64) time.Time {
	if ms == never {
		return time.Time{}
	}
	return time.UnixMilli(ms)
}

func (d *decoder) stream(kind byte) *object.Stream {
	var snap stream.Snapshot
	for n := d.count(); d.more(&n); {
		if master := d.blob(); len(master) == rawIDLen {
			id := parseRawID(master)
			snap.Blocks = append(snap.Blocks, stream.Block{Master: id, Listpack: bytes.Clone(d.blob())})
		} else {
			d.corrupt("a stream's block has an ID of %d bytes", len(master))
		}
	}
	c := &snap.Counters
	c.Length, c.LastID = d.count(), d.id()
	c.EntriesAdded = int64(c.Length)
	if kind >= typeStream2 {
		c.FirstID, c.MaxDeletedID, c.EntriesAdded = d.id(), d.id(), int64(min(d.length(), math.MaxInt64))
	}
	for n := d.count(); d.more(&n); {
		snap.Groups = append(snap.Groups, d.group(kind))
	}
	if kind >= typeStream4 {
		d.skipProducers()
	}
	if kind == typeStream2 && d.accept(activePrefix) {
		d.activeTimes(snap.Groups)
	}
	s := new(object.Stream)
	if d.err == nil && d.check(s.Restore(snap)) && kind == typeStream1 {
		d.inferEntriesRead(s)
	}
	return s
}

func (d *decoder) group(kind byte) (g stream.GroupDetail) {
	g.Name, g.LastDeliveredID, g.EntriesRead = strings.Clone(d.text()), d.id(), stream.Unknown
	if kind >= typeStream2 {
		g.EntriesRead = int64(d.length())
	}
	unowned := map[stream.ID]int{}
	for n := d.count(); d.more(&n); {
		p := stream.PendingEntry{ID: d.rawID(), DeliveredAt: time.UnixMilli(d.int64()), Deliveries: int64(d.length())}
		unowned[p.ID] = len(g.PendingEntries)
		g.PendingEntries = append(g.PendingEntries, p)
	}
	own := func(consumer string) (n int) {
		for left := d.count(); d.more(&left); n++ {
			id := d.rawID()
			if i, ok := unowned[id]; ok {
				g.PendingEntries[i].Consumer = consumer
				delete(unowned, id)
			} else {
				d.corrupt("%v is not pending for exactly one consumer", id)
			}
		}
		return n
	}
	for n := d.count(); d.more(&n); {
		c := stream.ConsumerInfo{Name: strings.Clone(d.text()), SeenAt: time.UnixMilli(d.int64())}
		if c.ActiveAt = c.SeenAt; kind >= typeStream3 {
			c.ActiveAt = activeTime(d.int64())
		}
		own(c.Name)
		g.Members = append(g.Members, stream.ConsumerDetail{ConsumerInfo: c})
	}
	// Redis shows what XNACK has released under an empty name. Here that
	// consumer is real, and its entries are as ready to be claimed.
	unnamed := func(c stream.ConsumerDetail) bool { return c.Name == "" }
	if kind >= typeStream5 && own("") > 0 && !slices.ContainsFunc(g.Members, unnamed) {
		g.Members = append(g.Members, stream.ConsumerDetail{ConsumerInfo: stream.ConsumerInfo{SeenAt: time.UnixMilli(0)}})
	}
	if len(unowned) > 0 {
		d.corrupt("%d pending entries have no consumer", len(unowned))
	}
	return g
}

// inferEntriesRead fills in what the oldest layout does not record.
func (d *decoder) inferEntriesRead(s *object.Stream) {
	for _, g := range s.Groups() {
		if read := int64(s.Len()) - g.Lag; g.Lag != stream.Unknown {
			d.check(s.SetGroupID(g.Name, stream.Position{After: g.LastDeliveredID, EntriesRead: &read}))
		}
	}
}

func (d *decoder) activeTimes(groups []stream.GroupDetail) {
	times := input{buf: d.blob()}
	for c := range consumers(groups) {
		c.ActiveAt = activeTime(times.int64())
	}
	if times.err != nil || times.buffered() > 0 {
		d.corrupt("malformed %s field", auxActive)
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

func appendID(dst []byte, id stream.ID) []byte { return appendLength(appendLength(dst, id.Ms), id.Seq) }

func appendRawID(dst []byte, id stream.ID) []byte {
	return be.AppendUint64(be.AppendUint64(dst, id.Ms), id.Seq)
}

func appendTime(dst []byte, t time.Time) []byte { return le.AppendUint64(dst, uint64(t.UnixMilli())) }

func appendStream(dst []byte, snap stream.Snapshot) []byte {
	dst = appendCount(dst, len(snap.Blocks))
	for _, b := range snap.Blocks {
		dst = appendBytes(appendRawID(appendCount(dst, rawIDLen), b.Master), b.Listpack)
	}
	c := snap.Counters
	dst = appendCount(dst, c.Length)
	dst = appendID(appendID(appendID(dst, c.LastID), c.FirstID), c.MaxDeletedID)
	dst = appendLength(dst, uint64(c.EntriesAdded))
	dst = appendCount(dst, len(snap.Groups))
	for _, g := range snap.Groups {
		dst = appendGroup(dst, g)
	}
	return appendActiveTimes(dst, snap.Groups)
}

func appendGroup(dst []byte, g stream.GroupDetail) []byte {
	dst = appendID(appendString(dst, g.Name), g.LastDeliveredID)
	dst = appendLength(dst, uint64(g.EntriesRead))
	dst = appendCount(dst, len(g.PendingEntries))
	for _, p := range g.PendingEntries {
		dst = appendLength(appendTime(appendRawID(dst, p.ID), p.DeliveredAt), uint64(p.Deliveries))
	}
	dst = appendCount(dst, len(g.Members))
	for _, c := range g.Members {
		dst = appendTime(appendString(dst, c.Name), c.SeenAt)
		dst = appendCount(dst, len(c.PendingEntries))
		for _, p := range c.PendingEntries {
			dst = appendRawID(dst, p.ID)
		}
	}
	return dst
}

// appendActiveTimes adds nothing if each is the seen time, as readers assume.
func appendActiveTimes(dst []byte, groups []stream.GroupDetail) []byte {
	var times []byte
	needed := false
	for c := range consumers(groups) {
		active := c.ActiveAt
		if active == (time.Time{}) { //nolint:staticcheck // the same instant from a clock is a time like any other
			active = time.UnixMilli(never)
		}
		times, needed = appendTime(times, active), needed || !active.Equal(c.SeenAt)
	}
	if !needed {
		return dst
	}
	return appendBytes(append(dst, activePrefix...), times)
}
