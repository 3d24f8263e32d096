package hll

import (
	"encoding/binary"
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
	if _, err := unite(&union, sketches); err != nil {
		return 0, err
	}
	return union.estimate()
}

// unite merges the sketches into union and reports whether any was dense.
func unite(union *dense, sketches []Bytes) (anyDense bool, err error) {
	for _, b := range sketches {
		var s Sketch
		if err := s.open(b); err != nil {
			return false, err
		}
		s.mergeInto(union)
		anyDense = anyDense || s.Dense()
	}
	return anyDense, nil
}

// Merge adds the elements of the sources to b, as PFMERGE does. It only reads
// the sources, among which b itself may be.
func (b Bytes) Merge(sparseLimit int, sources ...Bytes) (Bytes, error) {
	s := Sketch{limit: sparseLimit}
	if err := s.open(b); err != nil {
		return b, err
	}
	var union dense
	anyDense, err := unite(&union, sources)
	if err != nil {
		return b, err
	}
	s.cached = false
	if !anyDense && !s.Dense() {
		var hint cursor
		for index, rank := range union.all {
			s.raise(&hint, index, rank)
		}
		return b.update(&s), nil
	}
	s.mergeInto(&union)
	if _, err := union.estimate(); err != nil {
		return b, err
	}
	b = append(b[:headerLen], union[:]...)
	b[encodingAt] = encodedDense
	binary.LittleEndian.PutUint64(b[countAt:], s.count|staleBit)
	return b, nil
}
