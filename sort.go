package inred

import (
	"slices"
	"strings"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/sorting"
	"github.com/inred-go/inred/internal/types/hash"
	"github.com/inred-go/inred/internal/types/list"
	"github.com/inred-go/inred/internal/types/set"
	"github.com/inred-go/inred/internal/types/zset"
)

// SortArgs are the options of SORT. A pattern names another key, with * for the
// element, as in "weight:*", or a field of its hash, as in "user:*->age".
// Patterns lock the whole store, so inside Atomic they need AtomicAll.
type SortArgs struct {
	By    string   // a pattern to sort by; one without * leaves the order as it is
	Get   []string // patterns to return in place of each element; "#" is the element
	Alpha bool     // compare bytes instead of numbers
	Desc  bool

	// Skip Offset elements and take Count, or all if that is negative. If both are
	// zero they are ignored, unless Limit is set.
	Offset, Count int
	Limit         bool
}

// Sort returns the elements of a list, set or sorted set in order. A numeric
// sort of something that is no number gives ErrNotFloat.
func (c *commands) Sort(key string, args SortArgs) ([]Maybe[string], error) {
	scope, err := c.beginSort(keyspace.Read, &args, key)
	return runBatch(c, scope, err, func(c commands) ([]Maybe[string], error) { return c.sort(key, &args, false) })
}

// SortStore stores the result of Sort in dst as a list, with empty strings for
// what is missing, and returns its length.
func (c *commands) SortStore(dst, key string, args SortArgs) (int, error) {
	scope, err := c.beginSort(keyspace.Write, &args, key, dst)
	return runBatch(c, scope, err, func(c commands) (int, error) {
		sorted, err := c.sort(key, &args, true)
		if err != nil {
			return 0, err
		}
		values, size := make([]string, len(sorted)), int64(0)
		for i, v := range sorted {
			values[i], size = v.Value, size+int64(len(v.Value))
		}
		if len(args.Get) > 1 && size > keyspace.MaxString {
			return 0, ErrTooLarge
		}
		return store(&c, dst, list.New(c.scope.Op().Limits(), values), EventSortStore)
	})
}

func (c *commands) beginSort(mode keyspace.Mode, args *SortArgs, keys ...string) (keyspace.Scope, error) {
	reachesOut := func(pattern string) bool { return strings.Contains(pattern, "*") }
	if reachesOut(args.By) || slices.ContainsFunc(args.Get, reachesOut) {
		return c.scope.BeginAll(mode)
	}
	return c.scope.Begin(mode, keys)
}

func (c *commands) sort(key string, args *SortArgs, stored bool) ([]Maybe[string], error) {
	elements, ordered, err := elementsOf(c.scope.Lookup(key, keyspace.Read))
	if err != nil {
		return nil, err
	}
	var seen copies
	follow := sorting.Lookup(func(key, field string) (string, bool) { return c.follow(key, field, &seen) })
	order := sorting.Order{By: args.By, Alpha: args.Alpha, Descending: args.Desc}
	if order.Keeps() && stored && !ordered {
		order.By, order.Alpha = "", true // so that the stored list does not depend on the encoding
	}
	switch {
	case !order.Keeps():
		if order.Sort(elements, follow) != nil {
			return nil, ErrNotFloat
		}
	case ordered && args.Desc:
		slices.Reverse(elements)
	}
	if args.Limit || args.Offset != 0 || args.Count != 0 {
		elements = elements[min(max(args.Offset, 0), len(elements)):]
		if args.Count >= 0 {
			elements = elements[:min(args.Count, len(elements))]
		}
	}
	patterns := args.Get
	if len(patterns) == 0 {
		patterns = []string{"#"}
	}
	const maxResults = keyspace.MaxString / 24
	if len(patterns) > 1 && len(elements) > maxResults/len(patterns) {
		return nil, ErrTooLarge
	}
	results := make([]Maybe[string], 0, len(elements)*len(patterns))
	for _, element := range elements {
		for _, pattern := range patterns {
			value, ok := follow.Follow(pattern, element)
			results = append(results, Maybe[string]{value, ok})
		}
	}
	return results, nil
}

// elementsOf returns a collection's elements, and whether it has an order of its own.
func elementsOf(e *keyspace.Entry) (elements []string, ordered bool, err error) {
	if e == nil {
		return nil, true, nil
	}
	switch o := e.Object().(type) {
	case *list.List:
		return o.Range(0, -1), true, nil
	case *zset.SortedSet:
		return o.Members(&zset.Range{Stop: -1}), true, nil
	case *set.Set:
		return o.Members(), false, nil
	}
	return nil, false, ErrWrongType
}

func (c *commands) follow(key, field string, seen *copies) (string, bool) {
	e := c.scope.Lookup(key, keyspace.Read)
	if field == "" {
		return seen.valueOf(e)
	}
	if h, _ := as[*hash.Hash](e); h != nil {
		return h.Get(field)
	}
	return "", false
}
