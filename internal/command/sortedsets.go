package command

import (
	"github.com/inred-go/inred"
)

var sortedSetSpecs = []Spec{
	{"zadd", -4, Write | DenyOOM | Fast, oneKey, zAdd, "ZAdd, ZAddIf, ZIncrByIf", "O(k log n)"},
	{"zincrby", 4, Write | DenyOOM | Fast, oneKey, zAdd, "ZIncrBy", "O(log n)"},
	{"zrem", -3, Write | Fast, oneKey, zRem, "ZRem", "O(k log n)"},
	{"zcard", 2, ReadOnly | Fast, oneKey, zCard, "ZCard", "O(1)"},
	{"zscore", 3, ReadOnly | Fast, oneKey, zScore, "ZScore", "O(1)"},
	{"zmscore", -3, ReadOnly | Fast, oneKey, zMScore, "ZMScore", "O(k)"},
	{"zrank", -3, ReadOnly | Fast, oneKey, zRank, "ZRank, ZRankWithScore", "O(log n)"},
	{"zrevrank", -3, ReadOnly | Fast, oneKey, zRevRank, "ZRevRank, ZRevRankWithScore", "O(log n)"},
	{"zpopmin", -2, Write | Fast, oneKey, zPopMin, "ZPopMin", "O(m log n)"},
	{"zpopmax", -2, Write | Fast, oneKey, zPopMax, "ZPopMax", "O(m log n)"},
	{"bzpopmin", -3, Write | Blocking | Fast, keysBeforeTimeout, bZPopMin, "BZPopMin", "O(k + log n)"},
	{"bzpopmax", -3, Write | Blocking | Fast, keysBeforeTimeout, bZPopMax, "BZPopMax", "O(k + log n)"},
	{"zmpop", -4, Write, countedKeys, zMPop, "ZMPop", "O(k + m log n)"},
	{"bzmpop", -5, Write | Blocking, KeySpec{Find: Counted(2)}, zMPop, "BZMPop", "O(k + m log n)"},
	{"zrandmember", -2, ReadOnly, oneKey, zRandMember, "ZRandMember", "O(m log n)"},
	{"zscan", -3, ReadOnly, oneKey, zScan, "ZScan, ZScanAll", "O(count) a step"},
}

func zRem(c *Call) error     { return c.count(c.Tx.ZRem(c.Args[1], c.Args[2:]...)) }
func zCard(c *Call) error    { return c.count(c.Tx.ZCard(c.Args[1])) }
func zScore(c *Call) error   { return c.score(c.Tx.ZScore(c.Args[1], c.Args[2])) }
func zRank(c *Call) error    { return c.rank(c.Tx.ZRankWithScore) }
func zRevRank(c *Call) error { return c.rank(c.Tx.ZRevRankWithScore) }
func zPopMin(c *Call) error  { return c.popScored(c.Tx.ZPopMin) }
func zPopMax(c *Call) error  { return c.popScored(c.Tx.ZPopMax) }
func bZPopMin(c *Call) error { return c.popScoredWaiting(c.Tx.BZPopMin) }
func bZPopMax(c *Call) error { return c.popScoredWaiting(c.Tx.BZPopMax) }

func (c *Call) score(score float64, err error) error {
	if err != nil {
		return c.nullIfMissing(err)
	}
	c.Double(score)
	return nil
}

func (c *Call) element(z inred.Z) {
	c.Bulk(z.Member)
	c.Double(z.Score)
}

func (c *Call) elements(elements []inred.Z, withScores bool) {
	switch {
	case !c.fits(total(elements, func(z inred.Z) int { return len(z.Member) })):
	case withScores:
		eachPair(c, elements, c.element)
	default:
		each(c, elements, func(z inred.Z) { c.Bulk(z.Member) })
	}
}

// zAdd is also ZINCRBY, in which Redis reads the same options.
func zAdd(c *Call) error {
	var all inred.Condition
	changed, increment := false, c.cmd.Name == "zincrby"
	p := c.from(2)
	for options := true; options; {
		switch one := p.condition(); {
		case one != 0:
			all |= one
		case p.word("ch"):
			changed = true
		case p.word("incr"):
			increment = true
		default:
			options = false
		}
	}
	p.check(len(p.rest) > 0 && len(p.rest)%2 == 0, ErrSyntax)
	p.check(!has(all, inred.NX|inred.XX), "ERR XX and NX options at the same time are not compatible")
	ordering := all &^ inred.XX
	p.check(ordering&(ordering-1) == 0, "ERR GT, LT, and/or NX options at the same time are not compatible")
	p.check(!increment || len(p.rest) == 2, "ERR INCR option supports a single increment-element pair")
	elements := make([]inred.Z, 0, 4)
	for p.more() {
		elements = append(elements, inred.Z{Score: p.float(), Member: p.next()})
	}
	if p.err != nil {
		return p.err
	} else if increment {
		score, err := c.Tx.ZIncrByIf(c.Args[1], all, elements[0].Score, elements[0].Member)
		return c.score(score, reword(err, inred.ErrNaN, "ERR resulting score is not a number (NaN)"))
	}
	added, updated, err := c.Tx.ZAddIf(c.Args[1], all, elements...)
	return c.count(added+updated*oneIf(changed), err)
}

func zMScore(c *Call) error {
	scores, err := c.Tx.ZMScore(c.Args[1], c.Args[2:]...)
	each(c, scores, func(score inred.Maybe[float64]) {
		if score.Found {
			c.Double(score.Value)
		} else {
			c.Null()
		}
	})
	return err
}

func (c *Call) rank(find func(key, member string) (int, float64, error)) error {
	if len(c.Args) > 4 {
		return c.wrongArity()
	}
	p := c.from(3)
	withScore := p.word("withscore")
	if p.end() != nil {
		return p.err
	}
	rank, score, err := find(c.Args[1], c.Args[2])
	if !withScore {
		return c.countIfFound(rank, err)
	} else if err != nil {
		return c.nullArrayIfMissing(err)
	}
	c.Array(2)
	c.Int(int64(rank))
	return c.score(score, nil)
}

func (c *Call) popScored(pop func(key string, count int) ([]inred.Z, error)) error {
	c.unbounded = true
	if len(c.Args) == 2 {
		elements, err := pop(c.Args[1], 1)
		if c.Array(2 * len(elements)); len(elements) > 0 {
			c.element(elements[0])
		}
		return err
	}
	count, err := c.popCount()
	if err != nil {
		return err
	}
	elements, err := pop(c.Args[1], count)
	c.elements(elements, true)
	return err
}

func (c *Call) popScoredWaiting(pop blockingPop[inred.Z]) error {
	key, element, err := pop.run(c)
	if err != nil {
		return c.nullArrayIfMissing(err)
	}
	c.Array(3)
	c.Bulk(key)
	c.element(element)
	return nil
}

func zMPop(c *Call) error {
	m, err := c.parseMultiPop("min", "max")
	if err != nil {
		return err
	}
	var key string
	var elements []inred.Z
	if c.blocks() {
		w := c.wait(m.timeout)
		key, elements, err = c.Tx.BZMPop(w, inred.End(m.second), m.count, m.keys...)
		err = w.end(err)
	} else {
		key, elements, err = c.Tx.ZMPop(inred.End(m.second), m.count, m.keys...)
	}
	if err != nil {
		return c.nullArrayIfMissing(err)
	}
	c.unbounded = true
	c.Array(2)
	c.Bulk(key)
	each(c, elements, func(z inred.Z) {
		c.Array(2)
		c.element(z)
	})
	return nil
}

func zRandMember(c *Call) error {
	if len(c.Args) == 2 {
		elements, err := c.Tx.ZRandMember(c.Args[1], 1)
		if len(elements) == 0 {
			c.Null()
			return err
		}
		return c.text(elements[0].Member, err)
	}
	count, withScores, err := c.parsePicks("withscores")
	if err != nil {
		return err
	}
	elements, err := c.Tx.ZRandMember(c.Args[1], count)
	c.elements(elements, withScores)
	return reword(err, inred.ErrTooLarge, errPickCount)
}
