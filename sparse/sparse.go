package sparse

import (
	"fmt"
	"math"
	"strconv"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
)

// Type is the type of a key that holds a sparse bitmap.
const Type inred.Type = "sparse"

// Events of sparse bitmaps.
const (
	EventAdd    inred.EventKind = "sparse.add"
	EventRemove inred.EventKind = "sparse.rem"
	EventStore  inred.EventKind = "sparse.store"
)

// maxSpan bounds how long AddRange has a lock: some milliseconds.
const maxSpan = 1 << 32

// Bitmaps are the sparse bitmaps of a store. Their errors are the store's.
type Bitmaps struct{ scope *keyspace.Scope }

// In returns the bitmaps of a store, or those that a transaction may use. It
// costs next to nothing, so the result need not be kept.
func In[S *inred.Store | *inred.Tx](s S) Bitmaps { return Bitmaps{bridge.Scope(any(s).(bridge.Tx))} }

func init() {
	bridge.Sparse = func(tx bridge.Tx) bridge.SparseBitmaps { return Bitmaps{bridge.Scope(tx)} }
}

// Add adds members, and returns how many were new.
func (s Bitmaps) Add(key string, ids ...uint64) (int, error) {
	return s.scope.UpsertValue(key, kind, growth(ids), func(ed keyspace.Editor, b *bitmap) (added int, _ error) {
		for _, id := range ids {
			if b.add(id) {
				added++
			}
		}
		if added > 0 {
			changed(ed, EventAdd, "SPARSE.ADD", ids...)
		}
		return added, nil
	})
}

// Remove removes members, and returns how many there were.
func (s Bitmaps) Remove(key string, ids ...uint64) (int, error) {
	return s.scope.EditValue(key, kind, 0, nil, func(ed keyspace.Editor, b *bitmap) (removed int, _ error) {
		for _, id := range ids {
			if b.remove(id) {
				removed++
			}
		}
		if removed > 0 {
			changed(ed, EventRemove, "SPARSE.REM", ids...)
		}
		return removed, nil
	})
}

// AddRange adds the numbers from first to last, both included, and returns how
// many were new. More than 2^32 at once are ErrTooLarge. Here and in every range,
// a first above the last means none.
func (s Bitmaps) AddRange(key string, first, last uint64) (uint64, error) {
	if first > last {
		return s.CountRange(key, first, last)
	}
	if last-first >= maxSpan {
		return 0, fmt.Errorf("%w: a range of more than 2^32 members", inred.ErrTooLarge)
	}
	containers := int(last>>containerShift-first>>containerShift) + 1
	return s.scope.UpsertValue(key, kind, 2*bucketBytes+containers*(containerBytes+12), func(ed keyspace.Editor, b *bitmap) (uint64, error) {
		before := b.count
		b.editRange(first, last, fillRange)
		if b.count != before {
			changed(ed, EventAdd, "SPARSE.ADDRANGE", first, last)
		}
		return b.count - before, nil
	})
}

// RemoveRange removes the members from first to last, both included, and returns
// how many there were.
func (s Bitmaps) RemoveRange(key string, first, last uint64) (uint64, error) {
	if first > last {
		return s.CountRange(key, first, last)
	}
	return s.scope.EditValue(key, kind, 0, nil, func(ed keyspace.Editor, b *bitmap) (uint64, error) {
		before := b.count
		b.editRange(first, last, removeRange)
		if b.count != before {
			changed(ed, EventRemove, "SPARSE.REMRANGE", first, last)
		}
		return before - b.count, nil
	})
}

func changed(ed keyspace.Editor, event inred.EventKind, command string, ids ...uint64) {
	if log := ed.Changed(keyspace.Event(event)).Log(command); log != nil {
		for _, id := range ids {
			log.Text(strconv.FormatUint(id, 10))
		}
	}
}

// growth returns about the most that ids can add to the heap.
func growth(ids []uint64) int {
	const perMember = 4
	if len(ids) <= 1 {
		return len(ids) * (bucketBytes + containerBytes + perMember)
	}
	least, greatest := ids[0], ids[0]
	var buckets, containers uint64 // that ids move on to
	for i, id := range ids[1:] {
		least, greatest = min(least, id), max(greatest, id)
		buckets += min((id^ids[i])>>bucketShift, 1)
		containers += min((id^ids[i])>>containerShift, 1)
	}
	buckets = 1 + min(buckets, greatest>>bucketShift-least>>bucketShift)
	containers = 1 + min(containers, greatest>>containerShift-least>>containerShift)
	return types.ClampSize(int64(buckets*bucketBytes + containers*containerBytes + min(uint64(len(ids))*perMember, containers<<13)))
}

// Contains reports whether id is a member.
func (s Bitmaps) Contains(key string, id uint64) (bool, error) {
	reading, err := s.scope.Read(key) // ViewObject's closure would show in so short a call
	if reading.Entry == nil {
		return false, err
	}
	b, ok := reading.Entry.Object().(*bitmap)
	found := ok && b.contains(id)
	reading.End()
	if !ok {
		return false, inred.ErrWrongType
	}
	return found, nil
}

// Count returns the number of members, in constant time.
func (s Bitmaps) Count(key string) (uint64, error) {
	return s.scope.ViewObject(key, nil, func(b *bitmap) (uint64, error) { return b.count, nil })
}

// CountRange returns the number of members from first to last, both included.
func (s Bitmaps) CountRange(key string, first, last uint64) (uint64, error) {
	return s.scope.ViewObject(key, nil, func(b *bitmap) (uint64, error) {
		if first > last {
			return 0, nil
		}
		return b.rank(last) - b.below(first), nil
	})
}

// Rank returns how many members are at most id, so the least has rank 1.
func (s Bitmaps) Rank(key string, id uint64) (uint64, error) {
	return s.scope.ViewObject(key, nil, func(b *bitmap) (uint64, error) { return b.rank(id), nil })
}

// Select returns the member that has index others below it, or ErrNotFound.
func (s Bitmaps) Select(key string, index uint64) (uint64, error) {
	return s.scope.ViewObject(key, inred.ErrNotFound, func(b *bitmap) (uint64, error) { return types.Found(b.at(index)) })
}

// Min returns the least member, or ErrNotFound.
func (s Bitmaps) Min(key string) (uint64, error) { return s.Select(key, 0) }

// Max returns the greatest member, or ErrNotFound.
func (s Bitmaps) Max(key string) (uint64, error) {
	return s.scope.ViewObject(key, inred.ErrNotFound, func(b *bitmap) (uint64, error) {
		return b.pages[len(b.pages)-1].bits.Maximum(), nil
	})
}

// Get returns a copy of a key's bitmap.
func (s Bitmaps) Get(key string) (*roaring64.Bitmap, error) {
	return s.scope.Gather([]string{key}, func(batch keyspace.Scope) (*roaring64.Bitmap, error) {
		b, err := batch.Lookup(key, keyspace.Read).As[*bitmap]()
		if err != nil {
			return nil, err
		}
		if b == nil {
			return roaring64.New(), nil
		}
		return b.whole(), nil
	})
}

// Set replaces a key, of any type, and its TTL with a copy of bits. Nil is empty.
func (s Bitmaps) Set(key string, bits *roaring64.Bitmap) error {
	if bits == nil {
		bits = roaring64.New()
	}
	return types.Only(store(s.scope, key, copyOf(bits)))
}

// Export returns a key's bitmap in Roaring's portable format for 64 bits, which
// its libraries for other languages read.
func (s Bitmaps) Export(key string) ([]byte, error) {
	bits, err := s.Get(key)
	if err != nil {
		return nil, err
	}
	return bits.ToPortableBytes()
}

// Import is Set for the bytes that Export gives. Damaged ones are ErrCorrupt.
func (s Bitmaps) Import(key string, data []byte) error {
	b, err := parse(data)
	if err != nil {
		return err
	}
	return types.Only(store(s.scope, key, b))
}

func store(s *keyspace.Scope, key string, b *bitmap) (uint64, error) {
	count := b.count // b may have other users once it is stored
	if _, err := types.Store(s, key, b, int(min(count, math.MaxInt)), keyspace.Event(EventStore)); err != nil {
		return 0, err
	}
	return count, nil
}
