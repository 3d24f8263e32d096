package stream

import (
	"encoding/binary"
	"slices"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/pack"
)

// The flags of an entry. They are a one-byte integer, which is its own tag.
const (
	flagDeleted     = 1
	flagSharedNames = 2
)

// maxIntSize is the size of the widest integer element.
const maxIntSize = 10

type block struct {
	master ID
	buf    buffer // its capacity is all of its allocation
}

func (b *block) data() []byte { return b.buf.bytes() }

func (b *block) size() int { return int(b.buf.cap) }

// copy returns b with bytes of its own, and as much room.
func (b *block) copy() block { return block{b.master, withRoom(b.data(), b.size())} }

// A header is the part of a block that precedes the entries.
type header struct {
	live, deleted int
	counted       int // offset after those two counts
	width         int // number of shared names
	names, body   int // offsets of the names and of the first entry
}

func readInt(b []byte, at int) (n int64, next int) {
	if n = int64(b[at]); n < 0x80 {
		return n, at + 2
	}
	n, next = readWideInt(b, at)
	return
}

//go:noinline
func readWideInt(b []byte, at int) (int64, int) {
	v, next := pack.Read(b, at)
	return v.Int, next
}

// skip returns the offset n elements after at.
func skip(b []byte, at, n int) int {
	for ; n > 0; n-- {
		text, ok := pack.ReadShort(b, at)
		if !ok {
			return pack.Skip(b, at, n)
		}
		at += len(text) + 2
	}
	return at
}

func putInt(b []byte, at int, n int64) int {
	if uint64(n) < 0x80 {
		b[at], b[at+1] = byte(n), 1
		return at + 2
	}
	return at + pack.Put(b[at:], pack.Value{Int: n, IsInt: true})
}

func putString(b []byte, at int, s string) int { return at + pack.Put(b[at:], pack.Parse(s)) }

// end returns the offset after the last entry.
func (b *block) end() int { return int(b.buf.len) - 1 }

func (b *block) header() header {
	data := b.data()
	live, at := readInt(data, pack.HeaderLen)
	deleted, counted := readInt(data, at)
	width, names := readInt(data, counted)
	body := skip(data, names, int(width)) + 2
	return header{int(live), int(deleted), counted, int(width), names, body}
}

// newBlock returns a block without entries, which shares the names in fields.
func newBlock(master ID, fields []string, room int) block {
	width := len(fields) / 2
	size := pack.FrameLen + 4*maxIntSize
	for i := 0; i < len(fields); i += 2 {
		size += pack.Parse(fields[i]).Size()
	}
	data := make([]byte, alloc.Bytes(max(size, room)))
	at := putInt(data, pack.HeaderLen, 0)
	at = putInt(data, at, 0)
	at = putInt(data, at, int64(width))
	for i := 0; i < len(fields); i += 2 {
		at = putString(data, at, fields[i])
	}
	data = data[:putInt(data, at, 0)+1]
	pack.Frame(data, width+4)
	return block{master, bufferOf(data)}
}

// shares reports whether fields has the block's names, in order.
func (b *block) shares(h *header, fields []string) bool {
	if len(fields) != 2*h.width {
		return false
	}
	for i, at := 0, h.names; i < len(fields); i += 2 {
		var name pack.Value
		if name, at = pack.Read(b.data(), at); name != pack.Parse(fields[i]) {
			return false
		}
	}
	return true
}

// add appends an entry whose strings total text bytes. Capacity doubles as far
// as limit.
func (b *block) add(h *header, id ID, fields []string, text, limit int) {
	shared := b.shares(h, fields)
	flags, first, step, length := 0, 0, 1, len(fields)+4
	if shared {
		flags, first, step, length = flagSharedNames, 1, 2, len(fields)/2+3
	}
	ms, seq := int64(id.Ms-b.master.Ms), int64(id.Seq-b.master.Seq)
	if b.size()-len(b.data()) < text+(length+1)*maxIntSize {
		need := intSize(int64(flags)) + intSize(ms) + intSize(seq) + intSize(int64(length))
		if !shared {
			need += intSize(int64(len(fields) / 2))
		}
		for i := first; i < len(fields); i += step {
			need += pack.Parse(fields[i]).Size()
		}
		b.reserve(need, limit)
	}
	data := b.data()[:b.size()]
	at := putInt(data, b.end(), int64(flags))
	at = putInt(data, at, ms)
	at = putInt(data, at, seq)
	if !shared {
		at = putInt(data, at, int64(len(fields)/2))
	}
	for i := first; i < len(fields); i += step {
		at = putString(data, at, fields[i])
	}
	b.buf = bufferOf(data[:putInt(data, at, int64(length))+1])
	b.recount(h, h.live+1, h.deleted, length+1)
}

func intSize(n int64) int { return pack.Value{Int: n, IsInt: true}.Size() }

// recount rewrites the counts and the frame after the listpack gained elements.
// If the counts change width, all that follows moves and h is out of date.
func (b *block) recount(h *header, live, deleted, gained int) {
	if grow := intSize(int64(live)) + intSize(int64(deleted)) - (h.counted - pack.HeaderLen); grow != 0 {
		b.reserve(grow, 0)
		rest := b.data()[h.counted:]
		b.buf = bufferOf(b.data()[:len(b.data())+grow])
		copy(b.data()[h.counted+grow:], rest)
	}
	data := b.data()
	putInt(data, putInt(data, pack.HeaderLen, int64(live)), int64(deleted))
	pack.Frame(data, int(binary.LittleEndian.Uint16(data[4:]))+gained)
}

func (b *block) reserve(n, limit int) {
	if need := len(b.data()) + n; need > b.size() {
		b.buf = withRoom(b.data(), max(need, min(2*b.size(), limit)))
	}
}

// clip gives back the room that a full block will not use.
func (b *block) clip() {
	if alloc.Bytes(len(b.data())) < b.size() {
		b.buf = withRoom(b.data(), len(b.data()))
	}
}

func withRoom(data []byte, n int) buffer {
	fresh := make([]byte, alloc.Bytes(n))
	return bufferOf(fresh[:copy(fresh, data)])
}

// A shelf holds blocks in order. It is a slice that remembers the slots
// vacated at its front, so as to reuse and account for them.
type shelf struct {
	slots []block
	start int
}

func (s *shelf) all() []block { return s.slots[s.start:] }

func (s *shelf) push(b block) {
	if len(s.slots) == cap(s.slots) {
		s.refit()
	}
	s.slots = append(s.slots, b)
}

// insert puts blocks before block i, in the vacated slots if those are nearer.
func (s *shelf) insert(i int, blocks []block) {
	all := s.all()
	if len(blocks) > s.start || i > len(all)/2 {
		s.slots = slices.Insert(s.slots, s.start+i, blocks...)
		return
	}
	s.start -= len(blocks)
	copy(s.all(), all[:i])
	copy(s.all()[i:], blocks)
}

// remove moves the shorter side.
func (s *shelf) remove(i int) {
	if all := s.all(); i < len(all)/2 {
		copy(all[1:], all[:i])
		all[0] = block{}
		s.start++
	} else {
		s.slots = slices.Delete(s.slots, s.start+i, s.start+i+1)
	}
	if len(s.all()) < cap(s.slots)/4 {
		s.refit()
	}
}

func (s *shelf) refit() {
	all := s.all()
	*s = shelf{slots: append(make([]block, 0, len(all)+len(all)/16+1), all...)}
}
