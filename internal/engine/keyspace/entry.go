package keyspace

import (
	"strconv"
	"strings"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/base/publish"
	"github.com/inred-go/inred/internal/engine/evict"
	"github.com/inred-go/inred/internal/engine/value"
)

// Entry is the header of a key and its value. The rest follows it in memory.
type Entry struct {
	word  evict.Word
	shape shape
}

// A shape says what follows the header. It never changes.
type shape uint32

const (
	lengthBits = 11
	maxLength  = 1<<lengthBits - 1 // of an inline key or value
	valueShift = lengthBits
	startShift = 2 * lengthBits // of the key's offset, in words of 8 bytes

	kindShort   shape = 0 << 25
	kindCounter shape = 1 << 25
	kindLong    shape = 2 << 25
	kindObject  shape = 3 << 25
	kindMask    shape = 3 << 25
	boxed       shape = 2 << 25 // either of the last two

	timed      shape = 1 << 27 // has room for a deadline
	pinned     shape = 1 << 28
	text       shape = 1 << 29 // never reports the int encoding
	longKey    shape = 1 << 30 // the box holds a string header, not the key's bytes
	perishable shape = 1 << 31 // the object is a hash, whose parts can expire
)

const (
	// MaxString is the greatest length of a key or a value.
	MaxString = 512 << 20

	maxShort  = 1024
	maxEmbstr = 44
)

func (s shape) kind() shape      { return s & kindMask }
func (s shape) keyLen() int      { return int(s & maxLength) }
func (s shape) valueLen() int    { return int(s >> valueShift & maxLength) }
func (s shape) keyStart() int    { return int(s>>startShift&7) * 8 }
func (s shape) has(f shape) bool { return s&f != 0 }

// flatSize is the size of a short string or a counter. It leaves a byte for an
// empty key, whose address would otherwise be that of the next allocation.
func (s shape) flatSize() int { return (s.keyStart() + max(s.keyLen()+s.valueLen(), 1) + 7) &^ 7 }

func newString(key, value string, flags shape) *Entry {
	if len(value) > maxShort || len(key) > maxLength {
		return newBox(key, strings.Clone(value), flags|kindLong)
	}
	return newFlat(key, value, flags)
}

func newCounter(key string, n int64, flags shape) *Entry {
	if len(key) > maxLength {
		return newString(key, strconv.FormatInt(n, 10), flags)
	}
	e := newFlat(key, "", flags|kindCounter)
	publish.Int64(e.counter(), n)
	return e
}

func newObject(key string, o value.Object, flags shape) *Entry {
	if _, ok := o.(value.Expiring); ok {
		flags |= perishable
	}
	return newBox(key, o, flags|kindObject)
}

// renamed returns an entry that shares e's value. It has no deadline yet.
func (e *Entry) renamed(key string, flags shape) *Entry {
	flags |= e.shape & text
	switch e.shape.kind() {
	case kindShort:
		return newString(key, e.short(), flags)
	case kindCounter:
		return newCounter(key, e.counter().Load(), flags)
	case kindLong:
		return newBox(key, *payload[string](e), flags|kindLong)
	}
	return newObject(key, e.Object(), flags)
}

// Deadline returns the last Unix millisecond in which the key lives, or zero.
func (e *Entry) Deadline() int64 {
	if !e.shape.has(timed) {
		return 0
	}
	return e.deadline().Load()
}

// Object returns the value, or nil for a string that cannot change in place.
func (e *Entry) Object() value.Object {
	if e.shape.kind() != kindObject {
		return nil
	}
	return *payload[value.Object](e)
}

// Text returns the value if it is a string that cannot change in place.
func (e *Entry) Text() (string, bool) {
	switch e.shape.kind() {
	case kindShort:
		return e.short(), true
	case kindLong:
		return *payload[string](e), true
	case kindCounter:
		return strconv.FormatInt(e.counter().Load(), 10), true
	}
	return "", false
}

// View returns an entry's string, which is valid only while the key is open. A
// missing key reads as empty.
func (e *Entry) View() (string, error) {
	if e == nil {
		return "", nil
	}
	if raw, ok := e.Object().(value.Text); ok {
		return raw.View(), nil
	}
	if s, ok := e.Text(); ok {
		return s, nil
	}
	return "", ErrWrongType
}

// Value returns an entry's string for keeps.
func (e *Entry) Value() (string, error) {
	if e == nil {
		return "", ErrNotFound
	}
	if raw, ok := e.Object().(value.Text); ok {
		return strings.Clone(raw.View()), nil
	}
	return e.View()
}

// Short is Text for the commonest kind of string, and small enough to inline.
func (e *Entry) Short() (string, bool) {
	if e.shape.kind() != kindShort {
		return "", false
	}
	return e.short(), true
}

// Counter returns the value if it is held as an integer.
func (e *Entry) Counter() (int64, bool) {
	if e.shape.kind() != kindCounter {
		return 0, false
	}
	return e.counter().Load(), true
}

// Kind returns the kind of the value.
func (e *Entry) Kind() *value.Kind {
	if o := e.Object(); o != nil {
		return o.Kind()
	}
	return value.String
}

// Encoding returns what Redis would call the value's encoding.
func (e *Entry) Encoding() string {
	if o := e.Object(); o != nil {
		return o.Encoding()
	}
	s, _ := e.Text()
	if _, ok := number.ParseInt(s); ok && !e.shape.has(text) {
		return "int"
	}
	if len(s) <= maxEmbstr {
		return "embstr"
	}
	return "raw"
}

// Size returns the heap that the entry and its value hold.
func (e *Entry) Size() int {
	if e.shape.has(boxed) {
		return e.boxedSize()
	}
	return alloc.Bytes(e.shape.flatSize())
}

func (e *Entry) boxedSize() int {
	if e.shape.kind() == kindLong {
		return e.boxSize() + alloc.Bytes(len(*payload[string](e)))
	}
	return e.boxSize() + (*payload[value.Object](e)).Size()
}

// partDeadline returns the earliest deadline of a part of the value, or zero.
func (e *Entry) partDeadline() int64 {
	if !e.shape.has(perishable) {
		return 0
	}
	return (*payload[value.Object](e)).(value.Expiring).NextDeadline()
}

// due returns the earliest deadline of the key or of a part of it, or never.
func (e *Entry) due() int64 { return min(orNever(e.Deadline()), orNever(e.partDeadline())) }
