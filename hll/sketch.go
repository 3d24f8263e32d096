package hll

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/base/nocopy"
	"github.com/inred-go/inred/internal/base/view"
)

// DefaultSparseLimit is the default of Redis's hll-sparse-max-bytes. It holds
// about 1,650 elements.
const DefaultSparseLimit = 3000

// A Sketch estimates how many distinct elements were added to it. The zero
// value is empty and ready to use. Copy one with [Sketch.Clone]: go vet reports
// an assignment.
type Sketch struct {
	_ nocopy.Marker
	state
}

type state struct {
	dense  *dense // nil while sparse
	sparse sparse // nil while dense, and before the first write
	tally  tally  // of the sparse runs
	count  uint64 // kept when out of date, as in Redis's bytes
	cached bool
	limit  int
}

// SetSparseLimit sets how long the byte form may grow before s turns dense.
// Zero means [DefaultSparseLimit]. A negative limit turns an empty sketch dense
// with its first element, which spends 12 KiB to make the early adds faster.
func (s *Sketch) SetSparseLimit(bytes int) { s.limit = bytes }

// Dense reports whether s has left the sparse encoding.
func (s *Sketch) Dense() bool { return s.dense != nil }

// Size returns the heap bytes that s holds.
func (s *Sketch) Size() int {
	if s.Dense() {
		return alloc.Bytes(denseLen)
	}
	return alloc.Bytes(cap(s.sparse))
}

// Clone returns a copy that shares no memory with s.
func (s *Sketch) Clone() *Sketch {
	c := Sketch{state: s.state}
	c.sparse = slices.Clone(s.sparse)
	if s.Dense() {
		c.dense = new(dense)
		*c.dense = *s.dense
	}
	return &c
}

// Clear empties s. It keeps the sparse limit.
func (s *Sketch) Clear() { *s = Sketch{limit: s.limit} }

// Add adds an element and reports whether a register changed. True means that
// the element is new; false does not mean that it was seen before.
func (s *Sketch) Add(element []byte) bool {
	index, rank := locate(element)
	if s.dense == nil {
		return s.raise(new(cursor), index, rank)
	}
	if !s.dense.raise(index, rank) {
		return false
	}
	s.cached = false
	return true
}

// AddString is [Sketch.Add] for a string.
func (s *Sketch) AddString(element string) bool { return s.Add(view.Bytes(element)) }

// raise lifts a register to rank, in whichever encoding can hold it, and
// reports whether it was lower.
func (s *Sketch) raise(hint *cursor, index int, rank uint8) bool {
	if !s.Dense() {
		if s.sparse == nil {
			s.sparse = append(make(sparse, 0, 16), noRuns...)
		}
		room := max(cmp.Or(s.limit, DefaultSparseLimit), 0) - headerLen
		old, fits := s.sparse.raise(hint, index, rank, room)
		if invariants.Enabled {
			invariants.Must(s.sparse.check())
		}
		if rank <= old {
			return false
		}
		if fits {
			s.tally += sparseTally(rank) - sparseTally(old)
			s.cached = false
			return true
		}
		s.promote()
	}
	lower := s.dense.raise(index, rank)
	s.cached = s.cached && !lower
	return lower
}

func (s *Sketch) promote() {
	if !s.Dense() {
		d := new(dense)
		s.mergeInto(d)
		s.dense, s.sparse, s.tally = d, nil, 0
	}
}

func (s *Sketch) mergeInto(d *dense) {
	if s.Dense() {
		merge(d, s.dense)
		return
	}
	u := unpacker{rest: s.sparse}
	for len(u.rest) > 0 {
		for _, r := range u.next() {
			d.raise(r.index(), r.rank())
		}
	}
}

// Merge adds the elements of other to s. It only reads other.
func (s *Sketch) Merge(other *Sketch) {
	s.cached = false
	if s.Dense() || other.Dense() {
		s.promote()
		other.mergeInto(s.dense)
		return
	}
	s.mergeRuns(other.sparse)
}

// mergeRuns merges sparse sketches into a sparse s. It raises registers from
// first to last, each only once, because the order shows in Redis's bytes.
func (s *Sketch) mergeRuns(sources ...sparse) {
	var ranks [registers]uint8
	var raised [registers / 64]uint64
	var u unpacker
	for _, runs := range sources {
		for u.rest, u.last = runs, 0; len(u.rest) > 0; {
			for _, r := range u.next() {
				ranks[r.index()] = uint8(max(uint(ranks[r.index()]), uint(r.rank())))
				raised[r.index()/64] |= 1 << (r.index() % 64)
			}
		}
	}
	// Reading all of s costs less than a search for each register that is high
	// enough already, unless the sources have far fewer.
	if len(sources) > 1 || len(sources) == 1 && len(sources[0]) > len(s.sparse)/8 {
		for u.rest, u.last = s.sparse, 0; len(u.rest) > 0; {
			for _, r := range u.next() {
				highEnough := uint64(ranks[r.index()]-r.rank()-1) >> 7
				raised[r.index()/64] &^= highEnough << (r.index() % 64)
			}
		}
	}
	var hint cursor
	for i, w := range &raised {
		for ; w != 0; w &= w - 1 {
			index := i*64 + bits.TrailingZeros64(w)
			s.raise(&hint, index, ranks[index])
		}
	}
}

// Count returns the estimated number of distinct elements. It uses the cached
// count if there is one, but never stores it: see [Sketch.CacheCount].
func (s *Sketch) Count() uint64 {
	if s.cached {
		return s.count
	}
	n, _ := s.estimate() // fails only on a broken invariant
	return n
}

// CacheCount returns the count and stores it, which makes [Sketch.Count] O(1)
// until s next changes. Unlike Count it is a write.
func (s *Sketch) CacheCount() uint64 {
	s.count, s.cached = s.Count(), true
	return s.count
}

func (s *Sketch) estimate() (uint64, error) {
	if s.Dense() {
		return s.dense.estimate()
	}
	return estimate(float64(s.tally.sum())/(1<<maxSparseRank), registers-s.tally.count()), nil
}

// CountUnion returns the estimated number of distinct elements in s and the
// others together. It changes none of them.
func (s *Sketch) CountUnion(others ...*Sketch) uint64 {
	var union dense
	s.mergeInto(&union)
	for _, other := range others {
		other.mergeInto(&union)
	}
	n, _ := union.estimate() // fails only on a broken invariant
	return n
}
