// Package record is the hash table behind large hashes, sets and sorted sets.
package record

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/inred-go/inred/dict"
	"github.com/inred-go/inred/internal/base/hashing"
	"github.com/inred-go/inred/internal/types/internal/pick"
)

// One seed serves all tables, so that a cursor outlives a copy of its table.
var recordSeed = hashing.NewSeed()

// Hash returns the hash of a key.
func Hash(key string) uint64 { return recordSeed.String(key) }

func hashRecord(r *Record) uint64 { return Hash(r.Key()) }

// A Table is the large form of a hash, a set or a sorted set. Call Init first.
type Table struct {
	index       dict.Table[Record]
	recordBytes int
	versions    *version // the newest that is live, or nil; reads never look at it
}

// Init makes t empty, with room for n records.
func (t *Table) Init(n int) {
	t.index.Init(hashRecord)
	t.index.Grow(n)
}

// Len returns the number of records.
func (t *Table) Len() int { return t.index.Len() }

// All yields the records. The loop must not write.
func (t *Table) All() iter.Seq[*Record] { return t.index.Elements() }

// Size returns the heap that the table and its records hold.
func (t *Table) Size() int { return t.index.Size() + t.recordBytes }

// Share makes t a table of the very records that src has.
func (t *Table) Share(src *Table) {
	t.index.CopyFrom(&src.index)
	t.recordBytes = src.recordBytes
}

// Find returns the record of key, or nil, and the hash of key.
func (t *Table) Find(key string) (r *Record, hash uint64) {
	hash = Hash(key)
	r = t.index.Seek(hash).Load()
	if r == nil || r.Key() == key {
		return r, hash
	}
	return t.findHashed(hash, key), hash
}

func (t *Table) findHashed(hash uint64, key string) *Record {
	return t.index.Find(hash, func(r *Record) bool { return r.Key() == key })
}

// LookupBatch is how many lookups wait for memory together.
const LookupBatch = 32

// FindEach calls found with the index and the record of each key that has one.
// It fetches all the buckets of a batch, and then all the records, so that the
// cache misses overlap.
func (t *Table) FindEach(keys []string, found func(int, *Record)) {
	var hashes [LookupBatch]uint64
	var likely [LookupBatch]*Record
	for start := 0; start < len(keys); start += LookupBatch {
		batch := keys[start:min(start+LookupBatch, len(keys))]
		for i, key := range batch {
			hashes[i] = Hash(key)
			t.index.Home(hashes[i]).Load()
		}
		for i := range batch {
			likely[i] = t.index.First(hashes[i])
			if likely[i] != nil {
				likely[i].prefetch()
			}
		}
		for i, key := range batch {
			r := likely[i]
			if r != nil && r.Key() != key {
				r, _ = t.Find(key)
			}
			if r != nil {
				found(start+i, r)
			}
		}
	}
}

// Add inserts a record whose key is new.
func (t *Table) Add(hash uint64, r *Record) {
	t.preserve(hash, r, false)
	t.index.Insert(hash, r)
	t.recordBytes += r.size()
}

// Load is Init with these records, and reports false if a key is repeated. It
// fetches the buckets of a batch first, as FindEach does.
//
// The table gets its full size first. A version's records come in the order of
// their hashes, and would crowd the first few buckets of one that is growing.
func (t *Table) Load(records []*Record) bool {
	t.Init(len(records))
	var hashes [LookupBatch]uint64
	for batch := range slices.Chunk(records, LookupBatch) {
		for i, r := range batch {
			hashes[i] = hashRecord(r)
			t.index.Home(hashes[i]).Load()
		}
		for i, r := range batch {
			if t.index.Seek(hashes[i]).Load() != nil && t.findHashed(hashes[i], r.Key()) != nil {
				return false
			}
			t.Add(hashes[i], r)
		}
	}
	return true
}

// Put gives key a value, and reports whether the key is new.
func (t *Table) Put(key, value string) bool {
	old, hash := t.Find(key)
	if old == nil {
		t.Add(hash, New(key, value))
	} else if old.Value() != value {
		t.preserve(hash, old, true)
		r := New(key, value)
		t.index.Replace(hash, old, r)
		t.recordBytes += r.size() - old.size()
	}
	return old == nil
}

// Take removes the record of key and returns it, or nil.
func (t *Table) Take(key string) *Record {
	r, hash := t.Find(key)
	if r != nil {
		t.preserve(hash, r, true)
		t.index.Delete(hash, r)
		t.recordBytes -= r.size()
	}
	return r
}

// Scan walks buckets until it has count records, or has seen ten times as many
// buckets.
func (t *Table) Scan(cursor uint64, count int) (found []*Record, next uint64) {
	count = min(max(count, 1), t.Len()+1, math.MaxInt/10)
	found = make([]*Record, 0, count+8)
	for range 10 * count {
		found, cursor = t.index.Scan(found, cursor)
		if cursor == 0 || len(found) >= count {
			break
		}
	}
	return found, cursor
}

// Pick is pick.Ranks for records.
func (t *Table) Pick(one *[1]*Record, count int) ([]*Record, error) {
	if count == 1 && t.Len() > 0 {
		one[0] = t.index.Random()
		return one[:], nil
	}
	return pick.Pool[*Record]{Len: t.Len(), All: t.All(), Draw: t.index.Random}.Pick(count)
}

// Check returns the first broken invariant, or nil.
func (t *Table) Check() error {
	total := 0
	for r := range t.All() {
		if found, _ := t.Find(r.Key()); found != r {
			return fmt.Errorf("key %q is misplaced or repeated", r.Key())
		}
		total += r.size()
	}
	if total != t.recordBytes {
		return fmt.Errorf("records take %d bytes, counted as %d", total, t.recordBytes)
	}
	return nil
}

// A Part says what a bulk read returns of each field.
type Part uint8

// The parts.
const (
	Keys Part = 1 << iota
	Values
	Pairs = Keys | Values
)

// Width returns the number of strings for each field.
func (p Part) Width() int { return int(p&Keys + p>>1) }

func (p Part) appendRecord(dst []string, r *Record) []string {
	if p&Keys != 0 {
		dst = append(dst, r.Key())
	}
	if p&Values != 0 {
		dst = append(dst, r.Value())
	}
	return dst
}

// OfRecords returns this part of each record.
func (p Part) OfRecords(records []*Record) []string {
	out := make([]string, 0, len(records)*p.Width())
	for _, r := range records {
		out = p.appendRecord(out, r)
	}
	return out
}

// OfTable returns this part of each record in t.
func (p Part) OfTable(t *Table) []string {
	out := make([]string, 0, t.Len()*p.Width())
	for r := range t.All() {
		out = p.appendRecord(out, r)
	}
	return out
}

// Append collects a record for Load, with left more to come. It grows the slice
// in fewer steps than append, yet never far beyond what has arrived.
func Append(records []*Record, r *Record, left int) []*Record {
	if len(records) == cap(records) {
		records = slices.Grow(records, 1+min(left, 3*len(records)))
	}
	return append(records, r)
}
