package command

import (
	"math"
	"time"

	"github.com/inred-go/inred"
)

var expirySpecs = []Spec{
	{"expire", -3, Write | Fast, oneKey, ex.expire, "Expire", "O(1)"},
	{"pexpire", -3, Write | Fast, oneKey, px.expire, "Expire", "O(1)"},
	{"expireat", -3, Write | Fast, oneKey, exat.expire, "ExpireAt", "O(1)"},
	{"pexpireat", -3, Write | Fast, oneKey, pxat.expire, "ExpireAt", "O(1)"},
	{"ttl", 2, ReadOnly | Fast, oneKey, ex.ttl, "TTL", "O(1)"},
	{"pttl", 2, ReadOnly | Fast, oneKey, px.ttl, "TTL", "O(1)"},
	{"expiretime", 2, ReadOnly | Fast, oneKey, exat.ttl, "ExpireTime", "O(1)"},
	{"pexpiretime", 2, ReadOnly | Fast, oneKey, pxat.ttl, "ExpireTime", "O(1)"},
	{"persist", 2, Write | Fast, oneKey, persist, "Persist", "O(1)"},
}

// A timeForm is a way to state when something expires.
type timeForm struct {
	word     string
	unit     int64 // in milliseconds
	absolute bool
}

var (
	ex   = &timeForm{"ex", 1000, false}
	px   = &timeForm{"px", 1, false}
	exat = &timeForm{"exat", 1000, true}
	pxat = &timeForm{"pxat", 1, true}
)

// timeForm takes the next argument if it names a form.
func (p *parser) timeForm() *timeForm {
	for _, form := range [...]*timeForm{ex, px, exat, pxat} {
		if p.word(form.word) {
			return form
		}
	}
	return nil
}

// maxMillis is the most that a time.Duration holds.
const maxMillis = int64(math.MaxInt64 / time.Millisecond)

func millis(ms int64) time.Duration {
	return time.Duration(min(max(ms, -maxMillis), maxMillis)) * time.Millisecond
}

// deadline returns the Unix millisecond that n stands for, unless that overflows.
func (f *timeForm) deadline(c *Call, n int64) (int64, bool) {
	if n > math.MaxInt64/f.unit || n < math.MinInt64/f.unit {
		return 0, false
	}
	if n *= f.unit; f.absolute {
		return n, true
	}
	now := c.scope().Now()
	return now + n, (now+n >= now) == (n >= 0)
}

// expiry converts n. It prefers a TTL, which the store adds to its time under
// the key's lock, and falls back on a deadline for what a TTL cannot say.
func (f *timeForm) expiry(c *Call, n int64) (inred.Expiry, error) {
	if !f.absolute && n > 0 && n <= maxMillis/1000 {
		return inred.Expiry{TTL: millis(n * f.unit)}, nil
	}
	deadline, ok := f.deadline(c, n)
	if !ok {
		return inred.Expiry{}, c.invalidExpiry()
	}
	if deadline <= 0 && c.scope().AllowsEarly() {
		// The nanosecond keeps this from being the zero time, which means no deadline.
		return inred.Expiry{At: time.UnixMilli(deadline).Add(time.Nanosecond)}, nil
	}
	return inred.Expiry{At: time.UnixMilli(max(deadline, 1))}, nil
}

// allowsEarly reports whether a time in this form may be zero or less.
func (f *timeForm) allowsEarly(c *Call) bool { return f.absolute && c.scope().AllowsEarly() }

// parse reads the time of SET and its kin, which must be positive.
func (f *timeForm) parse(c *Call, arg string) (inred.Expiry, error) {
	p := parser{rest: []string{arg}}
	switch n := p.int64(); {
	case p.err != nil:
		return inred.Expiry{}, ErrNotInteger
	case n <= 0 && !f.allowsEarly(c):
		return inred.Expiry{}, c.invalidExpiry()
	default:
		return f.expiry(c, n)
	}
}

func (c *Call) invalidExpiry() error {
	return Error("ERR invalid expire time in '" + c.cmd.Name + "' command")
}

// condition takes the next argument if it is NX, XX, GT or LT.
func (p *parser) condition() inred.Condition {
	switch {
	case p.word("nx"):
		return inred.NX
	case p.word("xx"):
		return inred.XX
	case p.word("gt"):
		return inred.GT
	case p.word("lt"):
		return inred.LT
	}
	return 0
}

func has(all, some inred.Condition) bool { return all&some == some }

func (f *timeForm) expire(c *Call) error {
	p := c.from(3)
	var all inred.Condition
	for p.more() {
		one := p.condition()
		if all |= one; one == 0 {
			return Error("ERR Unsupported option " + whole(p.next()))
		}
	}
	p = c.from(2)
	p.check(!has(all, inred.NX) || all == inred.NX, "ERR NX and XX, GT or LT options at the same time are not compatible")
	p.check(!has(all, inred.GT|inred.LT), "ERR GT and LT options at the same time are not compatible")
	n := p.int64()
	if p.err != nil {
		return p.err
	}
	switch x, err := f.expiry(c, n); {
	case err != nil:
		return err
	case x.TTL != 0:
		return c.bit(c.Tx.Expire(c.Args[1], x.TTL, all))
	default:
		return c.bit(c.Tx.ExpireAt(c.Args[1], x.At, all))
	}
}

// Redis's answers for a key or a field without a time to live.
const (
	isPersistent = -1
	isMissing    = -2
)

// left returns a deadline in this form, in milliseconds.
func (f *timeForm) left(at time.Time, now int64) int64 {
	if f.absolute {
		return at.UnixMilli()
	}
	return int64(min(uint64(max(at.UnixMilli(), now)-now), math.MaxInt64))
}

// round returns ms+bias in this form's unit, rounded down.
func (f *timeForm) round(ms, bias int64) int64 {
	return ms/f.unit + (ms%f.unit+bias+f.unit)/f.unit - 1 // neither overflows nor divides a negative rest
}

func (f *timeForm) ttl(c *Call) error {
	switch at, err := c.Tx.ExpireTime(c.Args[1]); {
	case missing(err):
		return c.integer(isMissing, nil)
	case at.IsZero():
		return c.integer(isPersistent, err)
	default:
		return c.integer(f.round(f.left(at, c.scope().Now()), f.unit/2), err)
	}
}

func persist(c *Call) error { return c.bit(c.Tx.Persist(c.Args[1])) }
