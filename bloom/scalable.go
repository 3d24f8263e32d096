package bloom

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/base/nocopy"
	"github.com/inred-go/inred/internal/base/undo"
)

// ErrFull reports a new key for a [Scalable] that is at its capacity and may
// not grow, because it is non-scaling or has 2,048 layers.
var ErrFull = errors.New("bloom: filter is full")

const (
	// From steadyLayers on each layer is at least twice the last, since every
	// lookup visits them all.
	steadyLayers = 1024
	maxLayers    = 2048
	maxExpansion = 32768
)

// Options describe a [Scalable]. A zero field means the default, which is Redis's.
type Options struct {
	Capacity   int64   // keys in the first layer; 100 by default
	Rate       float64 // ceiling for false positives, over all layers; 0.01 by default
	Expansion  int     // each layer's capacity over that of the one before, up to 32,768; 2 by default
	NonScaling bool    // return ErrFull instead of adding a second layer
}

func (o Options) withDefaults() Options {
	return Options{cmp.Or(o.Capacity, 100), cmp.Or(o.Rate, 0.01), cmp.Or(o.Expansion, 2), o.NonScaling}
}

func (o Options) check() error {
	if o.Expansion < 1 || o.Expansion > maxExpansion {
		return fmt.Errorf("%w: expansion %d is not in [1, %d]", ErrInvalid, o.Expansion, maxExpansion)
	}
	return checkParameters(o.Capacity, o.Rate)
}

// SizeAfter returns, without allocating, the most that [Scalable.Size] can be
// after [NewScalable] and n adds, or the error that NewScalable would return.
func (o Options) SizeAfter(n int) (int64, error) {
	s := Scalable{state: state{options: o}}
	if _, err := s.Options().planLayer(0, 0); err != nil {
		return 0, err
	}
	return s.SizeAfter(max(n, 1)), nil
}

type layerPlan struct {
	layout
	words    int
	capacity int64
}

// planLayer plans layer i, given the capacity of the one before.
func (o Options) planLayer(i int, previous int64) (p layerPlan, err error) {
	if err := o.check(); err != nil {
		return p, err
	}
	if i >= o.maxLayers() {
		return p, ErrFull
	}
	rate := min(o.Rate, 0.5)
	if !o.NonScaling {
		// The shares 1/2, 1/6, 1/12, ... add up to 1, like the usual halving,
		// but leave late layers far smaller.
		rate /= float64((i + 1) * (i + 2))
	}
	p.capacity = o.Capacity
	if i > 0 {
		p.capacity = previous * int64(o.Expansion)
	}
	if i >= steadyLayers {
		p.capacity = max(p.capacity, 2*previous)
	}
	for {
		// False positives are not counted, so a layer meets more keys than its capacity.
		p.layout, p.words, err = plan(float64(p.capacity)/(1-rate), rate)
		if err == nil || i == 0 {
			return p, err
		}
		p.capacity /= 2
	}
}

func (o Options) maxLayers() int {
	if o.NonScaling {
		return 1
	}
	return maxLayers
}

// A Scalable is a stack of filters, called layers, that grows by one whenever
// the newest is full. Each is stricter than the last, so that together they keep
// the rate. A layer that would pass 512 MiB gets a lower capacity instead.
//
// The zero value is an empty filter with the default [Options]. Copy one with
// [Scalable.Clone]: go vet reports an assignment.
type Scalable struct {
	_ nocopy.Marker
	state
	checkpoints undo.Chain[Checkpoint]
}

type state struct {
	options Options
	layers  []layer
	bytes   int  // heap held by the layers' words
	narrow  bool // some layer's blocks are less than a cache line
}

type layer struct {
	Filter
	capacity, count int64
}

// NewScalable returns an empty filter with its first layer. The error is
// [ErrInvalid] or [ErrTooLarge].
func NewScalable(o Options) (*Scalable, error) {
	s := &Scalable{state: state{options: o}}
	if err := s.grow(); err != nil {
		return nil, err
	}
	return s, nil
}

// newest returns the last layer, or one without capacity if there is none.
func (s *Scalable) newest() layer {
	if len(s.layers) == 0 {
		return layer{}
	}
	return s.layers[len(s.layers)-1]
}

func (s *Scalable) room() int64 {
	if len(s.layers) == 0 {
		return 0
	}
	l := &s.layers[len(s.layers)-1]
	return l.capacity - l.count
}

func (s *Scalable) grow() error {
	p, err := s.Options().planLayer(len(s.layers), s.newest().capacity)
	if err != nil {
		return err
	}
	s.push(layer{Filter: Filter{make([]uint64, p.words), p.layout}, capacity: p.capacity})
	if invariants.Enabled {
		invariants.Must(s.check())
	}
	return nil
}

// push leaves no spare capacity in the slice, so that its size is predictable.
func (s *Scalable) push(l layer) {
	s.layers = append(append(make([]layer, 0, len(s.layers)+1), s.layers...), l)
	s.bytes += l.Size()
	s.narrow = s.narrow || l.width != lineWords
}

// SizeAfter returns the most that [Scalable.Size] can be after n more adds.
func (s *Scalable) SizeAfter(n int) int64 {
	bytes := int64(s.bytes)
	layers, capacity := len(s.layers), s.newest().capacity
	for room := s.room(); room < int64(n); room += capacity {
		p, err := s.Options().planLayer(layers, capacity)
		if err != nil {
			break
		}
		bytes += int64(alloc.Bytes(8 * p.words))
		layers, capacity = layers+1, p.capacity
	}
	return bytes + int64(alloc.Pointers(layers*alloc.Sizeof[layer]()))
}

// Add adds key and reports whether it is new. The only error is [ErrFull].
func (s *Scalable) Add(key []byte) (bool, error) { return s.add(xxhash.Sum64(key)) }

// AddString is [Scalable.Add] for a string.
func (s *Scalable) AddString(key string) (bool, error) { return s.add(xxhash.Sum64String(key)) }

// Contains reports whether key may have been added.
func (s *Scalable) Contains(key []byte) bool { return s.inFirst(len(s.layers), xxhash.Sum64(key)) }

// ContainsString is [Scalable.Contains] for a string.
func (s *Scalable) ContainsString(key string) bool {
	return s.inFirst(len(s.layers), xxhash.Sum64String(key))
}

func anyContains(layers []layer, h uint64) bool {
	for i := len(layers) - 1; i >= 0; i-- { // the newest holds the most keys
		if layers[i].contains(h) {
			return true
		}
	}
	return false
}

func (s *Scalable) add(h uint64) (bool, error) {
	if s.room() == 0 {
		if s.inFirst(len(s.layers), h) {
			return false, nil
		}
		if err := s.grow(); err != nil {
			return false, err
		}
	}
	last := len(s.layers) - 1
	if s.inFirst(last, h) {
		return false, nil
	}
	if !s.checkpoints.Empty() {
		s.saveBlocks(last, h)
	}
	if !s.layers[last].add(h) {
		return false, nil
	}
	s.layers[last].count++
	return true, nil
}

// Len returns the number of adds that reported a new key, as BF.CARD does.
func (s *Scalable) Len() int {
	return int(min(s.Cap()-s.room(), math.MaxInt))
}

// Cap returns the number of keys that the present layers can hold.
func (s *Scalable) Cap() int64 {
	var n int64
	for i := range s.layers {
		n += s.layers[i].capacity
	}
	return n
}

// Layers returns the number of layers, which BF.INFO calls filters.
func (s *Scalable) Layers() int { return len(s.layers) }

// Options returns the filter's options, with the defaults filled in.
func (s *Scalable) Options() Options { return s.options.withDefaults() }

// Size returns the bytes of heap that s holds.
func (s *Scalable) Size() int { return s.bytes + alloc.Slice(s.layers) }

// Clear removes all keys and layers. It keeps the options.
func (s *Scalable) Clear() { s.replace(state{options: s.options}) }

// Clone returns an independent copy.
func (s *Scalable) Clone() *Scalable {
	c := &Scalable{state: state{s.options, make([]layer, len(s.layers)), s.bytes, s.narrow}}
	for i, l := range s.layers {
		l.words = slices.Clone(l.words)
		c.layers[i] = l
	}
	return c
}
