package zset

import (
	"encoding/binary"
	"iter"
	"math"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/types/internal/record"
	"github.com/inred-go/inred/skiplist"
)

// indexedScores is a large sorted set. It is not a skiplist.SortedSet, whose
// table would hold a second string header for each member: here the table
// points to records, and the list's strings point into the same records. The
// table also gives it versions. BenchmarkIndexed compares the two.
//
// A record's value is its score. It changes in place, so it is never handed
// out as a string and no two sets share a record.
type indexedScores struct {
	order   skiplist.List[string]
	members record.Table
}

func recordScore(r *record.Record) float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(r.ValueBytes()))
}

func putScore(dst []byte, score float64) {
	binary.LittleEndian.PutUint64(dst, math.Float64bits(score+0)) // adding zero turns -0 into 0
}

func scored(r *record.Record) Scored { return Scored{r.Key(), recordScore(r)} }

func scoredRecord(member string, score float64) *record.Record {
	var value [8]byte
	putScore(value[:], score)
	return record.New(member, view.String(value[:]))
}

func scoredOf(records []*record.Record) []Scored {
	elements := make([]Scored, len(records))
	for i, r := range records {
		elements[i] = scored(r)
	}
	return elements
}

// newIndexedScores copies the n elements of another set.
func newIndexedScores(n int, elements iter.Seq2[string, float64]) *indexedScores {
	x := new(indexedScores)
	x.members.Init(n)
	x.order.Load(func(yield func(string, float64) bool) {
		for member, score := range elements {
			if !yield(x.enter(record.Hash(member), member, score), score) {
				return
			}
		}
	})
	return x
}

func (x *indexedScores) size() int {
	return alloc.Of[indexedScores]() + x.order.Size() + x.members.Size()
}

// enter puts a new member in the table, and returns the set's own copy of it.
func (x *indexedScores) enter(hash uint64, member string, score float64) string {
	r := scoredRecord(member, score)
	x.members.Add(hash, r)
	return r.Key()
}

func (x *indexedScores) score(member string) (float64, bool) {
	if r, _ := x.members.Find(member); r != nil {
		return recordScore(r), true
	}
	return 0, false
}

func (x *indexedScores) rank(member string) (rank int, score float64, found bool) {
	r, _ := x.members.Find(member)
	if r == nil {
		return 0, 0, false
	}
	score = recordScore(r)
	rank, found = x.order.Rank(r.Key(), score)
	return rank, score, found
}

func (x *indexedScores) change(member string, c scoreChange) (float64, AddOutcome) {
	r, hash := x.members.Find(member)
	if r == nil {
		score, outcome := c.decide(0, false)
		if outcome == ScoreAdded {
			x.order.Add(x.enter(hash, member, score), score)
		}
		return score, outcome
	}
	old := recordScore(r)
	score, outcome := c.decide(old, true)
	if outcome == ScoreUpdated {
		x.members.Touch(member)
		x.order.Move(r.Key(), old, score)
		putScore(r.ValueBytes(), score)
	}
	return score, outcome
}

func (x *indexedScores) remove(member string) bool {
	r := x.members.Take(member)
	return r != nil && x.order.Remove(r.Key(), recordScore(r))
}

// pop removes the lowest or the highest element, which must exist.
func (x *indexedScores) pop(highest bool) (e Scored) {
	if highest {
		e.Member, e.Score, _ = x.order.PopMax()
	} else {
		e.Member, e.Score, _ = x.order.PopMin()
	}
	x.members.Take(e.Member)
	return e
}

func (x *indexedScores) removeSpan(s rankSpan) {
	if s.Len() == 1 && (s.From == 0 || s.To == x.order.Len()) {
		x.pop(s.From > 0)
		return
	}
	for member := range x.order.Ascend(s) {
		x.members.Take(member)
	}
	x.order.RemoveSpan(s)
}

func (x *indexedScores) scan(cursor uint64, count int) (elements []Scored, next uint64) {
	records, next := x.members.Scan(cursor, count)
	return scoredOf(records), next
}
