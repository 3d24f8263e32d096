package countmin

import (
	"errors"
	"math/bits"
)

var (
	// ErrMismatch reports a merge of sketches that differ in their options.
	ErrMismatch = errors.New("countmin: sketches differ in width or depth")
	// ErrOverflow reports a merge that would pass [MaxTotal], or make a count negative.
	ErrOverflow = errors.New("countmin: count out of range")
)

// A Term is a sketch whose counts are to be multiplied by a weight.
type Term struct {
	Sketch *Sketch
	Weight int64
}

// Merge adds other's counts to s. After an error, which is [ErrMismatch] or
// [ErrOverflow], s is unchanged.
func (s *Sketch) Merge(other *Sketch) error {
	sum, err := Sum(s.Options(), Term{s, 1}, Term{other, 1})
	if err == nil {
		s.state = sum.state
	}
	return err
}

// Sum returns a new sketch that counts the sum of the terms, which must all have
// the options given. A weight of -1 takes out a sketch that was merged in before,
// such as the oldest of a sliding window. To take out anything else can make
// estimates too low.
func Sum(o Options, terms ...Term) (*Sketch, error) {
	o = o.withDefaults()
	room := uint64(MaxTotal) // no counter passes its total, so nothing below can wrap
	for _, term := range terms {
		if term.Sketch.Options() != o {
			return nil, ErrMismatch
		}
		high, low := bits.Mul64(term.Sketch.Total(), uint64(max(term.Weight, -term.Weight)))
		if high != 0 || low > room {
			return nil, ErrOverflow
		}
		room -= low
	}
	sum, err := New(o)
	if err != nil {
		return nil, err
	}
	counters := sum.state.counters
	for _, term := range terms {
		t, weight := term.Sketch.read(), uint64(term.Weight)
		sum.state.total += weight * t.total
		for i, count := range t.counters[:len(counters)] {
			counters[i] += weight * count
		}
	}
	for _, count := range counters {
		if count > MaxTotal { // which is negative
			return nil, ErrOverflow
		}
	}
	return sum, nil
}
