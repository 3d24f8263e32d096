package command

import (
	"cmp"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/types/str"
)

// An increment holds the options of INCREX, with its numbers still as text.
type increment struct {
	inred.IncrEXArgs[string]
	float bool
	form  *timeForm
	time  string
}

func parseIncrement(p *parser) (o increment) {
	o.By = "1"
	given := func() inred.Maybe[string] { return inred.Maybe[string]{Value: p.next(), Found: true} }
	for by := false; p.more(); {
		switch {
		case !by && p.option("byint", 1):
			by, o.By = true, p.next()
			p.fail(o.check("Increment", inred.Maybe[string]{Value: o.By, Found: true}))
		case !by && p.option("byfloat", 1):
			by, o.float, o.By = true, true, p.next()
			p.fail(o.check("Increment", inred.Maybe[string]{Value: o.By, Found: true}))
		case !o.LBound.Found && p.option("lbound", 1):
			o.LBound = given()
		case !o.UBound.Found && p.option("ubound", 1):
			o.UBound = given()
		case !o.Saturate && p.word("saturate"):
			o.Saturate = true
		case !o.ENX && !o.Expiry.Persist && p.word("enx"):
			o.ENX = true
		case o.form != nil || o.Expiry.Persist:
			p.fail(ErrSyntax)
		case !o.ENX && p.word("persist"):
			o.Expiry.Persist = true
		default:
			o.form = p.timeForm()
			p.check(o.form != nil, ErrSyntax)
			o.time = p.next()
		}
	}
	return o
}

// check returns the error for a number that is given and malformed.
func (o *increment) check(name string, n inred.Maybe[string]) error {
	if !n.Found {
		return nil
	}
	if !o.float {
		if _, ok := number.ParseInt(n.Value); !ok {
			return Errorf("ERR %s is not an integer or out of range", name)
		}
		return nil
	}
	switch f, err := str.ParseDecimal(n.Value); {
	case err != nil:
		return Errorf("ERR %s is not a valid float", name)
	case f.IsInf() && name == "Increment":
		return Error("ERR BYFLOAT increment cannot be Infinity")
	}
	return nil
}

func incrEx(c *Call) error {
	p := c.from(2)
	o := parseIncrement(&p)
	err := cmp.Or(p.err, o.check("LBOUND", o.LBound), o.check("UBOUND", o.UBound))
	if err == nil && o.inverted() {
		return Error("ERR LBOUND can't be greater than UBOUND")
	}
	if err == nil && o.form != nil {
		o.Expiry, err = o.form.parse(c, o.time)
	} else if err == nil && o.ENX {
		err = Error("ERR ENX flag requires an expiration")
	}
	if err != nil {
		return err
	}
	c.Array(2)
	if o.float {
		var r inred.IncrEXResult[string]
		r, err = c.Tx.IncrEXDecimal(c.Args[1], o.IncrEXArgs)
		c.numeral(',', r.Value)
		c.numeral(',', r.Applied)
		err = reword(reword(err, inred.ErrNaN, "ERR value cannot be Infinity"), inred.ErrOverflow, "ERR applied increment would be Infinity")
	} else {
		var r inred.IncrEXResult[int64]
		r, err = c.Tx.IncrEXInt(c.Args[1], o.integers())
		c.Int(r.Value)
		c.Int(r.Applied)
		err = reword(err, inred.ErrOverflow, "ERR applied increment would overflow")
	}
	return err
}

// inverted compares bounds that have been checked. A decimal holds any integer exactly.
func (o *increment) inverted() bool {
	if !o.LBound.Found || !o.UBound.Found {
		return false
	}
	low, _ := str.ParseDecimal(o.LBound.Value)
	high, _ := str.ParseDecimal(o.UBound.Value)
	return low.Cmp(high) > 0
}

// integers converts numbers that have been checked.
func (o *increment) integers() inred.IncrEXArgs[int64] {
	args := inred.IncrEXArgs[int64]{Saturate: o.Saturate, Expiry: o.Expiry, ENX: o.ENX}
	args.By, _ = number.ParseInt(o.By)
	args.LBound.Value, args.LBound.Found = number.ParseInt(o.LBound.Value)
	args.UBound.Value, args.UBound.Found = number.ParseInt(o.UBound.Value)
	return args
}
