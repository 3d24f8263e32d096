package inred

import (
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types/zset"
)

// A Range selects consecutive elements of a sorted set. Start with ByRank,
// ByScore or ByLex, and refine it:
//
//	inred.ByScore(0, 100).ExcludeMax().Reverse().Limit(0, 10)
type Range struct {
	r       zset.Range
	after   zset.Scored
	isAfter bool
}

// ByRank selects the ranks from start to stop inclusive. Negative ones count
// from the end, where -1 is the last.
func ByRank(start, stop int) Range {
	return Range{r: zset.Range{By: zset.ByRank, Start: start, Stop: stop}}
}

// ByScore selects the scores from low to high inclusive, which may be infinite.
func ByScore(low, high float64) Range {
	return Range{r: zset.Range{By: zset.ByScore, Min: zset.ScoreBound{Score: low}, Max: zset.ScoreBound{Score: high}}}
}

// ByLex selects the members from low to high inclusive, in a set whose scores are all equal.
func ByLex(low, high string) Range {
	return Range{r: zset.Range{By: zset.ByLex, MinLex: zset.LexBound{Member: low}, MaxLex: zset.LexBound{Member: high}}}
}

// ByLexFrom is ByLex with no upper end.
func ByLexFrom(low string) Range {
	r := ByLex(low, "")
	r.r.MaxLex.Infinite = 1
	return r
}

// ExcludeMin leaves out the low end of a range of scores or members.
func (r Range) ExcludeMin() Range {
	r.r.Min.Exclusive, r.r.MinLex.Exclusive = true, true
	return r
}

// ExcludeMax leaves out the high end of a range of scores or members.
func (r Range) ExcludeMax() Range {
	r.r.Max.Exclusive, r.r.MaxLex.Exclusive = true, true
	return r
}

// Reverse goes from high to low. Ranks then count from the highest, but ByScore
// and ByLex still take the low end first.
func (r Range) Reverse() Range {
	r.r.Reverse = true
	return r
}

// Limit skips offset elements and then takes count, or all if count is negative.
func (r Range) Limit(offset, count int) Range {
	r.r.Limited, r.r.Offset, r.r.Count = true, offset, count
	return r
}

// After starts past an element, which need not be in the set any more. Give it
// the last element of a page to get the next: however other scores move
// meanwhile, no element that stayed put is repeated or skipped. It does not move the
// end of the range, so set the size of a page with Limit and not with ByRank.
func (r Range) After(last Z) Range {
	r.after, r.isAfter = zset.Scored(last), true
	return r
}

func (r *Range) resolve() *zset.Range {
	if r.isAfter {
		r.r.After = new(r.after)
	}
	return &r.r
}

func (r *Range) find(s keyspace.Scope, key string) ([]zset.Scored, error) {
	return zset.Reader.Read(&s, key, nil, func(z zset.SortedSet) ([]zset.Scored, error) { return z.Range(r.resolve()), nil })
}

// ZRangeBy returns the members in a range.
func (c *commands) ZRangeBy(key string, r Range) ([]string, error) {
	return zset.Reader.Read(&c.scope, key, nil, func(z zset.SortedSet) ([]string, error) { return z.Members(r.resolve()), nil })
}

// ZRangeByWithScores returns the elements in a range.
func (c *commands) ZRangeByWithScores(key string, r Range) ([]Z, error) {
	return scored(r.find(c.scope, key))
}

// ZRange returns the members with ranks from start to stop inclusive, lowest first.
func (c *commands) ZRange(key string, start, stop int) ([]string, error) {
	return c.ZRangeBy(key, ByRank(start, stop))
}

// ZRangeWithScores is ZRange with the scores.
func (c *commands) ZRangeWithScores(key string, start, stop int) ([]Z, error) {
	return c.ZRangeByWithScores(key, ByRank(start, stop))
}

// ZRevRange is ZRange from the highest score down.
func (c *commands) ZRevRange(key string, start, stop int) ([]string, error) {
	return c.ZRangeBy(key, ByRank(start, stop).Reverse())
}

// ZRevRangeWithScores is ZRevRange with the scores.
func (c *commands) ZRevRangeWithScores(key string, start, stop int) ([]Z, error) {
	return c.ZRangeByWithScores(key, ByRank(start, stop).Reverse())
}

// ZRangeByScore returns the members with scores from low to high inclusive.
func (c *commands) ZRangeByScore(key string, low, high float64) ([]string, error) {
	return c.ZRangeBy(key, ByScore(low, high))
}

// ZCount returns how many elements are in a range, without walking it. It is also ZLEXCOUNT.
func (c *commands) ZCount(key string, r Range) (int, error) {
	return zset.Reader.Read(&c.scope, key, nil, func(z zset.SortedSet) (int, error) { return z.Count(r.resolve()), nil })
}

// ZRangeStore stores a range of src in dst, and returns its size.
func (c *commands) ZRangeStore(dst, src string, r Range) (int, error) {
	return zset.Store(&c.scope, dst, []string{src}, keyspace.Event(EventZRangeStore), func(s keyspace.Scope) ([]zset.Scored, error) { return r.find(s, src) })
}

// ZRemRange removes the elements in a range, and returns how many. It is
// ZREMRANGEBYRANK, ZREMRANGEBYSCORE and ZREMRANGEBYLEX.
func (c *commands) ZRemRange(key string, r Range) (int, error) {
	return zset.ZRemRange(&c.scope, key, r.resolve())
}
