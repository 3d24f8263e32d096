package command

import (
	"math"
	"strings"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/types/hash"
)

var fieldExpirySpecs = []Spec{
	{"hexpire", -6, Write | Fast, oneKey, ex.hExpire, "HExpire", "O(k log n)"},
	{"hpexpire", -6, Write | Fast, oneKey, px.hExpire, "HExpire", "O(k log n)"},
	{"hexpireat", -6, Write | Fast, oneKey, exat.hExpire, "HExpireAt", "O(k log n)"},
	{"hpexpireat", -6, Write | Fast, oneKey, pxat.hExpire, "HExpireAt", "O(k log n)"},
	{"httl", -5, ReadOnly | Fast, oneKey, ex.hTTL, "HTTL", "O(k)"},
	{"hpttl", -5, ReadOnly | Fast, oneKey, px.hTTL, "HTTL", "O(k)"},
	{"hexpiretime", -5, ReadOnly | Fast, oneKey, exat.hTTL, "HExpireTime", "O(k)"},
	{"hpexpiretime", -5, ReadOnly | Fast, oneKey, pxat.hTTL, "HExpireTime", "O(k)"},
	{"hpersist", -5, Write | Fast, oneKey, hPersist, "HPersist", "O(k log n)"},
	{"hgetdel", -5, Write | Fast, oneKey, hGetDel, "HGetDel", "O(k)"},
	{"hgetex", -5, Write | Fast, oneKey, hGetEx, "HGetEx", "O(k log n)"},
	{"hsetex", -6, Write | DenyOOM | Fast, oneKey, hSetEx, "HSetEx", "O(k log n)"},
}

const (
	errFieldsTwice   Error = "ERR FIELDS keyword specified multiple times"
	errFieldsMissing Error = "ERR missing FIELDS argument"
	errFieldsShort   Error = "ERR wrong number of arguments"
)

// onlyFields reads a command that has a list of fields and no options.
func (c *Call) onlyFields() ([]string, error) {
	p := c.from(2)
	p.check(p.word("fields"), "ERR Mandatory argument FIELDS is missing or not at the right position")
	n := p.atLeast(1, "ERR Number of fields must be a positive integer")
	if p.check(n == len(p.rest), "ERR The `numfields` parameter must match the number of arguments"); p.err != nil {
		return nil, c.typeErrorOr(inred.TypeHash, p.err)
	}
	return p.rest, nil
}

func (p *parser) unknownArgument() { p.fail(Error("ERR unknown argument: " + whole(p.next()))) }

// fieldExpiry reads when fields are to expire, which may be now.
func (f *timeForm) fieldExpiry(c *Call, p *parser) inred.Expiry {
	n := p.int64()
	if p.check(n >= 0 || f.allowsEarly(c), "ERR invalid expire time, must be >= 0"); p.err != nil {
		return inred.Expiry{}
	}
	x, err := f.expiry(c, n)
	if err != nil || x.At.UnixMilli() > hash.MaxFieldDeadline {
		p.fail(c.invalidExpiry())
	}
	return x
}

func (c *Call) statuses(statuses []inred.FieldStatus, err error) error {
	each(c, statuses, func(s inred.FieldStatus) { c.Int(int64(s)) })
	return err
}

func (f *timeForm) hExpire(c *Call) error {
	var fields []string
	var condition inred.Condition
	p := c.from(2)
	x := f.fieldExpiry(c, &p)
	for p.more() {
		switch one := p.condition(); {
		case one != 0:
			condition |= one
		case p.word("fields"):
			p.check(fields == nil, errFieldsTwice)
			p.check(len(p.rest) >= 2, "ERR FIELDS requires at least numfields and one field argument")
			n := int(p.within(1, math.MaxInt32, "ERR Parameter `numFields` should be greater than 0"))
			p.check(n <= len(p.rest), errFieldsShort)
			fields = p.take(n)
		default:
			p.unknownArgument()
		}
	}
	p.check(fields != nil, errFieldsMissing)
	p.check(condition&(condition-1) == 0, "ERR Multiple condition flags specified")
	switch {
	case p.err != nil:
		return c.typeErrorOr(inred.TypeHash, p.err)
	case x.TTL != 0:
		return c.statuses(c.Tx.HExpire(c.Args[1], x.TTL, condition, fields...))
	}
	return c.statuses(c.Tx.HExpireAt(c.Args[1], x.At, condition, fields...))
}

func (f *timeForm) hTTL(c *Call) error {
	fields, err := c.onlyFields()
	if err != nil {
		return err
	}
	deadlines, err := c.Tx.HExpireTime(c.Args[1], fields...)
	now := c.scope().Now()
	each(c, deadlines, func(at inred.Maybe[time.Time]) {
		switch {
		case !at.Found:
			c.Int(isMissing)
		case at.Value.IsZero():
			c.Int(isPersistent)
		default:
			c.Int(f.round(f.left(at.Value, now), f.unit-1))
		}
	})
	return err
}

func hPersist(c *Call) error {
	fields, err := c.onlyFields()
	if err != nil {
		return err
	}
	return c.statuses(c.Tx.HPersist(c.Args[1], fields...))
}

func hGetDel(c *Call) error {
	fields, err := c.onlyFields()
	if err != nil {
		return err
	}
	c.unbounded = true
	return c.maybeTexts(c.Tx.HGetDel(c.Args[1], fields...))
}

// fieldOptions are those of HGETEX and HSETEX.
type fieldOptions struct {
	fields    []string // with their values, for HSETEX
	expiry    inred.Expiry
	condition inred.Condition
}

func (c *Call) parseFieldOptions(setting bool) (o fieldOptions, err error) {
	untimed, width := "persist", 1
	if setting {
		untimed, width = "keepttl", 2
	}
	p := c.from(2)
	onlyExpiry := func() {
		if o.expiry != (inred.Expiry{}) {
			p.fail(Errorf("ERR Only one of EX, PX, EXAT, PXAT or %s arguments can be specified", strings.ToUpper(untimed)))
		}
	}
	onlyCondition := func(condition inred.Condition) {
		p.check(o.condition == 0, "ERR Only one of FXX or FNX arguments can be specified")
		o.condition = condition
	}
	for p.more() {
		switch form := p.timeForm(); {
		case form != nil:
			onlyExpiry()
			p.check(len(p.rest) > 0, "ERR missing expire time")
			o.expiry = form.fieldExpiry(c, &p)
		case p.word(untimed):
			onlyExpiry()
			o.expiry = inred.Expiry{Keep: setting, Persist: !setting}
		case setting && p.word("fnx"):
			onlyCondition(inred.NX)
		case setting && p.word("fxx"):
			onlyCondition(inred.XX)
		case p.word("fields"):
			if p.check(o.fields == nil, errFieldsTwice); len(p.rest) == 0 {
				p.fail(c.wrongArity())
			}
			n := int(p.within(1, math.MaxInt32, "ERR invalid number of fields"))
			p.check(n <= len(p.rest)/width, errFieldsShort)
			o.fields = p.take(n * width)
		default:
			p.unknownArgument()
		}
	}
	p.check(o.fields != nil, errFieldsMissing)
	return o, p.err
}

func hGetEx(c *Call) error {
	o, err := c.parseFieldOptions(false)
	if err != nil {
		return c.typeErrorOr(inred.TypeHash, err)
	}
	return c.maybeTexts(c.Tx.HGetEx(c.Args[1], o.expiry, o.fields...))
}

func hSetEx(c *Call) error {
	o, err := c.parseFieldOptions(true)
	if err != nil {
		return err
	}
	return c.bit(c.Tx.HSetEx(c.Args[1], o.condition, o.expiry, o.fields...))
}
