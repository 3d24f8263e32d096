package countmin

import (
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/inred-go/inred/internal/base/nocopy"
	"github.com/inred-go/inred/internal/base/undo"
	"github.com/inred-go/inred/internal/base/view"
)

// A Sketch counts items without keeping them, so it cannot list them. The zero
// value is empty and has the default [Options]. Copy one with [Sketch.Clone], not
// by assignment.
type Sketch struct {
	_ nocopy.Marker
	handle
}

// A handle is the receiver of MarshalJSON, so that a Sketch held by value has it too.
type handle struct {
	state *state // nil in the zero value
}

// state is all of a sketch. To replace it whole leaves it to its checkpoints.
type state struct {
	Options
	total       uint64
	counters    []uint64
	checkpoints undo.Chain[Checkpoint]
}

// blank is what the zero Sketch reads as.
var blank = sync.OnceValue(func() *state { return emptyState(Options{}.withDefaults()) })

// New returns an empty sketch. The error is [ErrInvalid] or [ErrTooLarge].
func New(o Options) (*Sketch, error) {
	o = o.withDefaults()
	if err := o.check(); err != nil {
		return nil, err
	}
	return &Sketch{state: emptyState(o)}, nil
}

func emptyState(o Options) *state {
	return &state{Options: o, counters: make([]uint64, o.Width*o.Depth)}
}

func (s *Sketch) read() *state {
	if s.state == nil {
		return blank()
	}
	return s.state
}

func (s *Sketch) write() *state {
	if s.state == nil {
		s.state = emptyState(Options{}.withDefaults())
	}
	return s.state
}

// column returns a hash's place in its row, and the hash for the next row.
func column(h uint64, width int) (int, uint64) {
	return int(h >> 32 * uint64(width) >> 32), h * 0xd1342543de82ef95
}

// Add counts one occurrence of an item, and returns its new estimate.
func (s *Sketch) Add(item string) uint64 { return s.AddN(item, 1) }

// AddBytes is [Sketch.AddN] for bytes.
func (s *Sketch) AddBytes(item []byte, n uint64) uint64 { return s.AddN(view.String(item), n) }

// AddN is [Sketch.Add] for n occurrences. Counting stops at a total of [MaxTotal].
func (s *Sketch) AddN(item string, n uint64) uint64 {
	t, h := s.write(), xxhash.Sum64String(item)
	if !t.checkpoints.Empty() {
		t.saveCounters(h)
	}
	n = min(n, MaxTotal-t.total)
	t.total += n
	least, counters, width := uint64(MaxTotal), t.counters, t.Width
	for row := 0; row < len(counters); row += width {
		var at int
		at, h = column(h, width)
		count := counters[row+at] + n
		counters[row+at], least = count, min(least, count)
	}
	return least
}

// Count estimates how often an item was added.
func (s *Sketch) Count(item string) uint64 {
	t, h := s.read(), xxhash.Sum64String(item)
	least, counters, width := uint64(MaxTotal), t.counters, t.Width
	for row := 0; row < len(counters); row += width {
		var at int
		at, h = column(h, width)
		least = min(least, counters[row+at])
	}
	return least
}

// CountBytes is [Sketch.Count] for bytes.
func (s *Sketch) CountBytes(item []byte) uint64 { return s.Count(view.String(item)) }

// Total returns the number of occurrences added, of all items.
func (s *Sketch) Total() uint64 { return s.read().total }

// Bound returns by how much an estimate may now be too high. An estimate is worse
// than that with a probability of at most 2^-Depth.
func (s *Sketch) Bound() uint64 { return 2 * s.Total() / uint64(s.Options().Width) }

// Options returns the sketch's options, with the defaults filled in.
func (s *Sketch) Options() Options { return s.read().Options }

// Size returns the bytes of heap that s holds.
func (s *Sketch) Size() int {
	if s.state == nil {
		return 0
	}
	return s.state.size()
}

// Clear forgets all counts, and keeps the options.
func (s *Sketch) Clear() { s.state = emptyState(s.Options()) }

// Clone returns an independent copy.
func (s *Sketch) Clone() *Sketch {
	t := s.read()
	return &Sketch{state: &state{Options: t.Options, total: t.total, counters: slices.Clone(t.counters)}}
}
