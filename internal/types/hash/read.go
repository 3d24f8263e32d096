package hash

import (
	"iter"

	"github.com/inred-go/inred/internal/base/arena"
	"github.com/inred-go/inred/internal/types/internal/pick"
	"github.com/inred-go/inred/internal/types/internal/record"
	"github.com/inred-go/inred/ziplist"
)

// All yields the fields and their values. The loop must not change the hash.
func (h *Hash) All() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		if t := h.table(); t != nil {
			for r := range t.All() {
				if !yield(r.Key(), r.Value()) {
					return
				}
			}
			return
		}
		copies := arena.Arena{BlockSize: h.packed.Zip().EncodedLen()}
		for field, value := range h.packed.Zip().Pairs() {
			if !yield(h.packed.TextIn(&copies, field), h.packed.TextIn(&copies, value)) {
				return
			}
		}
	}
}

// Fields returns all fields (HKEYS).
func (h *Hash) Fields() []string { return h.list(record.Keys) }

// Values returns all values, in the order of Fields (HVALS).
func (h *Hash) Values() []string { return h.list(record.Values) }

// Pairs returns all fields and values in turn (HGETALL).
func (h *Hash) Pairs() []string { return h.list(record.Pairs) }

func (h *Hash) list(p record.Part) []string {
	if t := h.table(); t != nil {
		return p.OfTable(t)
	}
	switch p {
	case record.Keys:
		return h.packed.Column(0, 2)
	case record.Values:
		return h.packed.Column(1, 2)
	}
	return h.packed.Strings()
}

// GetMany returns the value of each field, and whether it exists (HMGET).
func (h *Hash) GetMany(fields []string) (values []string, found []bool) {
	values, found = make([]string, len(fields)), make([]bool, len(fields))
	if t := h.table(); t != nil {
		t.FindEach(fields, func(i int, r *record.Record) { values[i], found[i] = r.Value(), true })
		return values, found
	}
	n := max(h.Len(), 1)
	copies := arena.Arena{BlockSize: h.packed.Zip().EncodedLen() / n * min(len(fields), n)}
	for i, field := range fields {
		if c := h.findPacked(field); c != ziplist.End {
			values[i], found[i] = h.packed.TextIn(&copies, h.packedValue(c)), true
		}
	}
	return values, found
}

// GetDelete is GetMany that removes each field as it reads it (HGETDEL).
func (h *Hash) GetDelete(fields []string) (values []string, found []bool) {
	values, found = h.GetMany(fields)
	for i, field := range fields {
		if found[i] && h.Delete(field) == 0 {
			values[i], found[i] = "", false
		}
	}
	return values, found
}

// Scan returns about count fields and their values in turn, and the next cursor
// (HSCAN). A scan starts and ends at zero, and returns each field that exists
// throughout. A compact hash comes whole.
func (h *Hash) Scan(cursor uint64, count int) (pairs []string, next uint64) {
	if t := h.table(); t != nil {
		records, next := t.Scan(cursor, count)
		return record.Pairs.OfRecords(records), next
	}
	return h.Pairs(), 0
}

// Random returns up to count distinct fields or, if count is negative, exactly
// -count that may repeat (HRANDFIELD). With values, each follows its field.
func (h *Hash) Random(count int, withValues bool) ([]string, error) {
	p := record.Keys
	if withValues {
		p = record.Pairs
	}
	if t := h.table(); t != nil {
		records, err := t.Pick(new([1]*record.Record), count)
		return p.OfRecords(records), err
	}
	picks, err := pick.Ranks(new([1]int), h.Len(), count)
	return h.packed.Pick(picks, 2, p.Width()), err
}
