package countmin

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/inred-go/inred/internal/base/alloc"
)

// The limits.
const (
	MaxDepth    = 1074          // enough for any probability
	MaxCounters = 1 << 26       // Width times Depth: 512 MiB
	MaxTotal    = math.MaxInt64 // of all counts
)

var (
	// ErrInvalid reports options that make no sense.
	ErrInvalid = errors.New("countmin: invalid options")
	// ErrTooLarge reports options past a limit.
	ErrTooLarge = errors.New("countmin: sketch too large")
)

// Options give a sketch its shape. Zero fields mean the defaults, which are
// those of OptionsFor(0.001, 0.01) and take 112 KB.
type Options struct {
	Width int // counters in a row: 2,000
	Depth int // rows: 7
}

// OptionsFor returns the shape for an error bound, which is errorRate times the total
// of all counts. An estimate exceeds the true count by more than that bound with at
// most the given probability. Both arguments lie between 0 and 1. The error is
// [ErrInvalid] or [ErrTooLarge].
func OptionsFor(errorRate, probability float64) (Options, error) {
	if !(errorRate > 0 && errorRate < 1 && probability > 0 && probability < 1) {
		return Options{}, fmt.Errorf("%w: error rate %v and probability %v must lie between 0 and 1", ErrInvalid, errorRate, probability)
	}
	_, exponent := math.Frexp(probability)
	width, depth := math.Ceil(2/errorRate), 1-exponent
	if width*float64(depth) > MaxCounters {
		return Options{}, fmt.Errorf("%w: error rate %v and probability %v need over %d counters", ErrTooLarge, errorRate, probability, MaxCounters)
	}
	return Options{int(width), depth}, nil
}

func (o Options) withDefaults() Options { return Options{cmp.Or(o.Width, 2000), cmp.Or(o.Depth, 7)} }

func (o Options) check() error {
	switch {
	case o.Width < 1 || o.Depth < 1:
		return fmt.Errorf("%w: width %d and depth %d must be positive", ErrInvalid, o.Width, o.Depth)
	case o.Width > MaxCounters/o.Depth:
		return fmt.Errorf("%w: %d by %d is over %d counters", ErrTooLarge, o.Width, o.Depth, MaxCounters)
	case o.Depth > MaxDepth:
		return fmt.Errorf("%w: depth %d is over %d", ErrTooLarge, o.Depth, MaxDepth)
	}
	return nil
}

// Size returns the bytes of heap that a sketch would hold, or the error that
// [New] would give.
func (o Options) Size() (int, error) {
	o = o.withDefaults()
	if err := o.check(); err != nil {
		return 0, err
	}
	return o.size(), nil
}

func (o Options) size() int { return alloc.Of[state]() + alloc.Bytes(8*o.Width*o.Depth) }
