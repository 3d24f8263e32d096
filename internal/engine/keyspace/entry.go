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

	formShift           = 25
	formShort     shape = 0 << formShift
	formCounter   shape = 1 << formShift
	formFlat      shape = 2 << formShift // a byte for the kind, then a value.Flat's bytes
	formLong      shape = 4 << formShift
	formImmutable shape = 5 << formShift
	formMutable   shape = 6 << formShift
	formMask      shape = 7 << formShift
	boxed         shape = 4 << formShift // any of the last three

	timed   shape = 1 << 28 // has room for a deadline
	pinned  shape = 1 << 29
	longKey shape = 1 << 30 // the box holds a string header, not the key's bytes
	text    shape = 1 << 31 // a string that never reports the int encoding
	copied  shape = 1 << 31 // an immutable value that a loader can fetch again
)

const (
	// MaxString is the greatest length of a key or a value.
	MaxString = 512 << 20

	maxShort  = 1024
	maxFlat   = 320 // each write copies a flat value twice
	maxEmbstr = 44
)

func (s shape) form() shape      { return s & formMask }
func (s shape) keyLen() int      { return int(s & maxLength) }
func (s shape) valueLen() int    { return int(s >> valueShift & maxLength) }
func (s shape) keyStart() int    { return int(s>>startShift&7) * 8 }
func (s shape) has(f shape) bool { return s&f != 0 }

// inlineSize is the size of an entry that is no box. It leaves a byte for an empty
// key, whose address would otherwise be that of the next allocation.
func (s shape) inlineSize() int { return (s.keyStart() + max(s.keyLen()+s.valueLen(), 1) + 7) &^ 7 }

func timedIf(willExpire bool) shape {
	if willExpire {
		return timed
	}
	return 0
}

func newString(key, s string, flags shape) *Entry {
	if len(s) > maxShort || len(key) > maxLength {
		return boxOf(key, strings.Clone(s), flags|formLong)
	}
	return newInline(key, s, flags)
}

func newCounter(key string, n int64, flags shape) *Entry {
	if len(key) > maxLength {
		return newString(key, strconv.FormatInt(n, 10), flags)
	}
	e := newInline(key, "", flags|formCounter)
	publish.Int64(e.counter(), n)
	return e
}

// newObject makes an entry that points to o.
func (ks *Keyspace) newObject(key string, o value.Object) *Entry {
	if o.Kind().Immutable {
		return boxOf(key, member{object: o}, ks.flags(key)|ks.copiedIf(key)|formImmutable)
	}
	e := newBox[cell](key, ks.flags(key)|formMutable)
	e.cell().object = o
	e.noteParts()
	return e
}

// renamed returns an entry that shares e's value. It has no deadline yet.
func (ks *Keyspace) renamed(e *Entry, key string, willExpire bool) *Entry {
	flags := ks.flags(key) | timedIf(willExpire)
	switch e.shape.form() {
	case formShort:
		return newString(key, e.short(), flags|e.shape&text)
	case formCounter:
		return newCounter(key, e.counter().Load(), flags)
	case formLong:
		return boxOf(key, *payload[string](e), flags|e.shape&text|formLong)
	case formFlat:
		if len(key) <= maxLength {
			return newInline(key, e.short(), flags|formFlat)
		}
	}
	return ks.newObject(key, e.Object())
}

// frozen returns an entry whose string can be read without the lock.
func (e *Entry) frozen() *Entry {
	if raw, ok := e.object().(value.Text); ok {
		return newString(e.Name(), raw.View(), 0)
	}
	return e
}

// Deadline returns the last Unix millisecond in which the key lives, or zero.
func (e *Entry) Deadline() int64 {
	if !e.shape.has(timed) {
		return 0
	}
	return e.deadline().Load()
}

// object returns what a box points to, or nil if that is no object.
func (e *Entry) object() value.Object {
	if e.shape.form() < formImmutable {
		return nil
	}
	return *payload[value.Object](e)
}

// Object returns the value, or nil for a plain string. For a flat value it makes a copy.
func (e *Entry) Object() value.Object {
	if e.shape.form() != formFlat {
		return e.object()
	}
	o := e.Kind().New().(value.Flat)
	o.SetFlat(e.short()[1:])
	return o
}

// As returns an entry's object, or nil if there is no entry.
func (e *Entry) As[P value.Object]() (o P, err error) {
	if e == nil {
		return o, nil
	}
	o, ok := e.Object().(P)
	if !ok {
		return o, ErrWrongType
	}
	return o, nil
}

// Flat returns the bytes of a flat value of one kind. They never change.
func (e *Entry) Flat(kind *value.Kind) (string, bool) {
	if e.shape.form() != formFlat {
		return "", false
	}
	flat := e.short()
	return flat[1:], flat[0] == kind.ID()
}

// Kind returns the kind of the value. It needs no lock.
func (e *Entry) Kind() *value.Kind {
	if o := e.object(); o != nil {
		return o.Kind()
	}
	if e.shape.form() == formFlat {
		return value.ByID(e.short()[0])
	}
	return value.String
}

// Text returns the value if it is a plain string, which is good for keeps.
func (e *Entry) Text() (string, bool) {
	switch e.shape.form() {
	case formShort:
		return e.short(), true
	case formLong:
		return *payload[string](e), true
	case formCounter:
		return strconv.FormatInt(e.counter().Load(), 10), true
	}
	return "", false
}

// View returns an entry's string, which is valid only while the key is open or
// viewed. A missing key reads as empty.
func (e *Entry) View() (string, error) {
	if e == nil {
		return "", nil
	}
	if s, ok := e.Text(); ok {
		return s, nil
	}
	if raw, ok := e.object().(value.Text); ok {
		return raw.View(), nil
	}
	return "", ErrWrongType
}

// Value returns an entry's string for keeps.
func (e *Entry) Value() (string, error) {
	if e == nil {
		return "", ErrNotFound
	}
	s, err := e.View()
	if e.shape.form() == formMutable {
		s = strings.Clone(s)
	}
	return s, err
}

// Counter returns the value if it is held as an integer.
func (e *Entry) Counter() (int64, bool) {
	if e.shape.form() != formCounter {
		return 0, false
	}
	return e.counter().Load(), true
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
	switch {
	case !e.shape.has(boxed):
		return alloc.Bytes(e.shape.inlineSize())
	case e.shape.form() == formLong:
		return e.boxSize() + alloc.Bytes(len(*payload[string](e)))
	}
	return e.boxSize() + e.object().Size()
}

// noteParts copies the earliest deadline of a mutable value's parts to where
// lock-free readers can see it.
func (e *Entry) noteParts() {
	if due, noted := e.cell().nextDeadline(), &e.cell().partDeadline; due != noted.Load() {
		noted.Store(due)
	}
}

func (c *cell) nextDeadline() int64 {
	if o, ok := c.object.(value.Expiring); ok {
		return o.NextDeadline()
	}
	return 0
}

// partDeadline returns the earliest deadline of a part of the value, or zero.
func (e *Entry) partDeadline() int64 {
	if e.shape.form() != formMutable {
		return 0
	}
	return e.cell().partDeadline.Load()
}

// Due returns the earliest deadline of the key or of a part of it, or the largest number.
func (e *Entry) Due() int64 { return min(orNever(e.Deadline()), orNever(e.partDeadline())) }
