package inred

import (
	"context"
	"errors"
	"iter"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types/zset"
)

// Z is an element of a sorted set:
//
//	struct {
//		Member string
//		Score  float64
//	}
type Z = zset.Scored

var errNaNScore = invalid("a score or weight is NaN")

func addOptions(condition Condition, members ...Z) (o zset.AddOptions, room int, err error) {
	const perScore = 40
	if _, err := ordering(condition); err != nil {
		return o, 0, err
	}
	o = zset.AddOptions{NX: condition&NX != 0, XX: condition&XX != 0, GT: condition&GT != 0, LT: condition&LT != 0}
	if len(members) == 0 {
		return o, 0, errNoElements
	}
	if o.Check(members...) != nil {
		return o, 0, errNaNScore
	}
	for _, z := range members {
		if len(z.Member) > keyspace.MaxString {
			return o, 0, ErrTooLarge
		}
		room = clampSize(int64(room) + int64(roomFor(z.Member)) + perScore)
	}
	return o, room, nil
}

// ZAdd adds members to a sorted set or changes their scores, and returns how many are new.
func (c *commands) ZAdd(key string, members ...Z) (int, error) {
	added, _, err := c.ZAddIf(key, 0, members...)
	return added, err
}

// ZAddIf is ZAdd for only those members that meet a condition: NX, or XX, GT and
// LT, which apply to scores. It also returns how many scores changed.
func (c *commands) ZAddIf(key string, condition Condition, members ...Z) (added, updated int, err error) {
	opts, room, err := addOptions(condition, members...)
	if err != nil {
		return 0, 0, err
	}
	err = only(upsert(c, key, room, func(k *keyspace.Key, z *zset.SortedSet) (_ none, err error) {
		if added, updated, err = z.Add(members, opts, k.Limits()); added+updated > 0 && k.Changed(EventZAdd).Logged() {
			log := k.Log("ZADD")
			for bit, word := range [...]string{"NX", "XX", "GT", "LT"} {
				if condition&(1<<bit) != 0 {
					log.Text(word)
				}
			}
			for _, m := range members {
				log.Float(m.Score).Text(m.Member)
			}
		}
		return none{}, err
	}))
	return added, updated, err
}

// ZIncrBy adds to a member's score, which starts at zero, and returns the sum.
func (c *commands) ZIncrBy(key string, delta float64, member string) (float64, error) {
	return c.ZIncrByIf(key, 0, delta, member)
}

// ZIncrByIf is ZIncrBy with a condition as in ZAddIf. If that does not hold,
// the error is ErrNotFound.
func (c *commands) ZIncrByIf(key string, condition Condition, delta float64, member string) (float64, error) {
	opts, room, err := addOptions(condition, Z{Member: member, Score: delta})
	if err != nil {
		return 0, err
	}
	return upsert(c, key, room, func(k *keyspace.Key, z *zset.SortedSet) (float64, error) {
		score, outcome, err := z.Incr(member, delta, opts, k.Limits())
		if errors.Is(err, zset.ErrResultNaN) {
			return 0, ErrNaN
		}
		if outcome >= zset.ScoreUpdated {
			k.Changed(EventZIncr).Log("ZADD").Float(score).Text(member)
		}
		return found(score, outcome != zset.ScoreRefused)
	})
}

// ZRem removes members, and returns how many were there.
func (c *commands) ZRem(key string, members ...string) (int, error) {
	return removeFrom(c, key, members, (*zset.SortedSet).Remove, EventZRem, "ZREM")
}

// ZCard returns the number of members.
func (c *commands) ZCard(key string) (int, error) { return length[*zset.SortedSet](c, key) }

// ZScore returns a member's score.
func (c *commands) ZScore(key, member string) (float64, error) {
	return read(c, key, ErrNotFound, func(z *zset.SortedSet) (float64, error) { return found(z.Score(member)) })
}

// ZMScore returns the scores of several members.
func (c *commands) ZMScore(key string, members ...string) ([]Maybe[float64], error) {
	return fromScores(c, key, members, func(score float64) float64 { return score })
}

func fromScores[T any](c *commands, key string, members []string, convert func(score float64) T) ([]Maybe[T], error) {
	results := make([]Maybe[T], len(members))
	return results, only(read(c, key, nil, func(z *zset.SortedSet) (none, error) {
		for i, member := range members {
			if score, ok := z.Score(member); ok {
				results[i] = Maybe[T]{convert(score), true}
			}
		}
		return none{}, nil
	}))
}

// ZRank returns a member's place, from 0 for the lowest score.
func (c *commands) ZRank(key, member string) (int, error) {
	rank, _, err := c.rank(key, member, false)
	return rank, err
}

// ZRevRank returns a member's place, from 0 for the highest score.
func (c *commands) ZRevRank(key, member string) (int, error) {
	rank, _, err := c.rank(key, member, true)
	return rank, err
}

// ZRankWithScore is ZRank and ZScore in one.
func (c *commands) ZRankWithScore(key, member string) (int, float64, error) {
	return c.rank(key, member, false)
}

// ZRevRankWithScore is ZRevRank and ZScore in one.
func (c *commands) ZRevRankWithScore(key, member string) (int, float64, error) {
	return c.rank(key, member, true)
}

func (c *commands) rank(key, member string, reverse bool) (rank int, score float64, err error) {
	rank, err = read(c, key, ErrNotFound, func(z *zset.SortedSet) (rank int, _ error) {
		var ok bool
		rank, score, ok = z.Rank(member, reverse)
		return found(rank, ok)
	})
	return rank, score, err
}

// End is an end of a sorted set.
type End bool

// The ends, by score.
const (
	Min End = false
	Max End = true
)

// ZPopMin removes and returns up to count elements, lowest first.
func (c *commands) ZPopMin(key string, count int) ([]Z, error) {
	return c.popScored(key, Min, count, nil)
}

// ZPopMax removes and returns up to count elements, highest first.
func (c *commands) ZPopMax(key string, count int) ([]Z, error) {
	return c.popScored(key, Max, count, nil)
}

func (c *commands) popScored(key string, end End, count int, missing error) ([]Z, error) {
	if count < 0 {
		return nil, errCount
	}
	event, command := EventZPopMin, "ZPOPMIN"
	if end == Max {
		event, command = EventZPopMax, "ZPOPMAX"
	}
	return edit(c, key, missing, func(k *keyspace.Key, z *zset.SortedSet) ([]Z, error) {
		elements := z.Pop(count, end == Max)
		if count > 0 {
			k.Changed(event).Log(command).Int(int64(len(elements)))
		}
		return elements, nil
	})
}

func (e End) popUpTo(count int) popper[[]Z] {
	return func(c commands, key string) ([]Z, error) { return c.popScored(key, e, count, ErrNotFound) }
}

func (e End) pop(c commands, key string) (Z, error) { return one(c.popScored(key, e, 1, nil)) }

// ZMPop pops up to count elements from the first of the sorted sets that exists.
func (c *commands) ZMPop(end End, count int, keys ...string) (key string, elements []Z, err error) {
	if count <= 0 {
		return "", nil, errPositive
	}
	return popNow(c, keys, end.popUpTo(count))
}

// BZPopMin pops the lowest element of the first of the sorted sets that exists,
// and waits as BLPop does.
func (c *commands) BZPopMin(ctx context.Context, keys ...string) (key string, element Z, err error) {
	return popWaiting(ctx, c, zset.Kind, keys, Min.pop)
}

// BZPopMax is BZPopMin for the highest.
func (c *commands) BZPopMax(ctx context.Context, keys ...string) (key string, element Z, err error) {
	return popWaiting(ctx, c, zset.Kind, keys, Max.pop)
}

// BZMPop is ZMPop that waits as BLPop does.
func (c *commands) BZMPop(ctx context.Context, end End, count int, keys ...string) (key string, elements []Z, err error) {
	if count <= 0 {
		return "", nil, errPositive
	}
	return popWaiting(ctx, c, zset.Kind, keys, end.popUpTo(count))
}

// ZRandMember returns elements at random, with count as in HRandField.
func (c *commands) ZRandMember(key string, count int) ([]Z, error) {
	return read(c, key, nil, func(z *zset.SortedSet) ([]Z, error) { return picked(z.Random(count)) })
}

// ZScan is Scan for a sorted set. A compact one comes in one step.
func (c *commands) ZScan(key string, cursor uint64, args ScanArgs) ([]Z, uint64, error) {
	return scanObject(c, key, args, func(z Z) string { return z.Member },
		func(z *zset.SortedSet, count int) ([]Z, uint64) { return z.Scan(cursor, count) })
}

// ZScanAll is ScanAll for a sorted set.
func (c *commands) ZScanAll(key string, args ScanArgs) iter.Seq2[Z, error] {
	return scanAll(args, func(cursor uint64, args ScanArgs) ([]Z, uint64, error) { return c.ZScan(key, cursor, args) })
}
