package hll

import (
	"encoding/binary"
	"slices"
)

const (
	maxShortRun   = 64
	maxRankedRun  = 4
	maxSparseRank = 32

	longBit   = 0x40
	rankedBit = 0x80

	// noRuns is the sparse form of a sketch with every register empty.
	noRuns = "\x7f\xff"
)

// sparse holds the registers as runs. Except for seek, completes and check, its
// methods rely on invariant 1.
type sparse []byte

// An opcode is what the first byte of a run says. Which kind of run comes next
// is a coin toss, so loops over runs look bytes up here and do not branch.
type opcode struct {
	length uint16 // less what a second byte adds
	rank   uint8
	long   uint8 // 0xff if there is a second byte
}

var opcodes = func() (ops [256]opcode) {
	for b := range 256 {
		switch {
		case b >= rankedBit:
			ops[b] = opcode{length: uint16(b&3 + 1), rank: uint8(b>>2&31 + 1)}
		case b >= longBit:
			ops[b] = opcode{length: uint16(b&63<<8 + 1), long: 0xff}
		default:
			ops[b] = opcode{length: uint16(b + 1)}
		}
	}
	return ops
}()

// run decodes the run that starts at byte at and is width bytes wide.
func (s sparse) run(at int) (rank uint8, length, width int) {
	op := &opcodes[s[at]]
	more := int(op.long & 1)
	return op.rank, int(op.length) + int(s[at+more]&op.long), 1 + more
}

// encodeRun returns the bytes of a run, the first in the lowest place, and how
// many they are. A run of no registers has none.
func encodeRun(rank uint8, length int) (code uint64, width int) {
	n := uint64(length - 1)
	code, width = n, 1
	if long := longBit | n>>8 | n&0xff<<8; length > maxShortRun {
		code, width = long, 2
	}
	if rank > 0 {
		code = rankedBit | uint64(rank-1)<<2 | n
	}
	if length == 0 {
		code, width = 0, 0
	}
	return code, width
}

// completes reports whether the runs from c on end with the last register.
func (s sparse) completes(c cursor) bool { return s.seek(c, registers) == cursor{len(s), registers} }

func (s sparse) check() error {
	if !s.completes(cursor{}) {
		return errRuns
	}
	return nil
}

// sparseTally returns the tally of one register. Unlike a dense tally it counts
// those that are filled, and each adds 2^(maxSparseRank-rank).
func sparseTally(rank uint8) tally {
	if rank == 0 {
		return 0
	}
	return 1<<countShift + 1<<((maxSparseRank-rank)&63)
}

// runTallies holds the tally of each ranked run.
var runTallies = func() (t [256]tally) {
	for b, op := range opcodes {
		t[b] = tally(op.length) * sparseTally(op.rank)
	}
	return t
}()

func (s sparse) tally() (t tally) {
	var second uint32
	for _, b := range s {
		t += runTallies[uint8(uint32(b)&^second)]
		second = uint32(opcodes[b].long) &^ second
	}
	return t
}

// A cursor is the start of a run: its byte and its first register.
type cursor struct{ at, index int }

// seek goes on from c to the run that holds a register, or to the end of the
// last whole run if none does.
func (s sparse) seek(c cursor, index int) cursor {
	// In a merge the next register is often only a run or two away.
	if index-c.index > maxShortRun && len(s)-c.at > 8 {
		at, passed := skip(s[c.at:], index-c.index)
		c = cursor{c.at + at, c.index + passed}
	}
	for c.at < len(s)-1 || c.at < len(s) && opcodes[s[c.at]].long == 0 {
		_, length, width := s.run(c.at)
		if index < c.index+length {
			break
		}
		c = cursor{c.at + width, c.index + length}
	}
	return c
}

// previous returns the run before c, or c if it is the first.
func (s sparse) previous(c cursor) cursor {
	if c.at == 0 {
		return c
	}
	// A byte is the second of its run if an odd number of bytes that look like
	// the start of a long run come straight before it.
	at, row := c.at-1, 0
	for row < at && s[at-row-1]&(rankedBit|longBit) == longBit {
		row++
	}
	at -= row & 1
	_, length, _ := s.run(at)
	return cursor{at, c.index - length}
}

// raise lifts a register to rank and returns what it was. If that takes a rank
// too high for runs, or growth to more than room bytes, it changes nothing and
// fits is false.
//
// The search starts at hint, which it moves to where a search for any later
// register may start.
func (s *sparse) raise(hint *cursor, index int, rank uint8, room int) (old uint8, fits bool) {
	runs := *s
	found := runs.seek(*hint, index)
	*hint = found
	old, length, width := runs.run(found.at)
	if rank <= old || rank > maxSparseRank {
		return old, rank <= old
	}
	ahead := index - found.index
	before, lead := encodeRun(old, ahead)
	raised, _ := encodeRun(rank, 1)
	after, trail := encodeRun(old, length-ahead-1)
	size := lead + 1 + trail
	end := len(runs) + size - width
	if end > max(len(runs), room) {
		return old, false
	}

	runs = slices.Grow(runs, max(size-width, 0))
	copy(runs[found.at+size:end], runs[found.at+width:])
	runs = runs[:end]
	code := before | (raised|after<<8)<<(8*lead&63)
	if at := found.at; at > 0 && at+7 <= cap(runs) {
		// One word holds the new runs and all that join could fuse.
		word := runs[at-1 : at+7]
		w := binary.LittleEndian.Uint64(word)&^((1<<(8*size&63)-1)<<8) | code<<8
		binary.LittleEndian.PutUint64(word, w)
		if !hasTwins(w) {
			*s, *hint = runs, cursor{at + lead + 1, index + 1}
			return old, true
		}
	}
	for i := range size {
		runs[found.at+i] = byte(code >> (8 * i))
	}
	*hint = runs.previous(found)
	*s = runs.join(hint.at)
	return old, true
}

// hasTwins reports whether two neighbours among eight bytes look like runs of one rank.
func hasTwins(w uint64) bool {
	const low = 0x0101010101010101
	differ := (w^w>>8)&(0x7c*low) + 0x7c*low
	return w&(w>>8)&^differ&(rankedBit*low) != 0
}

// join fuses neighbouring runs of one rank, from byte at on. It takes five
// steps, no more and no fewer, because that gives the bytes that Redis has.
func (s sparse) join(at int) sparse {
	for steps := 5; steps > 0 && at < len(s)-1; steps-- {
		a, b := s[at], s[at+1]
		sameRank := (a^b)&^3|^a&rankedBit == 0
		if sameRank && opcodes[a].length+opcodes[b].length <= maxRankedRun {
			s[at] += byte(opcodes[b].length)
			s = append(s[:at+1], s[at+2:]...)
		} else {
			at += 1 + int(opcodes[a].long&1)
		}
	}
	return s
}
