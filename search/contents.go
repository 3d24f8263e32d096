package search

import (
	"math"
	"slices"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types/hash"
)

type value = hash.Picked

// A record is a hash as a commit left it.
type record struct {
	entry *keyspace.Entry // nil if the key is no hash
	// kept has the indexed values of a hash that changes in place. Those of a flat
	// one are read from its entry.
	kept *kept
}

type kept struct {
	values []value
	size   int
}

func recordOf(e *keyspace.Entry, names []string) record {
	if e == nil || e.Kind() != hash.Kind {
		return record{}
	}
	if _, flat := e.Flat(hash.Kind); flat {
		return record{entry: e}
	}
	h, values := e.Object().(*hash.Hash), make([]value, len(names))
	h.Pick(values, names)
	size := alloc.Of[kept]() + alloc.Slice(values)
	if h.Packed() != nil { // any other shares its strings
		for _, v := range values {
			size += alloc.Bytes(len(v.Str))
		}
	}
	return record{e, &kept{values, size}}
}

// bytes is at least the length of the indexed values.
func (r record) bytes() (n int) {
	if r.kept == nil {
		if r.entry != nil {
			n = r.entry.Size()
		}
		return n
	}
	for _, v := range r.kept.values {
		n += len(v.Str)
	}
	return n + r.kept.size
}

// pick puts the values of the fields that start at first in dst.
func (r record) pick(dst []value, names []string, first int) {
	if r.kept != nil {
		copy(dst, r.kept.values[first:])
		return
	}
	fields, _ := hash.FlatFields(r.entry)
	hash.PickFlat(dst, fields, names[first:first+len(dst)])
}

// A change is a key's new state. It does not depend on the key's lock.
type change struct {
	name string
	record
	deadline, lapse float64 // of the key, and of a field if that is earlier; NaN for none
}

func changeOf(key keyspace.IndexedKey, names []string) change {
	c := change{key.Name, recordOf(key.Entry, names), math.NaN(), math.NaN()}
	if c.entry == nil {
		return c
	}
	deadline, due := key.Deadline, key.Due()
	if deadline != 0 {
		c.deadline = float64(deadline)
	}
	if due != deadline && due != math.MaxInt64 {
		c.lapse = float64(due)
	}
	return c
}

// A field has the structure that suits its kind.
type field struct {
	Field
	of      *contents
	at      int // among the schema's fields
	tags    *tags
	text    *text
	numbers *numbers
}

// valueOf returns the field's value in a hash.
func (f *field) valueOf(id uint32) value {
	var v [1]value
	f.of.record(id).pick(v[:], f.of.names, f.at)
	return v[0]
}

func (f *field) size() int {
	switch {
	case f.tags != nil:
		return alloc.Of[tags]() + f.tags.size()
	case f.text != nil:
		return alloc.Of[text]() + f.text.size()
	}
	return alloc.Of[numbers]() + f.numbers.size()
}

// contents are the structures of an index. They take no lock and read no clock.
type contents struct {
	names  []string // of the fields, in the hashes
	fields []field

	byName    idTable
	entries   column[*keyspace.Entry]
	kept      column[*kept]
	keptBytes int
	ids       uint32   // that have been given out
	free      []uint32 // of those

	live, unparsed    set
	deadlines, lapses numbers

	// Scratch space for apply, by field.
	old, next []value
	parsed    []float64
}

func newContents(schema *Schema, names []string) *contents {
	n := len(names)
	c := &contents{names: names, fields: make([]field, n), old: make([]value, n), next: make([]value, n), parsed: make([]float64, n)}
	for i := range c.fields {
		f := &c.fields[i]
		f.Field, f.of, f.at = schema.Fields[i], c, i
		switch f.Kind {
		case Tag:
			f.tags = &tags{field: f}
			f.tags.init()
		case Text:
			f.text = new(text)
			f.text.init()
		default:
			f.numbers = new(numbers)
		}
	}
	return c
}

// size returns the heap that the contents hold, or zero if they are empty.
func (c *contents) size() int {
	if c.byName.len == 0 {
		return 0
	}
	size := alloc.Of[contents]() + c.byName.size + c.entries.size(alloc.Pointers) + c.kept.size(alloc.Pointers) + c.keptBytes +
		alloc.Bytes(4*cap(c.free)) + c.live.size() + c.unparsed.size() + c.deadlines.size() + c.lapses.size()
	for i := range c.fields {
		size += c.fields[i].size()
	}
	return size
}

func (c *contents) record(id uint32) record { return record{c.entries.at(id), c.kept.at(id)} }

func (c *contents) name(id uint32) string { return c.entries.at(id).Name() }

func (c *contents) newID() uint32 {
	if n := len(c.free); n > 0 {
		id := c.free[n-1]
		c.free = c.free[:n-1]
		if len(c.free) < cap(c.free)/4 {
			c.free = slices.Clone(c.free)
		}
		return id
	}
	c.ids++
	return c.ids - 1
}

// apply brings a key up to date. It touches only the fields whose values differ.
func (c *contents) apply(ch *change) {
	code := seed.String(ch.name)
	id, known := c.byName.find(code, func(id uint32) bool { return c.name(id) == ch.name })
	var from, to *set // the id's set before and after
	switch {
	case known && c.unparsed.has(id):
		from = &c.unparsed
	case known:
		from = &c.live
		c.record(id).pick(c.old, c.names, 0)
	case ch.entry == nil:
		return
	default:
		id = c.newID()
		c.byName.add(code, id)
	}
	if ch.entry == nil {
		c.byName.remove(code, id)
		c.free = append(c.free, id)
	} else {
		ch.pick(c.next, c.names, 0)
		to = &c.live
		if !c.parse() {
			to = &c.unparsed
			clear(c.next)
		}
	}
	c.changeFields(id)
	if from != to && from != nil {
		from.remove(id)
	}
	if from != to && to != nil {
		to.add(id)
	}
	c.keep(id, ch)
}

// parse works out the numbers that have changed, and reports whether all are sound.
func (c *contents) parse() bool {
	for i, v := range c.next {
		if f := &c.fields[i]; f.numbers != nil && v.Found && v != c.old[i] {
			c.parsed[i] = numberOf(f.Kind, v)
			if math.IsNaN(c.parsed[i]) {
				return false
			}
		}
	}
	return true
}

// changeFields goes from the old values to the next, and clears both.
func (c *contents) changeFields(id uint32) {
	for i, v := range c.next {
		switch f := &c.fields[i]; {
		case v == c.old[i]:
		case f.tags != nil:
			f.tags.change(id, c.old[i], v)
		case f.text != nil:
			f.text.change(id, c.old[i], v)
		case v.Found:
			f.numbers.put(id, c.parsed[i])
		default:
			f.numbers.put(id, math.NaN())
		}
	}
	clear(c.old)
	clear(c.next)
}

func (c *contents) keep(id uint32, ch *change) {
	if old := c.kept.at(id); old != nil {
		c.keptBytes -= old.size
	}
	if ch.kept != nil {
		c.keptBytes += ch.kept.size
	}
	c.entries.put(id, ch.entry)
	c.kept.put(id, ch.kept)
	c.deadlines.put(id, ch.deadline)
	c.lapses.put(id, ch.lapse)
}

// fault returns the first field of an unparsed hash that does not parse.
func (c *contents) fault(id uint32) string {
	i := slices.IndexFunc(c.fields, func(f field) bool {
		v := f.valueOf(id)
		return f.numbers != nil && v.Found && math.IsNaN(numberOf(f.Kind, v))
	})
	return c.names[i]
}
