package object

import (
	"errors"
	"fmt"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/ziplist"
)

// ErrRepeated reports decoded data that has a field or a member twice, or a
// field without a value.
var ErrRepeated = errors.New("repeated or unpaired element")

// Hash maps fields to values. The zero value is empty.
//
// A small hash is a ziplist of fields and values in turn. Past its limits it
// becomes a table of records, and stays one. Deadlines lie in an index beside
// either, so the order of fields does not depend on them.
//
// Invariants:
//
//  1. Fields are distinct, and all in the ziplist or all in the table.
//  2. Each field with a deadline is in the hash.
//
// Methods do not look at the time: call Expire before any other.
type Hash struct {
	packed ziplist.List
	more   *hashMore // nil while the hash is compact and has never used deadlines
}

type hashMore struct {
	table     recordTable
	large     bool
	deadlines *deadlineIndex // nil while no field has one
}

// NewHash returns an empty hash that is ready for n fields.
func NewHash(n int, lim *Limits) *Hash {
	h := new(Hash)
	if n > lim.HashEntries {
		h.enlarge(n)
	}
	return h
}

// HashFromPacked returns a hash that takes over a list of fields and values.
func HashFromPacked(list ziplist.List, lim *Limits) (*Hash, error) {
	distinct, short := survey(&list, 2, lim.HashValue)
	if list.Len()%2 != 0 || !distinct {
		return nil, ErrRepeated
	}
	h := &Hash{packed: list}
	if n := h.Len(); n > lim.HashEntries || !short {
		h.enlarge(n)
	}
	return h, nil
}

// Packed returns the fields and values of a compact hash, to be read only, or
// nil. Deadlines are not in it.
func (h *Hash) Packed() *ziplist.List {
	if h.table() != nil {
		return nil
	}
	return &h.packed
}

// Type returns TypeHash.
func (h *Hash) Type() Type { return TypeHash }

// Encoding returns "listpack", "listpackex" or "hashtable".
func (h *Hash) Encoding() string {
	switch {
	case h.more == nil:
		return "listpack"
	case h.more.large:
		return "hashtable"
	}
	return "listpackex"
}

// Size returns the heap that the hash holds.
func (h *Hash) Size() int {
	size := alloc.Of[Hash]() + h.packed.Size()
	if m := h.more; m != nil {
		size += alloc.Of[hashMore]() + m.table.size() + m.deadlines.size()
	}
	return size
}

// Clone returns a copy, with the same deadlines.
func (h *Hash) Clone() Object {
	c := &Hash{packed: *h.packed.Clone()}
	if m := h.more; m != nil {
		c.more = &hashMore{large: m.large, deadlines: m.deadlines.clone()}
		if m.large {
			c.more.table.share(&m.table)
		}
	}
	return c
}

// Len returns the number of fields.
func (h *Hash) Len() int {
	if t := h.table(); t != nil {
		return t.Len()
	}
	return h.packed.Len() / 2
}

// Get returns the value of a field. Only a compact hash copies it.
func (h *Hash) Get(field string) (string, bool) {
	if t := h.table(); t != nil {
		if r, _ := t.find(field); r != nil {
			return r.value(), true
		}
	} else if c := h.findPacked(field); c != ziplist.End {
		return h.packedValue(c).String(), true
	}
	return "", false
}

// Contains reports whether the field exists.
func (h *Hash) Contains(field string) bool {
	if t := h.table(); t != nil {
		r, _ := t.find(field)
		return r != nil
	}
	return h.findPacked(field) != ziplist.End
}

// StrLen returns the length of a field's value, or 0.
func (h *Hash) StrLen(field string) int {
	if h.table() != nil {
		value, _ := h.Get(field)
		return len(value)
	}
	if c := h.findPacked(field); c != ziplist.End {
		return h.packedValue(c).Len()
	}
	return 0
}

// Set gives a field a value and no deadline, and reports whether it is new.
func (h *Hash) Set(field, value string, lim *Limits) bool {
	h.dropDeadline(field)
	return h.put(field, value, lim)
}

// SetPairs is Set for fields and values in turn (HSET). It returns the number
// of new fields.
func (h *Hash) SetPairs(pairs []string, lim *Limits) (added int) {
	h.prepare(pairs, lim)
	if n := len(pairs) / 2; n > 1 && h.table() == nil && h.Len() == 0 {
		if list, ok := packAll(pairs[:2*n], lim.HashValue); !ok {
			h.enlarge(n)
		} else if !hasRepeats(&list, 2) {
			h.packed = list
			return n
		}
	}
	for i := 0; i+1 < len(pairs); i += 2 {
		if h.Set(pairs[i], pairs[i+1], lim) {
			added++
		}
	}
	return added
}

// Add is Set if the field is new, and does nothing otherwise (HSETNX).
func (h *Hash) Add(field, value string, lim *Limits) bool {
	return !h.Contains(field) && h.put(field, value, lim)
}

// Delete removes fields, and returns how many existed.
func (h *Hash) Delete(fields ...string) (deleted int) {
	for _, field := range fields {
		if t := h.table(); t != nil {
			if t.take(field) == nil {
				continue
			}
		} else if c := h.findPacked(field); c != ziplist.End {
			h.packed.Delete(c, 2)
		} else {
			continue
		}
		h.dropDeadline(field)
		deleted++
	}
	return deleted
}

// table returns the large form, or nil.
func (h *Hash) table() *recordTable {
	if h.more == nil || !h.more.large {
		return nil
	}
	return &h.more.table
}

func (h *Hash) findPacked(field string) ziplist.Cursor {
	return h.packed.Find(ziplist.String(field), 2)
}

func (h *Hash) packedValue(field ziplist.Cursor) ziplist.Value {
	return h.packed.At(h.packed.Next(field))
}

// prepare converts ahead of a write of many pairs, as Redis does: by how many
// are given, not by how many are new.
func (h *Hash) prepare(pairs []string, lim *Limits) {
	if n := len(pairs) / 2; h.table() == nil && n > lim.HashEntries {
		h.enlarge(n)
	}
}

// put is Set without a change of deadline.
func (h *Hash) put(field, value string, lim *Limits) bool {
	if h.table() == nil {
		if max(len(field), len(value)) <= lim.HashValue && len(field)+len(value) <= maxPackedBytes-h.packed.EncodedLen() {
			if c := h.findPacked(field); c != ziplist.End {
				h.packed.Replace(h.packed.Next(c), ziplist.String(value))
				return false
			}
			if h.Len() < lim.HashEntries {
				h.packed.Append(ziplist.String(field), ziplist.String(value))
				return true
			}
		}
		h.enlarge(h.Len() + 1)
	}
	return h.more.table.put(field, value)
}

func (h *Hash) extend() {
	if h.more == nil {
		h.more = new(hashMore)
	}
}

// enlarge moves the fields to a table with room for n.
func (h *Hash) enlarge(n int) {
	h.extend()
	h.more.large = true
	h.more.table.init(n)
	for field, value := range h.packed.Pairs() {
		h.more.table.put(field.View(), value.View())
	}
	h.packed.Clear()
}

// check returns the first broken invariant, or nil.
func (h *Hash) check() error {
	if n := h.packed.Len(); n%2 != 0 || hasRepeats(&h.packed, 2) || n > 0 && h.table() != nil {
		return fmt.Errorf("invariant 1: %d packed elements in a %s", n, h.Encoding())
	}
	if t := h.table(); t != nil {
		if err := t.check(); err != nil {
			return fmt.Errorf("invariant 1: %w", err)
		}
	}
	if err := h.deadlines().check(h.Contains); err != nil {
		return fmt.Errorf("invariant 2: %w", err)
	}
	return nil
}
