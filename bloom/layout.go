package bloom

import (
	"errors"
	"fmt"
	"math"
)

var (
	// ErrInvalid reports a capacity, rate or expansion that makes no sense.
	ErrInvalid = errors.New("bloom: invalid parameter")
	// ErrTooLarge reports a filter that would take more than 512 MiB.
	ErrTooLarge = errors.New("bloom: filter would exceed 512 MiB")
)

const (
	lineWords = 8
	maxWords  = 512 << 20 / 8
	maxRounds = 8

	// minRate is about the chance that a key has the same hash as one of 18 others.
	minRate = 1e-18
)

// A layout says where a key's bits go.
type layout struct {
	width  uint8 // words in a block
	rounds uint8 // blocks for each key
}

func checkParameters(capacity int64, rate float64) error {
	if capacity < 1 {
		return fmt.Errorf("%w: capacity %d is not positive", ErrInvalid, capacity)
	}
	if !(rate >= minRate && rate < 1) {
		return fmt.Errorf("%w: rate %g is not in [%g, 1)", ErrInvalid, rate, minRate)
	}
	return nil
}

// plan returns the layout and the number of words that hold keys at rate.
func plan(keys, rate float64) (l layout, words int, err error) {
	rate = min(rate, 0.5) // higher rates save next to nothing
	l = layout{width: lineWords, rounds: uint8(math.Ceil(-math.Log2(rate) / 13))}
	switch {
	case rate >= 0.35:
		l.width = 1
	case rate >= 0.14:
		l.width = 2
	case rate >= 0.025:
		l.width = 4
	}

	// The rate is a ceiling, so aim below it. The fewer the keys, the more the
	// outcome depends on how they happen to fall, and the rarer a false
	// positive, the more a count of them varies.
	keys += 4 * math.Sqrt(keys)
	aim := 0.98 * rate
	if rate < 1e-3 {
		aim = 0.8 * rate
	}
	rounds := float64(l.rounds)
	blocks := keys * rounds / maxLoad(int(l.width), math.Pow(aim, 1/rounds))
	classicBits := keys * -math.Log2(rate) / math.Ln2
	need := max(blocks*float64(l.width), 1.07*classicBits/64)
	if need > maxWords {
		return l, 0, ErrTooLarge
	}
	return l, int(math.Ceil(need/lineWords)) * lineWords, nil
}

// maxLoad returns how many keys a block may hold on average, if a stranger is
// to find all of its bits set with no more than the given chance.
func maxLoad(width int, chance float64) float64 {
	lo, hi := 0.0, 64.0
	for range 16 {
		if mid := (lo + hi) / 2; blockRate(width, mid) <= chance {
			lo = mid
		} else {
			hi = mid
		}
	}
	return lo
}

// blockRate is the mean of (1 - (63/64)^n)^width over a Poisson number n of
// keys. The binomial theorem turns that into a sum of width+1 terms.
func blockRate(width int, load float64) float64 {
	sum, coefficient, spared := 0.0, 1.0, 1.0
	for j := range width + 1 {
		sum += coefficient * math.Exp(load*(spared-1))
		coefficient *= -float64(width-j) / float64(j+1)
		spared *= 63.0 / 64
	}
	return sum
}
