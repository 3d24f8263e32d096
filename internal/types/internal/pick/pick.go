// Package pick chooses elements at random.
package pick

import (
	"errors"
	"iter"
	"math/rand/v2"
	"slices"
)

// MaxRepeats is the most picks with repeats that a smaller collection gives.
// Without it an argument alone could ask for all the memory there is.
const MaxRepeats = 1 << 20

// ErrCount reports a request for more than MaxRepeats picks.
var ErrCount = errors.New("value is out of range")

// A Pool is Len distinct things to pick from.
type Pool[T comparable] struct {
	Len  int
	All  iter.Seq[T]
	Draw func() T // returns each with equal chance
}

// ranks is the pool of the numbers below n, for collections that have an index.
func ranks(n int) Pool[int] {
	all := func(yield func(int) bool) {
		for i := range n {
			if !yield(i) {
				return
			}
		}
	}
	return Pool[int]{n, all, func() int { return rand.IntN(n) }}
}

// Ranks is ranks(n).Pick(count). A single pick goes in one, and allocates nothing.
func Ranks(one *[1]int, n, count int) ([]int, error) {
	if count == 1 && n > 0 {
		one[0] = rand.IntN(n)
		return one[:], nil
	}
	return ranks(n).Pick(count)
}

// Pick reads count as SRANDMEMBER does: up to count distinct things, or, if it
// is negative, exactly -count that may repeat.
func (p Pool[T]) Pick(count int) ([]T, error) {
	switch {
	case count >= 0 || p.Len == 0:
		return p.distinct(count), nil
	case count < -max(MaxRepeats, p.Len):
		return nil, ErrCount
	}
	picks := make([]T, -count)
	for i := range picks {
		picks[i] = p.Draw()
	}
	return picks, nil
}

// distinct returns up to count things, each subset with equal chance. They are
// in random order, unless they are all there is.
func (p Pool[T]) distinct(count int) []T {
	const (
		sparse = 8  // below n/sparse, drawing beats listing
		few    = 16 // up to here, searching the picks beats a map
	)
	if count <= 0 || p.Len == 0 {
		return nil
	}
	if count > 1 && count > p.Len/sparse {
		picks := slices.AppendSeq(make([]T, 0, p.Len), p.All)
		if count >= p.Len {
			return picks
		}
		for i := range count {
			j := i + rand.IntN(p.Len-i)
			picks[i], picks[j] = picks[j], picks[i]
		}
		return picks[:count]
	}
	picks := make([]T, 0, count)
	if count <= few {
		for len(picks) < count {
			if v := p.Draw(); !slices.Contains(picks, v) {
				picks = append(picks, v)
			}
		}
		return picks
	}
	seen := make(map[T]struct{}, count)
	for len(picks) < count {
		v := p.Draw()
		seen[v] = (struct{}{})
		if len(seen) > len(picks) {
			picks = append(picks, v)
		}
	}
	return picks
}
