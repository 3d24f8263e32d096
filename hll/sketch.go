package hll

import (
	"cmp"
	"slices"

	"github.com/inred-go/inred/internal/alloc"
	"github.com/inred-go/inred/internal/invariants"
	"github.com/inred-go/inred/internal/view"
)

// DefaultSparseLimit is the default of Redis's hll-sparse-max-bytes. It holds
// about 1,650 elements.
const DefaultSparseLimit = 3000

// A Sketch estimates how many distinct elements were added to it. The zero
// value is empty and ready to use. Copy one with [Sketch.Clone].
type Sketch struct {
	dense  *dense // nil while sparse
	sparse sparse // nil while dense, and before the first write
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
	c := *s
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
func (s *Sketch) raise(hint *cursor, index int, rank uint8) (lower bool) {
	if !s.Dense() {
		if s.sparse == nil {
			s.sparse = append(make(sparse, 0, 16), noRuns...)
		}
		var fits bool
		room := max(cmp.Or(s.limit, DefaultSparseLimit), 0) - headerLen
		if lower, fits = s.sparse.raise(hint, index, rank, room); !fits {
			s.promote()
		} else if invariants.Enabled {
			invariants.Must(s.sparse.check())
		}
	}
	if s.Dense() {
		lower = s.dense.raise(index, rank)
	}
	s.cached = s.cached && !lower
	return lower
}

func (s *Sketch) promote() {
	if !s.Dense() {
		d := new(dense)
		s.mergeInto(d)
		s.dense, s.sparse = d, nil
	}
}

func (s *Sketch) mergeInto(d *dense) {
	if s.Dense() {
		merge(d, s.dense)
		return
	}
	for index, rank := range s.sparse.all {
		d.raise(index, rank)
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
	var hint cursor
	for index, rank := range other.sparse.all {
		s.raise(&hint, index, rank)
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
	return s.sparse.estimate(), nil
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
