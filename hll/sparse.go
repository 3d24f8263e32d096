package hll

import "slices"

const (
	maxShortRun   = 64
	maxRankedRun  = 4
	maxSparseRank = 32

	longBit   = 0x40
	rankedBit = 0x80

	// noRuns is the sparse form of a sketch with every register empty.
	noRuns = "\x7f\xff"
)

// sparse holds the registers as runs. Except for check and seek, its methods
// rely on invariant 1.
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

func appendRun(s sparse, rank uint8, length int) sparse {
	switch n := length - 1; {
	case length == 0:
		return s
	case rank > 0:
		return append(s, rankedBit|(rank-1)<<2|byte(n))
	case length <= maxShortRun:
		return append(s, byte(n))
	default:
		return append(s, longBit|byte(n>>8), byte(n))
	}
}

func (s sparse) check() error {
	if s.seek(cursor{}, registers) != (cursor{len(s), registers}) {
		return errRuns
	}
	return nil
}

// all yields the index and rank of each register that is not empty.
func (s sparse) all(yield func(int, uint8) bool) {
	for at, index := 0, 0; at < len(s); {
		rank, length, width := s.run(at)
		for i := 0; rank > 0 && i < length; i++ {
			if !yield(index+i, rank) {
				return
			}
		}
		at, index = at+width, index+length
	}
}

// runTallies holds a tally for each ranked run. Unlike a dense tally it counts
// the registers that are filled, and each adds 2^(maxSparseRank-rank).
var runTallies = func() (t [256]tally) {
	for b := rankedBit; b < 256; b++ {
		t[b] = tally(opcodes[b].length) * (1<<countShift + 1<<(maxSparseRank-opcodes[b].rank))
	}
	return t
}()

func (s sparse) estimate() uint64 {
	var t tally
	var second uint8
	for _, b := range s {
		t += runTallies[b&^second]
		second = opcodes[b].long &^ second
	}
	return estimate(float64(t.sum())/(1<<maxSparseRank), registers-t.count())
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

// raise lifts a register to rank and reports whether it was lower. If that
// takes a rank too high for runs, or growth to more than room bytes, it
// changes nothing and fits is false.
//
// The search starts at hint, which it moves to where a search for any later
// register may start.
func (s *sparse) raise(hint *cursor, index int, rank uint8, room int) (lower, fits bool) {
	found := s.seek(*hint, index)
	*hint = found
	old, length, width := s.run(found.at)
	if rank <= old {
		return false, true
	}
	if rank > maxSparseRank {
		return true, false
	}
	ahead := index - found.index
	parts := appendRun(make(sparse, 0, 5), old, ahead)
	parts = appendRun(parts, rank, 1)
	parts = appendRun(parts, old, length-ahead-1)
	if growth := len(parts) - width; growth > 0 && len(*s)+growth > room {
		return true, false
	}
	*hint = s.previous(found)
	*s = slices.Replace(*s, found.at, found.at+width, parts...).join(hint.at)
	return true, true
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
