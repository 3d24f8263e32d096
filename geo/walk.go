package geo

import (
	"math"
	"slices"
)

// patience is how many members in a row outside the cover are worth stepping
// over to save a seek.
const patience = 8

// A walk is one pass over the members within the cover of an area.
type walk[M any] struct {
	cover     cover
	strangers int     // members in a row outside the cover
	score     float64 // of the last of them

	// Members gather in hits[kept:] and are sifted together when hits is
	// siftAt long. The walk ends once stopAt are kept.
	hits                 []Hit[M]
	kept, siftAt, stopAt int

	sieve        sieve
	ruler        ruler
	withDistance bool
}

// collect appends to hits the members of source in area, until hits has the length stopAt.
func collect[M any](hits []Hit[M], source Source[M], area Area, stopAt int, withDistance bool) []Hit[M] {
	w := &walk[M]{hits: hits, kept: len(hits), siftAt: min(len(hits)+group, stopAt), stopAt: stopAt, withDistance: withDistance}
	w.ruler = newRuler(area.centre)
	w.sieve.init(area, w.ruler.cosine)
	w.cover = w.sieve.cover()

	visit := func(member M, score float64) bool {
		if !w.cover.has(uint64(int64(score))) {
			w.strangers++
			w.score = score
			return w.strangers <= patience
		}
		n := len(w.hits)
		if n == cap(w.hits) {
			w.hits = slices.Grow(w.hits, 16)
		}
		w.hits, w.strangers = w.hits[:n+1], 0
		w.hits[n] = Hit[M]{Member: member, Score: score}
		return n+1 < w.siftAt || w.sift()
	}
	for next, seen := w.cover.next(0), -1.0; next != noHash && w.kept < stopAt; next = w.cover.next(next) {
		low := float64(int64(next))
		if low <= seen { // above 2^53, scores are rounded
			low = math.Nextafter(seen, math.Inf(1))
		}
		// The 1 takes in fractions, which a caller's own scores may have.
		next = w.cover.pieceEnd(next) + 1
		seen, w.strangers = float64(int64(next)), 0
		if source(low, seen, visit); w.strangers > patience {
			next, seen = uint64(int64(w.score)), w.score
		}
	}
	w.sift()
	return w.hits
}

// sift keeps the gathered members that are in the area, and reports whether more are wanted.
func (w *walk[M]) sift() bool {
	gathered, n := w.hits[w.kept:], 0
	if area := &w.sieve.area; area.shape != box && quickWithin(max(w.sieve.reachX*stepX, w.sieve.reachY*stepY)) {
		measure(gathered, &w.ruler)
		for _, h := range gathered {
			in := one(h.Distance <= area.east)
			if !w.withDistance {
				h.Distance = 0
			}
			gathered[n] = h
			n += in
		}
	} else {
		for _, h := range gathered {
			gathered[n] = h
			n += w.sieve.count(h.Score)
		}
		if w.withDistance {
			measure(gathered[:n], &w.ruler)
		}
	}
	clear(gathered[n:])
	w.kept += n
	w.hits, w.siftAt = w.hits[:w.kept], min(w.kept+group, w.stopAt)
	return w.kept < w.stopAt
}

// measure fills in the distances of up to a group of hits.
func measure[M any](hits []Hit[M], r *ruler) {
	var values [group]float64
	for i := range hits {
		values[i] = hits[i].Score
	}
	r.measureNear(values[:(len(hits)+3)&^3])
	for i := range hits {
		d := values[i]
		if math.IsNaN(d) {
			d = r.to(FromScore(hits[i].Score))
		}
		hits[i].Distance = d
	}
}

// measureNone is measureNear without a kernel.
func measureNone(scores []float64) {
	for i := range scores {
		scores[i] = math.NaN()
	}
}
