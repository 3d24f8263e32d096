package geo

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// A cell is the square of steps whose hashes share all but their last 2*level bits.
// These are a range of scores, which the four cells of the next level divide.
type cell struct {
	x, y  uint32 // of its south-west corner
	level int
	floor float64 // no place in it has a smaller haversine from the centre
}

const (
	topLevel = 27 // takes in the steps at longitude 180 and the greatest latitude

	// A cell with more members than this is divided rather than measured.
	crowd = 24
)

// A descent finds the k places nearest to a centre by branch and bound: it enters
// the nearest quarter of a cell first, and leaves out any that lies beyond the k-th
// place found so far. So neither empty oceans nor crowded cities cost it much.
type descent[M any] struct {
	source Source[M]
	take   func(M, float64) bool
	stopAt int // take refuses more once hits is this long
	centre Point
	ruler  ruler

	k     int
	hits  []Hit[M]
	best  []float64 // the k least distances, as a heap with the greatest first
	reach float64   // that greatest, or infinity while there are fewer
	bound float64   // a haversine a little beyond reach
}

// nearest appends the k members of source that are nearest to centre.
func nearest[M any](dst []Hit[M], source Source[M], centre Point, k int) []Hit[M] {
	d := &descent[M]{source: source, centre: centre, ruler: newRuler(centre), k: k, reach: math.Inf(1), bound: math.Inf(1)}
	d.hits, d.best = slices.Grow(dst, 3*crowd), make([]float64, 0, min(k, group))
	d.take = func(member M, score float64) bool {
		d.hits = append(d.hits, Hit[M]{Member: member, Score: score})
		return len(d.hits) < d.stopAt
	}
	d.enter(cell{level: topLevel}, topLevel)

	found := slices.DeleteFunc(d.hits[len(dst):], func(h Hit[M]) bool { return h.Distance > d.reach })
	slices.SortStableFunc(found, func(a, b Hit[M]) int {
		if a.Distance != b.Distance {
			return 2*one(a.Distance > b.Distance) - 1
		}
		return cmp.Compare(a.Score, b.Score)
	})
	keep := min(k, len(found))
	clear(found[keep:])
	return d.hits[:len(dst)+keep]
}

// enter searches a cell. Above the given level, it expects a crowd and does not look.
func (d *descent[M]) enter(c cell, lookAt int) {
	if c.level <= lookAt {
		var done bool
		if lookAt, done = d.look(c); done {
			return
		}
	}
	var buf [4]cell
	for _, quarter := range d.quarters(buf[:0], c) {
		if quarter.floor > d.bound {
			return
		}
		// Only the nearest goes unseen, or a wrong guess would divide empty cells without end.
		d.enter(quarter, lookAt)
		lookAt = quarter.level
	}
}

// look measures the members of a cell, unless they are a crowd. Then it returns the
// level at which cells as dense would no longer be.
func (d *descent[M]) look(c cell) (level int, done bool) {
	start, first := len(d.hits), interleave(c.x, c.y)
	if d.stopAt = start + crowd + 1; c.level == 1 { // above 2^53, scores tell no smaller cells apart
		d.stopAt = math.MaxInt
	}
	d.source(float64(first), math.Nextafter(float64(first+1<<(2*c.level)), 0), d.take)
	if len(d.hits) == d.stopAt {
		span := uint64(d.hits[len(d.hits)-1].Score - d.hits[start].Score)
		clear(d.hits[start:])
		d.hits = d.hits[:start]
		return max((bits.Len64(span)-1)/2, 1), false
	}
	kept := d.hits[:start]
	for hits := range slices.Chunk(d.hits[start:], group) {
		measure(hits, &d.ruler)
		for _, h := range hits {
			if h.Distance <= d.reach {
				kept = append(kept, h)
				d.rank(h.Distance)
			}
		}
	}
	clear(d.hits[len(kept):])
	if d.hits = kept; len(d.best) == d.k {
		half := sin((d.reach/earthRadius + margin) / 2)
		d.bound = half * half * (1 + 1e-9)
	}
	return 0, true
}

// rank adds a distance that is within reach to the best.
func (d *descent[M]) rank(distance float64) {
	if len(d.best) < d.k {
		if d.best = append(d.best, distance); len(d.best) == d.k {
			slices.Sort(d.best)
			slices.Reverse(d.best)
			d.reach = d.best[0]
		}
		return
	}
	heap, i := d.best, 0
	for child := 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) {
			child += one(heap[child+1] > heap[child])
		}
		if heap[child] <= distance {
			break
		}
		heap[i] = heap[child]
	}
	heap[i] = distance
	d.reach = heap[0]
}

// quarters appends those quarters of c that lie on the earth, nearest first.
func (d *descent[M]) quarters(dst []cell, c cell) []cell {
	size := uint32(1) << (c.level - 1)
	var east, north, cosine [2]float64
	for i := range uint32(2) {
		from, to := degrees(c.x+i*size, size, MaxLongitude)
		gap := max(from-d.centre.Longitude, d.centre.Longitude-to, 0)
		east[i] = haversineOf(min(gap, 360-gap-(to-from)))
		from, to = degrees(c.y+i*size, size, MaxLatitude)
		north[i] = haversineOf(max(from-d.centre.Latitude, d.centre.Latitude-to, 0))
		cosine[i] = d.ruler.cosine * cos(max(-from, to)*radian)
	}
	for i := range uint32(4) {
		q := cell{c.x + i/2*size, c.y + i%2*size, c.level - 1, north[i%2] + cosine[i%2]*east[i/2]}
		if q.x > steps || q.y > steps {
			continue
		}
		j := len(dst)
		for dst = append(dst, q); j > 0 && dst[j-1].floor > q.floor; j-- {
			dst[j] = dst[j-1]
		}
		dst[j] = q
	}
	return dst
}

// degrees returns the two edges of n steps from step i on.
func degrees(i, n uint32, limit float64) (from, to float64) {
	size := 2 * limit / steps
	return float64(min(i, steps))*size - limit, float64(min(i+n, steps))*size - limit
}

func haversineOf(degrees float64) float64 {
	half := sin(degrees * radian / 2)
	return half * half
}
