// Package sealed frames the byte form of a sketch:
//
//	magic[3] version[1] body sum[8]
//
// Numbers are little-endian, and the sum is the xxHash of all that precedes it.
package sealed

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/cespare/xxhash/v2"
)

// Overhead is the length of a frame with no body.
const Overhead = headerLen + sumLen

const headerLen, sumLen = 4, 8

var le = binary.LittleEndian

// A Format is one version of one structure's bytes.
type Format struct {
	Magic   string // three bytes
	Version byte
	Corrupt error // what a Reader's error wraps
}

// Begin appends what precedes the body.
func (f Format) Begin(b []byte) []byte { return append(append(b, f.Magic...), f.Version) }

// End appends the sum of a frame that begins at b[start].
func End(b []byte, start int) []byte { return le.AppendUint64(b, xxhash.Sum64(b[start:])) }

// A Reader reads a body. It keeps its first fault, and yields zeros from then on.
type Reader struct {
	rest           []byte
	fault, corrupt error
}

// Open checks a frame, and returns a reader of its body.
func (f Format) Open(data []byte) Reader {
	r, end := Reader{corrupt: f.Corrupt}, len(data)-sumLen
	switch {
	case end < headerLen || string(data[:len(f.Magic)]) != f.Magic:
		r.Fail("no " + f.Magic + " header")
	case data[len(f.Magic)] != f.Version:
		r.Fail(fmt.Sprint("unknown version ", data[len(f.Magic)]))
	case le.Uint64(data[end:]) != xxhash.Sum64(data[:end]):
		r.Fail("wrong checksum")
	default:
		r.rest = data[headerLen:end]
	}
	return r
}

// Fail records a fault, unless there is one already.
func (r *Reader) Fail(why string) {
	if r.fault == nil {
		r.rest, r.fault = nil, errors.New(why)
	}
}

// Len returns the number of unread bytes.
func (r *Reader) Len() int { return len(r.rest) }

// Bytes returns a view of the next n bytes, or nil if there are fewer.
func (r *Reader) Bytes(n uint64) []byte {
	if n > uint64(len(r.rest)) {
		r.Fail("cut short")
		return nil
	}
	b := r.rest[:n:n]
	r.rest = r.rest[n:]
	return b
}

// Uint reads a number of up to 8 bytes.
func (r *Reader) Uint(size int) uint64 {
	var b [8]byte
	copy(b[:], r.Bytes(uint64(size)))
	return le.Uint64(b[:])
}

// Float reads a float64.
func (r *Reader) Float() float64 { return math.Float64frombits(r.Uint(8)) }

// Count reads, in 4 bytes, a number of items that each take at least itemLen
// bytes. It fails if they cannot all follow, so the number is safe to allocate.
func (r *Reader) Count(itemLen int) int {
	n := r.Uint(4)
	if n > uint64(len(r.rest)/itemLen) {
		r.Fail("cut short")
		return 0
	}
	return int(n)
}

// Close returns the first fault. Unread bytes are one, and so is an error from
// check, which runs only if there is no other.
func (r *Reader) Close(check func() error) error {
	if len(r.rest) > 0 {
		r.Fail("bytes left over")
	}
	if r.fault == nil {
		r.fault = check()
	}
	if r.fault != nil {
		return fmt.Errorf("%w: %s", r.corrupt, r.fault.Error())
	}
	return nil
}
