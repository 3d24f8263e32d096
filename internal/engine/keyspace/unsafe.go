package keyspace

import (
	"encoding/binary"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/prefetch"
	"github.com/inred-go/inred/internal/engine/evict"
	"github.com/inred-go/inred/internal/engine/value"
)

// This file is sound because only it makes entries, and it records in each
// header's shape exactly what it put behind the header. Pointers are stored
// only in boxes, which the collector knows by their Go type.

const headerSize = 8

func newInline(key, data string, flags shape) *Entry {
	words := shape(1)
	if flags.has(timed) {
		words++
	}
	if flags.form() == formCounter {
		words++
	}
	s := flags | shape(len(key)) | shape(len(data))<<valueShift | words<<startShift
	b := make([]byte, s.inlineSize())
	body := b[s.keyStart():]
	copy(body[copy(body, key):], data)
	e := (*Entry)(unsafe.Pointer(unsafe.SliceData(b)))
	e.shape = s
	return e
}

// cloneInline copies an entry that is no box, except for the policy's word.
func (e *Entry) cloneInline() *Entry {
	size := e.shape.inlineSize()
	b := make([]byte, size)
	copy(b[unsafe.Sizeof(e.word):], unsafe.Slice((*byte)(unsafe.Pointer(e)), size)[unsafe.Sizeof(e.word):])
	return (*Entry)(unsafe.Pointer(unsafe.SliceData(b)))
}

// A cell is what the box of a mutable value holds.
type cell struct {
	object       value.Object
	readers      atomic.Uint64 // a bit for each group of reader slots that may read it
	partDeadline atomic.Int64
}

// A box holds a string, a member or a cell as P, and an array of bytes or a string as K.
type box[P, K any] struct {
	Entry
	_       atomic.Int64 // the deadline
	payload P
	key     K
}

const (
	memberKeyStart = unsafe.Offsetof(box[member, string]{}.key)
	maxBoxKey      = 96
)

// newBox leaves the payload for the caller to fill in.
func newBox[P any](key string, flags shape) *Entry {
	switch n := len(key); {
	case n <= 16:
		return new(box[P, [16]byte]).init(key, flags)
	case n <= 32:
		return new(box[P, [32]byte]).init(key, flags)
	case n <= 48:
		return new(box[P, [48]byte]).init(key, flags)
	case n <= maxBoxKey:
		return new(box[P, [maxBoxKey]byte]).init(key, flags)
	}
	b := &box[P, string]{key: strings.Clone(key)}
	return b.init("", flags|longKey)
}

func boxOf[P any](key string, p P, flags shape) *Entry {
	e := newBox[P](key, flags)
	*payload[P](e) = p
	return e
}

func (b *box[P, K]) init(key string, flags shape) *Entry {
	b.shape = flags | timed | shape(len(key)) | shape(unsafe.Offsetof(b.key)/8)<<startShift
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&b.key)), len(key)), key)
	return &b.Entry
}

// boxSize returns the heap taken by a box and its key.
func (e *Entry) boxSize() int {
	n := e.shape.keyLen()
	switch {
	case e.shape.has(longKey):
		return alloc.Bytes(e.shape.keyStart()+2*alloc.Word) + alloc.Bytes(len(e.Name()))
	case n > 48:
		n = maxBoxKey
	}
	return alloc.Bytes(e.shape.keyStart() + (max(n, 1)+15)&^15)
}

func (e *Entry) at(offset int) unsafe.Pointer { return unsafe.Add(unsafe.Pointer(e), offset) }

// Name returns the key. It shares memory with the value.
func (e *Entry) Name() string {
	p := e.at(e.shape.keyStart())
	if e.shape.has(longKey) {
		return *(*string)(p)
	}
	return unsafe.String((*byte)(p), e.shape.keyLen())
}

func (e *Entry) short() string {
	s := e.shape
	if s.valueLen() == 0 {
		return "" // whose address would be that of the next allocation
	}
	return unsafe.String((*byte)(e.at(s.keyStart()+s.keyLen())), s.valueLen())
}

// keyEquals compares an inline key with a name of the same length, 8 to 16 bytes.
func (e *Entry) keyEquals(name string) bool {
	a, b, last := e.at(e.shape.keyStart()), unsafe.Pointer(unsafe.StringData(name)), len(name)-8
	return *(*[8]byte)(a) == *(*[8]byte)(b) && *(*[8]byte)(unsafe.Add(a, last)) == *(*[8]byte)(unsafe.Add(b, last))
}

// wordAt returns the 8 bytes at offset i of s, which must have them.
func wordAt(s string, i int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), i))[:])
}

// keyWord is wordAt for the inline key of a member, which is padded with zeros to 16 bytes.
func (e *Entry) keyWord(i int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(e.at(int(memberKeyStart) + i))[:])
}

// prefetchValue starts loading the rest of a valueBox. The addresses do not
// depend on its first line, so the processor need not wait for that.
func (e *Entry) prefetchValue() {
	if e.shape.valueLen() > cacheLine {
		prefetch.Line(e.at(cacheLine))
	}
	if e.shape.valueLen() > 2*cacheLine {
		prefetch.Line(e.at(2 * cacheLine))
	}
}

func (e *Entry) deadline() *atomic.Int64 { return (*atomic.Int64)(e.at(headerSize)) }

func (e *Entry) counter() *atomic.Int64 { return (*atomic.Int64)(e.at(e.shape.keyStart() - 8)) }

func (e *Entry) cell() *cell { return payload[cell](e) }

func (e *Entry) member() *member { return payload[member](e) }

// memberOf returns the entry whose member has a policy's word.
func memberOf(w *evict.Word) *Entry {
	return (*Entry)(unsafe.Add(unsafe.Pointer(w), -int(headerSize+8+unsafe.Offsetof(member{}.word))))
}

// address identifies an entry for as long as someone points to it.
func (e *Entry) address() uintptr { return uintptr(unsafe.Pointer(e)) }

func payload[P any](e *Entry) *P { return (*P)(e.at(headerSize + 8)) }

// prepare gives a deadline, and the policy's word of its forerunner if any, to an
// entry that nobody else can see yet, and so needs no atomic stores.
func (e *Entry) prepare(deadline int64, old *Entry) {
	if deadline != 0 {
		*(*int64)(e.at(headerSize)) = deadline
	}
	if old != nil {
		*(*uint32)(unsafe.Pointer(&e.word)) = old.word.Load()
	}
}

// entryOf returns the entry that a policy's word is the first field of.
func entryOf(w *evict.Word) *Entry { return (*Entry)(unsafe.Pointer(w)) }

// asEntries views words as the entries that they start.
func asEntries(words []*evict.Word) []*Entry { return *(*[]*Entry)(unsafe.Pointer(&words)) }

func asWords(entries []*Entry) []*evict.Word { return *(*[]*evict.Word)(unsafe.Pointer(&entries)) }

// goroutineHash tells goroutines apart, mostly, by where their stacks are.
func goroutineHash() uint32 {
	var local byte
	return uint32(uint64(uintptr(unsafe.Pointer(&local))>>11) * golden >> 32)
}

func prefetchEntry(e *Entry) { prefetch.Line(unsafe.Pointer(e)) }

func prefetchString(s string) {
	if s != "" {
		prefetch.Line(unsafe.Pointer(unsafe.StringData(s)))
	}
}
