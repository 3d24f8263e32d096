package search

import (
	"errors"
	"iter"
	"slices"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/pack"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types/hash"
)

// A Hit is a hash that matches, with the fields that Options asked for. Later
// writes do not change it.
type Hit struct {
	Key string
	// Score is the BM25 score of the query's words. In a search that is sorted by a
	// Place, it is the distance in metres.
	Score float64

	fields string // names and values in turn, as the entries of a listpack
}

// Get returns the value of one of the hit's fields, or "".
func (h Hit) Get(field string) string {
	b := view.Bytes(h.fields)
	for at := 0; at < len(b); at = pack.Next(b, at) {
		var name pack.Value
		name, at = pack.Read(b, at)
		if name.View() == field {
			v, _ := pack.Read(b, at)
			return v.View()
		}
	}
	return ""
}

// All yields the hit's fields and their values. Those that the hash lacks are left out.
func (h Hit) All() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		var name, v pack.Value
		for b, at := view.Bytes(h.fields), 0; at < len(b); {
			name, at = pack.Read(b, at)
			v, at = pack.Read(b, at)
			if !yield(name.View(), v.View()) {
				return
			}
		}
	}
}

// Len returns the number of the hit's fields.
func (h Hit) Len() int { return pack.Count(view.Bytes(h.fields)) / 2 }

// A largeHit is one whose hash changes in place, so that only the store may read it.
type largeHit struct {
	at   int
	kept *kept
}

// hits returns those of r.chosen. If any fields are wanted, that of a flat hash has
// them all, and the others are left in r.large.
func (r *run) hits(opts *Options) []Hit {
	empty(&r.large)
	hits, withFields := opts.Reuse, opts.AllFields || len(opts.Fields) > 0
	if cap(hits) < len(r.chosen) {
		hits = make([]Hit, len(r.chosen))
	}
	hits = hits[:len(r.chosen)]
	for i, id := range r.chosen { // a short loop, so that its cache misses overlap
		hits[i] = Hit{Key: r.entries.at(id).Name()}
	}
	if !withFields {
		return hits
	}
	for i, id := range r.chosen {
		e := r.entries.at(id)
		if fields, flat := hash.FlatFields(e); flat {
			hits[i].fields = fields
			r.scope.Use(e)
		} else {
			r.large = append(r.large, largeHit{i, r.kept.at(id)})
		}
	}
	return hits
}

// fetch reads the fields of the large hits, and leaves the others with just those wanted.
func (r *run) fetch(hits []Hit, opts *Options) (err error) {
	var copies []byte
	large, values := r.large, make([]value, len(opts.Fields))
	for i := range hits {
		start := len(copies)
		switch {
		case len(large) > 0 && large[0].at == i:
			if copies, err = r.appendLarge(copies, hits[i].Key, large[0].kept, opts); err != nil {
				return err
			}
			large = large[1:]
		case opts.AllFields:
			continue
		default:
			hash.PickFlat(values, hits[i].fields, opts.Fields)
			for j, v := range values {
				if v.Found {
					copies = appendField(copies, opts.Fields[j], v.Value)
				}
			}
		}
		hits[i].fields = view.String(copies[start:])
		if i == 0 { // the others are likely to be of its size
			copies = make([]byte, 0, min(int64(len(copies))*int64(len(hits)), maxShared))
		} else if len(copies) >= maxShared {
			copies = nil
		}
	}
	return nil
}

// maxShared is about the most memory that the fields of one hit share with others.
const maxShared = 16 << 10

func appendField(b []byte, field string, v pack.Value) []byte {
	name, at := pack.Parse(field), len(b)
	b = append(b, make([]byte, name.Size()+v.Size())...)
	at += pack.Put(b[at:], name)
	pack.Put(b[at:], v)
	return b
}

// appendLarge fails if the hash no longer has the values with which it matched.
func (r *run) appendLarge(b []byte, key string, matched *kept, opts *Options) ([]byte, error) {
	read := func(e *keyspace.Entry) ([]byte, error) {
		if e == nil || e.Kind() != hash.Kind {
			return nil, errStale
		}
		h, _ := hash.Reader.Of(e) // it is a hash
		for i, name := range r.index.names {
			if text, ok := h.Get(name); matched.values[i] != (value{Value: pack.Parse(text), Found: ok}) {
				return nil, errStale
			}
		}
		if opts.AllFields {
			for pair := range slices.Chunk(h.Pairs(), 2) {
				b = appendField(b, pair[0], pack.Parse(pair[1]))
			}
			return b, nil
		}
		for _, name := range opts.Fields {
			if text, ok := h.Get(name); ok {
				b = appendField(b, name, pack.Parse(text))
			}
		}
		return b, nil
	}
	fields, err := r.scope.View(key, read)
	if errors.Is(err, inred.ErrDeadlock) { // the caller's transaction holds it
		return r.scope.ViewCommitted(&r.index.hook, key, read)
	}
	return fields, err
}
