package tdigest

import (
	"math"
	"sort"
)

// stops divide the ranks evenly, so that a search for a quantile starts nearby.
const stops = 32

// A curve gives the value at each rank, as straight lines between points. A
// centroid is a point at the middle of its ranks. A single value is known
// exactly, so it is a level line across its rank. A curve never changes.
type curve struct {
	ranks, values []float64 // both never decrease; ranks go from 0 to count
	count         int64
	starts        [stops + 2]uint32 // for each stop, the last point that is not after it
}

// curve returns the curve for the digest as it is, or nil if that is empty.
func (d *Digest) curve() *curve {
	if c := d.cached.Load(); c != nil && c.count == d.Len() {
		return c
	}
	return d.draw()
}

func (d *Digest) draw() *curve {
	if d.Len() == 0 {
		return nil
	}
	w := newWorkspace()
	defer w.release()
	centroids := w.settle(d)
	n := len(centroids)
	for _, c := range centroids {
		n += int(oneIf(c.Weight == 1))
	}
	both := make([]float64, 2*n)
	ranks, values, before := both[:0], both[n:n], int64(0)
	for _, c := range centroids {
		if c.Weight == 1 {
			ranks, values = append(ranks, float64(before), float64(before+1)), append(values, c.Mean, c.Mean)
		} else {
			ranks, values = append(ranks, float64(2*uint64(before)+uint64(c.Weight))/2), append(values, c.Mean)
		}
		before += c.Weight
	}
	c := &curve{ranks: ranks, values: values, count: before}
	at := 0
	for i := range c.starts {
		for rank := float64(i) / stops * float64(before); at+1 < n && ranks[at+1] <= rank; {
			at++
		}
		c.starts[i] = uint32(at)
	}
	d.cached.Store(c)
	return c
}

// lastUpTo returns the index of the last number that is at most x. The first must be.
func lastUpTo(sorted []float64, x float64) uint {
	at := uint(0)
	for n := uint(len(sorted)); n > 1; n -= n / 2 {
		if sorted[at+n/2] <= x {
			at += n / 2
		}
	}
	return at
}

// along returns the height at x of the line from point i to the next, or that of the last point.
func along(xs, ys []float64, i uint, x float64) float64 {
	if i+1 >= uint(len(xs)) {
		return ys[i]
	}
	from, to := xs[i], xs[i+1]
	if to-from > math.MaxFloat64 {
		from, to, x = from/2, to/2, x/2
	}
	return between(ys[i], ys[i+1], (x-from)/(to-from))
}

// below returns how many values are less than x, plus half of those equal to it.
func (c *curve) below(x float64) float64 {
	if x < c.values[0] {
		return 0
	}
	i := lastUpTo(c.values, x)
	if c.values[i] == x {
		return (c.ranks[sort.SearchFloat64s(c.values[:i], x)] + c.ranks[i]) / 2
	}
	return along(c.values, c.ranks, i, x)
}

// Quantile estimates the value that a share q of the values lie below. It
// returns NaN if the digest is empty, or q is not from 0 to 1.
func (d *Digest) Quantile(q float64) float64 {
	c := d.cached.Load() // as in curve, which is too long to be inlined
	if c == nil || c.count != d.Len() {
		c = d.draw()
	}
	if c != nil && q >= 0 && q <= 1 {
		rank, stop := float64(q*float64(c.count)), int(q*stops)
		from, to := c.starts[stop], c.starts[stop+1]
		return along(c.ranks, c.values, uint(from)+lastUpTo(c.ranks[from:to+1], rank), rank)
	}
	return math.NaN()
}

// Min returns the least value exactly, or NaN if there is none.
func (d *Digest) Min() float64 { return d.Quantile(0) }

// Max returns the greatest value exactly, or NaN if there is none.
func (d *Digest) Max() float64 { return d.Quantile(1) }

// CDF estimates the share of values that are less than x. Those equal to x count
// half. It returns NaN if the digest is empty, or x is NaN.
func (d *Digest) CDF(x float64) float64 {
	if c := d.curve(); c != nil && !math.IsNaN(x) {
		return c.below(x) / float64(c.count)
	}
	return math.NaN()
}

// Rank estimates how many values are less than x. Those equal to x count half.
// As in Redis, it returns -1 if all are greater, and -2 if the digest is empty or x is NaN.
func (d *Digest) Rank(x float64) int64 {
	switch c := d.curve(); {
	case c == nil || math.IsNaN(x):
		return -2
	case x < c.values[0]:
		return -1
	default:
		return min(int64(math.Ceil(c.below(x)-0.5)), c.count)
	}
}

// RevRank is [Digest.Rank] from the other end: it estimates how many values are greater than x.
func (d *Digest) RevRank(x float64) int64 {
	switch c := d.curve(); {
	case c == nil || math.IsNaN(x):
		return -2
	case x > c.values[len(c.values)-1]:
		return -1
	default:
		return max(c.count-int64(math.Round(c.below(x))), 0)
	}
}

// ByRank estimates the value that has so many others below it. It returns +Inf
// for a rank past the last, and NaN if the digest is empty or the rank negative.
func (d *Digest) ByRank(rank int64) float64 { return d.byRank(rank, rank, 1) }

// ByRevRank is [Digest.ByRank] from the other end. Past the last rank it returns -Inf.
func (d *Digest) ByRevRank(rank int64) float64 { return d.byRank(rank, d.Len()-1-rank, -1) }

func (d *Digest) byRank(asked, ascending int64, sign int) float64 {
	switch c := d.curve(); {
	case c == nil || asked < 0:
		return math.NaN()
	case asked >= c.count:
		return math.Inf(sign)
	default:
		rank := float64(ascending) + 0.5
		return along(c.ranks, c.values, lastUpTo(c.ranks, rank), rank)
	}
}

// TrimmedMean estimates the mean of the values from quantile low to quantile
// high. A value that a cut falls on counts whole. It returns NaN if the digest
// is empty, or unless 0 <= low < high <= 1.
func (d *Digest) TrimmedMean(low, high float64) float64 {
	if valid := d.Len() > 0 && low >= 0 && low < high && high <= 1; !valid {
		return math.NaN()
	}
	n := float64(d.Len())
	from := min(int64(low*n), d.Len()-1)
	to := max(int64(math.Ceil(high*n)), from+1)
	var before, taken int64
	var sum, mean float64 // the sum is the more exact, and the running mean cannot overflow
	for c := range d.All() {
		if weight := min(before+c.Weight, to) - max(before, from); weight > 0 {
			if taken == 0 {
				mean = c.Mean
			}
			taken += weight
			sum += float64(c.Mean * float64(weight))
			mean = between(mean, c.Mean, float64(weight)/float64(taken))
		}
		before += c.Weight
	}
	if finite(sum) {
		return sum / float64(taken)
	}
	return mean
}
