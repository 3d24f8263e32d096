package command

import (
	"cmp"
	"errors"
	"math"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/types/govalue"
)

var stringSpecs = []Spec{
	{"get", 2, ReadOnly | Fast, oneKey, get, "Get", "O(1)"},
	{"getdel", 2, Write | Fast, oneKey, getDel, "GetDel", "O(1)"},
	{"getex", -2, Write | Fast, oneKey, getEx, "GetEx", "O(1)"},
	{"getset", 3, Write | DenyOOM | Fast, oneKey, getSet, "GetSet", "O(1)"},
	{"set", -3, Write | DenyOOM, oneKey, set, "Set, SetArgs", "O(1)"},
	{"setex", 4, Write | DenyOOM, oneKey, ex.set, "SetEx", "O(1)"},
	{"psetex", 4, Write | DenyOOM, oneKey, px.set, "SetEx", "O(1)"},
	{"setnx", 3, Write | DenyOOM | Fast, oneKey, setNX, "SetNX", "O(1)"},
	{"delex", -2, Write | Fast, oneKey, delEx, "DelEx", "O(1)"},
	{"digest", 2, ReadOnly | Fast, oneKey, digest, "Digest", "O(n)"},
	{"mget", -2, ReadOnly | Fast, onlyKeys, mGet, "MGet", "O(k)"},
	{"mset", -3, Write | DenyOOM, KeySpec{1, -1, 2, nil}, mSet, "MSet", "O(k)"},
	{"msetnx", -3, Write | DenyOOM, KeySpec{1, -1, 2, nil}, mSetNX, "MSetNX", "O(k)"},
	{"msetex", -4, Write | DenyOOM, KeySpec{Find: mSetExKeys}, mSetEx, "MSetEx", "O(k)"},
	{"append", 3, Write | DenyOOM | Fast, oneKey, appendTo, "Append", "O(1) amortized"},
	{"strlen", 2, ReadOnly | Fast, oneKey, strLen, "StrLen", "O(1)"},
	{"getrange", 4, ReadOnly, oneKey, getRange, "GetRange", "O(m)"},
	{"substr", 4, ReadOnly, oneKey, getRange, "GetRange", "O(m)"},
	{"setrange", 4, Write | DenyOOM, oneKey, setRange, "SetRange", "O(m) amortized"},
	{"incr", 2, Write | DenyOOM | Fast, oneKey, incr, "Incr", "O(1)"},
	{"decr", 2, Write | DenyOOM | Fast, oneKey, decr, "Decr", "O(1)"},
	{"incrby", 3, Write | DenyOOM | Fast, oneKey, incrBy, "IncrBy", "O(1)"},
	{"decrby", 3, Write | DenyOOM | Fast, oneKey, decrBy, "DecrBy", "O(1)"},
	{"incrbyfloat", 3, Write | DenyOOM | Fast, oneKey, incrByFloat, "IncrByFloat, IncrByDecimal", "O(1)"},
	{"increx", -2, Write | DenyOOM | Fast, oneKey, incrEx, "IncrEXInt, IncrEXFloat, IncrEXDecimal", "O(1)"},
	{"lcs", -3, ReadOnly, twoKeys, lcs, "LCS, LCSLen", "O(product of the lengths)"},
}

func digest(c *Call) error { return c.text(c.Tx.Digest(c.Args[1])) }
func get(c *Call) error {
	text, err := c.Tx.Get(c.Args[1])
	if err != nil && errors.Is(err, inred.ErrWrongType) {
		text, err = govalue.Get(bridge.Scope(c.Tx), c.Args[1])
	}
	return c.text(text, err)
}

func getDel(c *Call) error      { return c.removed(c.Tx.GetDel(c.Args[1])) }
func setNX(c *Call) error       { return c.bit(c.Tx.SetNX(c.Args[1], c.Args[2], 0)) }
func mGet(c *Call) error        { return c.maybeTexts(c.Tx.MGet(c.Args[1:]...)) }
func appendTo(c *Call) error    { return c.count(c.Tx.Append(c.Args[1], c.Args[2])) }
func strLen(c *Call) error      { return c.count(c.Tx.StrLen(c.Args[1])) }
func incr(c *Call) error        { return c.integer(c.Tx.Incr(c.Args[1])) }
func decr(c *Call) error        { return c.integer(c.Tx.Decr(c.Args[1])) }
func incrByFloat(c *Call) error { return c.text(c.Tx.IncrByDecimal(c.Args[1], c.Args[2])) }

// expiryOptions are those that SET, MSETEX and GETEX share. One may be repeated,
// and none goes with another.
type expiryOptions struct {
	form          *timeForm
	time          string
	keep, persist bool
}

// read takes the next option, or fails.
func (o *expiryOptions) read(p *parser) {
	switch form := p.timeForm(); {
	case form != nil:
		p.check(o.form == nil || o.form == form, ErrSyntax)
		o.form, o.time = form, p.next()
	case p.word("keepttl"):
		o.keep = true
	case p.word("persist"):
		o.persist = true
	default:
		p.fail(ErrSyntax)
	}
	p.check(o.form == nil || (!o.keep && !o.persist), ErrSyntax)
}

func (o *expiryOptions) expiry(c *Call) (inred.Expiry, error) {
	if o.form != nil {
		return o.form.parse(c, o.time)
	}
	return inred.Expiry{Keep: o.keep, Persist: o.persist}, nil
}

func (c *Call) setOptions(p *parser) (args inred.SetArgs, err error) {
	var o expiryOptions
	for p.more() {
		switch {
		case p.word("nx"):
			args.If |= inred.NX
		case p.word("xx"):
			args.If |= inred.XX
		case p.word("get"):
			args.Get = true
		case p.word("ifeq"):
			args.If, args.Match = args.If|inred.IfEq, p.next()
		case p.word("ifne"):
			args.If, args.Match = args.If|inred.IfNe, p.next()
		case p.word("ifdeq"):
			args.If, args.Match = args.If|inred.IfDEq, p.next()
		case p.word("ifdne"):
			args.If, args.Match = args.If|inred.IfDNe, p.next()
		default:
			o.read(p)
		}
	}
	if p.err != nil || o.persist || args.If&(args.If-1) != 0 {
		return args, ErrSyntax
	}
	args.Expiry, err = o.expiry(c)
	return args, err
}

func set(c *Call) error {
	if len(c.Args) == 3 {
		return c.ok(c.Tx.Set(c.Args[1], c.Args[2]))
	}
	p := c.from(3)
	args, err := c.setOptions(&p)
	if err != nil {
		return err
	}
	return c.setWith(c.Args[2], args)
}

func (c *Call) setWith(value string, args inred.SetArgs) error {
	r, err := c.Tx.SetArgs(c.Args[1], value, args)
	if r.Stored && !args.Get {
		return c.ok(err)
	}
	c.unbounded = true
	c.maybeText(r.Old)
	return err
}

func getSet(c *Call) error { return c.setWith(c.Args[2], inred.SetArgs{Get: true}) }

func (f *timeForm) set(c *Call) error {
	expiry, err := f.parse(c, c.Args[2])
	if err != nil {
		return err
	}
	return c.setWith(c.Args[3], inred.SetArgs{Expiry: expiry})
}

func getEx(c *Call) error {
	var o expiryOptions
	p := c.from(2)
	for p.more() {
		o.read(&p)
	}
	if p.err != nil || o.keep {
		return ErrSyntax
	}
	expiry, err := o.expiry(c)
	if err != nil {
		return c.nullIfMissing(c.keyErrorOr(inred.TypeString, err))
	}
	return c.removed(c.Tx.GetEx(c.Args[1], expiry))
}

func delEx(c *Call) error {
	if len(c.Args) == 2 {
		return del(c)
	} else if len(c.Args) != 4 {
		return c.wrongArity()
	}
	p := c.from(2)
	which := p.choice("ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE", "ifeq", "ifne", "ifdeq", "ifdne")
	var deleted bool
	var err error
	if p.err == nil {
		deleted, err = c.Tx.DelEx(c.Args[1], [...]inred.Condition{inred.IfEq, inred.IfNe, inred.IfDEq, inred.IfDNe}[which], p.next())
	} else if err = c.keyErrorOr(inred.TypeString, p.err); missing(err) {
		err = nil
	}
	return c.bit(deleted, reword(err, inred.ErrWrongType, "ERR Key should be of string type if conditions are specified"))
}

func mSet(c *Call) error {
	if len(c.Args)%2 == 0 {
		return c.wrongArity()
	}
	return c.ok(c.Tx.MSet(c.Args[1:]...))
}

func mSetNX(c *Call) error {
	if len(c.Args)%2 == 0 {
		return c.wrongArity()
	}
	return c.bit(c.Tx.MSetNX(c.Args[1:]...))
}

func mSetExKeys(args []string) (keys []string) {
	if n, ok := number.ParseInt(args[1]); ok && n <= int64(len(args)-2)/2 {
		for i := range n {
			keys = append(keys, args[2+2*i])
		}
	}
	return keys
}

func mSetEx(c *Call) error {
	p := c.from(1)
	n := int(p.within(1, math.MaxInt32, "ERR invalid numkeys value"))
	if p.check(n <= len(p.rest)/2, "ERR wrong number of key-value pairs"); p.err != nil {
		return p.err
	}
	pairs := p.take(2 * n)
	args, err := c.setOptions(&p)
	if args.Get || args.If > inred.XX {
		return ErrSyntax
	} else if err != nil {
		return err
	}
	return c.bit(c.Tx.MSetEx(args.If, args.Expiry, pairs...))
}

func getRange(c *Call) error {
	p := c.from(2)
	start, end := p.int64(), p.int64()
	if p.err != nil {
		return p.err
	}
	return c.text(c.Tx.GetRange(c.Args[1], start, end))
}

func setRange(c *Call) error {
	p := c.from(2)
	offset := p.int64()
	if p.check(offset >= 0, "ERR offset is out of range"); p.err != nil {
		return p.err
	}
	return c.count(c.Tx.SetRange(c.Args[1], offset, c.Args[3]))
}

func incrBy(c *Call) error {
	delta, ok := number.ParseInt(c.Args[2])
	if !ok {
		return ErrNotInteger
	}
	return c.integer(c.Tx.IncrBy(c.Args[1], delta))
}

func decrBy(c *Call) error {
	p := c.from(2)
	delta := p.int64()
	if p.check(delta != math.MinInt64, "ERR decrement would overflow"); p.err != nil {
		return p.err
	}
	return c.integer(c.Tx.DecrBy(c.Args[1], delta))
}

func lcs(c *Call) error {
	err := reword(commonSubsequence(c), inred.ErrWrongType, "ERR The specified keys must contain string values")
	return reword(err, inred.ErrTooLarge, "ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len")
}

func commonSubsequence(c *Call) error {
	var length, indexes, withLength bool
	var minMatch int
	p := c.from(3)
	for p.more() {
		switch {
		case p.word("len"):
			length = true
		case p.word("idx"):
			indexes = true
		case p.word("withmatchlen"):
			withLength = true
		case p.word("minmatchlen"):
			minMatch = max(p.int(), 0)
		default:
			p.fail(ErrSyntax)
		}
	}
	if p.check(!length || !indexes, "ERR If you want both the length and indexes, please just use IDX."); p.err != nil {
		_, err := c.holds(c.Args[2], inred.TypeString)
		return c.typeErrorOr(inred.TypeString, cmp.Or(err, p.err))
	}
	if length {
		return c.count(c.Tx.LCSLen(c.Args[1], c.Args[2]))
	}
	common, matches, err := c.Tx.LCS(c.Args[1], c.Args[2], minMatch)
	if !indexes {
		return c.text(common, err)
	}
	c.Map(2)
	c.Bulk("matches")
	each(c, matches, func(m inred.LCSMatch) {
		c.Array(2 + oneIf(withLength))
		for _, start := range [...]int{m.A, m.B} {
			c.Array(2)
			c.Int(int64(start))
			c.Int(int64(start + m.Len - 1))
		}
		if withLength {
			c.Int(int64(m.Len))
		}
	})
	c.named("len", int64(len(common)))
	return err
}
