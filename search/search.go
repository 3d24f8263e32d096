package search

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

// Options shape a search. The zero value returns the keys of all the matches.
type Options struct {
	// SortBy names a field of the index. A Place sorts by the distance from the
	// query's Near. Hashes that lack the field come last. Without SortBy the best
	// score comes first. Ties keep their order while the index does not change.
	SortBy     string
	Descending bool
	// Offset matches are passed over, and at most Limit returned. Zero is no limit.
	Offset, Limit int
	// Fields come with each hit, whether or not they are indexed. With AllFields
	// the whole hash does.
	Fields    []string
	AllFields bool
	// Total asks for Page.Total.
	Total bool
	// Reuse, if it has room, is overwritten with the hits. The last Page.Hits will
	// do. That spares a search its one allocation.
	Reuse []Hit
}

// A Page is the answer to a search.
type Page struct {
	Hits []Hit
	// Total counts all the matches, if Options.Total is set.
	Total int
}

// Search returns the hashes that match a query. A field that the index lacks, or
// that is of the wrong kind, is inred.ErrInvalid.
func (x *Index) Search(q Query, opts Options) (Page, error) {
	switch {
	case opts.Offset < 0 || opts.Limit < 0:
		return Page{}, invalid("Offset and Limit must not be negative")
	case opts.Descending && opts.SortBy == "":
		return Page{}, invalid("Descending needs SortBy")
	}
	r := x.newRun()
	defer r.release()
	// A large hash can change before its fields are read. If that keeps happening,
	// writers wait, unless the caller is inside Atomic and so cannot stop them.
	const triesBesideWriters = 3
	for try := 1; ; try++ {
		page, err := r.search(&q, &opts)
		if err == nil || !errors.Is(err, errStale) {
			return page, err
		}
		if try%triesBesideWriters != 0 {
			continue
		}
		page, err = x.scope.BatchAll(keyspace.Inspect, func(batch keyspace.Scope) (Page, error) {
			r.scope = batch
			defer func() { r.scope = x.scope }()
			return r.search(&q, &opts)
		})
		if !errors.Is(err, errStale) && !errors.Is(err, inred.ErrDeadlock) {
			return page, err
		}
	}
}

func (r *run) search(q *Query, opts *Options) (Page, error) {
	page, err := r.find(q, opts)
	if err == nil && (len(r.large) > 0 || len(opts.Fields) > 0 && !opts.AllFields) {
		err = r.fetch(page.Hits, opts)
	}
	if err != nil {
		return Page{}, err
	}
	return page, nil
}

// find is the part of a search that needs only the index.
func (r *run) find(q *Query, opts *Options) (page Page, err error) {
	if err := r.begin(q); err != nil {
		return page, err
	}
	defer r.end()
	o := r.order(opts)
	if r.err != nil {
		return page, r.err
	}
	r.choose(&o, opts.Offset, opts.Offset+min(cmp.Or(opts.Limit, math.MaxInt), math.MaxInt-opts.Offset))
	page.Hits = r.hits(opts)
	switch {
	case o.field != nil && o.field.Kind == Place:
		for i, id := range r.chosen {
			page.Hits[i].Score = r.rank(&o, id).number
		}
	case len(r.scorers) > 0:
		for i, id := range r.chosen {
			page.Hits[i].Score = r.score(id)
		}
	}
	if opts.Total {
		page.Total = r.total()
	}
	return page, nil
}

// Count returns the number of hashes that match a query.
func (x *Index) Count(q Query) (int, error) {
	r := x.newRun()
	defer r.release()
	if err := r.begin(&q); err != nil {
		return 0, err
	}
	defer r.end()
	return r.total(), nil
}

// A TagCount is the number of matches that have a tag.
type TagCount struct {
	Tag   string // folded, if the field has FoldCase
	Count int
}

// CountBy counts the matches of a query by the tags of a field, commonest first.
func (x *Index) CountBy(q Query, field string) ([]TagCount, error) {
	counts, err := x.countBy(&q, field)
	slices.SortFunc(counts, func(a, b TagCount) int { return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.Tag, b.Tag)) })
	return counts, err
}

func (x *Index) countBy(q *Query, name string) ([]TagCount, error) {
	r := x.newRun()
	defer r.release()
	if err := r.begin(q); err != nil {
		return nil, err
	}
	defer r.end()
	f, root := r.field(name, Tag), &r.root[0]
	if f == nil {
		return nil, r.err
	}
	r.merge(root)
	if root.form != formSet {
		root.become(r.gather(*root))
	}
	const testsPerRead = 16 // of a set, that cost as much as reading a hash
	if root.most*testsPerRead < r.live.len() {
		return f.tags.countByHash(&root.set), nil
	}
	return f.tags.countByTag(&root.set), nil
}
