package command

import (
	"errors"
	"math"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/bloom"
)

var bloomSpecs = []Spec{
	{"bf.reserve", -4, Write | DenyOOM | Module, oneKey, bfReserve, "BFReserve", "O(capacity)"},
	{"bf.add", 3, Write | DenyOOM | Module, oneKey, bfAdd, "BFAdd", "O(layers)"},
	{"bf.madd", -3, Write | DenyOOM | Module, oneKey, bfMAdd, "BFMAdd", "O(k × layers)"},
	{"bf.insert", -4, Write | DenyOOM | Module, oneKey, bfInsert, "BFInsert", "O(k × layers)"},
	{"bf.exists", 3, ReadOnly | Module | Fast, oneKey, bfExists, "BFExists", "O(layers)"},
	{"bf.mexists", -3, ReadOnly | Module | Fast, oneKey, bfMExists, "BFMExists", "O(k × layers)"},
	{"bf.card", 2, ReadOnly | Module | Fast, oneKey, bfCard, "BFCard", "O(1)"},
	{"bf.info", -2, ReadOnly | Module | Fast, oneKey, bfInfo, "BFInfo", "O(1)"},
}

const (
	errNoFilter     Error = "ERR not found"
	errFilterTooBig Error = "ERR Insufficient memory to create filter"
)

// To the facade a zero option means the default, so these three let none through.

func (p *parser) filterRate(o *bloom.Options) {
	o.Rate = p.floatOr("ERR bad error rate")
	p.check(o.Rate > 0 && o.Rate < 1, "ERR (0 < error rate range < 1)")
}

func (p *parser) filterCapacity(o *bloom.Options) {
	o.Capacity = p.int64Or("ERR bad capacity")
	p.check(o.Capacity > 0, "ERR (capacity should be larger than 0)")
}

func (p *parser) filterExpansion(o *bloom.Options) {
	o.Expansion = int(p.within(math.MinInt32, 1<<15, "ERR bad expansion"))
	p.check(o.Expansion > 0, "ERR expansion should be greater or equal to 1")
}

func bfReserve(c *Call) error {
	var o bloom.Options
	p := c.from(2)
	p.filterRate(&o)
	p.filterCapacity(&o)
	for p.more() {
		switch {
		case p.word("nonscaling"):
			o.NonScaling = true
		case p.word("expansion"):
			p.filterExpansion(&o)
		default:
			p.fail(ErrSyntax)
		}
	}
	if p.check(!o.NonScaling || o.Expansion == 0, "ERR Nonscaling filters cannot expand"); p.err != nil {
		return p.err
	}
	err := reword(c.Tx.BFReserve(c.Args[1], o), inred.ErrExists, "ERR item exists")
	return c.ok(reword(err, inred.ErrTooLarge, errFilterTooBig))
}

func bfInsert(c *Call) error {
	var args inred.BFInsertArgs
	p := c.from(2)
	for p.more() && !p.word("items") {
		switch {
		case p.word("error"):
			p.filterRate(&args.Options)
		case p.word("capacity"):
			p.filterCapacity(&args.Options)
		case p.word("expansion"):
			p.filterExpansion(&args.Options)
		case p.word("nonscaling"):
			args.Options.NonScaling = true
		case p.word("nocreate"):
			args.NoCreate = true
		default:
			p.fail(ErrSyntax)
		}
	}
	if p.err != nil {
		return p.err
	} else if len(p.rest) == 0 {
		return c.wrongArity()
	}
	return c.addToFilter(args, p.rest)
}

func bfMAdd(c *Call) error { return c.addToFilter(inred.BFInsertArgs{}, c.Args[2:]) }

// addToFilter ends its array with an error at the item that finds the filter full.
func (c *Call) addToFilter(args inred.BFInsertArgs, items []string) error {
	added, err := c.Tx.BFInsert(c.Args[1], args, items...)
	full := errors.Is(err, bloom.ErrFull)
	c.Array(len(added) + oneIf(full))
	for _, isNew := range added {
		c.Bool(isNew)
	}
	if full {
		c.Error(err)
		return nil
	}
	return reword(reword(err, inred.ErrNotFound, errNoFilter), inred.ErrTooLarge, errFilterTooBig)
}

func bfAdd(c *Call) error {
	isNew, err := c.Tx.BFAdd(c.Args[1], c.Args[2])
	c.Bool(isNew)
	return err
}

func bfExists(c *Call) error {
	found, err := c.Tx.BFExists(c.Args[1], c.Args[2])
	c.Bool(found)
	return err
}

func bfMExists(c *Call) error {
	found, err := c.Tx.BFMExists(c.Args[1], c.Args[2:]...)
	each(c, found, c.Bool)
	return err
}

func bfCard(c *Call) error { return c.count(c.Tx.BFCard(c.Args[1])) }

func bfInfo(c *Call) error {
	if len(c.Args) > 3 {
		return c.wrongArity()
	}
	info, err := c.Tx.BFInfo(c.Args[1])
	if err != nil {
		return reword(err, inred.ErrNotFound, errNoFilter)
	}
	type figure struct {
		name  string
		value int64 // negative if there is none
	}
	figures := []figure{
		{"Capacity", info.Capacity},
		{"Size", int64(info.Bytes)},
		{"Number of filters", int64(info.Layers)},
		{"Number of items inserted", int64(info.Items)},
		{"Expansion rate", int64(info.Options.Expansion)},
	}
	if info.Options.NonScaling {
		figures[len(figures)-1].value = -1
	}
	p := c.from(2)
	if p.more() {
		figures = figures[p.choice("ERR Invalid information value", "capacity", "size", "filters", "items", "expansion"):][:1]
	}
	withNames := c.RESP3 || len(figures) > 1
	if withNames {
		c.Map(len(figures))
	} else {
		c.Array(1)
	}
	for _, f := range figures {
		if withNames {
			c.Status(f.name)
		}
		c.intIf(f.value, f.value >= 0)
	}
	return p.err
}
