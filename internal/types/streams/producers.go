package streams

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/base/xxh3"
	"github.com/inred-go/inred/stream"
)

// A Window says for how many seconds a stream remembers an idempotent ID, and how
// many of them for each producer.
type Window struct{ Seconds, Size int }

// Redis's default window, and its largest.
var (
	DefaultWindow = Window{100, 100}
	MaxWindow     = Window{86400, 10000}
)

// A receipt says which entry a producer's message became. Its age is that of the
// entry's ID.
type receipt struct {
	producer, name string
	id             stream.ID
	forgotten      bool // the one field that changes, and only its producers read it
}

// A history is all that there is to save of a stream's producers. Its receipts are
// in order of arrival, and remembering them anew forgets the same ones. The slice is
// only appended to, so a copy of a history keeps its contents.
type history struct {
	Window
	added, duplicates int64
	receipts          []*receipt
}

// producers is a history with an index.
type producers struct {
	history
	byName  map[string]*producer
	tracked int // receipts that are not forgotten
	size    int
}

type producer struct {
	byName map[string]*receipt
	queue  []*receipt // oldest first
}

// Estimates of the heap, with the slack of maps and slices.
const (
	receiptBytes  = 19 * alloc.Word
	producerBytes = 48 * alloc.Word
)

func receiptSize(name string) int  { return receiptBytes + alloc.Bytes(len(name)) }
func producerSize(name string) int { return producerBytes + alloc.Bytes(len(name)) }

// blank reports whether h is the history of a stream that has had no producer.
func (h *history) blank() bool {
	return h.Window == DefaultWindow && h.added == 0 && h.duplicates == 0 && len(h.receipts) == 0
}

// index returns producers that share nothing mutable with h, or nil if it is blank.
func (h history) index() *producers {
	if h.blank() {
		return nil
	}
	p := &producers{history: history{Window: h.Window, duplicates: h.duplicates}}
	for _, r := range h.receipts {
		p.remember(r.producer, r.name, r.id)
	}
	p.added = h.added
	return p
}

func (h *history) expired(r *receipt, now int64) bool {
	cutoff := now - 1000*int64(h.Seconds)
	return cutoff >= 0 && r.id.Ms <= uint64(cutoff)
}

// find returns the receipt of a message, even an expired one, or nil.
func (p *producers) find(producer, name string) *receipt {
	if from := p.byName[producer]; from != nil {
		return from.byName[name]
	}
	return nil
}

// remember reads no clock, so that a replay gives the same result.
func (p *producers) remember(producerName, name string, id stream.ID) {
	for p.find(producerName, name) != nil { // it has expired, and so have those before it
		p.forgetOldest(producerName)
	}
	r := &receipt{name: strings.Clone(name), id: id}
	from := p.byName[producerName]
	if from != nil {
		r.producer = from.queue[0].producer
	} else {
		if p.byName == nil {
			p.byName = map[string]*producer{}
		}
		r.producer, from = strings.Clone(producerName), &producer{byName: map[string]*receipt{}}
		p.byName[r.producer] = from
		p.size += producerSize(r.producer)
	}
	from.byName[r.name], from.queue, p.receipts = r, append(from.queue, r), append(p.receipts, r)
	p.added++
	p.tracked++
	p.size += receiptSize(name)
	if len(from.queue) > p.Size {
		p.forgetOldest(r.producer)
	}
	if len(p.receipts) > p.tracked+p.tracked/2+8 {
		p.receipts = slices.DeleteFunc(slices.Clone(p.receipts), func(r *receipt) bool { return r.forgotten })
	}
}

func (p *producers) forgetOldest(producer string) {
	from := p.byName[producer]
	r := from.queue[0]
	r.forgotten, from.queue[0], from.queue = true, nil, from.queue[1:]
	delete(from.byName, r.name)
	p.tracked--
	p.size -= receiptSize(r.name)
	if len(from.queue) == 0 {
		delete(p.byName, producer)
		p.size -= producerSize(producer)
	}
}

// expire frees a few receipts, so that no write pays for many.
func (p *producers) expire(now int64) {
	const most = 64
	for n := 0; n < most && len(p.receipts) > 0 && p.expired(p.receipts[0], now); n++ {
		if r := p.receipts[0]; !r.forgotten {
			p.forgetOldest(r.producer)
		}
		p.receipts = p.receipts[1:]
	}
	if len(p.receipts) == 0 {
		p.receipts, p.byName = nil, nil // neither shrinks by itself
	}
}

// history returns the present state of the stream's producers, in O(1).
func (s *Stream) history() history {
	if s.producers == nil {
		return history{Window: DefaultWindow}
	}
	return s.producers.history
}

func (s *Stream) editProducers() *producers {
	if s.producers == nil {
		s.producers = &producers{history: s.history()}
	}
	return s.producers
}

// ProducerInfo is what XINFO STREAM says of producers.
type ProducerInfo struct {
	Window
	Producers, Tracked int
	Added, Duplicates  int64
}

// ProducerInfo leaves out what has expired and is not freed yet.
func (s *Stream) ProducerInfo(now int64) ProducerInfo {
	p := s.producers
	if p == nil {
		return ProducerInfo{Window: DefaultWindow}
	}
	info := ProducerInfo{p.Window, len(p.byName), p.tracked, p.added, p.duplicates}
	for _, r := range p.receipts {
		if !p.expired(r, now) {
			break
		}
		if r.forgotten {
			continue
		}
		info.Tracked--
		if queue := p.byName[r.producer].queue; queue[len(queue)-1] == r {
			info.Producers--
		}
	}
	return info
}

// contentName returns the idempotent ID that IDMPAUTO gives an entry, whatever the
// order of its pairs. It is Redis's, so that a retry is known in data from there.
func contentName(fields []string) string {
	var sumLow, sumHigh, xorLow, xorHigh uint64
	pair := make([]byte, 0, 256)
	for i := 0; i+1 < len(fields); i += 2 {
		pair = append(pair[:0], fields[i]...)
		pair = binary.LittleEndian.AppendUint64(pair, uint64(len(fields[i])))
		pair = append(pair, fields[i+1]...)
		low, high := xxh3.Wide(view.String(pair))
		sumLow, sumHigh, xorLow, xorHigh = sumLow+low, sumHigh+high, xorLow^low, xorHigh^high
	}
	var name [16]byte
	binary.LittleEndian.PutUint64(name[:], sumLow^bits.RotateLeft64(xorHigh, 1))
	binary.LittleEndian.PutUint64(name[8:], sumHigh^bits.RotateLeft64(xorLow, 1))
	return string(name[:])
}
