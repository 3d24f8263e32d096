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

// sparse holds the registers as runs. Except for check, its methods rely on
// invariant 1.
type sparse []byte

// run decodes the run that starts at byte at and is width bytes wide.
func (s sparse) run(at int) (rank uint8, length, width int) {
	switch b := s[at]; {
	case b >= rankedBit:
		return b>>2&31 + 1, int(b&3) + 1, 1
	case b < longBit:
		return 0, int(b) + 1, 1
	default:
		return 0, int(b-longBit)<<8 + int(s[at+1]) + 1, 2
	}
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
	at, covered := skip(s, registers)
	for at < len(s) && covered < registers {
		if at == len(s)-1 && s[at]&(rankedBit|longBit) == longBit {
			return errRuns
		}
		_, length, width := s.run(at)
		at, covered = at+width, covered+length
	}
	if at != len(s) || covered != registers {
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

func (s sparse) estimate() uint64 {
	var sum int64
	empty := registers
	for _, rank := range s.all {
		sum += 1 << (maxSparseRank - rank)
		empty--
	}
	return estimate(float64(sum)/(1<<maxSparseRank), empty)
}

// A cursor is the start of a run: its byte and its first register.
type cursor struct{ at, index int }

// seek returns the run that holds a register and the run before it, which for
// the first run is itself. It starts at from, which lies at or before both.
func (s sparse) seek(from cursor, index int) (before, found cursor) {
	at, passed := skip(s[from.at:], index-from.index)
	found = cursor{from.at + at, from.index + passed}
	before = cursor{at: -1}
	for {
		_, length, width := s.run(found.at)
		if index < found.index+length {
			break
		}
		before, found = found, cursor{found.at + width, found.index + length}
	}
	if before.at < 0 {
		before = s.previous(found)
	}
	return before, found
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
	before, found := s.seek(*hint, index)
	*hint = before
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
	*s = slices.Replace(*s, found.at, found.at+width, parts...).join(before.at)
	return true, true
}

// join fuses neighbouring runs of one rank, from byte at on. It takes five
// steps, no more and no fewer, because that gives the bytes that Redis has.
func (s sparse) join(at int) sparse {
	for steps := 5; steps > 0 && at < len(s)-1; steps-- {
		rank, length, width := s.run(at)
		if rank > 0 {
			if next, more, _ := s.run(at + 1); next == rank && length+more <= maxRankedRun {
				s[at] += byte(more)
				s = append(s[:at+1], s[at+2:]...)
				continue
			}
		}
		at += width
	}
	return s
}
