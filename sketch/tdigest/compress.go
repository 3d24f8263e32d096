package tdigest

import (
	"math"
	"math/bits"
	"slices"
	"sync"
)

// Stored digests and logs depend on the arithmetic in this file. It uses only
// operations that IEEE 754 defines to the last bit. A product that is then added
// is wrapped in float64(), which stops the compiler from fusing the two.

// A scale limits the weights of centroids. One at quantile q may hold
// k(q(1-q))^(3/4) of the total. Fourth powers are compared, to need no root.
type scale struct {
	total  int64
	factor float64 // k^4 / total^2
}

func newScale(compression int, total int64) scale {
	const area = 7.4163 // under (q(1-q))^(-3/4), so that full centroids number as the compression
	k := area / float64(compression)
	f := k * k / float64(total)
	return scale{total, f * f}
}

// allows reports whether one centroid may hold weight values that follow so many others.
func (s scale) allows(before, weight int64) bool {
	outside := min(before, s.total-before-weight) // at the end that is nearer a tail
	x, w := float64(outside)*float64(s.total-outside), float64(weight)*float64(weight)
	return w*w <= x*x*x*s.factor
}

// between returns the point that is a share t of the way from a up to b.
func between(a, b, t float64) float64 {
	x := a + float64((b-a)*t)
	if x <= b {
		return x
	}
	return min(max(float64(a*(1-t))+float64(b*t), a), b) // b-a overflowed, or x was rounded up
}

// compress joins neighbours wherever the scale allows, in place.
func compress(all []Centroid, s scale) []Centroid {
	n, before, open := 0, int64(0), all[0]
	for _, c := range all[1:] {
		weight := open.Weight + c.Weight
		if s.allows(before, weight) {
			open = Centroid{between(open.Mean, c.Mean, float64(c.Weight)/float64(weight)), weight}
			continue
		}
		all[n] = open
		n, before, open = n+1, before+open.Weight, c
	}
	all[n] = open
	return all[:n+1]
}

// interleave appends two sorted lists as one.
func interleave(dst, a, b []Centroid) []Centroid {
	for len(a) > 0 && len(b) > 0 {
		if b[0].Mean < a[0].Mean {
			dst, b = append(dst, b[0]), b[1:]
		} else {
			dst, a = append(dst, a[0]), a[1:]
		}
	}
	return append(append(dst, a...), b...)
}

// A workspace is the memory for compressing, which digests share.
type workspace struct {
	tree             []float64 // the borders between centroids: node i has children 2i and 2i+1
	homes            []uint32  // for each buffered value, the centroid in whose range it lies
	arrivals         []arrival // for each centroid
	rest             []float64
	grown, lone, all []Centroid
}

// An arrival is the buffered values in one centroid's range.
type arrival struct {
	sum   float64 // of their distances from its mean
	count int32
	end   int32 // if it has refused them, where those in rest so far end, plus one
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func newWorkspace() *workspace { return workspaces.Get().(*workspace) }

func (w *workspace) release() { workspaces.Put(w) }

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// settle returns the centroids that d would have with its buffer compressed. It
// does not change d. The result is a view of w, or of d if nothing is buffered.
func (w *workspace) settle(d *Digest) []Centroid {
	if len(d.buffer) == 0 {
		return d.centroids
	}
	centroids := d.centroids
	if d.weight == 0 {
		w.rest = append(w.rest[:0], d.buffer...)
		slices.Sort(w.rest)
	} else {
		// Centroids are made smaller than they may become, or half would always be full.
		centroids = w.absorb(d, newScale((2*d.Compression()+2)/3, d.Len()))
	}
	if len(w.rest) == 0 {
		return centroids
	}
	w.lone = resized(w.lone, len(w.rest))
	for i, v := range w.rest {
		w.lone[i] = Centroid{v, 1}
	}
	w.all = interleave(w.all[:0], centroids, w.lone)
	return compress(w.all, newScale(d.Compression(), d.Len()))
}

// absorb returns d's centroids, each with the buffered values in its range if it
// has room for them all. It leaves the other values in w.rest, sorted.
func (w *workspace) absorb(d *Digest, s scale) []Centroid {
	old, values := d.centroids, d.buffer
	w.plant(old)
	w.homes, w.arrivals, w.grown = resized(w.homes, len(values)), resized(w.arrivals, len(old)), resized(w.grown, len(old))
	homes, arrivals, grown := w.homes[:len(values)], w.arrivals[:len(old)], w.grown[:len(old)]
	search(homes, values, w.tree)
	clear(arrivals)
	for i, v := range values {
		home := homes[i]
		a := &arrivals[home]
		a.sum += v - old[home].Mean
		a.count++
	}

	before, refused, floor := int64(0), int32(0), old[0].Mean
	for i, c := range old {
		a := &arrivals[i]
		weight := c.Weight + int64(a.count)
		mean := c.Mean + a.sum/float64(weight)
		// Rounding or an overflow could break the order.
		if mean >= floor && mean <= old[min(i+1, len(old)-1)].Mean && s.allows(before, weight) {
			c = Centroid{mean, weight}
		} else if a.count > 0 {
			a.end, refused = refused+1, refused+a.count
		}
		grown[i], floor, before = c, c.Mean, before+weight
	}

	w.rest = resized(w.rest, int(refused))
	if refused > 0 {
		w.sortRefused(values)
	}
	return grown
}

// sortRefused groups the refused values by centroid, which leaves little to sort.
func (w *workspace) sortRefused(values []float64) {
	for i, v := range values {
		if a := &w.arrivals[w.homes[i]]; a.end > 0 {
			w.rest[a.end-1] = v
			a.end++
		}
	}
	for _, a := range w.arrivals {
		if a.end > 0 && a.count > 1 {
			slices.Sort(w.rest[a.end-1-a.count : a.end-1])
		}
	}
}

// plant fills w.tree, whose length is a power of two, with the borders between centroids.
func (w *workspace) plant(centroids []Centroid) {
	size := 1 << bits.Len(uint(len(centroids)-1))
	w.tree = resized(w.tree, size)
	for i := 1; i < size; i++ {
		border := math.Inf(1)
		if i < len(centroids) {
			a, b := centroids[i-1], centroids[i]
			border = between(a.Mean, b.Mean, float64(a.Weight)/float64(a.Weight+b.Weight))
		}
		w.tree[(size+i)>>(bits.TrailingZeros(uint(i))+1)] = border
	}
}
