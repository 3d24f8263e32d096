package aof

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"runtime/debug"
	"strings"
)

// A ring file holds the latest bytes of the log, for a process that dies before
// it has written them. Numbers are little-endian.
//
//	offset  bytes
//	0       8      "INRING01"
//	8       24     a slot
//	32      24     another
//	64      2^n    the bytes; the one with ticket t is at t mod 2^n
//
// A slot describes a file of commands. There are two because a rewrite starts a
// new file while the end of the old one may still be unwritten.
//
//	0       8      the file's number; zero if the slot is not in use
//	8       4      the ticket of the file's first byte, mod 2^32
//	12      4      the CRC-32C of the file before it
//	16      4      the file's size, with the bytes in the ring, mod 2^32
//	20      4      the CRC-32C of all those bytes
//
// The last two change in one store, after the bytes. The file is never synced,
// so after a loss of power it holds anything, and the sums decide what to trust.
const (
	ringMagic  = "INRING01"
	ringHeader = 64
	slotLen    = 24

	// ringBytes is how far writers may run ahead of the file before they wait for it.
	ringBytes = 4 << 20
)

var le = binary.LittleEndian

// A ring is a ring file in shared memory, which the system keeps if the process dies.
type ring struct {
	memory []byte
	slot   int   // offset of the one last used
	seq    int64 // of its file
}

func newRing(memory []byte) *ring { return &ring{memory: memory, slot: len(ringMagic)} }

func (r *ring) capacity() uint64 { return uint64(len(r.memory) - ringHeader) }

// put adds bytes that start at a ticket and end at t. If they start in the file
// before t's, old is where that ends. A page that the system cannot supply, as
// when the file has been truncated, is an error.
func (r *ring) put(ticket uint64, b []byte, old, t *tip) (err error) {
	defer func(before bool) {
		debug.SetPanicOnFault(before)
		if fault := recover(); fault != nil {
			err = fmt.Errorf("writing to the mapped file: %v", fault)
		}
	}(debug.SetPanicOnFault(true))

	data := r.memory[ringHeader:]
	if n := copy(data[ticket&(r.capacity()-1):], b); n < len(b) {
		copy(data, b[n:])
	}
	end := ticket + uint64(len(b))
	if old != nil && int64(len(b)) > t.size {
		r.describe(old, end-uint64(t.size))
	}
	r.describe(t, end)
	return nil
}

// describe records that a file ends at a ticket.
func (r *ring) describe(t *tip, end uint64) {
	if t.seq == r.seq {
		storeWord(r.memory[r.slot+16:], uint64(uint32(t.size))|uint64(t.sum)<<32)
		return
	}
	if r.seq == 0 {
		copy(r.memory, ringMagic)
	} else {
		r.slot = 2*len(ringMagic) + slotLen - r.slot // the other
	}
	r.seq = t.seq
	slot := r.memory[r.slot:]
	storeWord(slot, 0)
	storeWord(slot[8:], uint64(uint32(end-uint64(t.size)))|uint64(t.prior)<<32)
	r.describe(t, end)
	storeWord(slot, uint64(t.seq))
}

// leftovers are the content of a ring file that an earlier process left. If it
// is empty, it holds nothing.
type leftovers []byte

var errRingVersion = errors.New("a later version of inred wrote this file")

// parseLeftovers takes what is no ring as empty, since a crash can leave that.
func parseLeftovers(content []byte) (leftovers, error) {
	magic, size := string(content[:min(len(content), len(ringMagic))]), len(content)-ringHeader
	switch {
	case size <= 0 || !strings.HasPrefix(magic, "INRING"):
		return nil, nil
	case magic != ringMagic:
		return nil, errRingVersion
	case size&(size-1) != 0:
		return nil, nil
	}
	return content, nil
}

// after returns the bytes that continue a file exactly, if there are any. An
// empty file continues its predecessor, unless it is the first.
func (l leftovers) after(t tip, first bool) []byte {
	if len(l) == 0 {
		return nil
	}
	data := l[ringHeader:]
	for _, slot := range [][]byte{l[len(ringMagic):], l[len(ringMagic)+slotLen:]} {
		origin, prior, size, sum := le.Uint32(slot[8:]), le.Uint32(slot[12:]), le.Uint32(slot[16:]), le.Uint32(slot[20:])
		n := size - uint32(t.size)
		if le.Uint64(slot) != uint64(t.seq) || uint64(n) > uint64(len(data)) || (t.size == 0 && !first && prior != t.prior) {
			continue
		}
		rest := make([]byte, n)
		copied := copy(rest, data[(origin+uint32(t.size))&uint32(len(data)-1):])
		copy(rest[copied:], data)
		if crc32.Update(t.sum, castagnoli, rest) == sum {
			return rest
		}
	}
	return nil
}
