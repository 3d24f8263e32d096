package anykey

import (
	"slices"
	"strings"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/internal/types/anykey/sorting"
	"github.com/inred-go/inred/internal/types/hash"
	"github.com/inred-go/inred/internal/types/list"
	"github.com/inred-go/inred/internal/types/set"
	"github.com/inred-go/inred/internal/types/str"
	"github.com/inred-go/inred/internal/types/zset"
)

// SortArgs are the options of SORT. The facade documents them.
type SortArgs struct {
	By            string
	Get           []string
	Alpha, Desc   bool
	Offset, Count int
	Limit         bool
}

// reachesOut reports whether a pattern names keys that cannot be known beforehand.
func (args *SortArgs) reachesOut() bool {
	isPattern := func(s string) bool { return strings.Contains(s, "*") }
	return isPattern(args.By) || slices.ContainsFunc(args.Get, isPattern)
}

// Sort returns the elements of a list, set or sorted set in order.
func Sort(s *keyspace.Scope, key string, args SortArgs) ([]types.Maybe[string], error) {
	run := func(batch keyspace.Scope) ([]types.Maybe[string], error) { return args.sort(&batch, key, false) }
	if args.reachesOut() {
		return s.BatchAll(keyspace.Read, run)
	}
	return s.Gather([]string{key}, run)
}

// SortStore stores the result of Sort in dst as a list, and returns its length.
func SortStore(s *keyspace.Scope, dst, key string, args SortArgs) (int, error) {
	run := func(batch keyspace.Scope) (int, error) {
		sorted, err := args.sort(&batch, key, true)
		if err != nil {
			return 0, err
		}
		values, size := make([]string, len(sorted)), int64(0)
		for i, v := range sorted {
			values[i], size = v.Value, size+int64(len(v.Value))
		}
		if len(args.Get) > 1 && size > keyspace.MaxString {
			return 0, keyspace.ErrTooLarge
		}
		return types.Store(&batch, dst, list.New(batch.Limits(), values), len(values), "sortstore")
	}
	if args.reachesOut() {
		return s.BatchAll(keyspace.Write, run)
	}
	return s.GatherInto(dst, []string{key}, run)
}

func (args *SortArgs) sort(batch *keyspace.Scope, key string, stored bool) ([]types.Maybe[string], error) {
	elements, ordered, err := elementsOf(batch.Lookup(key, keyspace.Read))
	if err != nil {
		return nil, err
	}
	var seen str.Copies
	follow := sorting.Lookup(func(key, field string) (string, bool) {
		e := batch.Lookup(key, keyspace.Read)
		if field == "" || e == nil {
			return seen.Of(e)
		}
		h, _ := hash.Reader.Of(e) // empty if it is of another kind
		return h.Get(field)
	})
	order := sorting.Order{By: args.By, Alpha: args.Alpha, Descending: args.Desc}
	if order.Keeps() && stored && !ordered {
		order.By, order.Alpha = "", true // so that the stored list does not depend on the encoding
	}
	switch {
	case !order.Keeps():
		if order.Sort(elements, follow) != nil {
			return nil, types.ErrNotFloat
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
		return nil, keyspace.ErrTooLarge
	}
	results := make([]types.Maybe[string], 0, len(elements)*len(patterns))
	for _, element := range elements {
		for _, pattern := range patterns {
			text, ok := follow.Follow(pattern, element)
			results = append(results, types.Maybe[string]{Value: text, Found: ok})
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
	return nil, false, keyspace.ErrWrongType
}
