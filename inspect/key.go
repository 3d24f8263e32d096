package inspect

import (
	"iter"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/types/hash"
	"github.com/inred-go/inred/internal/types/list"
	"github.com/inred-go/inred/internal/types/set"
	"github.com/inred-go/inred/internal/types/streams"
	"github.com/inred-go/inred/internal/types/zset"
)

const forever time.Duration = math.MaxInt64

// A Key describes one key.
type Key struct {
	Name  Name
	Type  inred.Type
	Bytes int64
	// TTL is zero if the key does not expire.
	TTL time.Duration

	// Encoding and Len come only from Find. Len counts a string's bytes or a
	// collection's elements, and is zero for other types.
	Encoding string
	Len      int
	// Value is the value's beginning, from Find with Options.ShowValues: more of it
	// if no other key matched. A cache's value has one only through its Codec.
	Value []Element `json:",omitempty"`
}

// An Element is a string, or a part of a collection, as text like a Name.
type Element struct {
	// Label is a field, an index, a score or an ID, if the type has such.
	Label string
	Text  string
}

// A depth is how much a surveyor tells of a key.
type depth uint8

const (
	brief depth = iota
	described
	withValues
)

// A room is how much of a value is shown.
type room struct{ elements, bytes int }

var glimpse, closeUp = room{3, 60}, room{listed, 2048}

// describe looks at a key in a way that counts as no use of it.
func (k *Key) describe(scope *keyspace.Scope, name string, d depth, r room) error {
	immutable, err := scope.Inspect(name, func(open *keyspace.Key) (value.Object, error) {
		e := open.Entry()
		k.Encoding = e.Encoding()
		o := e.Object()
		if text, err := e.View(); err == nil {
			k.Len = len(text)
			if d == withValues {
				k.Value = []Element{{Text: excerpt(text, r.bytes)}}
			}
			return nil, nil
		}
		if o.Kind().Immutable {
			return o, nil
		}
		if c, ok := o.(interface{ Len() int }); ok {
			k.Len = c.Len()
		}
		if d == withValues {
			k.Value = firstElements(o, r)
		}
		return nil, nil
	})
	// A codec is the user's code, and so runs under no lock.
	if o, ok := immutable.(interface{ Text() (string, error) }); ok && d == withValues {
		if text, err := o.Text(); err == nil {
			k.Value = []Element{{Text: excerpt(text, r.bytes)}}
		}
	}
	return err
}

// firstElements runs under a lock, so it also stops once the elements have been large.
func firstElements(o value.Object, r room) (first []Element) {
	const maxBytes = 32 << 10
	read := 0
	for label, text := range elements(o) {
		first = append(first, Element{excerpt(label, glimpse.bytes), excerpt(text, r.bytes)})
		read += len(label) + len(text)
		if len(first) == r.elements || read > maxBytes {
			break
		}
	}
	return first
}

func elements(o value.Object) iter.Seq2[string, string] {
	return func(yield func(label, text string) bool) {
		switch o := o.(type) {
		case *hash.Hash:
			o.All()(yield)
		case *set.Set:
			o.All()(func(member string) bool { return yield("", member) })
		case *zset.SortedSet:
			o.All()(func(member string, score float64) bool { return yield(strconv.FormatFloat(score, 'f', -1, 64), member) })
		case *list.List:
			for i := range o.Len() {
				text, _ := o.Index(i)
				if !yield(strconv.Itoa(i), text) {
					return
				}
			}
		case *streams.Stream:
			for entry := range o.All() {
				if !yield(entry.ID.String(), strings.Join(entry.Fields, " ")) {
					return
				}
			}
		}
	}
}
