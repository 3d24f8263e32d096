package search

import (
	"strings"

	"github.com/inred-go/inred/dict"
	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/hashing"
)

var seed = hashing.NewSeed()

// A term is a tag or a word, with the hashes that have it.
type term struct {
	text    string
	ids     set
	repeats map[uint32]uint32 // how often a word comes again in a hash, if at all
}

func (t *term) size() int {
	const mapBytes, perRepeat = 128, 16
	size := alloc.Of[term]() + alloc.Bytes(len(t.text)) + t.ids.size()
	if t.repeats != nil {
		size += mapBytes + perRepeat*len(t.repeats)
	}
	return size
}

// terms are those of one field. Each is in some hash.
type terms struct {
	table dict.Table[term]
	bytes int // of the terms themselves
}

func (ts *terms) init() { ts.table.Init(func(t *term) uint64 { return seed.String(t.text) }) }

func (ts *terms) size() int { return ts.table.Size() + ts.bytes }

func (ts *terms) find(code uint64, text string) *term {
	return ts.table.Find(code, func(t *term) bool { return t.text == text })
}

func (ts *terms) create(code uint64, text string) *term {
	t := &term{text: strings.Clone(text)}
	ts.table.Insert(code, t)
	ts.bytes += t.size()
	return t
}

// add notes that a hash has a term, and if counted is set, how often.
func (ts *terms) add(t *term, id uint32, counted bool) {
	ts.bytes -= t.size()
	if !t.ids.add(id) && counted {
		if t.repeats == nil {
			t.repeats = map[uint32]uint32{}
		}
		t.repeats[id]++
	}
	ts.bytes += t.size()
}

// remove takes a hash from a term, and reports whether that was the term's end.
func (ts *terms) remove(code uint64, text string, id uint32) (ended bool) {
	t := ts.find(code, text)
	if t == nil { // the hash had it twice
		return false
	}
	ts.bytes -= t.size()
	t.ids.remove(id)
	if t.ids.len() == 0 {
		return ts.table.Delete(code, t)
	}
	delete(t.repeats, id)
	if len(t.repeats) == 0 {
		t.repeats = nil
	}
	ts.bytes += t.size()
	return false
}
