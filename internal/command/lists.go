package command

import (
	"github.com/inred-go/inred"
)

var listSpecs = []Spec{
	{"lpush", -3, Write | DenyOOM | Fast, oneKey, lPush, "LPush", "O(k)"},
	{"rpush", -3, Write | DenyOOM | Fast, oneKey, rPush, "RPush", "O(k)"},
	{"lpushx", -3, Write | DenyOOM | Fast, oneKey, lPushX, "LPushX", "O(k)"},
	{"rpushx", -3, Write | DenyOOM | Fast, oneKey, rPushX, "RPushX", "O(k)"},
	{"lpop", -2, Write | Fast, oneKey, lPop, "LPop, LPopCount", "O(m)"},
	{"rpop", -2, Write | Fast, oneKey, rPop, "RPop, RPopCount", "O(m)"},
	{"blpop", -3, Write | Blocking, keysBeforeTimeout, bLPop, "BLPop", "O(k)"},
	{"brpop", -3, Write | Blocking, keysBeforeTimeout, bRPop, "BRPop", "O(k)"},
	{"lmpop", -4, Write, countedKeys, lMPop, "LMPop", "O(k + m)"},
	{"blmpop", -5, Write | Blocking, KeySpec{Find: Counted(2)}, lMPop, "BLMPop", "O(k + m)"},
	{"lmove", 5, Write | DenyOOM, twoKeys, lMove, "LMove", "O(1)"},
	{"blmove", 6, Write | DenyOOM | Blocking, twoKeys, lMove, "BLMove", "O(1)"},
	{"rpoplpush", 3, Write | DenyOOM, twoKeys, rPopLPush, "LMove", "O(1)"},
	{"brpoplpush", 4, Write | DenyOOM | Blocking, twoKeys, rPopLPush, "BLMove", "O(1)"},
	{"llen", 2, ReadOnly | Fast, oneKey, lLen, "LLen", "O(1)"},
	{"lindex", 3, ReadOnly, oneKey, lIndex, "LIndex", "O(n), and O(1) at the ends"},
	{"lrange", 4, ReadOnly, oneKey, lRange, "LRange", "O(offset + m)"},
	{"lpos", -3, ReadOnly, oneKey, lPos, "LPos, LPosCount", "O(n)"},
	{"lset", 4, Write | DenyOOM, oneKey, lSet, "LSet", "O(n), and O(1) at the ends"},
	{"linsert", 5, Write | DenyOOM, oneKey, lInsert, "LInsert", "O(n)"},
	{"lrem", 4, Write, oneKey, lRem, "LRem", "O(n)"},
	{"ltrim", 4, Write, oneKey, lTrim, "LTrim", "O(m)"},
}

func lPush(c *Call) error  { return c.count(c.Tx.LPush(c.Args[1], c.Args[2:]...)) }
func rPush(c *Call) error  { return c.count(c.Tx.RPush(c.Args[1], c.Args[2:]...)) }
func lPushX(c *Call) error { return c.count(c.Tx.LPushX(c.Args[1], c.Args[2:]...)) }
func rPushX(c *Call) error { return c.count(c.Tx.RPushX(c.Args[1], c.Args[2:]...)) }
func lLen(c *Call) error   { return c.count(c.Tx.LLen(c.Args[1])) }

func lPop(c *Call) error {
	if len(c.Args) == 2 {
		return c.removed(c.Tx.LPop(c.Args[1]))
	}
	return c.popSeveral(c.Tx.LPopCount)
}

func rPop(c *Call) error {
	if len(c.Args) == 2 {
		return c.removed(c.Tx.RPop(c.Args[1]))
	}
	return c.popSeveral(c.Tx.RPopCount)
}

func (c *Call) popSeveral(pop func(key string, count int) ([]string, error)) error {
	if len(c.Args) > 3 {
		return c.wrongArity()
	}
	p := c.from(2)
	count := p.atLeast(0, errNegative)
	if p.err != nil {
		return p.err
	}
	values, err := pop(c.Args[1], count)
	if err != nil {
		return c.nullArrayIfMissing(err)
	}
	c.unbounded = true
	return c.list(values, nil)
}

func bLPop(c *Call) error { return c.popWaiting(c.Tx.BLPop) }
func bRPop(c *Call) error { return c.popWaiting(c.Tx.BRPop) }

func (c *Call) popWaiting(pop blockingPop[string]) error {
	key, value, err := pop.run(c)
	if err != nil {
		return c.nullArrayIfMissing(err)
	}
	return c.list([]string{key, value}, nil)
}

func lMPop(c *Call) error {
	m, err := c.parseMultiPop("left", "right")
	if err != nil {
		return err
	}
	var key string
	var values []string
	if c.blocks() {
		w := c.wait(m.timeout)
		key, values, err = c.Tx.BLMPop(w, inred.Side(m.second), m.count, m.keys...)
		err = w.end(err)
	} else {
		key, values, err = c.Tx.LMPop(inred.Side(m.second), m.count, m.keys...)
	}
	if err != nil {
		return c.nullArrayIfMissing(err)
	}
	c.unbounded = true
	c.Array(2)
	c.Bulk(key)
	return c.list(values, nil)
}

func (p *parser) side(left, right string) inred.Side { return p.choice(ErrSyntax, left, right) == 1 }

func lMove(c *Call) error {
	p := c.from(3)
	from, to := p.side("left", "right"), p.side("left", "right")
	return c.moveElement(&p, from, to)
}

func rPopLPush(c *Call) error {
	p := c.from(3)
	return c.moveElement(&p, inred.Right, inred.Left)
}

func (c *Call) moveElement(p *parser, from, to inred.Side) error {
	if p.err != nil {
		return p.err
	} else if !c.blocks() {
		return c.removed(c.Tx.LMove(c.Args[1], c.Args[2], from, to))
	}
	w := c.wait(c.timeoutInSeconds(p))
	if p.err != nil {
		return p.err
	}
	value, err := c.Tx.BLMove(w, c.Args[1], c.Args[2], from, to)
	if err = w.end(err); err != nil && !c.scope().InBatch() {
		return c.nullArrayIfMissing(err) // as every timeout does
	}
	return c.removed(value, err)
}

func lIndex(c *Call) error {
	p := c.from(2)
	index := p.int()
	if p.err != nil {
		return c.nullIfMissing(c.keyErrorOr(inred.TypeList, p.err))
	}
	return c.text(c.Tx.LIndex(c.Args[1], index))
}

func lSet(c *Call) error {
	p := c.from(2)
	index := p.int()
	if p.err != nil {
		return c.keyErrorOr(inred.TypeList, p.err)
	}
	return c.ok(c.Tx.LSet(c.Args[1], index, c.Args[3]))
}

func lRange(c *Call) error {
	p := c.from(2)
	start, stop := p.int(), p.int()
	if p.err != nil {
		return p.err
	}
	return c.list(c.Tx.LRange(c.Args[1], start, stop))
}

func lTrim(c *Call) error {
	p := c.from(2)
	start, stop := p.int(), p.int()
	if p.err != nil {
		return p.err
	}
	return c.ok(c.Tx.LTrim(c.Args[1], start, stop))
}

func lInsert(c *Call) error {
	p := c.from(2)
	side := p.side("before", "after")
	if p.err != nil {
		return p.err
	}
	return c.count(c.Tx.LInsert(c.Args[1], side, c.Args[3], c.Args[4]))
}

func lRem(c *Call) error {
	p := c.from(2)
	count := narrow(p.negatable())
	if p.err != nil {
		return p.err
	}
	return c.count(c.Tx.LRem(c.Args[1], count, c.Args[3]))
}

func lPos(c *Call) error {
	var args inred.LPosArgs
	count := -1
	p := c.from(3)
	for p.more() {
		switch {
		case p.word("rank"):
			args.Rank = narrow(p.negatable())
			p.check(args.Rank != 0, "ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ... or use negative to start from the end of the list")
		case p.word("count"):
			count = p.atLeast(0, "ERR COUNT can't be negative")
		case p.word("maxlen"):
			args.MaxLen = p.atLeast(0, "ERR MAXLEN can't be negative")
		default:
			p.fail(ErrSyntax)
		}
	}
	if p.err != nil {
		return p.err
	} else if count < 0 {
		return c.countIfFound(c.Tx.LPos(c.Args[1], c.Args[2], args))
	}
	indexes, err := c.Tx.LPosCount(c.Args[1], c.Args[2], count, args)
	each(c, indexes, func(i int) { c.Int(int64(i)) })
	return err
}
