package cuckoo

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
)

var (
	// ErrInvalid reports options that make no sense.
	ErrInvalid = errors.New("cuckoo: invalid options")
	// ErrTooLarge reports a capacity that would take 512 MiB or more.
	ErrTooLarge = errors.New("cuckoo: filter is too large")
)

// The highest options, which are Redis's.
const (
	MaxBucketSize = 255
	MaxIterations = 65535
	MaxExpansion  = 32768
)

const maxWords = 512<<20/8 - 1 // of all layers

// Options describe a [Filter]. A zero field means the default, which is Redis's
// except for Bits. Capacity, BucketSize and Expansion are rounded up to a power of
// two.
type Options struct {
	// Capacity is the number of slots in the first layer, at least twice
	// BucketSize; 1,024 by default. A layer is full before all are taken.
	Capacity int64
	// BucketSize is 2 by default, which fills about 75% of the slots. 4 fills 90%,
	// and doubles the false positives.
	BucketSize int
	// MaxIterations bounds the fingerprints that an add moves; 20 by default.
	MaxIterations int
	// Expansion is each layer's size over that of the one before; 1 by default.
	// After 16 layers it is at least 2, since a lookup may visit them all.
	Expansion int
	// NonScaling makes Add return ErrFull instead of adding a second layer.
	NonScaling bool
	// Bits is the size of a fingerprint: 16 by default, or 8. Each layer gives
	// false positives at a rate of at most 2 × BucketSize / (2^Bits - 1).
	Bits int
}

func (o Options) withDefaults() Options {
	return Options{
		cmp.Or(o.Capacity, 1024), cmp.Or(o.BucketSize, 2), cmp.Or(o.MaxIterations, 20),
		cmp.Or(o.Expansion, 1), o.NonScaling, cmp.Or(o.Bits, 16),
	}
}

func (o Options) check() error {
	switch {
	case o.BucketSize < 1 || o.BucketSize > MaxBucketSize:
		return fmt.Errorf("%w: bucket size %d is not in [1, %d]", ErrInvalid, o.BucketSize, MaxBucketSize)
	case o.MaxIterations < 1 || o.MaxIterations > MaxIterations:
		return fmt.Errorf("%w: %d iterations are not in [1, %d]", ErrInvalid, o.MaxIterations, MaxIterations)
	case o.Expansion < 1 || o.Expansion > MaxExpansion:
		return fmt.Errorf("%w: expansion %d is not in [1, %d]", ErrInvalid, o.Expansion, MaxExpansion)
	case o.Bits != 8 && o.Bits != 16:
		return fmt.Errorf("%w: %d bits are neither 8 nor 16", ErrInvalid, o.Bits)
	case o.Capacity < 2*int64(o.BucketSize):
		return fmt.Errorf("%w: capacity %d is less than two buckets", ErrInvalid, o.Capacity)
	case o.Capacity > 8*maxWords || o.firstWords() > maxWords:
		return fmt.Errorf("%w: capacity %d", ErrTooLarge, o.Capacity)
	}
	return nil
}

// Size returns, without allocating, the [Filter.Size] of a new filter, or the
// error that [New] would return.
func (o Options) Size() (int, error) {
	o = o.withDefaults()
	if err := o.check(); err != nil {
		return 0, err
	}
	return layerSize(int(o.firstWords())), nil
}

func powerOfTwo(atLeast int64) int64 { return 1 << bits.Len64(uint64(atLeast-1)) }

func (o Options) slots() int64 { return powerOfTwo(int64(o.BucketSize)) }

func (o Options) firstWords() int64 {
	buckets := powerOfTwo(max(o.Capacity/o.slots(), 2))
	return max(buckets*o.slots()*int64(o.Bits)/64, 1)
}
