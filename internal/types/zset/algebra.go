package zset

import (
	"cmp"
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/types/internal/record"
	"github.com/inred-go/inred/internal/types/set"
)

// Errors of weighted union and intersection.
var (
	ErrWeightNaN   = errors.New("weight value is not a float")
	ErrWeightCount = errors.New("the number of weights is not the number of keys")
)

// Aggregate says how the weighted scores of one member combine.
type Aggregate uint8

// The aggregates. AggregateCount sums the weights alone.
const (
	AggregateSum Aggregate = iota
	AggregateMin
	AggregateMax
	AggregateCount
)

// combine ignores a score of NaN in a minimum or maximum, as Redis does.
func (a Aggregate) combine(total, score float64) float64 {
	switch {
	case a == AggregateMin && score < total, a == AggregateMax && score > total:
		return score
	case a == AggregateMin, a == AggregateMax:
		return total
	}
	return zeroIfNaN(total + score)
}

func zeroIfNaN(score float64) float64 {
	if math.IsNaN(score) {
		return 0
	}
	return score
}

// SortedSets are the inputs of ZUNION and its kin. Each is a *SortedSet, a *set.Set,
// whose members all score 1, or nil for a missing key.
//
// Results are in order, with members that stay valid. For the STORE forms, give
// them to New.
type SortedSets []value.Object

// An operand is one input. At most one of its sets is not nil.
type operand struct {
	sorted *SortedSet
	plain  *set.Set
	weight float64
}

func (o operand) len() int {
	if o.sorted != nil {
		return o.sorted.Len()
	}
	return o.plain.Len()
}

// likely returns the room to start with for a result that is part of o.
func (o operand) likely() int { return min(o.len(), 128) }

func (o operand) score(member string) (float64, bool) {
	if o.sorted != nil {
		return o.sorted.Score(member)
	}
	return 1, o.plain != nil && o.plain.Contains(member)
}

// all yields members that stay valid.
func (o operand) all() iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		if o.sorted != nil {
			o.sorted.walkKept(rankSpan{To: o.sorted.Len()}, false, yield)
			return
		}
		for member := range o.plain.All() {
			if !yield(member, 1) {
				return
			}
		}
	}
}

func (o operand) weigh(score float64, a Aggregate) float64 {
	if a == AggregateCount {
		return o.weight
	}
	return float64(score * o.weight) // the conversion forbids a fused multiply-add
}

func (sets SortedSets) operands() []operand {
	operands := make([]operand, len(sets))
	for i, o := range sets {
		operands[i].sorted, _ = o.(*SortedSet)
		operands[i].plain, _ = o.(*set.Set)
		operands[i].weight = 1
	}
	return operands
}

// weighted returns the inputs from smallest to largest. That is the order in
// which Redis adds scores, and rounding depends on it.
func (sets SortedSets) weighted(weights []float64) ([]operand, error) {
	if len(weights) != 0 && len(weights) != len(sets) {
		return nil, ErrWeightCount
	}
	operands := sets.operands()
	for i, weight := range weights {
		if math.IsNaN(weight) {
			return nil, ErrWeightNaN
		}
		operands[i].weight = weight
	}
	slices.SortStableFunc(operands, func(a, b operand) int { return cmp.Compare(a.len(), b.len()) })
	return operands, nil
}

// Union is ZUNION. Give no weights, or one for each input.
func (sets SortedSets) Union(weights []float64, a Aggregate) ([]Scored, error) {
	operands, err := sets.weighted(weights)
	if len(operands) == 0 {
		return nil, err
	}
	room := operands[len(operands)-1].len()
	if len(operands) > 1 {
		room += operands[len(operands)-2].len()
	}
	union, places := make([]Scored, 0, room), record.NewIndex(room)
	for _, o := range operands {
		for member, score := range o.all() {
			score = zeroIfNaN(o.weigh(score, a))
			if i, isNew := places.Enter(member); isNew {
				union = append(union, Scored{member, score})
			} else {
				union[i].Score = a.combine(union[i].Score, score)
			}
		}
	}
	slices.SortFunc(union, compareScored)
	return union, nil
}

// Intersection is ZINTER. Give no weights, or one for each input.
func (sets SortedSets) Intersection(weights []float64, a Aggregate) ([]Scored, error) {
	operands, err := sets.weighted(weights)
	if len(operands) == 0 {
		return nil, err
	}
	common := slices.AppendSeq(make([]Scored, 0, operands[0].likely()), commonScored(operands, a))
	slices.SortFunc(common, compareScored)
	return common, nil
}

// IntersectionLen is ZINTERCARD. It stops counting at limit, if that is positive.
func (sets SortedSets) IntersectionLen(limit int) (n int) {
	operands, _ := sets.weighted(nil) // only weights can be wrong
	for range commonScored(operands, AggregateSum) {
		n++
		if n == limit {
			break
		}
	}
	return n
}

func commonScored(operands []operand, a Aggregate) iter.Seq[Scored] {
	return func(yield func(Scored) bool) {
		if len(operands) == 0 {
			return
		}
	members:
		for member, score := range operands[0].all() {
			total := zeroIfNaN(operands[0].weigh(score, a))
			for _, o := range operands[1:] {
				score, ok := o.score(member)
				if !ok {
					continue members
				}
				total = a.combine(total, o.weigh(score, a))
			}
			if !yield(Scored{member, total}) {
				return
			}
		}
	}
}

// Difference is ZDIFF: the elements of the first input that no other has.
func (sets SortedSets) Difference() (rest []Scored) {
	if len(sets) == 0 {
		return nil
	}
	operands := sets.operands()
	first, others := operands[0], operands[1:]
	excluded := func(member string) bool {
		return slices.ContainsFunc(others, func(o operand) bool { _, ok := o.score(member); return ok })
	}
	// Asking each of many small inputs about each member would be quadratic.
	total := 0
	for _, o := range others {
		total += o.len()
	}
	if len(others) > 2 && total/(len(others)-2) < first.len() {
		union := record.NewIndex(0)
		for _, o := range others {
			for member := range o.all() {
				union.Enter(member)
			}
		}
		excluded = func(member string) bool { return union.Find(member) >= 0 }
	}
	rest = make([]Scored, 0, first.likely())
	for member, score := range first.all() {
		if !excluded(member) {
			rest = append(rest, Scored{member, score})
		}
	}
	if first.sorted == nil {
		slices.SortFunc(rest, compareScored)
	}
	return rest
}
