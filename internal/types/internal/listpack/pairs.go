package listpack

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/ziplist"
)

// Pairs is a listpack of distinct keys, each followed by a value. Change it only
// through its own methods.
//
// A walk through hundreds of entries takes microseconds, so a long list also has a
// directory. It holds one byte of each key's hash, and then where each pair starts:
//
//	tag tag tag (room) | start start start (room)        1 and 2 bytes each
type Pairs struct {
	List
	directory []byte // nil, or of all the pairs
}

// A list gets a directory from this size on, until its offsets outgrow two bytes.
const (
	indexedPairs = 16
	indexedBytes = 400 // more than a flat value has
)

var le = binary.LittleEndian

// PairsOf returns Pairs that take over list.
func PairsOf(list *ziplist.List) Pairs {
	p := Pairs{List: Own(list)}
	p.index()
	return p
}

// Clone returns a copy that may be written.
func (p *Pairs) Clone() Pairs { return Pairs{p.List.Clone(), slices.Clone(p.directory)} }

// SetFlat is List.SetFlat.
func (p *Pairs) SetFlat(form string) {
	p.directory = nil
	p.List.SetFlat(form)
}

// Len returns the number of pairs.
func (p *Pairs) Len() int { return p.Zip().Len() / 2 }

// Size returns the heap that the list and its directory hold.
func (p *Pairs) Size() int { return p.Zip().Size() + cap(p.directory) }

func tagOf(key ziplist.Value) byte {
	if n, ok := key.Int(); ok {
		return byte(seed.Word(uint64(n)) >> 56)
	}
	return byte(seed.String(key.View()) >> 56)
}

// columns returns the two parts of the directory, with their room.
func (p *Pairs) columns() (tags, starts []byte) {
	room := len(p.directory) / 3
	return p.directory[:room], p.directory[room:]
}

func (p *Pairs) start(rank int) ziplist.Cursor {
	return ziplist.Cursor(le.Uint16(p.directory[len(p.directory)/3+2*rank:]))
}

// index makes the directory afresh, if the list is to have one.
func (p *Pairs) index() {
	p.directory = nil
	if size := p.Zip().EncodedLen(); size < indexedBytes || size > math.MaxUint16 || p.Len() < indexedPairs {
		return
	}
	p.directory = make([]byte, alloc.Bytes(3*p.Len()))
	tags, starts := p.columns()
	for i, at := 0, p.Zip().First(); at != ziplist.End; i++ {
		key, value := p.Zip().Read(at)
		tags[i] = tagOf(key)
		le.PutUint16(starts[2*i:], uint16(at))
		at = p.Zip().Next(value)
	}
}

// Find returns the cursor of a key, or ziplist.End, and how many pairs precede it.
func (p *Pairs) Find(text string) (at ziplist.Cursor, rank int) {
	key := ziplist.String(text)
	if p.directory == nil {
		return p.Zip().Locate(p.Zip().First(), key, 2)
	}
	for tags, tag := p.directory[:p.Len()], tagOf(key); ; rank++ {
		skipped := bytes.IndexByte(tags[rank:], tag)
		if skipped < 0 {
			return ziplist.End, 0
		}
		rank += skipped
		if at := p.start(rank); p.Zip().At(at) == key {
			return at, rank
		}
	}
}

// Seek returns the cursor of the pair with this rank, which must exist.
func (p *Pairs) Seek(rank int) ziplist.Cursor {
	if p.directory == nil {
		return p.Zip().Seek(2 * rank)
	}
	return p.start(rank)
}

// SeekFrom is Seek, given the cursor and the rank of an earlier pair or the same.
func (p *Pairs) SeekFrom(at ziplist.Cursor, from, rank int) ziplist.Cursor {
	if p.directory == nil {
		return p.Zip().Skip(at, 2*(rank-from))
	}
	return p.start(rank)
}

// Insert adds a pair before the one at this cursor and rank. The back is at
// ziplist.End, with the rank of Len.
func (p *Pairs) Insert(at ziplist.Cursor, rank int, key, value ziplist.Value) {
	n, before := p.Len(), p.Zip().EncodedLen()
	at = p.Zip().Insert(at, key, value)
	if p.directory == nil {
		p.index()
		return
	}
	if n == len(p.directory)/3 {
		oldTags, oldStarts := p.columns()
		p.directory = make([]byte, alloc.Bytes(3*(n+n/4+1)))
		tags, starts := p.columns()
		copy(tags, oldTags)
		copy(starts, oldStarts[:2*n])
	}
	tags, starts := p.columns()
	copy(tags[rank+1:], tags[rank:n])
	copy(starts[2*rank+2:], starts[2*rank:2*n])
	tags[rank] = tagOf(p.Zip().At(at)) // key may have been a view of bytes that moved
	le.PutUint16(starts[2*rank:], uint16(at))
	p.shift(rank+1, before)
}

// SetValue replaces the value of the pair at this cursor and rank.
func (p *Pairs) SetValue(at ziplist.Cursor, rank int, value ziplist.Value) {
	before := p.Zip().EncodedLen()
	p.Zip().Replace(p.Zip().Next(at), value)
	if p.directory != nil && p.Zip().EncodedLen() != before {
		p.shift(rank+1, before)
	}
}

// Delete removes count pairs, which must exist, from the one at this cursor and rank on.
func (p *Pairs) Delete(at ziplist.Cursor, rank, count int) {
	n, before := p.Len(), p.Zip().EncodedLen()
	p.Zip().Delete(at, 2*count)
	switch tags, starts := p.columns(); {
	case p.directory == nil:
	case n-count < len(tags)/3:
		p.index() // gives back the room
	default:
		copy(tags[rank:], tags[rank+count:n])
		copy(starts[2*rank:], starts[2*(rank+count):2*n])
		p.shift(rank, before)
	}
}

// shift corrects the starts from a rank on, for a list that was so long before.
func (p *Pairs) shift(rank, before int) {
	const everyStart = 0x0001_0001_0001_0001
	size := p.Zip().EncodedLen()
	if size > math.MaxUint16 {
		p.directory = nil
		return
	}
	_, starts := p.columns()
	// Every result fits in its two bytes, so none carries into the next.
	by, rest := uint64(int64(size-before)), starts[2*rank:2*p.Len()]
	for ; len(rest) >= 8; rest = rest[8:] {
		le.PutUint64(rest, le.Uint64(rest)+by*everyStart)
	}
	for ; len(rest) >= 2; rest = rest[2:] {
		le.PutUint16(rest, le.Uint16(rest)+uint16(by))
	}
}

// Check returns an error unless the list has whole pairs with distinct keys, and
// its directory agrees.
func (p *Pairs) Check() error {
	if p.Zip().Len()%2 != 0 || HasRepeats(p.Zip(), 2) {
		return ErrRepeated
	}
	for rank, at := 0, p.Zip().First(); p.directory != nil && at != ziplist.End; rank++ {
		if p.start(rank) != at || p.directory[rank] != tagOf(p.Zip().At(at)) {
			return fmt.Errorf("the directory is wrong about pair %d", rank)
		}
		at = p.Zip().Skip(at, 2)
	}
	return nil
}
