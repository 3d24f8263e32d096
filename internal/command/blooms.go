package command

import (
	"errors"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/bloom"
)

var bloomSpecs = []Spec{
	{"bf.reserve", -4, Write | DenyOOM | Module, oneKey, bfReserve, "BFReserve", "O(capacity)"},
	{"bf.add", 3, Write | DenyOOM | Module, oneKey, bfAdd, "BFAdd", "O(layers)"},
	{"bf.madd", -3, Write | DenyOOM | Module, oneKey, bfMAdd, "BFMAdd", "O(k × layers)"},
	{"bf.insert", -4, Write | DenyOOM | Module, oneKey, bfInsert, "BFInsert", "O(k × layers)"},
	{"bf.exists", 3, ReadOnly | Module | Fast, oneKey, existsIn((*inred.Tx).BFExists), "BFExists", "O(layers)"},
	{"bf.mexists", -3, ReadOnly | Module | Fast, oneKey, eachExistsIn((*inred.Tx).BFMExists), "BFMExists", "O(k × layers)"},
	{"bf.card", 2, ReadOnly | Module | Fast, oneKey, bfCard, "BFCard", "O(1)"},
	{"bf.info", -2, ReadOnly | Module | Fast, oneKey, bfInfo, "BFInfo", "O(1)"},
}

// filterTexts are the errors for an option that is no number, and for one out of range.
type filterTexts struct{ rate, capacity, expansion [2]Error }

var (
	reserveTexts = filterTexts{
		rate:      [2]Error{"ERR bad error rate", "ERR error rate must be in the range (0.000000, 1.000000)"},
		capacity:  [2]Error{"ERR bad capacity", "ERR capacity must be in the range [1, 1073741824]"},
		expansion: [2]Error{"ERR bad expansion", "ERR expansion must be in the range [0, 32768]"},
	}
	insertTexts = filterTexts{
		rate:      [2]Error{"Bad error rate", "Bad error rate"},
		capacity:  [2]Error{"Bad capacity", "Bad capacity"},
		expansion: [2]Error{"Bad expansion", "Bad expansion"},
	}
)

// To the facade a zero option means the default, so these three give none that meaning.

func (t *filterTexts) readRate(p *parser, o *bloom.Options) {
	o.Rate = p.floatOr(t.rate[0])
	p.check(o.Rate > 0 && o.Rate < 1, t.rate[1])
}

func (t *filterTexts) readCapacity(p *parser, o *bloom.Options) {
	o.Capacity = p.int64Or(t.capacity[0])
	p.check(o.Capacity > 0, t.capacity[1])
}

// tooLarge applies Redis's highest capacity only to a filter that we cannot make
// either. A higher one can fit at a loose rate, and so may be in a log.
func (t *filterTexts) tooLarge(err error, o bloom.Options) error {
	if o.Capacity > maxCapacity {
		return reword(err, inred.ErrTooLarge, t.capacity[1])
	}
	return err
}

func (t *filterTexts) readExpansion(p *parser, o *bloom.Options) {
	n := p.int64Or(t.expansion[0])
	p.check(n >= 0 && n <= 1<<15, t.expansion[1])
	o.Expansion, o.NonScaling = int(n), o.NonScaling || n == 0
}

func bfReserve(c *Call) error {
	if len(c.Args) > 7 {
		return c.wrongArity()
	}
	var o bloom.Options
	p := c.from(2)
	reserveTexts.readRate(&p, &o)
	reserveTexts.readCapacity(&p, &o)
	for p.more() {
		switch {
		case p.word("nonscaling"):
			o.NonScaling = true
		case p.word("expansion"):
			p.check(p.more(), "ERR no expansion")
			reserveTexts.readExpansion(&p, &o)
		default:
			p.fail(ErrSyntax)
		}
	}
	p.check(!o.NonScaling || o.Expansion == 0, "Nonscaling filters cannot expand")
	if p.err != nil {
		return p.err
	}
	return c.ok(filterError(reserveTexts.tooLarge(c.Tx.BFReserve(c.Args[1], o), o)))
}

func bfInsert(c *Call) error {
	var args inred.BFInsertArgs
	items, err := c.readInsertion(&args.NoCreate, func(p *parser) bool {
		var read func(*parser, *bloom.Options)
		switch {
		case p.word("error"):
			read = insertTexts.readRate
		case p.word("capacity"):
			read = insertTexts.readCapacity
		case p.word("expansion"):
			read = insertTexts.readExpansion
		case p.word("nonscaling"):
			args.Options.NonScaling = true
			return true
		default:
			return false
		}
		c.wantValue(p)
		read(p, &args.Options)
		return true
	})
	if err != nil {
		return err
	}
	return c.addToFilter(args, items)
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
	return filterError(insertTexts.tooLarge(err, args.Options))
}

func bfAdd(c *Call) error {
	isNew, err := c.Tx.BFAdd(c.Args[1], c.Args[2])
	c.Bool(isNew)
	return err
}

func bfCard(c *Call) error { return c.count(c.Tx.BFCard(c.Args[1])) }

func bfInfo(c *Call) error {
	if len(c.Args) > 3 {
		return c.wrongArity()
	}
	info, err := c.Tx.BFInfo(c.Args[1])
	if err != nil {
		return filterError(err)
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
		figures = figures[p.choice("Invalid information value", "capacity", "size", "filters", "items", "expansion"):][:1]
	}
	if c.RESP3 || len(figures) > 1 {
		c.figures(figures)
	} else {
		each(c, figures, c.figureValue)
	}
	return p.err
}
