package ft

import (
	"cmp"
	"math"
	"strings"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/command"
)

// arguments are read in order. They keep their first error, so that a handler can
// read everything and check once.
type arguments struct {
	rest []string
	err  error
}

func (a *arguments) fail(err error) { a.err = cmp.Or(a.err, err) }

func (a *arguments) more() bool { return a.err == nil && len(a.rest) > 0 }

// refuse fails with the name of the next argument.
func (a *arguments) refuse() { a.fail(unsupported(strings.ToUpper(a.next()))) }

// end returns the first error. An argument that is left over is one too.
func (a *arguments) end() error {
	if a.more() {
		a.refuse()
	}
	return a.err
}

func (a *arguments) take(n int) []string {
	if n > len(a.rest) {
		a.fail(command.Error("ERR syntax error: an argument is missing"))
		return nil
	}
	taken := a.rest[:n]
	a.rest = a.rest[n:]
	return taken
}

func (a *arguments) next() string {
	if taken := a.take(1); taken != nil {
		return taken[0]
	}
	return ""
}

// word takes the next argument if it is this word.
func (a *arguments) word(word string) bool {
	found := a.more() && command.Is(a.rest[0], word)
	if found {
		a.rest = a.rest[1:]
	}
	return found
}

func (a *arguments) count() int {
	n, ok := number.ParseInt(a.next())
	if !ok || n < 0 {
		a.fail(command.ErrNotInteger)
		return 0
	}
	return int(min(n, math.MaxInt))
}

// list reads a count, and then that many arguments.
func (a *arguments) list() []string { return a.take(a.count()) }

func (a *arguments) float() float64 {
	text := a.next()
	f, ok := number.ParseFloat(text)
	if !ok {
		a.fail(command.Errorf("ERR %.100q is not a number", text))
	}
	return f
}
