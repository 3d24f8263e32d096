package command

import (
	"math"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/types/top"
)

var topKSpecs = []Spec{
	{"topk.reserve", -3, Write | DenyOOM | Module, oneKey, topKReserve, "TopKReserve, TopKReserveWithOptions", "O(size)"},
	{"topk.add", -3, Write | DenyOOM | Module, oneKey, topKAdd, "TopKAdd", "O(k × depth)"},
	{"topk.incrby", -4, Write | DenyOOM | Module, oneKey, topKIncrBy, "TopKIncrBy", "O(k × depth)"},
	{"topk.query", -3, ReadOnly | Module, oneKey, topKQuery, "TopKQuery", "O(k)"},
	{"topk.count", -3, ReadOnly | Module, oneKey, topKCount, "TopKCount", "O(k × depth)"},
	{"topk.list", -2, ReadOnly | Module, oneKey, topKList, "TopKList, TopKListWithCount", "O(n log n)"},
	{"topk.info", 2, ReadOnly | Module | Fast, oneKey, topKInfo, "TopKInfo", "O(1)"},
}

// Redis's text has this gap.
const errTopKIncrement Error = "TopK: increment must be an integer greater or equal to 0                            and smaller or equal to 100,000"

func topKError(err error) error { return reword(err, inred.ErrNotFound, "TopK: key does not exist") }

// existsOr returns exists if the first key does, and otherwise bad. It is for
// commands that create a key, and look at it before their other arguments.
func (c *Call) existsOr(exists Error, bad error) error {
	if _, err := c.typeOf(c.Args[1]); err == nil {
		return exists
	}
	return bad
}

func topKReserve(c *Call) error {
	if len(c.Args) != 3 && len(c.Args) != 6 {
		return c.wrongArity()
	}
	p := c.from(2)
	o := top.Defaults(narrow(p.within(1, math.MaxUint32, "TopK: invalid k")))
	if p.more() {
		const errDecay = "TopK: invalid decay value. must be '<= 1' & '> 0'"
		o.Width = narrow(p.within(1, math.MaxUint32, "TopK: invalid width"))
		o.Depth = narrow(p.within(1, math.MaxUint32, "TopK: invalid depth"))
		o.Decay = p.floatOr(errDecay)
		p.check(o.Decay > 0 && o.Decay <= 1, errDecay)
	}
	if p.err == nil {
		p.fail(reword(c.Tx.TopKReserveWithOptions(c.Args[1], o), inred.ErrTooLarge, "ERR Insufficient memory to create topk data structure"))
	}
	if p.err != nil {
		return c.existsOr("TopK: key already exists", p.err)
	}
	return c.ok(nil)
}

func topKAdd(c *Call) error {
	c.unbounded = true
	expelled, err := c.Tx.TopKAdd(c.Args[1], c.Args[2:]...)
	return c.maybeTexts(expelled, topKError(err))
}

// topKIncrBy ends its array with an error at the first bad increment.
func topKIncrBy(c *Call) (err error) {
	if len(c.Args)%2 != 0 {
		return c.wrongArity()
	}
	items, bad := c.increments(func(p *parser) int64 { return p.within(0, top.MaxIncrement, errTopKIncrement) })
	var expelled []inred.Maybe[string]
	if len(items) > 0 {
		expelled, err = c.Tx.TopKIncrBy(c.Args[1], items...)
	} else {
		err = c.keyErrorOr(inred.TypeTopK, nil)
	}
	c.unbounded = true
	c.Array(len(expelled) + oneIf(bad != nil))
	for _, item := range expelled {
		c.maybeText(item)
	}
	if bad != nil {
		c.Error(bad)
	}
	return topKError(err)
}

// increments returns the pairs that follow the key, up to the first that is bad.
func (c *Call) increments(read func(*parser) int64) ([]inred.Increment, error) {
	p := c.from(2)
	items := make([]inred.Increment, 0, len(p.rest)/2)
	for p.more() {
		item := inred.Increment{Item: p.next(), By: read(&p)}
		if p.err == nil {
			items = append(items, item)
		}
	}
	return items, p.err
}

func topKQuery(c *Call) error {
	found, err := c.Tx.TopKQuery(c.Args[1], c.Args[2:]...)
	each(c, found, c.Bool)
	return topKError(err)
}

func topKCount(c *Call) error {
	counts, err := c.Tx.TopKCount(c.Args[1], c.Args[2:]...)
	each(c, counts, c.Int)
	return topKError(err)
}

func topKList(c *Call) error {
	p := c.from(2)
	switch {
	case len(p.rest) > 1:
		return c.wrongArity()
	case !p.more():
		names, err := c.Tx.TopKList(c.Args[1])
		return c.list(names, topKError(err))
	case !p.word("withcount"):
		return Error("WITHCOUNT keyword expected")
	}
	items, err := c.Tx.TopKListWithCount(c.Args[1])
	c.Array(2 * len(items))
	for _, item := range items {
		c.named(item.Name, int64(item.Count))
	}
	return topKError(err)
}

func topKInfo(c *Call) error {
	o, err := c.Tx.TopKInfo(c.Args[1])
	c.Map(4)
	for _, f := range []figure{{"k", int64(o.K)}, {"width", int64(o.Width)}, {"depth", int64(o.Depth)}} {
		c.Status(f.name)
		c.Int(f.value)
	}
	c.Status("decay")
	c.Double(o.Decay)
	return topKError(err)
}
