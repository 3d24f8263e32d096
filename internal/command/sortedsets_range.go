package command

import (
	"errors"
	"strconv"
	"strings"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/number"
)

var rangeSpecs = []Spec{
	{"zrange", -4, ReadOnly, oneKey, rangeForm{open: true}.read, "ZRange, ZRangeWithScores, ZRangeBy, ZRangeByWithScores", "O(log n + m)"},
	{"zrangestore", -5, Write | DenyOOM, twoKeys, rangeForm{open: true, stored: true}.store, "ZRangeStore", "O(log n + m)"},
	{"zrevrange", -4, ReadOnly, oneKey, rangeForm{reverse: true}.read, "ZRevRange, ZRevRangeWithScores", "O(log n + m)"},
	{"zrangebyscore", -4, ReadOnly, oneKey, rangeForm{by: byScore}.read, "ZRangeByScore, ZRangeBy", "O(log n + m)"},
	{"zrevrangebyscore", -4, ReadOnly, oneKey, rangeForm{by: byScore, reverse: true}.read, "ZRangeBy", "O(log n + m)"},
	{"zrangebylex", -4, ReadOnly, oneKey, rangeForm{by: byLex}.read, "ZRangeBy", "O(log n + m)"},
	{"zrevrangebylex", -4, ReadOnly, oneKey, rangeForm{by: byLex, reverse: true}.read, "ZRangeBy", "O(log n + m)"},
	{"zcount", 4, ReadOnly | Fast, oneKey, byScore.count, "ZCount", "O(log n)"},
	{"zlexcount", 4, ReadOnly | Fast, oneKey, byLex.count, "ZCount", "O(log n)"},
	{"zremrangebyrank", 4, Write, oneKey, byRank.remove, "ZRemRange", "O(log n + m)"},
	{"zremrangebyscore", 4, Write, oneKey, byScore.remove, "ZRemRange", "O(log n + m)"},
	{"zremrangebylex", 4, Write, oneKey, byLex.remove, "ZRemRange", "O(log n + m)"},
}

// A rangeKind says what the two ends of a range are.
type rangeKind uint8

const (
	byRank rangeKind = iota
	byScore
	byLex
)

func (kind rangeKind) parse(low, high string) (r inred.Range, err error) {
	switch kind {
	case byRank:
		start, okStart := number.ParseInt(low)
		stop, okStop := number.ParseInt(high)
		if !okStart || !okStop {
			return r, ErrNotInteger
		}
		return inred.ByRank(narrow(start), narrow(stop)), nil
	case byScore:
		from, okLow := scoreBound(low)
		to, okHigh := scoreBound(high)
		if r = inred.ByScore(from, to); !okLow || !okHigh {
			return r, Error("ERR min or max is not a float")
		}
	case byLex:
		switch {
		case !isLexBound(low) || !isLexBound(high):
			return r, Error("ERR min or max not valid string range item")
		case low == "+" || high == "-":
			return inred.ByLex("", "").ExcludeMax(), nil
		case high == "+":
			r = inred.ByLexFrom(low[1:])
		default:
			r = inred.ByLex(low[1:], high[1:])
		}
	}
	if strings.HasPrefix(low, "(") {
		r = r.ExcludeMin()
	}
	if strings.HasPrefix(high, "(") {
		r = r.ExcludeMax()
	}
	return r, nil
}

// scoreBound is laxer than a score: it may be empty, follow spaces, or be out of range.
func scoreBound(arg string) (float64, bool) {
	if arg = whole(strings.TrimPrefix(arg, "(")); arg == "" {
		return 0, true
	}
	arg = strings.TrimLeft(arg, spaces)
	if f, ok := number.ParseFloat(arg); ok {
		return f, true
	}
	f, err := strconv.ParseFloat(arg, 64)
	return f, errors.Is(err, strconv.ErrRange) || (err == nil && f == 0)
}

func isLexBound(arg string) bool {
	return arg == "-" || arg == "+" || strings.HasPrefix(arg, "(") || strings.HasPrefix(arg, "[")
}

func (kind rangeKind) count(c *Call) error {
	r, err := kind.parse(c.Args[2], c.Args[3])
	if err != nil {
		return err
	}
	return c.count(c.Tx.ZCount(c.Args[1], r))
}

func (kind rangeKind) remove(c *Call) error {
	r, err := kind.parse(c.Args[2], c.Args[3])
	if err != nil {
		return err
	}
	return c.count(c.Tx.ZRemRange(c.Args[1], r))
}

// A rangeForm is one of the commands that read a range.
type rangeForm struct {
	by      rangeKind
	reverse bool
	open    bool // options may choose the two above
	stored  bool
}

func (f rangeForm) parse(p parser) (r inred.Range, withScores bool, err error) {
	low, high := p.next(), p.next()
	offset, count := 0, -1
	for p.more() {
		switch {
		case !f.stored && p.word("withscores"):
			withScores = true
		case p.option("limit", 2):
			offset, count = p.int(), p.int()
		case f.open && !f.reverse && p.word("rev"):
			f.reverse = true
		case f.open && f.by == byRank && p.word("byscore"):
			f.by = byScore
		case f.open && f.by == byRank && p.word("bylex"):
			f.by = byLex
		default:
			p.fail(ErrSyntax)
		}
	}
	p.check(count == -1 || f.by != byRank, "ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX")
	if p.check(!withScores || f.by != byLex, "ERR syntax error, WITHSCORES not supported in combination with BYLEX"); p.err != nil {
		return r, false, p.err
	}
	if f.reverse && f.by != byRank {
		low, high = high, low
	}
	if r, err = f.by.parse(low, high); f.by != byRank {
		r = r.Limit(offset, count)
	}
	if f.reverse {
		r = r.Reverse()
	}
	return r, withScores, err
}

func (f rangeForm) read(c *Call) error {
	r, withScores, err := f.parse(c.from(2))
	if err != nil {
		return err
	} else if !withScores {
		return c.list(c.Tx.ZRangeBy(c.Args[1], r))
	}
	elements, err := c.Tx.ZRangeByWithScores(c.Args[1], r)
	c.elements(elements, true)
	return err
}

func (f rangeForm) store(c *Call) error {
	r, _, err := f.parse(c.from(3))
	if err != nil {
		return err
	}
	return c.count(c.Tx.ZRangeStore(c.Args[1], c.Args[2], r))
}
