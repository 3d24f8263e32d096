// Package sds is a binary-safe string that grows in place, after Redis's simple
// dynamic strings.
//
// A String is one pointer. Its length and capacity lie in the same allocation
// as its bytes, which the collector never scans.
//
// # Layout
//
// The header is as narrow as the capacity allows: 3 bytes up to 255, 5 bytes up
// to 65,535 and 9 beyond. Fields are little-endian. "hey" takes 8 bytes:
//
//	01    | 03     | 05       | 68 65 79 | .. ..
//	width   length   capacity   h  e  y    spare
//
// # Invariants
//
//  1. Width is 1, 2 or 4, and is the size of each of the next two fields.
//  2. Length is at most capacity, and capacity at most MaxLen.
//
// # Growth
//
// The first write takes only what it needs. After that a string that outgrows
// its room doubles up to 1 MiB, and then gains 1 MiB or a quarter, whichever is
// more. Redis always adds 1 MiB, but Go cannot extend an allocation in place, so
// a fixed step would make a run of appends quadratic.
//
// Concurrent use is safe only if nobody writes.
package sds

import (
	"errors"
	"io"
	"iter"
	"math"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/base/nocopy"
	"github.com/inred-go/inred/internal/base/view"
)

// MaxLen is the length of the longest string, 512 MiB.
const MaxLen = 512 << 20

// A call that returns one of these errors has changed nothing.
var (
	ErrTooLarge = errors.New("sds: string would exceed 512 MiB")
	ErrNegative = errors.New("sds: negative offset or length")
)

// String is a mutable string. The zero value is empty. Copy one with Clone:
// go vet reports an assignment.
type String struct {
	_ nocopy.Marker
	state
}

type state struct{ head *byte }

// New returns a String that holds a copy of text.
func New(text string) (*String, error) {
	s := new(String)
	return s, s.Append(text)
}

// Len returns the number of bytes.
func (s *String) Len() int { return len(s.body()) }

// Cap returns the length that s can reach without allocating.
func (s *String) Cap() int {
	_, _, capacity := s.header()
	return capacity
}

// Size returns the heap that s holds.
func (s *String) Size() int {
	start, _, capacity := s.header()
	return alloc.Bytes(start + capacity)
}

// SizeAfter returns what Size will be once one call has made s at least n bytes
// long. An n over MaxLen counts as MaxLen.
func (s *String) SizeAfter(n int) int {
	if n <= s.Cap() {
		return s.Size()
	}
	room := s.roomFor(min(n, MaxLen))
	return alloc.Bytes(headerLen(widthFor(room)) + room)
}

// Bytes returns a view that may be read and written until the length or the
// capacity of s next changes. Its own capacity is clipped.
func (s *String) Bytes() []byte { return s.body() }

// String returns a copy of the bytes.
func (s *String) String() string { return string(s.body()) }

// All yields each offset and its byte. Each round of the loop may make one call
// of Keep, Trim or Resize, and the walk goes on with the next byte that remains. It
// is not given what the loop appends.
func (s *String) All() iter.Seq2[int, byte] {
	return func(yield func(int, byte) bool) {
		for from, to := 0, s.Len(); from < to; {
			b, head := s.body(), s.head
			stamp := stampOf(head)
			for _, c := range b[from:to] {
				if !yield(from, c) {
					return
				}
				if from++; s.head != head || stampOf(head) != stamp {
					gone := s.goneFromFront(len(b))
					from, to = max(from-gone, 0), min(to-gone, s.Len())
					break
				}
			}
		}
	}
}

// shorten cuts s to the n bytes at an offset. For a walk that is under way, it
// notes the offset in the first byte that this frees.
func (s *String) shorten(offset, n int) {
	if b := s.body(); n < len(b) {
		if offset > 0 {
			copy(b, b[offset:][:n])
		}
		b[n] = byte(min(offset, math.MaxUint8))
		s.setLen(n)
	}
}

// goneFromFront returns how many bytes s has lost there since it had this length.
func (s *String) goneFromFront(length int) int {
	start, n, capacity := s.header()
	if n >= length || n == capacity {
		return 0
	}
	if offset := s.span(start+n, 1)[0]; offset < math.MaxUint8 {
		return min(int(offset), length-n)
	}
	return length - n
}

// Range returns a view, like that of Bytes, from start to end inclusive, as
// GETRANGE does: -1 is the last byte, and offsets beyond an end stop there.
func (s *String) Range(start, end int64) []byte {
	b := s.body()
	from, to := Bounds(len(b), start, end)
	return b[from:to:to]
}

// Bounds turns the offsets of Range into slice bounds for any n bytes.
func Bounds(n int, start, end int64) (from, to int) {
	if start < 0 && end < 0 && start > end {
		return 0, 0
	}
	if start < 0 {
		start = max(start+int64(n), 0)
	}
	if end < 0 {
		end = max(end+int64(n), 0)
	}
	if end = min(end, int64(n)-1); start > end {
		return 0, 0
	}
	return int(start), int(end) + 1
}

// Clone returns a copy without spare room.
func (s *String) Clone() *String {
	c := String{state: s.state}
	c.refit()
	return &c
}

// Append adds text to the end.
func (s *String) Append(text string) error {
	room := s.claim(len(text))
	if len(room) < len(text) {
		return s.outgrow(text)
	}
	copy(room, text)
	s.verify()
	return nil
}

// outgrow is Append for a text that does not fit.
func (s *String) outgrow(text string) error {
	n := s.Len()
	switch {
	case len(text) > MaxLen-n:
		return ErrTooLarge
	case n == 0:
		s.assign(view.Bytes(text), 0, len(text))
		return nil
	}
	s.move(s.roomFor(n + len(text)))
	return s.Append(text)
}

// Write appends p. It implements [io.Writer].
func (s *String) Write(p []byte) (int, error) { return s.WriteString(view.String(p)) }

// WriteString appends text. It implements [io.StringWriter].
func (s *String) WriteString(text string) (int, error) {
	if err := s.Append(text); err != nil {
		return 0, err
	}
	return len(text), nil
}

// WriteByte appends c. It implements [io.ByteWriter].
func (s *String) WriteByte(c byte) error {
	room := s.claim(1)
	if len(room) == 0 {
		return s.outgrow(string([]byte{c}))
	}
	room[0] = c
	return nil
}

// SetRange overwrites from offset on, as SETRANGE does: a gap before the offset
// is filled with zeros, and an empty text changes nothing.
func (s *String) SetRange(offset int64, text string) error {
	switch {
	case offset < 0:
		return ErrNegative
	case text == "":
		return nil
	case offset > MaxLen-int64(len(text)):
		return ErrTooLarge
	}
	b := s.body()
	if end := int(offset) + len(text); end > len(b) {
		s.extend(end)
		b = s.body()
	}
	copy(b[offset:], text)
	return nil
}

// WriteAt is SetRange for bytes. It implements [io.WriterAt].
func (s *String) WriteAt(p []byte, offset int64) (int, error) {
	if err := s.SetRange(offset, view.String(p)); err != nil {
		return 0, err
	}
	return len(p), nil
}

// WriteTo writes the bytes to w and keeps them. It implements [io.WriterTo].
func (s *String) WriteTo(w io.Writer) (int64, error) {
	n, err := w.Write(s.Bytes())
	return int64(n), err
}

// Grow makes room for n more bytes.
func (s *String) Grow(n int) error {
	switch b := s.body(); {
	case n < 0:
		return ErrNegative
	case n > MaxLen-len(b):
		return ErrTooLarge
	case n > s.Cap()-len(b):
		s.move(s.roomFor(len(b) + n))
	}
	return nil
}

// Resize cuts s to n bytes, or pads it to n with zeros.
func (s *String) Resize(n int) error {
	switch {
	case n < 0:
		return ErrNegative
	case n > MaxLen:
		return ErrTooLarge
	case n > s.Len():
		s.extend(n)
	default:
		s.shorten(0, n)
	}
	return nil
}

// extend pads s with zeros to n bytes.
func (s *String) extend(n int) {
	start, old, capacity := s.header()
	if n > capacity {
		s.assign(s.body(), n-old, s.roomFor(n))
		return
	}
	s.setLen(n)
	clear(s.span(start+old, n-old))
}

// Keep drops all but Range(start, end). The capacity stays.
func (s *String) Keep(start, end int64) {
	from, to := Bounds(s.Len(), start, end)
	s.shorten(from, to-from)
}

// Trim drops from both ends the bytes that occur in cutset. The capacity stays.
func (s *String) Trim(cutset string) {
	var cut [4]uint64
	for _, c := range []byte(cutset) {
		cut[c/64] |= 1 << (c % 64)
	}
	b, from := s.body(), 0
	for len(b) > 0 && cut[b[len(b)-1]/64]>>(b[len(b)-1]%64)&1 != 0 {
		b = b[:len(b)-1]
	}
	for from < len(b) && cut[b[from]/64]>>(b[from]%64)&1 != 0 {
		from++
	}
	s.shorten(from, len(b)-from)
}

// Clip frees the spare room.
func (s *String) Clip() {
	if s.Size() > new(String).SizeAfter(s.Len()) {
		s.refit()
	}
}

// Clear empties s and frees its memory.
func (s *String) Clear() { s.head = nil }

func (s *String) setLen(n int) {
	if s.head != nil {
		s.storeLen(n)
	}
	s.verify()
}

func (s *String) verify() {
	if invariants.Enabled {
		invariants.Must(s.check())
	}
}
