package hll

import (
	"encoding/binary"
	"slices"

	"github.com/inred-go/inred/internal/base/view"
)

// Bytes is a sketch's byte form, used in place. It suits a caller who keeps
// sketches as strings, as Redis does, and cannot vouch for what a string holds.
//
// Every method checks what it reads, and on [ErrNotSketch] or [ErrCorrupt] has
// changed nothing. Add and Merge are like append: they write into b and its
// spare capacity, may move to a new array, and return the slice to keep. Their
// sparseLimit is that of [Sketch.SetSparseLimit].
type Bytes []byte

// Empty returns the byte form of an empty sketch: what Redis holds after a
// PFADD of no elements.
func Empty() Bytes {
	b, _ := new(Sketch).AppendBinary(make([]byte, 0, 2*headerLen))
	return b
}

// CheckHeader returns [ErrNotSketch] unless b has a sketch's header and, if
// dense, its length. It is O(1).
func (b Bytes) CheckHeader() error {
	if len(b) >= headerLen && string(b[:len(magic)]) == magic &&
		(b[encodingAt] == encodedSparse || b[encodingAt] == encodedDense && len(b) == DenseLen) {
		return nil
	}
	return ErrNotSketch
}

func (b Bytes) cachedCount() (n uint64, ok bool) {
	n = binary.LittleEndian.Uint64(b[countAt:])
	return n &^ staleBit, n < staleBit
}

// Add adds elements and reports whether a register changed, as PFADD does.
func (b Bytes) Add(sparseLimit int, elements ...string) (_ Bytes, changed bool, err error) {
	s := Sketch{limit: sparseLimit}
	if err := s.open(b); err != nil {
		return b, false, err
	}
	for _, element := range elements {
		changed = s.AddString(element) || changed
	}
	if changed {
		b = b.update(&s)
	}
	return b, changed, nil
}

// Covers reports whether [Bytes.Add] would succeed and change nothing. That is no
// proof that the elements were added. It only reads b.
func (b Bytes) Covers(elements ...string) bool {
	if b.CheckHeader() != nil {
		return false
	}
	runs, last := sparse(b[headerLen:]), cursor{}
	for _, element := range elements {
		index, rank := locate(view.Bytes(element))
		var held uint8
		if b.isDense() {
			held = (*dense)(b[headerLen:]).get(index)
		} else if last = runs.seek(cursor{}, index); last.at < len(runs) {
			held = opcodes[runs[last.at]].rank
		}
		if held < rank {
			return false
		}
	}
	return b.isDense() || runs.completes(last)
}

// update returns b with the changes made to s, which was opened on it.
func (b Bytes) update(s *Sketch) Bytes {
	if b[encodingAt] == encodedSparse {
		b = s.appendRegisters(b[:headerLen])
	}
	s.putHeader(b)
	return b
}

// Count returns the estimated number of distinct elements, and whether that
// came from the cache, which is trusted as in Redis. It only reads b.
func (b Bytes) Count() (n uint64, cached bool, err error) {
	if err := b.CheckHeader(); err != nil {
		return 0, false, err
	}
	if n, ok := b.cachedCount(); ok {
		return n, true, nil
	}
	var s Sketch
	if err := s.open(b); err != nil {
		return 0, false, err
	}
	s.tally = s.sparse.tally()
	n, err = s.estimate()
	return n, false, err
}

// CacheCount returns the count and stores it in b, as PFCOUNT of one key does.
func (b Bytes) CacheCount() (uint64, error) {
	n, cached, err := b.Count()
	if err == nil && !cached {
		binary.LittleEndian.PutUint64(b[countAt:], n)
	}
	return n, err
}

// CountUnion returns the estimated number of distinct elements in the sketches
// together, as PFCOUNT of several keys does. It only reads them.
func CountUnion(sketches ...Bytes) (uint64, error) {
	var union dense
	if err := union.unite(sketches); err != nil {
		return 0, err
	}
	return union.estimate()
}

// unite merges sketches into d, which is empty.
func (d *dense) unite(sketches []Bytes) error {
	for i, b := range sketches {
		var s Sketch
		if err := s.open(b); err != nil {
			return err
		}
		if i == 0 && s.Dense() {
			copy(d[:], s.dense[:])
		} else {
			s.mergeInto(d)
		}
	}
	return nil
}

// Merge adds the elements of the sources to b, as PFMERGE does. It only reads
// the sources, among which b itself may be.
func (b Bytes) Merge(sparseLimit int, sources ...Bytes) (Bytes, error) {
	s := Sketch{limit: sparseLimit}
	if err := s.open(b); err != nil {
		return b, err
	}
	if s.Dense() || slices.ContainsFunc(sources, Bytes.isDense) {
		return b.mergeDense(&s, sources)
	}
	runs := make([]sparse, 0, 8)
	for _, source := range sources {
		var other Sketch
		if err := other.open(source); err != nil {
			return b, err
		}
		runs = append(runs, other.sparse)
	}
	s.cached = false
	s.mergeRuns(runs...)
	return b.update(&s), nil
}

func (b Bytes) isDense() bool { return len(b) == DenseLen && b[encodingAt] == encodedDense }

// mergeDense is Merge for a dense result. s was opened on b.
func (b Bytes) mergeDense(s *Sketch, sources []Bytes) (Bytes, error) {
	var union dense
	if err := union.unite(sources); err != nil {
		return b, err
	}
	s.mergeInto(&union)
	if err := union.check(); err != nil {
		return b, err
	}
	b = append(b[:headerLen], union[:]...)
	b[encodingAt] = encodedDense
	binary.LittleEndian.PutUint64(b[countAt:], s.count|staleBit)
	return b, nil
}
