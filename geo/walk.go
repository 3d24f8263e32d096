package geo

import "sync"

// patience is how many members between two spans are worth stepping over to
// save a seek. Where places are sparse, one seek thus serves many spans.
const patience = 8

// A walk is the state of one pass over the spans that cover an area.
type walk struct {
	sieve
	spans     []span
	at        int     // the first span not yet passed
	low, high float64 // its scores
	skipped   int     // members met since the span before
}

var walks = sync.Pool{New: func() any { return new(walk) }}

func (w *walk) enter(i int) {
	w.at, w.skipped = i, 0
	w.low, w.high = w.spans[i].scores()
}

// collect appends to hits the members of source in area, until hits has the length stopAt.
func collect[M any](hits []Hit[M], source Source[M], area Area, stopAt int) []Hit[M] {
	w := walks.Get().(*walk)
	defer walks.Put(w)
	w.sieve = newSieve(area)
	w.spans = w.cover(w.spans[:0])
	w.enter(0)

	// Each candidate is written to hits[n], and stays if n moves on.
	n := len(hits)
	visit := func(member M, score float64) bool {
		for score > w.high {
			w.enter(w.at + 1)
		}
		if score < w.low {
			w.skipped++
			return w.skipped <= patience
		}
		if n == cap(hits) {
			hits = append(hits[:n], Hit[M]{})
		}
		hits[:n+1][n] = Hit[M]{Member: member, Score: score}
		w.skipped = 0
		n += w.count(score)
		return n < stopAt
	}
	_, last := w.spans[len(w.spans)-1].scores()
	for more := true; more; more = w.skipped > patience {
		w.skipped = 0
		source(w.low, last, visit)
	}
	clear(hits[n:min(n+1, cap(hits))])
	return hits[:n]
}
