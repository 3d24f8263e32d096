package stream

import (
	"iter"

	"github.com/inred-go/inred/internal/base/pack"
	"github.com/inred-go/inred/internal/base/view"
)

// Entry is one record of a stream, copied out of it. The entries of one call
// share their memory, so clone a string that will long outlive the others.
type Entry struct {
	ID ID
	// Fields holds names and values in turn, as they were added.
	Fields []string
}

// Get returns the value of the first field with this name.
func (e Entry) Get(name string) (string, bool) {
	for field, value := range e.All() {
		if field == name {
			return value, true
		}
	}
	return "", false
}

// All yields the name and value of each field.
func (e Entry) All() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for i := 1; i < len(e.Fields) && yield(e.Fields[i-1], e.Fields[i]); {
			i += 2
		}
	}
}

// decode copies rows out of their blocks into three allocations: entries,
// fields and text.
func decode(rows []row) []Entry {
	if len(rows) == 0 {
		return nil
	}
	count, size := measure(rows)
	entries, fields, text := make([]Entry, len(rows)), make([]string, count), make([]byte, 0, size)
	var named *block   // the latest block whose names were copied
	var model []string // the fields of the entry that has them
	for i := range rows {
		r := &rows[i]
		if entries[i].ID = r.id; r.block == nil {
			continue
		}
		n := r.fields()
		own := fields[:n:n]
		entries[i].Fields, fields = own, fields[n:]
		if !r.has(flagSharedNames) {
			text = unpack(own, 1, text, r.block.data()[r.payload:])
			continue
		}
		if r.block == named {
			for j := 0; j < n; j += 2 {
				own[j] = model[j]
			}
		} else {
			named, model = r.block, own
			text = unpack(own, 2, text, named.data()[named.header().names:])
		}
		text = unpack(own[1:], 2, text, r.block.data()[r.payload:])
	}
	return entries
}

// fields returns the length of the entry's Fields.
func (r *row) fields() int {
	if r.has(flagSharedNames) {
		return 2 * int(r.elements)
	}
	return int(r.elements)
}

// measure returns the number of strings in rows and about their size: integers
// can take more room as text.
func measure(rows []row) (count, size int) {
	var named *block
	for i := range rows {
		r := &rows[i]
		if r.block == nil {
			continue
		}
		count += r.fields()
		size += int(r.end - r.payload)
		if r.block != named && r.has(flagSharedNames) {
			named = r.block
			h := named.header()
			size += h.body - h.names
		}
	}
	return count, size
}

// unpack fills every step-th string of dst from the elements in data, copying
// their bytes to text. If text moves, earlier strings keep its old array.
func unpack(dst []string, step int, text, data []byte) []byte {
	for i, at := 0, 0; i < len(dst); i += step {
		from := len(text)
		if short, ok := pack.ReadShort(data, at); ok { // saves a call
			text, at = append(text, short...), at+len(short)+2
		} else {
			var v pack.Value
			v, at = pack.Read(data, at)
			text = v.AppendTo(text)
		}
		dst[i] = view.String(text[from:])
	}
	return text
}
