package object

import (
	"errors"
	"iter"
	"math/rand/v2"
	"slices"
)

// MaxRepeats is the most picks with repeats that a smaller collection gives.
// Without it an argument alone could ask for all the memory there is.
const MaxRepeats = 1 << 20

// ErrPickCount reports a request for more than MaxRepeats picks.
var ErrPickCount = errors.New("value is out of range")

// A pool is n distinct things to pick from.
type pool[T comparable] struct {
	n    int
	all  iter.Seq[T]
	draw func() T // returns each with equal chance
}

// ranks is the pool of the numbers below n, for collections that have an index.
func ranks(n int) pool[int] {
	all := func(yield func(int) bool) {
		for i := range n {
			if !yield(i) {
				return
			}
		}
	}
	return pool[int]{n, all, func() int { return rand.IntN(n) }}
}

// pickRanks is ranks(n).pick(count). A single pick goes in one, and allocates nothing.
func pickRanks(one *[1]int, n, count int) ([]int, error) {
	if count == 1 && n > 0 {
		one[0] = rand.IntN(n)
		return one[:], nil
	}
	return ranks(n).pick(count)
}

// pick reads count as SRANDMEMBER does: up to count distinct things, or, if it
// is negative, exactly -count that may repeat.
func (p pool[T]) pick(count int) ([]T, error) {
	switch {
	case count >= 0 || p.n == 0:
		return p.distinct(count), nil
	case count < -max(MaxRepeats, p.n):
		return nil, ErrPickCount
	}
	picks := make([]T, -count)
	for i := range picks {
		picks[i] = p.draw()
	}
	return picks, nil
}

// distinct returns up to count things, each subset with equal chance. They are
// in random order, unless they are all there is.
func (p pool[T]) distinct(count int) []T {
	const (
		sparse = 8  // below n/sparse, drawing beats listing
		few    = 16 // up to here, searching the picks beats a map
	)
	if count <= 0 || p.n == 0 {
		return nil
	}
	if count > 1 && count > p.n/sparse {
		picks := slices.AppendSeq(make([]T, 0, p.n), p.all)
		if count >= p.n {
			return picks
		}
		for i := range count {
			j := i + rand.IntN(p.n-i)
			picks[i], picks[j] = picks[j], picks[i]
		}
		return picks[:count]
	}
	picks := make([]T, 0, count)
	if count <= few {
		for len(picks) < count {
			if v := p.draw(); !slices.Contains(picks, v) {
				picks = append(picks, v)
			}
		}
		return picks
	}
	seen := make(map[T]struct{}, count)
	for len(picks) < count {
		v := p.draw()
		if seen[v] = (struct{}{}); len(seen) > len(picks) {
			picks = append(picks, v)
		}
	}
	return picks
}
