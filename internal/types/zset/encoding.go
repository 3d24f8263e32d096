package zset

import (
	"math"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
)

func decode(d *rdb.Decoder, t rdb.Type, lim *value.Limits) value.Object {
	var z *SortedSet
	var err error
	switch t {
	case rdb.TypeSortedSetPacked:
		z, err = FromPacked(new(d.Listpack()), lim)
	case rdb.TypeSortedSetZiplist:
		z, err = FromPacked(new(d.Ziplist()), lim)
	default:
		n := d.Count()
		z, err = Load(d.Plausible(n), func(yield func(string, float64) bool) {
			var member []byte
			for d.More(&n) {
				member = append(member[:0], d.Text()...)
				if !yield(view.String(member), decodeScore(d, t)) {
					return
				}
			}
		}, lim)
	}
	d.Check(err)
	return z
}

// decodeScore returns NaN, which no sorted set takes, for text that is no number.
func decodeScore(d *rdb.Decoder, t rdb.Type) float64 {
	if t == rdb.TypeSortedSet {
		return math.Float64frombits(uint64(d.Int64()))
	}
	const nan, plusInf, minusInf = 253, 254, 255
	switch n := d.Byte(); n {
	case nan:
	case plusInf:
		return math.Inf(1)
	case minusInf:
		return math.Inf(-1)
	default:
		if f, ok := number.ParseFloat(view.String(d.Take(int(n)))); ok {
			return f
		}
	}
	return math.NaN()
}

// Encode implements [value.Object].
func (z *SortedSet) Encode(e *rdb.Encoder) error {
	if z.indexed == nil {
		e.SetType(rdb.TypeSortedSetPacked)
		e.Blob(z.packed.list.Zip().Bytes())
		return nil
	}
	encodeHeader(e, z.Len())
	for member, score := range z.All() {
		encodeScored(e, member, score)
	}
	return nil
}

func encodeHeader(e *rdb.Encoder, n int) {
	e.SetType(rdb.TypeSortedSet)
	e.Count(n)
}

func encodeScored(e *rdb.Encoder, member string, score float64) {
	e.Text(member)
	e.Int64(int64(math.Float64bits(score)))
}
