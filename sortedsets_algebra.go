package inred

import (
	"errors"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types/set"
	"github.com/inred-go/inred/internal/types/zset"
)

// Aggregate says how the weighted scores of one member combine.
type Aggregate uint8

// The ways to combine scores. The default is the sum.
const (
	AggregateSum   = Aggregate(zset.AggregateSum)
	AggregateMin   = Aggregate(zset.AggregateMin)
	AggregateMax   = Aggregate(zset.AggregateMax)
	AggregateCount = Aggregate(zset.AggregateCount) // sums the weights alone
)

// ZCombine names the inputs of a union or an intersection. A key may also hold
// a set, whose members all score 1.
type ZCombine struct {
	Keys      []string
	Weights   []float64 // to multiply each key's scores by; none, or one for each
	Aggregate Aggregate
}

// scoredInputs returns the sorted sets and sets of a batch's keys.
func (c *commands) scoredInputs(keys []string) (zset.SortedSets, error) {
	inputs := make(zset.SortedSets, len(keys))
	for i, key := range keys {
		if e := c.scope.Lookup(key, keyspace.Read); e != nil {
			if t := e.Kind(); t != zset.Kind && t != set.Kind {
				return nil, ErrWrongType
			}
			inputs[i] = e.Object()
		}
	}
	return inputs, nil
}

// A combiner is a union, an intersection or a difference.
type combiner func(zset.SortedSets, []float64, zset.Aggregate) ([]Z, error)

func difference(inputs zset.SortedSets, _ []float64, _ zset.Aggregate) ([]Z, error) {
	return inputs.Difference(), nil
}

func (c *commands) combineScored(z ZCombine, combine combiner) ([]Z, error) {
	if z.Aggregate > AggregateCount {
		return nil, invalid("unknown Aggregate")
	}
	return batch(c, keyspace.Read, z.Keys, func(c commands) ([]Z, error) {
		inputs, err := c.scoredInputs(z.Keys)
		if err != nil {
			return nil, err
		}
		elements, err := combine(inputs, z.Weights, zset.Aggregate(z.Aggregate))
		switch {
		case errors.Is(err, zset.ErrWeightNaN):
			return nil, errNaNScore
		case err != nil:
			return nil, invalid("want no weights, or one for each key")
		}
		return elements, nil
	})
}

func (c *commands) storeCombined(dst string, z ZCombine, combine combiner, event EventKind) (int, error) {
	return batchTo(c, dst, z.Keys, func(c commands) (int, error) {
		elements, err := c.combineScored(z, combine)
		return c.storeScored(dst, elements, err, event)
	})
}

// ZUnion returns the elements that are in any input, lowest score first.
func (c *commands) ZUnion(z ZCombine) ([]Z, error) {
	return c.combineScored(z, zset.SortedSets.Union)
}

// ZInter returns the elements that are in every input, lowest score first.
func (c *commands) ZInter(z ZCombine) ([]Z, error) {
	return c.combineScored(z, zset.SortedSets.Intersection)
}

// ZDiff returns the elements of the first key that no other has.
func (c *commands) ZDiff(keys ...string) ([]Z, error) {
	return c.combineScored(ZCombine{Keys: keys}, difference)
}

// ZUnionStore stores the result of ZUnion in dst, and returns its size.
func (c *commands) ZUnionStore(dst string, z ZCombine) (int, error) {
	return c.storeCombined(dst, z, zset.SortedSets.Union, EventZUnionStore)
}

// ZInterStore stores the result of ZInter in dst, and returns its size.
func (c *commands) ZInterStore(dst string, z ZCombine) (int, error) {
	return c.storeCombined(dst, z, zset.SortedSets.Intersection, EventZInterStore)
}

// ZDiffStore stores the result of ZDiff in dst, and returns its size.
func (c *commands) ZDiffStore(dst string, keys ...string) (int, error) {
	return c.storeCombined(dst, ZCombine{Keys: keys}, difference, EventZDiffStore)
}

// ZInterCard counts the elements of ZInter, and stops at limit unless that is zero.
func (c *commands) ZInterCard(limit int, keys ...string) (int, error) {
	if limit < 0 {
		return 0, errCount
	}
	return batch(c, keyspace.Read, keys, func(c commands) (int, error) {
		inputs, err := c.scoredInputs(keys)
		if err != nil {
			return 0, err
		}
		return inputs.IntersectionLen(limit), nil
	})
}
