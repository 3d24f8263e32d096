package zset

import (
	"math"

	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types/internal/record"
)

// Version implements [value.Versioned].
func (z *SortedSet) Version() value.Version {
	if z.indexed == nil {
		return nil
	}
	return z.indexed.members.Version(&owner{z, z.indexed})
}

// owner is a [record.Owner] whose attributes are the bits of scores.
type owner struct {
	set     *SortedSet
	indexed *indexedScores
}

func scoreOf(el record.Element) float64 { return math.Float64frombits(uint64(el.Attribute)) }

func (*owner) Attribute(r *record.Record) int64 { return int64(math.Float64bits(recordScore(r))) }
func (o *owner) Reattach()                      { *o.set = SortedSet{indexed: o.indexed} }
func (o *owner) Put(el record.Element)          { o.indexed.change(el.Key(), scoreChange{score: scoreOf(el)}) }
func (o *owner) Remove(member string)           { o.indexed.remove(member) }

func (*owner) EncodeHeader(e *rdb.Encoder, n int) { encodeHeader(e, n) }

func (*owner) EncodeElement(e *rdb.Encoder, el record.Element) {
	encodeScored(e, el.Key(), scoreOf(el))
}
