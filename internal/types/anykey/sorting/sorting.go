// Package sorting orders the elements of a collection as Redis's SORT does.
package sorting

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/inred-go/inred/internal/base/number"
)

// ErrNotNumber reports a sort key that a numeric sort cannot read.
var ErrNotNumber = errors.New("sorting: not a number")

// A Lookup returns the string of a key or, unless field is empty, a field of its hash.
type Lookup func(key, field string) (string, bool)

// Follow returns what a pattern such as "weight:*" or "user:*->age" gives for an
// element. The pattern "#" gives the element itself.
func (lookup Lookup) Follow(pattern, element string) (string, bool) {
	if pattern == "#" {
		return element, true
	}
	before, after, ok := strings.Cut(pattern, "*")
	if !ok {
		return "", false
	}
	if suffix, field, _ := strings.Cut(after, "->"); field != "" {
		return lookup(before+element+suffix, field)
	}
	return lookup(before+element+after, "")
}

// An Order says how to compare elements.
type Order struct {
	By         string // a pattern; empty compares the elements themselves
	Alpha      bool
	Descending bool
}

// Keeps reports whether the order leaves elements as they come, which a pattern
// without a star asks for.
func (o Order) Keeps() bool { return o.By != "" && !strings.Contains(o.By, "*") }

type item struct {
	element, text string
	score         float64
}

// Sort orders elements in place. Those that tie go by their own bytes.
func (o Order) Sort(elements []string, lookup Lookup) error {
	items := make([]item, len(elements))
	for i, element := range elements {
		key, ok := element, true
		if o.By != "" {
			key, ok = lookup.Follow(o.By, element)
		}
		switch items[i].element = element; {
		case !ok && o.Alpha:
			items[i].score = -1 // before every string
		case o.Alpha:
			items[i].text = key
		case ok:
			if items[i].score, ok = number.ParseFloat(key); !ok {
				return ErrNotNumber
			}
		}
	}
	slices.SortFunc(items, func(a, b item) int {
		if a.score != b.score {
			return cmp.Compare(a.score, b.score)
		}
		if order := strings.Compare(a.text, b.text); order != 0 {
			return order
		}
		return strings.Compare(a.element, b.element)
	})
	for i := range items {
		elements[i] = items[i].element
	}
	if o.Descending {
		slices.Reverse(elements)
	}
	return nil
}
