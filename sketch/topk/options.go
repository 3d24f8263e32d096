package topk

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"

	"github.com/inred-go/inred/internal/base/alloc"
)

// The limits.
const (
	MaxK       = 100_000
	MaxDepth   = 64
	MaxBuckets = 1 << 26   // Width times Depth: 512 MiB
	MaxCount   = 1<<40 - 1 // a count stops here
)

var (
	// ErrInvalid reports options that make no sense.
	ErrInvalid = errors.New("topk: invalid options")
	// ErrTooLarge reports options past a limit.
	ErrTooLarge = errors.New("topk: sketch too large")
)

// Options give a sketch its shape. Zero fields mean the defaults.
type Options struct {
	K     int     // items to keep: 10
	Width int     // buckets in a row: 16 for each of K, and at least 256
	Depth int     // rows: 2
	Decay float64 // above 0 and at most 1: 0.9
}

func (o Options) withDefaults() Options {
	o.K = cmp.Or(o.K, 10)
	return Options{o.K, cmp.Or(o.Width, max(16*min(o.K, MaxK), 256)), cmp.Or(o.Depth, 2), cmp.Or(o.Decay, 0.9)}
}

func (o Options) check() error {
	switch {
	case o.K < 1 || o.Width < 1 || o.Depth < 1:
		return fmt.Errorf("%w: k %d, width %d and depth %d must be positive", ErrInvalid, o.K, o.Width, o.Depth)
	case !(o.Decay > 0 && o.Decay <= 1):
		return fmt.Errorf("%w: decay %v must be above 0 and at most 1", ErrInvalid, o.Decay)
	case o.K > MaxK:
		return fmt.Errorf("%w: k %d is over %d", ErrTooLarge, o.K, MaxK)
	case o.Depth > MaxDepth:
		return fmt.Errorf("%w: depth %d is over %d", ErrTooLarge, o.Depth, MaxDepth)
	case o.Width > MaxBuckets/o.Depth:
		return fmt.Errorf("%w: %d by %d is over %d buckets", ErrTooLarge, o.Width, o.Depth, MaxBuckets)
	}
	return nil
}

// Size returns the bytes of heap that an empty sketch would hold, or the error
// that [New] would give.
func (o Options) Size() (int, error) {
	o = o.withDefaults()
	if err := o.check(); err != nil {
		return 0, err
	}
	return o.size(), nil
}

func (o Options) size() int {
	return alloc.Of[state]() + alloc.Bytes(8*o.Width*o.Depth) +
		alloc.Pointers(o.K*alloc.Sizeof[slot]()) + alloc.Bytes(4*o.chains()) + alloc.Bytes(16*o.K)
}

// chains is the length of the index: a power of two, and so sparse that most
// lookups of other items end at once.
func (o Options) chains() int { return 4 << bits.Len(uint(o.K-1)) }
