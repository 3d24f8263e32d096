package streams

import (
	"cmp"
	"errors"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/stream"
)

// Errors from XIdmpRecord.
var (
	ErrNoEntry    = errors.New("inred: no such entry in the stream")
	ErrOtherEntry = errors.New("inred: the idempotent ID stands for another entry")
)

// A Message names an entry for its producer. An empty Name is made from the fields.
type Message struct{ Producer, Name string }

func (m Message) growth() int {
	return alloc.Of[producers]() + producerSize(m.Producer) + receiptSize(m.Name)
}

// XAddOnce is XAdd that returns the earlier entry's ID if it remembers the message.
// With an ID in opts it repeats an addition that a log has recorded, and so always adds.
func XAddOnce(s *keyspace.Scope, key string, m Message, opts stream.AddOptions, create bool, fields []string) (stream.ID, error) {
	if len(fields) == 0 || len(fields)%2 != 0 {
		return stream.ID{}, stream.ErrFields
	}
	growth := types.GrowthFor(fields...)
	if growth == keyspace.TooLarge || types.GrowthFor(m.Producer, m.Name) == keyspace.TooLarge {
		return stream.ID{}, keyspace.ErrTooLarge
	}
	if m.Name == "" {
		m.Name = contentName(fields)
	}
	growth = types.ClampSize(int64(growth) + int64(m.growth()))
	return write(s, key, create, growth, func(k *keyspace.Key, x *Stream) (stream.ID, error) {
		if p := x.producers; p != nil && opts.ID.IsZero() {
			if r := p.find(m.Producer, m.Name); r != nil && !p.expired(r, k.Now()) {
				p.duplicates++
				return r.id, nil
			}
		}
		return x.add(k, m, opts, fields)
	})
}

// CountDuplicate counts an addition that the writer of a log has dropped.
func CountDuplicate(s *keyspace.Scope, key string) error {
	return types.Only(s.Edit(key, Kind, alloc.Of[producers](), nil, func(_ *keyspace.Key, x *Stream) (none types.None, _ error) {
		x.editProducers().duplicates++
		return none, nil
	}))
}

// XCfgSet sets those parts of a stream's window that are not zero. If that changes
// it, the stream forgets every message.
func XCfgSet(s *keyspace.Scope, key string, w Window) error {
	return types.Only(s.Edit(key, Kind, alloc.Of[producers](), keyspace.ErrNotFound, func(k *keyspace.Key, x *Stream) (none types.None, _ error) {
		h := x.history()
		w := Window{cmp.Or(w.Seconds, h.Seconds), cmp.Or(w.Size, h.Size)}
		if w != h.Window {
			h.Window, h.receipts = w, nil
			x.producers = h.index()
			k.Adjusted("").Log("XCFGSET").Text("IDMP-DURATION").Int(int64(w.Seconds)).Text("IDMP-MAXSIZE").Int(int64(w.Size))
		}
		return none, nil
	}))
}

// XIdmpRecord makes a message stand for an entry that exists.
func XIdmpRecord(s *keyspace.Scope, key string, m Message, id stream.ID) error {
	return types.Only(s.Edit(key, Kind, m.growth(), keyspace.ErrNotFound, func(k *keyspace.Key, x *Stream) (none types.None, _ error) {
		if len(x.Range(id, id, 1)) == 0 {
			return none, ErrNoEntry
		}
		p := x.editProducers()
		switch r := p.find(m.Producer, m.Name); {
		case r == nil || (r.id != id && p.expired(r, k.Now())):
			p.remember(m.Producer, m.Name, id)
			logIDs(k.Adjusted("").Log("XIDMPRECORD").Text(m.Producer, m.Name), id)
		case r.id != id:
			return none, ErrOtherEntry
		}
		return none, nil
	}))
}
