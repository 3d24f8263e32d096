package cuckoo

import (
	"errors"
	"slices"
	"sync"

	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/base/xxh3"
)

// ErrFull reports a key for which a filter has no room and may not grow: it does
// not scale, or is at its size limit, or holds too many copies of that key. Each
// layer has room for twice BucketSize copies of one key, and copies of one key alone
// cannot grow a filter past 32 layers.
var ErrFull = errors.New("cuckoo: filter is full")

const (
	steadyLayers = 16 // then each is at least twice the last
	sparseLayers = 32 // then a layer is added only if the last is in good use
	maxLayers    = 64
)

// A Filter is a set of keys that may repeat. It grows by a layer when it is full.
// The zero value is empty, and has the default [Options].
type Filter struct {
	_ [0]sync.Mutex // makes go vet report copies, which would share the layers
	state
}

type state struct {
	quick   *layer // the newest, if its buckets fit in a word
	layers  []*layer
	bytes   int
	removed int64
	options Options // with the defaults filled in, once there is a layer
}

// New returns an empty filter with its first layer. The error is [ErrInvalid] or [ErrTooLarge].
func New(o Options) (*Filter, error) {
	o = o.withDefaults()
	if err := o.check(); err != nil {
		return nil, err
	}
	f := &Filter{state: state{options: o}}
	f.grow(f.nextWords())
	return f, nil
}

func (s *state) setLayers(layers []*layer) {
	s.layers, s.quick, s.bytes = layers, nil, 0
	for _, l := range layers {
		s.bytes += l.size()
		if l.bucketBits <= 64 {
			s.quick = l
		}
	}
}

// nextWords returns the size of the next layer, or zero if there may be none.
func (f *Filter) nextWords() int {
	o, n := f.Options(), len(f.layers)
	if n == 0 {
		return int(o.firstWords())
	}
	// A layer that is nearly empty failed on copies of a few keys. A larger one
	// would hold no more of those, and a few adds could take all memory.
	last := f.layers[n-1]
	sparse := last.count < last.slots()/8
	if o.NonScaling || n == maxLayers || (sparse && n >= sparseLayers) {
		return 0
	}
	factor, room := powerOfTwo(int64(o.Expansion)), int64(maxWords-f.words())
	if sparse {
		factor = 1
	} else if n >= steadyLayers {
		factor = max(factor, 2)
	}
	for factor*int64(len(last.words)) > room {
		factor /= 2
	}
	return int(factor) * len(last.words)
}

func (s *state) words() (n int) {
	for _, l := range s.layers {
		n += len(l.words)
	}
	return n
}

func (f *Filter) grow(words int) {
	f.options = f.Options()
	f.setLayers(append(slices.Clip(f.layers), newLayer(f.options, make([]uint64, words))))
	if invariants.Enabled {
		invariants.Must(f.check())
	}
}

// Add adds one copy of a key, even if it is there already. The only error is
// [ErrFull], and the filter is then unchanged.
func (f *Filter) Add(key string) error {
	if f.TryAdd(key) {
		return nil
	}
	words := f.nextWords()
	if words == 0 {
		return ErrFull
	}
	f.grow(words)
	f.TryAdd(key)
	return nil
}

// TryAdd is [Filter.Add] that never adds a layer. It reports whether there was room.
func (f *Filter) TryAdd(key string) bool {
	hash, l := xxh3.String(key), f.quick
	if l == nil || !l.old.Empty() {
		return f.addSlowly(hash)
	}
	fp, a := l.fingerprint(hash), hash&l.mask
	b := l.other(a, fp)
	inA, inB := l.matches(a, 0), l.matches(b, 0)
	if inA|inB == 0 {
		return f.addSlowly(hash)
	}
	l.flip(l.earlier(a, inA, b, inB), fp)
	l.count++
	return true
}

// addSlowly takes a free slot in any layer, or else makes one in the newest.
func (f *Filter) addSlowly(hash uint64) bool {
	if len(f.layers) == 0 {
		return false
	}
	newest := f.layers[len(f.layers)-1]
	fp := newest.fingerprint(hash)
	for _, l := range slices.Backward(f.layers) {
		if l.place(hash, fp) {
			return true
		}
	}
	return newest.displace(hash, fp, f.options.MaxIterations)
}

// Growth returns the bytes by which the next layer would raise [Filter.Size], or
// zero if there may be none.
func (f *Filter) Growth() int {
	if words := f.nextWords(); words > 0 {
		return layerSize(words)
	}
	return 0
}

// Contains reports whether a key may be in the filter.
func (f *Filter) Contains(key string) bool {
	hash, l := xxh3.String(key), f.quick
	if l == nil {
		l, _ = f.locate(hash)
		return l != nil
	}
	fp := l.fingerprint(hash)
	for older := len(f.layers) - 2; ; older-- {
		a := hash & l.mask
		if m := l.matches(a, fp) | l.matches(l.other(a, fp), fp); older < 0 || m != 0 {
			return m != 0
		}
		l = f.layers[older]
	}
}

// locate returns the newest layer that holds a key, or nil, and the slot there.
func (f *Filter) locate(hash uint64) (*layer, uint64) {
	for _, l := range slices.Backward(f.layers) {
		fp := l.fingerprint(hash)
		if slot, ok := l.findEither(hash, fp, fp); ok {
			return l, slot
		}
	}
	return nil, 0
}

// Remove removes one copy of a key, and reports whether it found one. The key must
// have been added: otherwise, at the rate of false positives, it removes another.
func (f *Filter) Remove(key string) bool {
	hash := xxh3.String(key)
	if l := f.quick; l != nil && l.old.Empty() {
		fp, a := l.fingerprint(hash), hash&l.mask
		b := l.other(a, fp)
		if inA, inB := l.matches(a, fp), l.matches(b, fp); inA|inB != 0 {
			l.flip(l.earlier(a, inA, b, inB), fp)
			l.count--
			f.removed++
			return true
		}
	}
	l, slot := f.locate(hash)
	if l == nil {
		return false
	}
	l.swap(slot, 0)
	l.count--
	f.removed++
	return true
}

// Count estimates the copies of a key. It is never too low.
func (f *Filter) Count(key string) (n int) {
	hash := xxh3.String(key)
	for _, l := range f.layers {
		fp, bucket := l.fingerprint(hash), hash&l.mask
		n += l.copies(bucket, fp) + l.copies(l.other(bucket, fp), fp)
	}
	return n
}

// AddBytes is [Filter.Add] for bytes.
func (f *Filter) AddBytes(key []byte) error { return f.Add(view.String(key)) }

// ContainsBytes is [Filter.Contains] for bytes.
func (f *Filter) ContainsBytes(key []byte) bool { return f.Contains(view.String(key)) }

// RemoveBytes is [Filter.Remove] for bytes.
func (f *Filter) RemoveBytes(key []byte) bool { return f.Remove(view.String(key)) }

// Compact moves keys into the room that removals left in older layers, and frees
// the layers that this empties. It takes O(slots).
func (f *Filter) Compact() {
	moves, target := f.Options().MaxIterations, 0
	for n := len(f.layers) - 1; n > target; n-- {
		l := f.layers[n]
		for slot := uint64(0); l.count > 0; slot += l.slotBits {
			fp := l.from(slot) & l.slotMask
			if fp == 0 {
				continue
			}
			// A position in one layer serves as a hash in those before it.
			for !f.layers[target].place(slot, fp) && !f.layers[target].displace(slot, fp, moves) {
				target++
				if target == n {
					return
				}
			}
			l.swap(slot, 0)
			l.count--
		}
		f.setLayers(slices.Clone(f.layers[:n]))
	}
}

// Len returns the number of keys, with each copy counted.
func (f *Filter) Len() (n int) {
	for _, l := range f.layers {
		n += l.count
	}
	return n
}

// Options returns the filter's options, with the defaults filled in.
func (f *Filter) Options() Options { return f.options.withDefaults() }

// Size returns the bytes of heap that f holds.
func (f *Filter) Size() int { return f.bytes }

// Info describes a filter.
type Info struct {
	Options Options
	Buckets int // in the first layer
	Slots   int // in all layers
	Layers  int
	Len     int
	Removed int64 // how many calls of Remove found their key
	Bytes   int
}

// Info describes f.
func (f *Filter) Info() Info {
	o := f.Options()
	perWord := 64 / o.Bits
	return Info{o, int(o.firstWords() * int64(perWord) / o.slots()), f.words() * perWord, len(f.layers), f.Len(), f.removed, f.bytes}
}

// Clear removes all keys and layers. It keeps the options.
func (f *Filter) Clear() { f.state = state{options: f.options} }

// Clone returns an independent copy.
func (f *Filter) Clone() *Filter {
	layers := make([]*layer, len(f.layers))
	for i, l := range f.layers {
		layers[i] = newLayer(f.Options(), slices.Clone(l.words))
		layers[i].count = l.count
	}
	c := &Filter{state: f.state}
	c.setLayers(layers)
	return c
}
