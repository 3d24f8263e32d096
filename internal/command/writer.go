package command

import (
	"slices"
	"strings"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/format/wire"
)

// DefaultLimit is the Limit of a Writer that has none: twice the longest string.
const DefaultLimit = 1 << 30

// A Writer appends replies in RESP2 or RESP3. The zero value is ready to use.
type Writer struct {
	Buf   []byte
	RESP3 bool
	// Limit bounds Buf. A bulk string that would pass it is left out, and
	// Call.Run then answers ErrReplyTooLarge. Elements that a command has
	// removed are exempt, because they would be lost.
	Limit int

	overflowed, unbounded bool
}

// fits reports whether there is room for n more bytes, and fails the reply if not.
func (w *Writer) fits(n int64) bool {
	limit := w.Limit
	if limit == 0 {
		limit = DefaultLimit
	}
	if n > int64(limit-len(w.Buf)) && !w.unbounded {
		w.overflowed = true
	}
	return !w.overflowed
}

func (w *Writer) line(kind byte, text string) {
	start := len(w.Buf)
	b := append(append(w.Buf, kind), text...)
	for i := start; i < len(b); i++ {
		if b[i] == '\r' || b[i] == '\n' {
			b[i] = ' '
		}
	}
	b = append(b, '\r', '\n')
	w.Buf = b
}

// either appends one of two spellings.
func (w *Writer) either(resp2, resp3 string) {
	if w.RESP3 {
		resp2 = resp3
	}
	w.Buf = append(w.Buf, resp2...)
}

// aggregate starts a collection, which in RESP2 is an array.
func (w *Writer) aggregate(kind byte, n int) {
	if !w.RESP3 {
		kind = '*'
	}
	w.Buf = wire.AppendHeader(w.Buf, kind, int64(n))
}

// OK appends the status OK.
func (w *Writer) OK() { w.Buf = append(w.Buf, "+OK\r\n"...) }

// Status appends a simple string, with spaces for its line breaks.
func (w *Writer) Status(text string) { w.line('+', text) }

// Error appends the Text of an error, with spaces for its line breaks.
func (w *Writer) Error(err error) { w.line('-', strings.TrimRight(Text(err), "\r\n")) }

// Int appends an integer.
func (w *Writer) Int(n int64) { w.Buf = wire.AppendHeader(w.Buf, ':', n) }

// Bulk appends a string.
func (w *Writer) Bulk(s string) {
	if w.fits(int64(len(s))) {
		w.Buf = wire.AppendBulk(w.Buf, s)
	}
}

// Null appends the absence of a string.
func (w *Writer) Null() { w.either("$-1\r\n", "_\r\n") }

// NullArray appends the absence of an array.
func (w *Writer) NullArray() { w.either("*-1\r\n", "_\r\n") }

// Bool appends a boolean, which in RESP2 is 1 or 0.
func (w *Writer) Bool(b bool) {
	if b {
		w.either(":1\r\n", "#t\r\n")
	} else {
		w.either(":0\r\n", "#f\r\n")
	}
}

// Double appends a number, which in RESP2 is a string.
func (w *Writer) Double(f float64) {
	var digits [32]byte
	w.numeral(',', view.String(number.AppendFloat(digits[:0], f)))
}

// BigNumber appends the digits of an integer, which in RESP2 are a string.
func (w *Writer) BigNumber(digits string) { w.numeral('(', digits) }

func (w *Writer) numeral(kind byte, digits string) {
	if w.RESP3 {
		w.line(kind, digits)
	} else {
		w.Bulk(digits)
	}
}

// Verbatim appends text in a format of three letters, such as "txt".
func (w *Writer) Verbatim(format, text string) {
	if !w.RESP3 {
		w.Bulk(text)
		return
	}
	start := len(w.Buf)
	if w.Bulk((format + "   ")[:3] + ":" + text); len(w.Buf) > start {
		w.Buf[start] = '='
	}
}

// Array starts an array of n replies.
func (w *Writer) Array(n int) { w.Buf = wire.AppendHeader(w.Buf, '*', int64(n)) }

// Set starts a set of n replies.
func (w *Writer) Set(n int) { w.aggregate('~', n) }

// Push starts a message of n replies that answers no command.
func (w *Writer) Push(n int) { w.aggregate('>', n) }

// Map starts a map of n pairs of replies.
func (w *Writer) Map(n int) {
	if !w.RESP3 {
		n *= 2
	}
	w.aggregate('%', n)
}

// Strings appends an array of strings.
func (w *Writer) Strings(items []string) {
	w.Array(len(items))
	w.bulks(items)
}

// bulks measures first, so that a reply that is too large costs no memory.
func (w *Writer) bulks(items []string) {
	size := int64(len(items)) * int64(len("$10\r\n\r\n"))
	for _, s := range items {
		size += int64(len(s))
	}
	if !w.fits(size) {
		return
	}
	b := slices.Grow(w.Buf, int(min(size, DefaultLimit)))
	for _, s := range items {
		b = wire.AppendBulk(b, s)
	}
	w.Buf = b
}

// Help returns the handler of a HELP subcommand that lists these lines.
func Help(container string, lines ...string) func(*Call) error {
	lines = slices.Concat(
		[]string{container + " <subcommand> [<arg> [value] [opt] ...]. Subcommands are:"},
		lines, []string{"HELP", "    Print this help."})
	return func(c *Call) error {
		c.Array(len(lines))
		for _, line := range lines {
			c.Status(line)
		}
		return nil
	}
}
