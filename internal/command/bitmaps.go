package command

import (
	"strings"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/bitmap"
)

var bitmapSpecs = []Spec{
	{"setbit", 4, Write | DenyOOM, oneKey, setBit, "SetBit", "O(1) amortized"},
	{"getbit", 3, ReadOnly | Fast, oneKey, getBit, "GetBit", "O(1)"},
	{"bitcount", -2, ReadOnly, oneKey, bitCount, "BitCount, BitCountRange", "O(n)"},
	{"bitpos", -3, ReadOnly, oneKey, bitPos, "BitPos, BitPosRange", "O(n)"},
	{"bitop", -4, Write | DenyOOM, KeySpec{2, -1, 1, nil}, bitOp, "BitOp", "O(n)"},
	{"bitfield", -2, Write | DenyOOM, oneKey, bitField, "BitField", "O(k)"},
	{"bitfield_ro", -2, ReadOnly | Fast, oneKey, bitField, "BitField", "O(k)"},
}

const errBitOffset Error = "ERR bit offset is not an integer or out of range"

func (p *parser) bitOffset() int64 { return p.within(0, bitmap.MaxOffset, errBitOffset) }

func (p *parser) bitUnit() bitmap.Unit { return bitmap.Unit(p.choice(ErrSyntax, "byte", "bit")) }

func setBit(c *Call) error {
	p := c.from(2)
	offset, bit := p.bitOffset(), p.within(0, 1, "ERR bit is not an integer or out of range")
	if p.err != nil {
		return p.err
	}
	return c.bit(c.Tx.SetBit(c.Args[1], offset, bit == 1))
}

func getBit(c *Call) error {
	p := c.from(2)
	offset := p.bitOffset()
	if p.err != nil {
		return p.err
	}
	return c.bit(c.Tx.GetBit(c.Args[1], offset))
}

func bitCount(c *Call) error {
	p := c.from(2)
	if !p.more() {
		return c.integer(c.Tx.BitCount(c.Args[1]))
	}
	p.check(len(p.rest) == 2 || len(p.rest) == 3, ErrSyntax)
	r := bitmap.Range{Start: p.int64(), End: p.int64()}
	if p.more() {
		r.Unit = p.bitUnit()
	}
	if p.err != nil {
		return p.err
	}
	return c.integer(c.Tx.BitCountRange(c.Args[1], r))
}

func bitPos(c *Call) error {
	p := c.from(2)
	bit := p.int64()
	p.check(bit == 0 || bit == 1, "ERR The bit argument must be 1 or 0.")
	p.check(len(p.rest) <= 3, ErrSyntax)
	r := bitmap.Range{Open: len(p.rest) < 2}
	if p.more() {
		r.Start = p.int64()
	}
	if p.more() {
		end := parser{rest: p.take(1)}
		if p.more() {
			r.Unit = p.bitUnit() // which is checked before the end
		}
		r.End = end.int64()
		p.fail(end.err)
	}
	if p.err != nil {
		return p.err
	}
	return c.integer(c.Tx.BitPosRange(c.Args[1], bit == 1, r))
}

var bitOps = []string{
	bitmap.And: "and", bitmap.Or: "or", bitmap.Xor: "xor", bitmap.Not: "not",
	bitmap.Diff: "diff", bitmap.Diff1: "diff1", bitmap.AndOr: "andor", bitmap.One: "one",
}

func bitOp(c *Call) error {
	p := c.from(1)
	op, dst := bitmap.Op(p.choice(ErrSyntax, bitOps...)), p.next()
	switch {
	case p.err != nil:
		return p.err
	case op.Check(len(p.rest)) == nil:
		return c.count(c.Tx.BitOp(op, dst, p.rest...))
	case op == bitmap.Not:
		return Error("ERR BITOP NOT must be called with a single source key.")
	}
	return Errorf("ERR BITOP %s must be called with at least two source keys.", strings.ToUpper(bitOps[op]))
}

func bitField(c *Call) error {
	ops := make([]inred.BitFieldOp, 0, 4)
	overflow, writes := bitmap.Wrap, false
	p := c.from(2)
	for p.more() {
		op := inred.BitFieldOp{Overflow: overflow}
		switch {
		case p.word("overflow"):
			overflow = bitmap.Overflow(p.choice("ERR Invalid OVERFLOW type specified", "wrap", "sat", "fail"))
			continue
		case p.option("get", 2):
		case p.option("set", 3):
			op.Set = true
		case p.option("incrby", 3):
			op.Incr = true
		default:
			return ErrSyntax
		}
		if op.Field, p.err = bitmap.ParseField(p.next(), p.next()); op.Set || op.Incr {
			op.Value, writes = p.int64(), true
		}
		ops = append(ops, op)
	}
	if p.check(!writes || c.cmd.Flags&Write != 0, "ERR BITFIELD_RO only supports the GET subcommand"); p.err != nil {
		return p.err
	}
	results, err := c.Tx.BitField(c.Args[1], ops...)
	each(c, results, func(n inred.Maybe[int64]) { c.intIf(n.Value, n.Found) })
	return err
}
