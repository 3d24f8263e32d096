package object

import (
	"fmt"
	"math"
	"slices"

	"github.com/inred-go/inred/dict"
	"github.com/inred-go/inred/internal/base/hashing"
)

// One seed serves all tables, so that a cursor outlives a copy of its table.
var recordSeed = hashing.NewSeed()

func hashKey(key string) uint64 { return recordSeed.String(key) }

func hashRecord(r *record) uint64 { return hashKey(r.key()) }

// A recordTable is the large form of a hash or a set. Call init first.
type recordTable struct {
	dict.Table[record]
	recordBytes int
}

// init makes t empty, with room for n records.
func (t *recordTable) init(n int) {
	t.Init(hashRecord)
	t.Grow(n)
}

func (t *recordTable) size() int { return t.Size() + t.recordBytes }

// share makes t a table of the very records that src has.
func (t *recordTable) share(src *recordTable) {
	t.CopyFrom(&src.Table)
	t.recordBytes = src.recordBytes
}

func (t *recordTable) find(key string) (r *record, hash uint64) {
	hash = hashKey(key)
	if r = t.Seek(hash).Load(); r == nil || r.key() == key {
		return r, hash
	}
	return t.findHashed(hash, key), hash
}

func (t *recordTable) findHashed(hash uint64, key string) *record {
	return t.Find(hash, func(r *record) bool { return r.key() == key })
}

// lookupBatch is how many lookups wait for memory together.
const lookupBatch = 32

// findEach calls found with the index and the record of each key that has one.
// It fetches all the buckets of a batch, and then all the records, so that the
// cache misses overlap.
func (t *recordTable) findEach(keys []string, found func(int, *record)) {
	var hashes [lookupBatch]uint64
	var likely [lookupBatch]*record
	for start := 0; start < len(keys); start += lookupBatch {
		batch := keys[start:min(start+lookupBatch, len(keys))]
		for i, key := range batch {
			hashes[i] = hashKey(key)
			t.Home(hashes[i]).Load()
		}
		for i := range batch {
			if likely[i] = t.First(hashes[i]); likely[i] != nil {
				likely[i].prefetch()
			}
		}
		for i, key := range batch {
			r := likely[i]
			if r != nil && r.key() != key {
				r, _ = t.find(key)
			}
			if r != nil {
				found(start+i, r)
			}
		}
	}
}

// add inserts a record whose key is new.
func (t *recordTable) add(hash uint64, r *record) {
	t.Insert(hash, r)
	t.recordBytes += r.size()
}

// addAll inserts records, and reports false at one whose key is not new. It
// fetches the buckets of a batch first, as findEach does.
func (t *recordTable) addAll(records []*record) bool {
	var hashes [lookupBatch]uint64
	for batch := range slices.Chunk(records, lookupBatch) {
		for i, r := range batch {
			hashes[i] = hashRecord(r)
			t.Home(hashes[i]).Load()
		}
		for i, r := range batch {
			if t.Seek(hashes[i]).Load() != nil && t.findHashed(hashes[i], r.key()) != nil {
				return false
			}
			t.add(hashes[i], r)
		}
	}
	return true
}

// put gives key a value, and reports whether the key is new.
func (t *recordTable) put(key, value string) bool {
	old, hash := t.find(key)
	if old == nil {
		t.add(hash, newRecord(key, value))
	} else if old.value() != value {
		r := newRecord(key, value)
		t.Replace(hash, old, r)
		t.recordBytes += r.size() - old.size()
	}
	return old == nil
}

// take removes the record of key and returns it, or nil.
func (t *recordTable) take(key string) *record {
	r, hash := t.find(key)
	if r != nil {
		t.Delete(hash, r)
		t.recordBytes -= r.size()
	}
	return r
}

// scan walks buckets until it has count records, or has seen ten times as many
// buckets.
func (t *recordTable) scan(cursor uint64, count int) (found []*record, next uint64) {
	count = min(max(count, 1), t.Len()+1, math.MaxInt/10)
	found = make([]*record, 0, count+8)
	for range 10 * count {
		if found, cursor = t.Scan(found, cursor); cursor == 0 || len(found) >= count {
			break
		}
	}
	return found, cursor
}

// pick is pickRanks for records.
func (t *recordTable) pick(one *[1]*record, count int) ([]*record, error) {
	if count == 1 && t.Len() > 0 {
		one[0] = t.Random()
		return one[:], nil
	}
	return pool[*record]{t.Len(), t.All(), t.Random}.pick(count)
}

func (t *recordTable) check() error {
	total := 0
	for r := range t.All() {
		if found, _ := t.find(r.key()); found != r {
			return fmt.Errorf("key %q is misplaced or repeated", r.key())
		}
		total += r.size()
	}
	if total != t.recordBytes {
		return fmt.Errorf("records take %d bytes, counted as %d", total, t.recordBytes)
	}
	return nil
}

// A part says what a bulk read returns of each field.
type part uint8

const (
	keyPart part = 1 << iota
	valuePart
	bothParts = keyPart | valuePart
)

// width returns the number of strings for each field.
func (p part) width() int { return int(p&keyPart + p>>1) }

func (p part) appendRecord(dst []string, r *record) []string {
	if p&keyPart != 0 {
		dst = append(dst, r.key())
	}
	if p&valuePart != 0 {
		dst = append(dst, r.value())
	}
	return dst
}

func (p part) ofRecords(records []*record) []string {
	out := make([]string, 0, len(records)*p.width())
	for _, r := range records {
		out = p.appendRecord(out, r)
	}
	return out
}

func (p part) ofTable(t *recordTable) []string {
	out := make([]string, 0, t.Len()*p.width())
	for r := range t.All() {
		out = p.appendRecord(out, r)
	}
	return out
}
