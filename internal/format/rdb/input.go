package rdb

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/format/lzf"
)

const bufferSize = 128 << 10

// input reads the format's primitives. After the first error they all return
// zeros, so callers check once for each round of a loop. What they return is a
// view, valid until the next read.
type input struct {
	src     io.Reader // nil if buf is all there is
	buf     []byte
	pos     int
	before  int64  // bytes that precede buf
	crc     uint64 // of those bytes
	scratch []byte // a string that was compressed, or an integer
	err     error
}

func (in *input) fail(err error) {
	if in.err == nil {
		in.err = err
		in.buf = in.buf[:in.pos]
	}
}

func (in *input) corrupt(format string, args ...any) {
	if in.err == nil {
		in.fail(fmt.Errorf("%w: %w", ErrCorrupt, fmt.Errorf(format, args...)))
	}
}

// check treats an error from a structure as damage, and reports whether all is well.
func (in *input) check(err error) bool {
	if err != nil {
		in.corrupt("%w", err)
	}
	return in.err == nil
}

func (in *input) offset() int64 { return in.before + int64(in.pos) }

func (in *input) buffered() int { return len(in.buf) - in.pos }

// sum returns the checksum of all that has been consumed.
func (in *input) sum() uint64 { return checksum(in.crc, in.buf[:in.pos]) }

// fill reports whether it could buffer n bytes. The end of input is no error.
func (in *input) fill(n int) bool {
	if in.buffered() >= n || in.src == nil || in.err != nil {
		return in.buffered() >= n
	}
	in.crc, in.before = in.sum(), in.offset()
	in.buf, in.pos = in.buf[:copy(in.buf, in.buf[in.pos:])], 0
	for len(in.buf) < n {
		have := len(in.buf)
		if have == cap(in.buf) {
			in.buf = append(make([]byte, 0, max(bufferSize, have+min(have, n-have))), in.buf...)
		}
		got, err := io.ReadAtLeast(in.src, in.buf[have:cap(in.buf)], 1)
		if in.buf = in.buf[:have+got]; err != nil {
			if !errors.Is(err, io.EOF) {
				in.fail(err)
			}
			return false
		}
	}
	return true
}

// take returns the next n bytes, or nil.
func (in *input) take(n int) []byte {
	if in.buffered() < n && !in.fill(n) {
		in.corrupt("%w", io.ErrUnexpectedEOF)
		return nil
	}
	in.pos += n
	return in.buf[in.pos-n : in.pos]
}

// accept consumes prefix if it comes next. It reads no further than it must.
func (in *input) accept(prefix []byte) bool {
	for i, b := range prefix {
		if !in.fill(i+1) || in.buf[in.pos+i] != b {
			return false
		}
	}
	in.pos += len(prefix)
	return true
}

var zeros [16]byte

// fixed is take for up to 16 bytes, which are zeros after an error.
func (in *input) fixed(n int) []byte {
	if b := in.take(n); b != nil {
		return b
	}
	return zeros[:n]
}

func (in *input) byte() byte {
	if in.pos < len(in.buf) {
		in.pos++
		return in.buf[in.pos-1]
	}
	return in.fixed(1)[0]
}

func (in *input) int64() int64 { return int64(le.Uint64(in.fixed(8))) }

func (in *input) length() uint64 { return in.lengthFrom(in.byte()) }

func (in *input) lengthFrom(first byte) uint64 {
	switch {
	case first < len14:
		return uint64(first)
	case first < len32:
		return uint64(first-len14)<<8 | uint64(in.byte())
	case first == len32:
		return uint64(be.Uint32(in.fixed(4)))
	case first == len64:
		return be.Uint64(in.fixed(8))
	}
	in.corrupt("no length starts with %#x", first)
	return 0
}

func (in *input) atMost(n uint64, most int) int {
	if n > uint64(most) {
		in.corrupt("a length of %d is over the limit of %d", n, most)
		return 0
	}
	return int(n)
}

func (in *input) count() int { return in.atMost(in.length(), math.MaxInt) }

// more counts down the rounds of a loop, and ends it early on an error.
func (in *input) more(n *int) bool {
	*n--
	return *n >= 0 && in.err == nil
}

// plausible cuts a claimed count of elements to what has arrived.
func (in *input) plausible(n int) int { return min(n, in.buffered()) }

// text reads a key, a value or an element.
func (in *input) text() string {
	if rest := in.buf[in.pos:]; len(rest) > len14 && rest[0] < len14 {
		n := 1 + int(rest[0])
		in.pos += n
		return view.String(rest[1:n])
	}
	return view.String(in.bytes(maxString))
}

// blob reads a string that holds an encoded structure.
func (in *input) blob() []byte { return in.bytes(math.MaxInt) }

func (in *input) bytes(most int) []byte {
	var n int64
	switch first := in.byte(); first {
	case stringInt8:
		n = int64(int8(in.byte()))
	case stringInt16:
		n = int64(int16(le.Uint16(in.fixed(2))))
	case stringInt32:
		n = int64(int32(le.Uint32(in.fixed(4))))
	case stringLZF:
		packed := in.count()
		size := in.atMost(in.length(), most)
		var err error
		if in.scratch, err = lzf.Decompress(in.scratch[:0], in.take(packed), size); !in.check(err) {
			return nil
		}
		return in.scratch
	default:
		return in.take(in.atMost(in.lengthFrom(first), most))
	}
	in.scratch = strconv.AppendInt(in.scratch[:0], n, 10)
	return in.scratch
}
