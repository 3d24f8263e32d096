// Package wire parses Redis's requests, from a connection or from a log.
//
// # Layout
//
// A request is an array of bulk strings or, from a person, a line of words:
//
//	*2\r\n $3\r\nGET\r\n $1\r\nk\r\n
//	GET "k"\r\n
//
// Arguments are views of the parser's buffer. When a request outgrows the
// buffer, only its unfinished argument moves to a new one.
//
// # Invariants
//
//  1. Memory follows the bytes that have arrived, never a length that they claim.
//  2. How the input is cut into reads changes neither requests nor errors.
//  3. Offset moves only past whole requests.
package wire

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/base/view"
)

// Default bounds, which are Redis's.
const (
	DefaultMaxBulk    = 512 << 20
	DefaultMaxRequest = 1 << 30
)

const (
	maxLine       = 64 << 10
	firstBuffer   = 4 << 10
	steadyBuffer  = 64 << 10
	keptArgs      = 1024
	argOverhead   = 16 // a string header
	untrustedArgs = 10
	untrustedBulk = 16 << 10
)

// An Error says, in Redis's words, what is wrong with the input. Nothing can be
// parsed after one.
type Error string

func (e Error) Error() string { return "Protocol error: " + string(e) }

// A Parser splits input into requests. The zero value is ready to use, and its
// fields may change between calls.
type Parser struct {
	// Strict accepts only arrays of one or more strings, and takes an unfinished
	// line for damage unless more input could make it valid.
	Strict bool
	// Untrusted admits only the short requests that logging in takes.
	Untrusted bool
	// MaxBulk bounds an argument. MaxRequest bounds a request, in which each
	// argument counts 16 bytes more than its length. Zero means the default.
	MaxBulk, MaxRequest int

	buf    []byte
	pos    int   // of the first byte not parsed
	base   int64 // offset of buf in the input
	offset int64
	eager  bool // the last read filled the buffer

	args    []string
	missing int   // arguments of the request in progress
	size    int64 // of that request so far
	need    int   // bytes from pos that end its next argument, if known
}

// Offset returns where in the input the last whole request ended, which is
// where a torn or damaged one begins.
func (p *Parser) Offset() int64 { return p.offset }

// Pending returns how many bytes have been read beyond Offset.
func (p *Parser) Pending() int64 { return p.base + int64(len(p.buf)) - p.offset }

// Read returns the next request, valid until the parser is used again. At the
// end of src it returns io.EOF, or io.ErrUnexpectedEOF within a request. Damage
// is an Error.
func (p *Parser) Read(src io.Reader) ([]string, error) {
	for {
		if args, err := p.Next(); args != nil || err != nil {
			return args, err
		}
		if err := p.Fill(src); errors.Is(err, io.EOF) && p.Pending() > 0 {
			return nil, io.ErrUnexpectedEOF
		} else if err != nil {
			return nil, err
		}
	}
}

// Fill reads from src once. Earlier requests are no longer valid after it.
func (p *Parser) Fill(src io.Reader) error {
	p.makeRoom()
	n, err := src.Read(p.buf[len(p.buf):cap(p.buf)])
	p.buf = p.buf[:len(p.buf)+n]
	p.eager = len(p.buf) == cap(p.buf)
	if n > 0 {
		return nil // a reader repeats its error
	}
	return err
}

func (p *Parser) makeRoom() {
	viewed := p.missing > 0 && len(p.args) > 0
	if viewed && len(p.buf) < cap(p.buf) {
		return
	}
	tail := p.buf[p.pos:]
	size := min(max(cap(p.buf), firstBuffer), steadyBuffer)
	switch {
	case len(tail) >= size && len(tail) < cap(p.buf) && !viewed:
		size = cap(p.buf)
	case len(tail) >= size:
		size = int(min(4*int64(len(tail)), int64(max(p.need, len(tail)))+steadyBuffer))
	case p.eager:
		size = min(2*size, steadyBuffer)
	}
	into := p.buf[:0]
	if viewed || size != cap(p.buf) {
		into = make([]byte, 0, size)
	} else if p.pos == 0 {
		return
	}
	if p.missing == 0 && (size != cap(p.buf) || cap(p.args) > keptArgs) {
		p.args = nil // which may pin old buffers
	}
	p.base += int64(p.pos)
	into = append(into, tail...)
	p.buf, p.pos = into, 0
}

// Next returns the next request among the bytes that have been read, or nil if
// there is no whole one. It is valid until the parser is used again.
func (p *Parser) Next() ([]string, error) {
	for p.missing == 0 {
		if p.pos == len(p.buf) {
			return nil, nil
		}
		p.args, p.size = p.args[:0], 0
		var whole bool
		var err error
		switch first := p.buf[p.pos]; {
		case first == '*':
			whole, err = p.array()
		case p.Strict:
			err = unexpected('*', first)
		default:
			whole, err = p.inline()
		}
		if !whole || err != nil {
			return nil, err
		}
		if p.missing == 0 {
			if p.offset = p.base + int64(p.pos); len(p.args) > 0 {
				return p.args, nil
			}
		}
	}
	return p.bulks()
}

func unexpected(want, got byte) error {
	return Error("expected '" + string(want) + "', got '" + string([]byte{got}) + "'")
}

func (p *Parser) array() (whole bool, err error) {
	const invalid = Error("invalid multibulk length")
	n, width := shortLength(p.buf[p.pos:])
	if width == 0 {
		if n, width, err = p.length(invalid, "too big mbulk count string"); width == 0 {
			return false, err
		}
	}
	switch {
	case n > math.MaxInt32 || (n <= 0 && p.Strict):
		return false, invalid
	case n > untrustedArgs && p.Untrusted:
		return false, Error("unauthenticated multibulk length")
	}
	p.pos, p.missing = p.pos+width, int(max(n, 0))
	return true, nil
}

func (p *Parser) bulks() (args []string, err error) {
	const invalid = Error("invalid bulk length")
	maxBulk, maxRequest := int64(cmp.Or(p.MaxBulk, DefaultMaxBulk)), int64(cmp.Or(p.MaxRequest, DefaultMaxRequest))
	for ; p.missing > 0; p.missing-- {
		b := p.buf[p.pos:]
		if len(b) == 0 {
			return nil, nil
		}
		if b[0] != '$' {
			return nil, unexpected('$', b[0])
		}
		n, width := shortLength(b)
		if width == 0 {
			if n, width, err = p.length(invalid, "too big bulk count string"); width == 0 {
				return nil, err
			}
		}
		switch {
		case n < 0 || n > maxBulk:
			return nil, invalid
		case n > untrustedBulk && p.Untrusted:
			return nil, Error("unauthenticated bulk length")
		case n > maxRequest-p.size-argOverhead:
			return nil, Error("too big request")
		}
		end := width + int(n)
		if (len(b) > end && b[end] != '\r') || (len(b) > end+1 && b[end+1] != '\n') {
			return nil, Error("invalid CRLF in request")
		}
		if len(b) < end+2 {
			p.need = end + 2
			return nil, nil
		}
		p.args = append(p.args, view.String(b[width:end]))
		p.pos, p.size = p.pos+end+2, p.size+n+argOverhead
	}
	p.offset, p.need = p.base+int64(p.pos), 0
	return p.args, nil
}

// shortLength reads a header of one or two digits, or returns a zero width.
func shortLength(b []byte) (n int64, width int) {
	switch {
	case len(b) < 5 || b[1]-'1' > 8:
	case b[2] == '\r' && b[3] == '\n':
		return int64(b[1] - '0'), 4
	case b[2]-'0' <= 9 && b[3] == '\r' && b[4] == '\n':
		return int64((b[1]-'0')*10 + b[2] - '0'), 5
	}
	return 0, 0
}

// length reads any header. Its width is zero if it is unfinished or wrong.
func (p *Parser) length(invalid, tooBig Error) (n int64, width int, err error) {
	b := p.buf[p.pos:]
	digits, _, ended := bytes.Cut(b[1:min(len(b), maxLine+1)], []byte{'\r'})
	n, ok := number.ParseInt(view.String(digits))
	width = len(digits) + len("*\r\n")
	switch {
	case !ok && (ended || (p.Strict && len(digits) > 0)), p.Strict && n < 0:
		return 0, 0, invalid
	case !ended && len(b) > maxLine:
		return 0, 0, tooBig
	case len(b) < width:
		return 0, 0, nil
	case b[width-1] != '\n':
		return 0, 0, invalid
	}
	return n, width, nil
}

// Size returns the bytes that the parser's buffer takes.
func (p *Parser) Size() int { return cap(p.buf) }
