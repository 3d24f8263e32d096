package command

import (
	"math"
	"slices"

	"github.com/inred-go/inred/internal/base/number"
)

const errNegative Error = "ERR value is out of range, must be positive"

// A parser reads arguments in order. It keeps its first error, so that a
// handler can read everything and check once.
type parser struct {
	rest []string
	err  error
}

// from returns a parser that starts at c.Args[i].
func (c *Call) from(i int) parser { return parser{rest: c.Args[i:]} }

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

// check fails unless ok.
func (p *parser) check(ok bool, text Error) {
	if !ok {
		p.fail(text)
	}
}

func (p *parser) more() bool { return p.err == nil && len(p.rest) > 0 }

// end returns the first error. An argument that is left over is one too.
func (p *parser) end() error {
	p.check(len(p.rest) == 0, ErrSyntax)
	return p.err
}

func (p *parser) next() string {
	if len(p.rest) == 0 {
		p.fail(ErrSyntax)
		return ""
	}
	arg := p.rest[0]
	p.rest = p.rest[1:]
	return arg
}

func (p *parser) take(n int) []string {
	if n < 0 || n > len(p.rest) {
		p.fail(ErrSyntax)
		return nil
	}
	taken := p.rest[:n]
	p.rest = p.rest[n:]
	return taken
}

// word takes the next argument if it is this word.
func (p *parser) word(word string) bool { return p.option(word, 0) }

// option is word for one that so many values must follow.
func (p *parser) option(word string, values int) bool {
	if p.err != nil || len(p.rest) <= values || !Is(p.rest[0], word) {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

// choice reads one of some words, and returns its place among them.
func (p *parser) choice(otherwise Error, words ...string) int {
	arg := p.next()
	i := slices.IndexFunc(words, func(word string) bool { return Is(arg, word) })
	p.check(i >= 0, otherwise)
	return max(i, 0)
}

// within reads an integer from low to high, with one text for all that can be wrong.
func (p *parser) within(low, high int64, otherwise Error) int64 {
	n, ok := number.ParseInt(p.next())
	if !ok || n < low || n > high {
		p.fail(otherwise)
		return 0
	}
	return n
}

func (p *parser) int64Or(otherwise Error) int64 {
	return p.within(math.MinInt64, math.MaxInt64, otherwise)
}

func (p *parser) int64() int64 { return p.int64Or(ErrNotInteger) }

func (p *parser) int() int { return narrow(p.int64()) }

func (p *parser) atLeast(low int64, otherwise Error) int {
	return narrow(p.within(low, math.MaxInt64, otherwise))
}

// negatable reads an integer whose sign is a direction.
func (p *parser) negatable() int64 {
	n := p.int64()
	p.check(n != math.MinInt64, "ERR value is out of range, value must between -9223372036854775807 and 9223372036854775807")
	return n
}

func (p *parser) floatOr(otherwise Error) float64 {
	f, ok := number.ParseFloat(p.next())
	p.check(ok, otherwise)
	return f
}

func (p *parser) float() float64 { return p.floatOr(errNotFloat) }

// narrow saturates where int has 32 bits, which no index or count can pass there.
func narrow(n int64) int { return int(min(max(n, -math.MaxInt), math.MaxInt)) }
