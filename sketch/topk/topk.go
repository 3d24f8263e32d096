package topk

import (
	"iter"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/base/nocopy"
	"github.com/inred-go/inred/internal/base/undo"
)

// A Sketch keeps the most frequent items. The zero value is empty and has the
// default [Options]. Copy one with [Sketch.Clone], not by assignment.
type Sketch struct {
	_ nocopy.Marker
	handle
}

// A handle is the receiver of MarshalJSON, so that a Sketch held by value has it too.
type handle struct {
	state *state // nil in the zero value
}

// An Item is one of the top, with its estimated count.
type Item struct {
	Name  string
	Count uint64
}

// state is all of a sketch. To replace it whole leaves it to its checkpoints.
type state struct {
	Options
	tally
	buckets []uint64
	leaders
	checkpoints undo.Chain[Checkpoint]
	odds        [256]uint32 // Decay^i, in units of 1/certain
}

// tally is what any add may change.
type tally struct{ total, chance uint64 }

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

func emptyState(o Options) *state { return newState(o, make([]uint64, o.Width*o.Depth)) }

func newState(o Options, buckets []uint64) *state {
	return &state{Options: o, buckets: buckets, leaders: newLeaders(o), odds: powers(o.Decay)}
}

func (s *Sketch) read() *state {
	if s.state == nil {
		return blank()
	}
	return s.state
}

func (s *Sketch) write() *state {
	if s.state == nil {
		s.state = blank().clone()
	}
	return s.state
}

// Add counts one occurrence of an item. If that expels another from the top, it
// returns that one and true. The sketch keeps a copy of item, never item itself.
func (s *Sketch) Add(item string) (expelled string, ok bool) { return s.AddN(item, 1) }

// AddN is [Sketch.Add] for n occurrences. Its time does not depend on n.
func (s *Sketch) AddN(item string, n uint64) (expelled string, ok bool) {
	if n == 0 {
		return "", false
	}
	t, h := s.write(), xxhash.Sum64String(item)
	t.total += min(n, ^t.total)
	n = min(n, MaxCount)
	if i := t.find(item, h); i >= 0 {
		if !t.checkpoints.Empty() {
			t.saveSlot(i)
		}
		t.slots[i].Count = min(t.slots[i].Count+n, MaxCount)
		return "", false
	}
	if count := t.compete(h, n); count >= t.floor() {
		return t.promote(item, h, count)
	}
	return "", false
}

// promote gives an item the lowest slot, if its count is enough.
func (t *state) promote(item string, h, count uint64) (expelled string, ok bool) {
	i := t.lowest(count)
	if i < 0 {
		return "", false
	}
	old := t.slots[i]
	t.saveSlot(i)
	t.set(i, newSlot(item, h, count))
	t.vacate(h)
	if old.Count > 0 {
		t.lodge(old.hash, old.Count)
	}
	if invariants.Enabled && t.K <= 16 {
		invariants.Must(t.check())
	}
	return old.Name, old.Count > 0
}

// Contains reports whether an item is in the top.
func (s *Sketch) Contains(item string) bool {
	return s.read().find(item, xxhash.Sum64String(item)) >= 0
}

// Count estimates how often an item was added. Outside the top, the estimate is
// often far too low, or zero.
func (s *Sketch) Count(item string) uint64 {
	t, h := s.read(), xxhash.Sum64String(item)
	if i := t.find(item, h); i >= 0 {
		return t.slots[i].Count
	}
	return t.estimate(h)
}

// List returns the top items, the most frequent first.
func (s *Sketch) List() []Item {
	t := s.read()
	order := make([]uint64, 0, 128) // integers sort several times as fast as items
	for i := range t.used {
		order = append(order, (MaxCount-t.slots[i].Count)<<slotBits|uint64(i))
	}
	slices.Sort(order)
	items := make([]Item, len(order))
	for i, key := range order {
		items[i] = t.slots[key&slotMask].Item
	}
	return items
}

// All yields the names and counts of [Sketch.List], as they were when the loop
// began. The loop may write to the sketch.
func (s *Sketch) All() iter.Seq2[string, uint64] {
	return func(yield func(string, uint64) bool) {
		for _, item := range s.List() {
			if !yield(item.Name, item.Count) {
				return
			}
		}
	}
}

// Len returns the number of items in the top, which is at most K.
func (s *Sketch) Len() int { return s.read().used }

// Total returns the number of occurrences added, of all items.
func (s *Sketch) Total() uint64 { return s.read().total }

// Options returns the sketch's options, with the defaults filled in.
func (s *Sketch) Options() Options { return s.read().Options }

// Size returns the bytes of heap that s holds. Only the names of the top make it vary.
func (s *Sketch) Size() int {
	if s.state == nil {
		return 0
	}
	return s.state.heap()
}

func (t *state) heap() int { return t.size() + t.nameHeap }

// Clear forgets all items, and keeps the options.
func (s *Sketch) Clear() { s.state = emptyState(s.Options()) }

// Clone returns an independent copy, which answers the same to the same adds.
func (s *Sketch) Clone() *Sketch { return &Sketch{state: s.read().clone()} }

func (t *state) clone() *state {
	return &state{Options: t.Options, tally: t.tally, buckets: slices.Clone(t.buckets), leaders: t.leaders.clone(), odds: t.odds}
}
