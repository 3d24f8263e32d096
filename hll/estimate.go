package hll

import "math"

// A histogram counts the registers of each rank that six bits can hold.
type histogram [64]int32

// estimate follows the order of Redis's arithmetic, so that it rounds alike.
func (h *histogram) estimate() (uint64, error) {
	for _, n := range h[maxRank+1:] {
		if n != 0 {
			return 0, errRank
		}
	}
	sum := float64(registers * tau(1-float64(h[maxRank])/registers))
	for rank := maxRank - 1; rank > 0; rank-- {
		sum = (sum + float64(h[rank])) / 2
	}
	return estimate(sum, int(h[0])), nil
}

// estimate returns the count for a sketch that has some empty registers and
// whose others add up to sum, each giving 2^-rank.
func estimate(sum float64, empty int) uint64 {
	const alpha = 1 / (2 * math.Ln2)
	n := math.Round(alpha * registers * registers / (sum + float64(registers*sigma(float64(empty)/registers))))
	if n >= 1<<63 {
		return math.MaxInt64
	}
	return uint64(n)
}

// sigma is Ertl's correction for empty registers. Here and in tau, conversions
// keep the compiler from fusing a product with a sum, which rounds differently.
func sigma(x float64) float64 {
	if x == 1 {
		return math.Inf(1)
	}
	for sum, weight := x, 1.0; ; weight *= 2 {
		x *= x
		next := sum + float64(x*weight)
		if next == sum {
			return sum
		}
		sum = next
	}
}

// tau is Ertl's correction for registers of the highest rank.
func tau(x float64) float64 {
	if x == 0 || x == 1 {
		return 0
	}
	for sum, weight := 1-x, 0.5; ; weight /= 2 {
		x = math.Sqrt(x)
		next := sum - float64((1-x)*(1-x)*weight)
		if next == sum {
			return sum / 3
		}
		sum = next
	}
}
