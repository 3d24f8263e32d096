package inred

import (
	"context"
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/internal/types/zset"
)

// Z is an element of a sorted set.
type Z struct {
	Member string
	Score  float64
}

var _ = zset.Scored(Z{}) // so that slices of the two can be viewed as each other

func scored(elements []zset.Scored, err error) ([]Z, error) { return view.As[Z](elements), err }

func checkScores(condition Condition, members ...Z) error {
	switch _, err := ordering(condition); {
	case err != nil:
		return err
	case len(members) == 0:
		return errNoElements
	case slices.ContainsFunc(members, func(z Z) bool { return math.IsNaN(z.Score) }):
		return errNaNScore
	}
	return nil
}

var errNaNScore = invalid("a score or weight is NaN")

// ZAdd adds members to a sorted set or changes their scores, and returns how many are new.
func (c *commands) ZAdd(key string, members ...Z) (int, error) {
	added, _, err := c.ZAddIf(key, 0, members...)
	return added, err
}

// ZAddIf is ZAdd for only those members that meet a condition: NX, or XX, GT and
// LT, which apply to scores. It also returns how many scores changed.
func (c *commands) ZAddIf(key string, condition Condition, members ...Z) (added, updated int, err error) {
	if err := checkScores(condition, members...); err != nil {
		return 0, 0, err
	}
	return zset.ZAdd(&c.scope, key, types.Condition(condition), view.As[zset.Scored](members))
}

// ZIncrBy adds to a member's score, which starts at zero, and returns the sum.
func (c *commands) ZIncrBy(key string, delta float64, member string) (float64, error) {
	return c.ZIncrByIf(key, 0, delta, member)
}

// ZIncrByIf is ZIncrBy with a condition as in ZAddIf. If that does not hold,
// the error is ErrNotFound.
func (c *commands) ZIncrByIf(key string, condition Condition, delta float64, member string) (float64, error) {
	if err := checkScores(condition, Z{Score: delta}); err != nil {
		return 0, err
	}
	return zset.ZIncrBy(&c.scope, key, types.Condition(condition), zset.Scored{Member: member, Score: delta})
}

// ZRem removes members, and returns how many were there.
func (c *commands) ZRem(key string, members ...string) (int, error) {
	return zset.ZRem(&c.scope, key, members)
}

// ZCard returns the number of members.
func (c *commands) ZCard(key string) (int, error) {
	return zset.Reader.Read(&c.scope, key, nil, func(z zset.SortedSet) (int, error) { return z.Len(), nil })
}

// ZScore returns a member's score.
func (c *commands) ZScore(key, member string) (float64, error) {
	return zset.Reader.Read(&c.scope, key, ErrNotFound, func(z zset.SortedSet) (float64, error) { return types.Found(z.Score(member)) })
}

// ZMScore returns the scores of several members.
func (c *commands) ZMScore(key string, members ...string) ([]Maybe[float64], error) {
	return maybes(zset.ZMScore(&c.scope, key, members, func(score float64) float64 { return score }))
}

// ZRank returns a member's place, from 0 for the lowest score.
func (c *commands) ZRank(key, member string) (int, error) {
	rank, _, err := zset.ZRank(&c.scope, key, member, false)
	return rank, err
}

// ZRevRank returns a member's place, from 0 for the highest score.
func (c *commands) ZRevRank(key, member string) (int, error) {
	rank, _, err := zset.ZRank(&c.scope, key, member, true)
	return rank, err
}

// ZRankWithScore is ZRank and ZScore in one.
func (c *commands) ZRankWithScore(key, member string) (int, float64, error) {
	return zset.ZRank(&c.scope, key, member, false)
}

// ZRevRankWithScore is ZRevRank and ZScore in one.
func (c *commands) ZRevRankWithScore(key, member string) (int, float64, error) {
	return zset.ZRank(&c.scope, key, member, true)
}

// End is an end of a sorted set.
type End bool

// The ends, by score.
const (
	Min End = false
	Max End = true
)

// ZPopMin removes and returns up to count elements, lowest first.
func (c *commands) ZPopMin(key string, count int) ([]Z, error) { return c.popScored(key, Min, count) }

// ZPopMax removes and returns up to count elements, highest first.
func (c *commands) ZPopMax(key string, count int) ([]Z, error) { return c.popScored(key, Max, count) }

func (c *commands) popScored(key string, end End, count int) ([]Z, error) {
	if count < 0 {
		return nil, errCount
	}
	return scored(zset.ZPop(&c.scope, key, end == Max, count, nil))
}

// ZMPop pops up to count elements from the first of the sorted sets that exists.
func (c *commands) ZMPop(end End, count int, keys ...string) (key string, elements []Z, err error) {
	if count <= 0 {
		return "", nil, errPositive
	}
	key, popped, err := zset.PopUpTo(end == Max, count).First(&c.scope, keys)
	return key, view.As[Z](popped), err
}

// BZPopMin pops the lowest element of the first of the sorted sets that exists,
// and waits as BLPop does.
func (c *commands) BZPopMin(ctx context.Context, keys ...string) (key string, element Z, err error) {
	key, popped, err := c.BZMPop(ctx, Min, 1, keys...)
	element, err = one(popped, err)
	return key, element, err
}

// BZPopMax is BZPopMin for the highest.
func (c *commands) BZPopMax(ctx context.Context, keys ...string) (key string, element Z, err error) {
	key, popped, err := c.BZMPop(ctx, Max, 1, keys...)
	element, err = one(popped, err)
	return key, element, err
}

// BZMPop is ZMPop that waits as BLPop does.
func (c *commands) BZMPop(ctx context.Context, end End, count int, keys ...string) (key string, elements []Z, err error) {
	if count <= 0 {
		return "", nil, errPositive
	}
	key, popped, err := zset.PopUpTo(end == Max, count).Await(ctx, &c.scope, zset.Kind, keys)
	return key, view.As[Z](popped), err
}

// ZRandMember returns elements at random, with count as in HRandField.
func (c *commands) ZRandMember(key string, count int) ([]Z, error) {
	return zset.Reader.Read(&c.scope, key, nil, func(z zset.SortedSet) ([]Z, error) { return scored(types.Picked(z.Random(count))) })
}

// ZScan is Scan for a sorted set. A compact one comes in one step.
func (c *commands) ZScan(key string, cursor uint64, args ScanArgs) ([]Z, uint64, error) {
	return scanCollection(c, &zset.Reader, key, args, func(z Z) string { return z.Member }, func(z zset.SortedSet, count int) ([]Z, uint64) {
		elements, next := z.Scan(cursor, count)
		return view.As[Z](elements), next
	})
}

// ZScanAll is ScanAll for a sorted set.
func (c *commands) ZScanAll(key string, args ScanArgs) iter.Seq2[Z, error] {
	return scanAll(args, func(cursor uint64, args ScanArgs) ([]Z, uint64, error) { return c.ZScan(key, cursor, args) })
}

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

// A combiner is a union, an intersection or a difference. No method of commands takes
// one, or every package that names a Store would compile the skip list again.
type combiner func(zset.SortedSets, []float64, zset.Aggregate) ([]zset.Scored, error)

func difference(inputs zset.SortedSets, _ []float64, _ zset.Aggregate) ([]zset.Scored, error) {
	return inputs.Difference(), nil
}

func (combine combiner) find(s keyspace.Scope, z *ZCombine) ([]zset.Scored, error) {
	if z.Aggregate > AggregateCount {
		return nil, invalid("unknown Aggregate")
	}
	return zset.Combine(&s, z.Keys, func(inputs zset.SortedSets) ([]zset.Scored, error) {
		elements, err := combine(inputs, z.Weights, zset.Aggregate(z.Aggregate))
		if errors.Is(err, zset.ErrWeightNaN) {
			return nil, errNaNScore
		} else if err != nil {
			return nil, invalid("want no weights, or one for each key")
		}
		return elements, nil
	})
}

func combineScored(c *commands, z ZCombine, combine combiner) ([]Z, error) {
	return scored(combine.find(c.scope, &z))
}

func storeCombined(c *commands, dst string, z ZCombine, combine combiner, event EventKind) (int, error) {
	return zset.Store(&c.scope, dst, z.Keys, keyspace.Event(event), func(s keyspace.Scope) ([]zset.Scored, error) { return combine.find(s, &z) })
}

// ZUnion returns the elements that are in any input, lowest score first.
func (c *commands) ZUnion(z ZCombine) ([]Z, error) {
	return combineScored(c, z, zset.SortedSets.Union)
}

// ZInter returns the elements that are in every input, lowest score first.
func (c *commands) ZInter(z ZCombine) ([]Z, error) {
	return combineScored(c, z, zset.SortedSets.Intersection)
}

// ZDiff returns the elements of the first key that no other has.
func (c *commands) ZDiff(keys ...string) ([]Z, error) {
	return combineScored(c, ZCombine{Keys: keys}, difference)
}

// ZUnionStore stores the result of ZUnion in dst, and returns its size.
func (c *commands) ZUnionStore(dst string, z ZCombine) (int, error) {
	return storeCombined(c, dst, z, zset.SortedSets.Union, EventZUnionStore)
}

// ZInterStore stores the result of ZInter in dst, and returns its size.
func (c *commands) ZInterStore(dst string, z ZCombine) (int, error) {
	return storeCombined(c, dst, z, zset.SortedSets.Intersection, EventZInterStore)
}

// ZDiffStore stores the result of ZDiff in dst, and returns its size.
func (c *commands) ZDiffStore(dst string, keys ...string) (int, error) {
	return storeCombined(c, dst, ZCombine{Keys: keys}, difference, EventZDiffStore)
}

// ZInterCard counts the elements of ZInter, and stops at limit unless that is zero.
func (c *commands) ZInterCard(limit int, keys ...string) (int, error) {
	if limit < 0 {
		return 0, errCount
	}
	return zset.Combine(&c.scope, keys, func(inputs zset.SortedSets) (int, error) { return inputs.IntersectionLen(limit), nil })
}
