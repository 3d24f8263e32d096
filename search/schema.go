package search

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"math"
	"slices"

	"github.com/inred-go/inred"
)

// A Schema says which hashes an index covers, and which of their fields.
type Schema struct {
	// Name tells the index from the store's others.
	Name string `json:"-"`
	// Prefixes are those of the keys. With none, every hash is covered.
	Prefixes []string `json:"prefixes,omitempty"`
	// Fields may be missing from a hash, which then meets no condition on them.
	Fields []Field `json:"fields"`
}

// A Field is a field of the hashes that queries can use.
type Field struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// As, if set, is what queries call the field. So one field can have two kinds.
	As string `json:"as,omitempty"`
	// Separator, if set, splits a Tag's value into many, without the space around them.
	Separator string `json:"separator,omitempty"`
	// FoldCase makes a Tag match in any case, as Text always does.
	FoldCase bool `json:"foldCase,omitzero"`
	// Weight scales the score of a Text's words. Zero is 1.
	Weight float64 `json:"weight,omitzero"`
}

// Kind is how a field's value is read.
type Kind string

// The kinds of field.
const (
	Tag    Kind = "tag"    // a string that matches as a whole
	Number Kind = "number" // a float64
	Place  Kind = "place"  // "longitude,latitude"
	Text   Kind = "text"   // words
)

// maxFields bounds the work of a write, which happens under the key's lock.
const maxFields = 1024

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", inred.ErrInvalid, fmt.Sprintf(format, args...))
}

func (f *Field) alias() string { return cmp.Or(f.As, f.Name) }

func (f *Field) check() error {
	switch {
	case f.Name == "":
		return invalid("a field has no name")
	case !slices.Contains([]Kind{Tag, Number, Place, Text}, f.Kind):
		return invalid("field %q needs a Kind: Tag, Number, Place or Text", f.Name)
	case f.Kind != Tag && (f.Separator != "" || f.FoldCase):
		return invalid("field %q is no Tag, so it takes neither Separator nor FoldCase", f.Name)
	case f.Kind != Text && f.Weight != 0:
		return invalid("field %q is no Text, so it takes no Weight", f.Name)
	case !(f.Weight >= 0 && f.Weight <= math.MaxFloat32):
		return invalid("field %q has the weight %v", f.Name, f.Weight)
	}
	return nil
}

func (s *Schema) check() error {
	if s.Name == "" || len(s.Fields) == 0 || len(s.Fields) > maxFields {
		return invalid("an index needs a name, and from 1 to %d fields", maxFields)
	}
	seen := map[string]bool{}
	for _, f := range s.Fields {
		if err := f.check(); err != nil {
			return err
		}
		if seen[f.alias()] {
			return invalid("field %q comes twice", f.alias())
		}
		seen[f.alias()] = true
	}
	return nil
}

// definition returns the schema as files hold it.
func (s *Schema) definition() (string, error) {
	if err := s.check(); err != nil {
		return "", err
	}
	text, err := json.Marshal(s)
	if err != nil {
		return "", invalid("a schema's names and prefixes must be UTF-8")
	}
	return string(text), nil
}

func parseSchema(name, definition string) (Schema, error) {
	s := Schema{Name: name}
	err := json.Unmarshal([]byte(definition), &s, json.RejectUnknownMembers(true))
	if err == nil {
		err = s.check()
	}
	if err != nil {
		return s, fmt.Errorf("%w: the definition of index %q: %s", inred.ErrUnsupported, name, err.Error())
	}
	return s, nil
}
