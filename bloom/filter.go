package bloom

import (
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/inred-go/inred/internal/base/alloc"
)

// ErrMismatch reports a merge of filters that differ in size or layout.
var ErrMismatch = errors.New("bloom: filters differ in size or layout")

// A Filter is a Bloom filter of fixed size. Make one with [New] or
// [Filter.UnmarshalBinary]. The zero value contains nothing and has no room:
// adding to it panics, as with a nil map. Also as with a map, an assignment gives
// a second name to the same bits; [Filter.Clone] copies them.
type Filter struct {
	// Go aligns an array of whole cache lines to a cache line.
	words []uint64
	layout
}

// New returns a filter whose false positives stay within rate for up to
// capacity keys. It takes more keys, at a rising rate. The error is
// [ErrInvalid] or [ErrTooLarge].
func New(capacity int, rate float64) (*Filter, error) {
	if err := checkParameters(int64(capacity), rate); err != nil {
		return nil, err
	}
	l, words, err := plan(float64(capacity), rate)
	if err != nil {
		return nil, err
	}
	return &Filter{make([]uint64, words), l}, nil
}

// Add adds key and reports whether it is new, that is, whether Contains would
// have said no.
func (f *Filter) Add(key []byte) bool { return f.add(xxhash.Sum64(key)) }

// AddString is [Filter.Add] for a string.
func (f *Filter) AddString(key string) bool { return f.add(xxhash.Sum64String(key)) }

// Contains reports whether key may have been added.
func (f *Filter) Contains(key []byte) bool { return f.contains(xxhash.Sum64(key)) }

// ContainsString is [Filter.Contains] for a string.
func (f *Filter) ContainsString(key string) bool { return f.contains(xxhash.Sum64String(key)) }

// Len estimates the number of distinct keys from the share of bits that are
// set. It reads the whole filter.
func (f *Filter) Len() int {
	set := int64(0)
	for _, w := range f.words {
		set += int64(bits.OnesCount64(w))
	}
	if set == 0 {
		return 0
	}
	total := float64(f.Bits())
	fill := min(float64(set), total-1) / total
	keys := -total * math.Log1p(-fill) / float64(f.width*f.rounds)
	return int(min(math.Round(keys), math.MaxInt))
}

// Bits returns the number of bits in the filter.
func (f *Filter) Bits() int64 { return 64 * int64(len(f.words)) }

// Size returns the bytes of heap that f holds.
func (f *Filter) Size() int { return alloc.Bytes(8 * len(f.words)) }

// Clear removes all keys.
func (f *Filter) Clear() { clear(f.words) }

// Clone returns an independent copy.
func (f *Filter) Clone() *Filter { return &Filter{slices.Clone(f.words), f.layout} }

// Merge adds all of other's keys to f. Both must have been made with the same
// capacity and rate; otherwise it returns [ErrMismatch].
func (f *Filter) Merge(other *Filter) error {
	if f.layout != other.layout || len(f.words) != len(other.words) {
		return ErrMismatch
	}
	words := f.words[:len(other.words)]
	for i, w := range other.words {
		words[i] |= w
	}
	return nil
}
