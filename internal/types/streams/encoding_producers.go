package streams

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/stream"
)

// The fields that follow a stream that has had producers. Every number in them
// takes eight bytes, lowest first, and every text follows its length.
const (
	// auxWindow has the window's seconds and size, and the counts of additions and duplicates.
	auxWindow = "inred-window"
	// auxReceipts, which may repeat, has receipts in order of arrival: producer,
	// idempotent ID, and the two parts of the entry's ID.
	auxReceipts = "inred-receipts"
)

// encode returns the pieces that write h, or nil if there is nothing to write.
func (h history) encode(encoder func() *rdb.Encoder) piece {
	if h.blank() {
		return nil
	}
	var next piece
	next = func() piece {
		if len(h.receipts) == 0 {
			return nil
		}
		var data []byte
		for ; len(h.receipts) > 0 && len(data) < stepBytes/stepPieces; h.receipts = h.receipts[1:] {
			r := h.receipts[0]
			data = append(appendNumbers(data, uint64(len(r.producer))), r.producer...)
			data = append(appendNumbers(data, uint64(len(r.name))), r.name...)
			data = appendNumbers(data, r.id.Ms, r.id.Seq)
		}
		encoder().Aux(auxReceipts, data)
		return next
	}
	return func() piece {
		encoder().Aux(auxWindow, appendNumbers(nil, uint64(h.Seconds), uint64(h.Size), uint64(h.added), uint64(h.duplicates)))
		return next
	}
}

func appendNumbers(data []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		data = binary.LittleEndian.AppendUint64(data, n)
	}
	return data
}

// decodeHistory reads what encode wrote, from the value of auxWindow on.
func decodeHistory(d *rdb.Decoder) (h history) {
	field := rdb.NewDecoder(d.Blob())
	number := func() uint64 { return uint64(field.Int64()) }
	text := func() string { return string(field.Take(int(min(number(), math.MaxInt32)))) }
	h.Window = checkedWindow(d, number(), number())
	h.added, h.duplicates = field.Int64(), field.Int64()
	for field.Err() == nil && field.Buffered() == 0 && d.AcceptAux(auxReceipts) {
		for field = rdb.NewDecoder(d.Blob()); field.Err() == nil && field.Buffered() > 0; {
			h.receipts = append(h.receipts, &receipt{producer: text(), name: text(), id: stream.ID{Ms: number(), Seq: number()}})
		}
	}
	if field.Err() != nil || field.Buffered() > 0 {
		d.Corrupt("malformed record of a stream's producers")
	}
	return h
}

// decodeRedisHistory reads Redis's layout, which is producer by producer.
func decodeRedisHistory(d *rdb.Decoder) (h history) {
	h.Window = checkedWindow(d, d.Length(), d.Length())
	for producers := d.Count(); d.More(&producers); {
		producer := strings.Clone(d.Text())
		for n := d.Count(); d.More(&n); {
			h.receipts = append(h.receipts, &receipt{producer: producer, name: strings.Clone(d.Text()), id: decodeID(d)})
		}
	}
	slices.SortStableFunc(h.receipts, func(a, b *receipt) int { return a.id.Compare(b.id) })
	h.added, h.duplicates = int64(d.Length()), int64(d.Length())
	return h
}

func checkedWindow(d *rdb.Decoder, seconds, size uint64) Window {
	if seconds < 1 || seconds > uint64(MaxWindow.Seconds) || size < 1 || size > uint64(MaxWindow.Size) {
		d.Corrupt("a stream remembers %d IDs for %d seconds", size, seconds)
	}
	return Window{int(seconds), int(size)}
}
