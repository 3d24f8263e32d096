package object

import (
	"iter"

	"github.com/inred-go/inred/internal/base/pack"
	"github.com/inred-go/inred/ziplist"
)

// All yields the fields and their values. The loop must not change the hash.
func (h *Hash) All() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		if t := h.table(); t != nil {
			for r := range t.All() {
				if !yield(r.key(), r.value()) {
					return
				}
			}
			return
		}
		arena := make(textArena, 0, h.packed.EncodedLen())
		for field, value := range h.packed.Pairs() {
			if !yield(arena.keep(field), arena.keep(value)) {
				return
			}
		}
	}
}

// Fields returns all fields (HKEYS).
func (h *Hash) Fields() []string { return h.list(keyPart) }

// Values returns all values, in the order of Fields (HVALS).
func (h *Hash) Values() []string { return h.list(valuePart) }

// Pairs returns all fields and values in turn (HGETALL).
func (h *Hash) Pairs() []string { return h.list(bothParts) }

func (h *Hash) list(p part) []string {
	if t := h.table(); t != nil {
		return p.ofTable(t)
	}
	b := entriesOf(&h.packed)
	switch {
	case p == bothParts:
		return packedStrings(&h.packed)
	case p == valuePart && len(b) > 0:
		b = b[pack.Next(b, 0):]
	}
	return unpack(b, h.Len(), 2)
}

// GetMany returns the value of each field, and whether it exists (HMGET).
func (h *Hash) GetMany(fields []string) (values []string, found []bool) {
	values, found = make([]string, len(fields)), make([]bool, len(fields))
	if t := h.table(); t != nil {
		t.findEach(fields, func(i int, r *record) { values[i], found[i] = r.value(), true })
		return values, found
	}
	n := max(h.Len(), 1)
	arena := make(textArena, 0, h.packed.EncodedLen()/n*min(len(fields), n))
	for i, field := range fields {
		if c := h.findPacked(field); c != ziplist.End {
			values[i], found[i] = arena.keep(h.packedValue(c)), true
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
		records, next := t.scan(cursor, count)
		return bothParts.ofRecords(records), next
	}
	return h.Pairs(), 0
}

// Random returns up to count distinct fields or, if count is negative, exactly
// -count that may repeat (HRANDFIELD). With values, each follows its field.
func (h *Hash) Random(count int, withValues bool) ([]string, error) {
	p := keyPart
	if withValues {
		p = bothParts
	}
	if t := h.table(); t != nil {
		records, err := t.pick(new([1]*record), count)
		return p.ofRecords(records), err
	}
	picks, err := pickRanks(new([1]int), h.Len(), count)
	return pickPacked(&h.packed, picks, 2, p.width()), err
}
