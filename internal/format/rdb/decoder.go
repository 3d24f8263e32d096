package rdb

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/inred-go/inred/internal/base/arena"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/format/lzf"
)

const bufferSize = 128 << 10

// A Decoder reads the format's primitives. After the first error they all return
// zeros, so callers check once for each round of a loop. What they return is a
// view, valid until the next read.
type Decoder struct {
	src     io.Reader // nil if buf is all there is
	buf     []byte
	pos     int
	before  int64  // bytes that precede buf
	crc     uint64 // of those bytes
	scratch []byte // a string that was compressed, or an integer
	err     error

	valkey    bool
	skip      func(error) // is told of foreign content; nil makes that a failure
	kept      arena.Arena // strings that must outlast the next read
	extension Extension
	whole     bool // buf is one Blob, without its length
}

// NewDecoder returns a Decoder of b, for a string that has a structure inside.
func NewDecoder(b []byte) *Decoder { return &Decoder{buf: b} }

// Err returns the first error.
func (d *Decoder) Err() error { return d.err }

func (d *Decoder) fail(err error) {
	if d.err == nil {
		d.err = err
		d.buf = d.buf[:d.pos]
	}
}

// Corrupt reports damage.
func (d *Decoder) Corrupt(format string, args ...any) {
	if d.err == nil {
		d.fail(fmt.Errorf("%w: %w", ErrCorrupt, fmt.Errorf(format, args...)))
	}
}

// Check treats an error from a structure as damage, and reports whether all is well.
func (d *Decoder) Check(err error) bool {
	if err != nil {
		d.Corrupt("%w", err)
	}
	return d.err == nil
}

func (d *Decoder) offset() int64 { return d.before + int64(d.pos) }

// Buffered returns how many bytes have arrived and are yet to be read.
func (d *Decoder) Buffered() int { return len(d.buf) - d.pos }

// sum returns the checksum of all that has been consumed.
func (d *Decoder) sum() uint64 { return checksum(d.crc, d.buf[:d.pos]) }

// fill reports whether it could buffer n bytes. The end of input is no error.
func (d *Decoder) fill(n int) bool {
	if d.Buffered() >= n || d.src == nil || d.err != nil {
		return d.Buffered() >= n
	}
	d.crc, d.before = d.sum(), d.offset()
	d.buf, d.pos = d.buf[:copy(d.buf, d.buf[d.pos:])], 0
	for len(d.buf) < n {
		have := len(d.buf)
		if have == cap(d.buf) {
			d.buf = append(make([]byte, 0, max(bufferSize, have+min(have, n-have))), d.buf...)
		}
		got, err := io.ReadAtLeast(d.src, d.buf[have:cap(d.buf)], 1)
		if d.buf = d.buf[:have+got]; err != nil {
			if !errors.Is(err, io.EOF) {
				d.fail(err)
			}
			return false
		}
	}
	return true
}

// Take returns the next n bytes, or nil.
func (d *Decoder) Take(n int) []byte {
	if d.Buffered() < n && !d.fill(n) {
		d.Corrupt("%w", io.ErrUnexpectedEOF)
		return nil
	}
	d.pos += n
	return d.buf[d.pos-n : d.pos]
}

// Accept consumes prefix if it comes next. It reads no further than it must.
func (d *Decoder) Accept(prefix []byte) bool {
	for i, b := range prefix {
		if !d.fill(i+1) || d.buf[d.pos+i] != b {
			return false
		}
	}
	d.pos += len(prefix)
	return true
}

var zeros [16]byte

// Fixed is Take for up to 16 bytes, which are zeros after an error.
func (d *Decoder) Fixed(n int) []byte {
	if b := d.Take(n); b != nil {
		return b
	}
	return zeros[:n]
}

// Byte reads one byte.
func (d *Decoder) Byte() byte {
	if d.pos < len(d.buf) {
		d.pos++
		return d.buf[d.pos-1]
	}
	return d.Fixed(1)[0]
}

// Int64 reads eight bytes, lowest first.
func (d *Decoder) Int64() int64 { return int64(le.Uint64(d.Fixed(8))) }

// Length reads a number of variable size.
func (d *Decoder) Length() uint64 { return d.lengthFrom(d.Byte()) }

func (d *Decoder) lengthFrom(first byte) uint64 {
	switch {
	case first < len14:
		return uint64(first)
	case first < len32:
		return uint64(first-len14)<<8 | uint64(d.Byte())
	case first == len32:
		return uint64(be.Uint32(d.Fixed(4)))
	case first == len64:
		return be.Uint64(d.Fixed(8))
	}
	d.Corrupt("no length starts with %#x", first)
	return 0
}

func (d *Decoder) atMost(n uint64, most int) int {
	if n > uint64(most) {
		d.Corrupt("a length of %d is over the limit of %d", n, most)
		return 0
	}
	return int(n)
}

// Count is Length for a number of elements.
func (d *Decoder) Count() int { return d.atMost(d.Length(), math.MaxInt) }

// More counts down the rounds of a loop, and ends it early on an error.
func (d *Decoder) More(n *int) bool {
	*n--
	return *n >= 0 && d.err == nil
}

// Plausible cuts a claimed count of elements to what has arrived.
func (d *Decoder) Plausible(n int) int { return min(n, d.Buffered()) }

// Text reads a key, a value or an element.
func (d *Decoder) Text() string {
	if rest := d.buf[d.pos:]; len(rest) > len14 && rest[0] < len14 {
		n := 1 + int(rest[0])
		d.pos += n
		return view.String(rest[1:n])
	}
	return view.String(d.bytes(maxString))
}

// Blob reads a string that holds an encoded structure.
func (d *Decoder) Blob() []byte {
	if d.whole {
		return d.Rest()
	}
	return d.bytes(math.MaxInt)
}

func (d *Decoder) bytes(most int) []byte {
	var n int64
	switch first := d.Byte(); first {
	case stringInt8:
		n = int64(int8(d.Byte()))
	case stringInt16:
		n = int64(int16(le.Uint16(d.Fixed(2))))
	case stringInt32:
		n = int64(int32(le.Uint32(d.Fixed(4))))
	case stringLZF:
		packed := d.Count()
		size := d.atMost(d.Length(), most)
		var err error
		if d.scratch, err = lzf.Decompress(d.scratch[:0], d.Take(packed), size); !d.Check(err) {
			return nil
		}
		return d.scratch
	default:
		return d.Take(d.atMost(d.lengthFrom(first), most))
	}
	d.scratch = strconv.AppendInt(d.scratch[:0], n, 10)
	return d.scratch
}
