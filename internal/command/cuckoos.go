package command

import (
	"errors"
	"math"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/sketch/cuckoo"
)

var cuckooSpecs = []Spec{
	{"cf.reserve", -3, Write | DenyOOM | Module, oneKey, cfReserve, "CFReserve", "O(capacity)"},
	{"cf.add", 3, Write | DenyOOM | Module, oneKey, cfAdd, "CFAdd", "O(layers + iterations)"},
	{"cf.addnx", 3, Write | DenyOOM | Module, oneKey, cfAddNX, "CFAddNX", "O(layers + iterations)"},
	{"cf.insert", -4, Write | DenyOOM | Module, oneKey, cfInsert(false), "CFInsert", "O(k × (layers + iterations))"},
	{"cf.insertnx", -4, Write | DenyOOM | Module, oneKey, cfInsert(true), "CFInsertNX", "O(k × (layers + iterations))"},
	{"cf.del", 3, Write | Module | Fast, oneKey, cfDel, "CFDel", "O(layers)"},
	{"cf.exists", 3, ReadOnly | Module | Fast, oneKey, existsIn((*inred.Tx).CFExists), "CFExists", "O(layers)"},
	{"cf.mexists", -3, ReadOnly | Module | Fast, oneKey, eachExistsIn((*inred.Tx).CFMExists), "CFMExists", "O(k × layers)"},
	{"cf.count", 3, ReadOnly | Module | Fast, oneKey, cfCount, "CFCount", "O(layers)"},
	{"cf.compact", 2, Write | Module, oneKey, cfCompact, "CFCompact", "O(n)"},
	{"cf.info", 2, ReadOnly | Module | Fast, oneKey, cfInfo, "CFInfo", "O(layers)"},
	{"cf.scandump", 3, ReadOnly | Module, oneKey, cfScanDump, "CFScanDump", "O(n)"},
	{"cf.loadchunk", 4, Write | DenyOOM | Module, oneKey, cfLoadChunk, "CFLoadChunk", "O(n)"},
}

const errPosition Error = "Invalid position"

func cuckooError(err error) error { return reword(filterError(err), cuckoo.ErrFull, "Filter is full") }

// readCuckooOption reads the value of an option, whose name is in upper case.
func readCuckooOption(p *parser, name Error, low, high int64) int {
	n := p.int64Or("Couldn't parse " + name)
	if n < low || n > high {
		p.fail(Errorf("%s: value must be in the range [%d, %d]", name, low, high))
	}
	return int(n)
}

func cfReserve(c *Call) error {
	if len(c.Args)%2 == 0 {
		return c.wrongArity()
	}
	p := c.from(2)
	o := cuckoo.Options{Capacity: p.int64Or("Bad capacity"), BucketSize: 2}
	for p.more() {
		switch {
		case p.word("bucketsize"):
			o.BucketSize = readCuckooOption(&p, "BUCKETSIZE", 1, cuckoo.MaxBucketSize)
		case p.word("maxiterations"):
			o.MaxIterations = readCuckooOption(&p, "MAXITERATIONS", 1, cuckoo.MaxIterations)
		case p.word("expansion"):
			o.Expansion = readCuckooOption(&p, "EXPANSION", 0, cuckoo.MaxExpansion)
			o.NonScaling = o.Expansion == 0
		case p.word("bits"): // ours, which the log needs
			o.Bits = 8 << p.choice("BITS: value must be 8 or 16", "8", "16")
		default:
			p.fail(ErrSyntax)
		}
	}
	p.check(o.Capacity >= 2*int64(o.BucketSize) && o.Capacity <= maxCapacity, "Capacity must be in the range [2 * BUCKETSIZE, 1073741824]")
	if p.err != nil {
		return p.err
	}
	return c.ok(cuckooError(c.Tx.CFReserve(c.Args[1], o)))
}

func cfAdd(c *Call) error {
	c.Bool(true)
	return cuckooError(c.Tx.CFAdd(c.Args[1], c.Args[2]))
}

func cfAddNX(c *Call) error {
	added, err := c.Tx.CFAddNX(c.Args[1], c.Args[2])
	c.Bool(added)
	return cuckooError(err)
}

func cfInsert(unique bool) func(*Call) error {
	insert := (*inred.Tx).CFInsert
	if unique {
		insert = (*inred.Tx).CFInsertNX
	}
	return func(c *Call) error {
		var args inred.CFInsertArgs
		items, err := c.readInsertion(&args.NoCreate, func(p *parser) bool {
			if !p.word("capacity") {
				return false
			}
			c.wantValue(p)
			n := p.int64Or("Bad capacity")
			p.check(n >= 4 && n <= maxCapacity, "Capacity must be in the range [cf-bucket-size * 2, 1073741824]")
			args.Options.Capacity = n
			return true
		})
		if err != nil {
			return err
		}
		outcomes, err := insert(c.Tx, c.Args[1], args, items...)
		each(c, outcomes, func(outcome inred.CFOutcome) {
			if c.RESP3 && !unique {
				c.Bool(outcome == inred.CFAdded)
			} else {
				c.Int(int64(outcome))
			}
		})
		if errors.Is(err, cuckoo.ErrFull) {
			return nil
		}
		return cuckooError(err)
	}
}

// noCuckoo has one text for a missing key and one of another type.
func noCuckoo(err error, text Error) error {
	return reword(reword(err, inred.ErrNotFound, text), inred.ErrWrongType, text)
}

func cfDel(c *Call) error {
	found, err := c.Tx.CFDel(c.Args[1], c.Args[2])
	c.Bool(found)
	return noCuckoo(err, "Not found")
}

func cfCompact(c *Call) error {
	return c.ok(noCuckoo(c.Tx.CFCompact(c.Args[1]), "Cuckoo filter was not found"))
}

func cfCount(c *Call) error {
	n, err := c.Tx.CFCount(c.Args[1], c.Args[2])
	return c.count(n, anyTypeWillDo(err))
}

func cfInfo(c *Call) error {
	info, err := c.Tx.CFInfo(c.Args[1])
	c.figures([]figure{
		{"Size", int64(info.Bytes)},
		{"Number of buckets", int64(info.Buckets)},
		{"Number of filters", int64(info.Layers)},
		{"Number of items inserted", int64(info.Len)},
		{"Number of items deleted", info.Removed},
		{"Bucket size", int64(info.Options.BucketSize)},
		{"Expansion rate", int64(info.Options.Expansion * oneIf(!info.Options.NonScaling))},
		{"Max iterations", int64(info.Options.MaxIterations)},
	})
	return cuckooError(err)
}

// cfScanDump gives the whole filter as its first chunk, and then the end.
func cfScanDump(c *Call) error {
	p := c.from(2)
	position := p.within(0, math.MaxInt64, errPosition)
	if p.err != nil {
		return p.err
	}
	c.Array(2)
	if position > 0 {
		c.Int(0)
		c.Null()
		return cuckooError(c.keyErrorOr(inred.TypeCuckoo, nil))
	}
	data, err := c.Tx.CFScanDump(c.Args[1])
	c.Int(1)
	c.Bulk(view.String(data))
	return cuckooError(err)
}

func cfLoadChunk(c *Call) error {
	p := c.from(2)
	p.within(1, 1, errPosition)
	if p.err != nil {
		return p.err
	}
	return c.ok(cuckooError(reword(c.Tx.CFLoadChunk(c.Args[1], view.Bytes(c.Args[3])), inred.ErrInvalid, "Invalid header")))
}
