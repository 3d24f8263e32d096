// Package hash is the hash: fields with values, and deadlines of their own.
package hash

import (
	"fmt"
	"strings"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types/internal/listpack"
	"github.com/inred-go/inred/internal/types/internal/record"
	"github.com/inred-go/inred/ziplist"
)

// Kind describes hashes to the engine.
var Kind = value.Register(value.Kind{
	Name:   "hash",
	Class:  'h',
	Events: strings.Fields("hset hdel hincrby hincrbyfloat hexpire hpersist hexpired"),
	Types: []rdb.Type{
		rdb.TypeHash, rdb.TypeHashZipmap, rdb.TypeHashZiplist, rdb.TypeHashPacked,
		rdb.TypeHashTTLDraft, rdb.TypeHashPackedDraft, rdb.TypeHashTTL, rdb.TypeHashPackedTTL,
	},
	Decode: decode,
	New:    func() value.Object { return new(Hash) },
})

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
	packed listpack.Pairs
	more   *hashMore // nil while the hash is compact and has never used deadlines
}

type hashMore struct {
	table     record.Table
	large     bool
	deadlines *deadlineIndex // nil while no field has one
}

// FromPacked returns a hash that takes over a list of fields and values.
func FromPacked(list *ziplist.List, lim *value.Limits) (*Hash, error) {
	distinct, short := listpack.Validate(list, 2, lim.HashValue)
	if list.Len()%2 != 0 || !distinct {
		return nil, listpack.ErrRepeated
	}
	h := &Hash{packed: listpack.PairsOf(list)}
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
	return h.packed.Zip()
}

// Kind implements [value.Object].
func (h *Hash) Kind() *value.Kind { return Kind }

// Empty implements [value.Collection].
func (h *Hash) Empty() bool { return h.Len() == 0 }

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
		size += alloc.Of[hashMore]() + m.table.Size() + m.deadlines.size()
	}
	return size
}

// Clone returns a copy, with the same deadlines.
func (h *Hash) Clone() value.Object {
	c := &Hash{packed: h.packed.Clone()}
	if m := h.more; m != nil {
		c.more = &hashMore{large: m.large, deadlines: m.deadlines.clone()}
		if m.large {
			c.more.table.Share(&m.table)
		}
	}
	return c
}

// Len returns the number of fields.
func (h *Hash) Len() int {
	if t := h.table(); t != nil {
		return t.Len()
	}
	return h.packed.Len()
}

// Get returns the value of a field. Only a compact hash that is no view copies it.
func (h *Hash) Get(field string) (string, bool) {
	if t := h.table(); t != nil {
		if r, _ := t.Find(field); r != nil {
			return r.Value(), true
		}
	} else if c := h.findPacked(field); c != ziplist.End {
		return h.packed.Text(h.packedValue(c)), true
	}
	return "", false
}

// Contains reports whether the field exists.
func (h *Hash) Contains(field string) bool {
	if t := h.table(); t != nil {
		r, _ := t.Find(field)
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
func (h *Hash) Set(field, value string, lim *value.Limits) bool {
	h.dropDeadline(field)
	return h.put(field, value, lim)
}

// SetPairs is Set for fields and values in turn (HSET). It returns the number
// of new fields.
func (h *Hash) SetPairs(pairs []string, lim *value.Limits) (added int) {
	h.prepare(pairs, lim)
	if n := len(pairs) / 2; n > 1 && h.table() == nil && h.Len() == 0 {
		if list, ok := listpack.Of(pairs[:2*n], lim.HashValue); !ok {
			h.enlarge(n)
		} else if !listpack.HasRepeats(&list, 2) {
			h.packed = listpack.PairsOf(&list)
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
func (h *Hash) Add(field, value string, lim *value.Limits) bool {
	return !h.Contains(field) && h.put(field, value, lim)
}

// Delete removes fields, and returns how many existed.
func (h *Hash) Delete(fields ...string) (deleted int) {
	for _, field := range fields {
		if t := h.table(); t != nil {
			if t.Take(field) == nil {
				continue
			}
		} else if c, rank := h.packed.Find(field); c != ziplist.End {
			h.packed.Delete(c, rank, 1)
		} else {
			continue
		}
		h.dropDeadline(field)
		deleted++
	}
	return deleted
}

// table returns the large form, or nil.
func (h *Hash) table() *record.Table {
	if h.more == nil || !h.more.large {
		return nil
	}
	return &h.more.table
}

func (h *Hash) findPacked(field string) ziplist.Cursor {
	at, _ := h.packed.Find(field)
	return at
}

func (h *Hash) packedValue(field ziplist.Cursor) ziplist.Value {
	return h.packed.Zip().At(h.packed.Zip().Next(field))
}

// prepare converts ahead of a write of many pairs, as Redis does: by how many
// are given, not by how many are new.
func (h *Hash) prepare(pairs []string, lim *value.Limits) {
	if n := len(pairs) / 2; h.table() == nil && n > lim.HashEntries {
		h.enlarge(n)
	}
}

// put is Set without a change of deadline.
func (h *Hash) put(field, value string, lim *value.Limits) bool {
	if h.table() == nil {
		if max(len(field), len(value)) <= lim.HashValue && len(field)+len(value) <= listpack.MaxBytes-h.packed.Zip().EncodedLen() {
			if c, rank := h.packed.Find(field); c != ziplist.End {
				h.packed.SetValue(c, rank, ziplist.String(value))
				return false
			}
			if n := h.packed.Len(); n < lim.HashEntries {
				h.packed.Insert(ziplist.End, n, ziplist.String(field), ziplist.String(value))
				return true
			}
		}
		h.enlarge(h.Len() + 1)
	}
	return h.more.table.Put(field, value)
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
	h.more.table.Init(n)
	for field, value := range h.packed.Zip().Pairs() {
		h.more.table.Put(field.View(), value.View())
	}
	h.packed = listpack.Pairs{}
}

// check returns the first broken invariant, or nil.
func (h *Hash) check() error {
	if err := h.packed.Check(); err != nil {
		return fmt.Errorf("invariant 1: %w", err)
	}
	if n := h.packed.Len(); n > 0 && h.table() != nil {
		return fmt.Errorf("invariant 1: %d packed fields in a %s", n, h.Encoding())
	}
	if t := h.table(); t != nil {
		if err := t.Check(); err != nil {
			return fmt.Errorf("invariant 1: %w", err)
		}
	}
	if err := h.deadlines().check(h.Contains); err != nil {
		return fmt.Errorf("invariant 2: %w", err)
	}
	return nil
}
