package search

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/inred-go/inred/geo"
	"github.com/inred-go/inred/skiplist"
)

// A ranked is a match with what it is sorted by.
type ranked struct {
	text    string
	number  float64
	id      uint32
	missing bool // it lacks the field, and so comes last in either direction
}

// An order is how a search sorts its matches.
type order struct {
	field      *field // nil for the score
	from       geo.Point
	descending bool
}

func (r *run) order(opts *Options) order {
	if opts.SortBy == "" {
		return order{}
	}
	o := order{field: r.field(opts.SortBy, ""), descending: opts.Descending}
	if o.field != nil && o.field.Kind == Place {
		i := slices.IndexFunc(r.centres, func(c centre) bool { return c.field == o.field })
		if i < 0 {
			r.fail(opts.SortBy, "sorts by distance, so the query needs a Near on it")
		} else {
			o.from = r.centres[i].Point
		}
	}
	return o
}

func (r *run) rank(o *order, id uint32) ranked {
	f := o.field
	switch {
	case f == nil:
		return ranked{number: -r.score(id), id: id}
	case f.numbers == nil:
		v := f.valueOf(id)
		text := v.View()
		if f.FoldCase || f.Kind == Text {
			text = fold(text)
		}
		return ranked{text: text, id: id, missing: !v.Found}
	}
	v := f.numbers.at(id)
	if math.IsNaN(v) {
		return ranked{id: id, missing: true}
	}
	if f.Kind == Place {
		v = geo.Distance(o.from, geo.FromScore(v))
	}
	return ranked{number: v, id: id}
}

// compare breaks ties by id, as a skip list does.
func (o *order) compare(a, b ranked) (c int) {
	switch {
	case a.missing && !b.missing:
		return 1
	case b.missing && !a.missing:
		return -1
	case a.number < b.number:
		c = -1
	case a.number > b.number:
		c = 1
	case a.text != b.text:
		c = strings.Compare(a.text, b.text)
	case o.field != nil && o.field.Kind == Tag: // a set lists its ids only upwards
		return cmp.Compare(a.id, b.id)
	default:
		c = cmp.Compare(a.id, b.id)
	}
	if o.descending {
		return -c
	}
	return c
}

// choose puts the ids of the matches from one place up to another in r.chosen.
func (r *run) choose(o *order, from, to int) {
	root := &r.root[0]
	to = min(to, root.most)
	switch {
	case from >= to:
	case o.field == nil && len(r.scorers) == 0:
		seen := 0
		r.each(root, func(id uint32) bool {
			if seen >= from {
				r.chosen = append(r.chosen, id)
			}
			seen++
			return seen < to
		})
	case o.field != nil && o.field.Kind == Number && r.walk(o, from, to):
	case o.field != nil && o.field.Kind == Tag && r.walkTags(o, from, to):
	case o.field != nil && o.field.Kind == Place && r.sortNearest(o, from, to):
	default:
		r.merge(root)
		r.counted = r.sort(root, o, from, to)
	}
}

// budget returns how many ids can be tested in the time that it takes to sort the matches.
func (r *run) budget(to int) int {
	const testsPerKept = 32
	return int(min(int64(r.root[0].most)+testsPerKept*int64(to), math.MaxInt))
}

// walkTags is walk for a Tag field, if that has far fewer tags than there are matches.
func (r *run) walkTags(o *order, from, to int) bool {
	const testsPerRead = 8 // since a sort reads each match's hash
	root, ts := &r.root[0], o.field.tags
	if ts.Separator != "" || ts.table.Len()+ts.unique.len > root.most/testsPerRead {
		return false
	}
	sorted := slices.Collect(ts.table.All())
	ts.unique.each(func(id uint32) { sorted = append(sorted, &term{text: ts.uniqueTag(id), ids: set{few: []uint32{id}}}) })
	slices.SortFunc(sorted, func(a, b *term) int { return o.compare(ranked{text: a.text}, ranked{text: b.text}) })
	seen, tested := 0, 0
	step := func(id uint32) bool {
		if root.has(id) {
			if seen >= from {
				r.chosen = append(r.chosen, id)
			}
			seen++
		}
		tested++
		return seen < to && tested/testsPerRead < root.most
	}
	for i := 0; i < len(sorted) && sorted[i].ids.each(step); {
		i++
	}
	if seen < to {
		r.chosen = r.chosen[:0]
	}
	return seen == to
}

// sortNearest sorts only the matches in a circle that just holds the page, and
// reports false if it does not soon find one.
func (r *run) sortNearest(o *order, from, to int) bool {
	const matchesPerKept = 16 // with fewer, it is as quick to sort them all
	root, numbers := &r.root[0], o.field.numbers
	if o.descending || to > root.most/matchesPerKept {
		return false
	}
	budget := root.most
	matches := func(low, high float64, yield func(uint32, float64) bool) {
		numbers.places(low, high, func(id uint32, score float64) bool {
			budget--
			return budget >= 0 && (!root.has(id) || yield(id, score))
		})
	}
	hits, _ := geo.Search(nil, matches, geo.Query{Area: geo.Around(o.from), Order: geo.NearestFirst, Count: to}) // the planner has checked the point
	if len(hits) < to {
		return false
	}
	const rounding = 1 // metre
	parts, circle := r.take(2), &r.take(1)[0]
	parts[0], parts[1] = node{form: formArea, numbers: numbers, area: new(geo.Circle(o.from, hits[to-1].Distance+rounding))}, *root
	*circle = node{form: formAnd, most: to, parts: parts}
	r.sort(circle, o, from, to)
	return true
}

// walk tests ids in the order of a Number field until it has enough. It gives up,
// and reports false, if sorting all the matches would be quicker.
func (r *run) walk(o *order, from, to int) bool {
	root, numbers := &r.root[0], o.field.numbers
	span, tests := skiplist.Span{To: numbers.order.Len()}, root.conjuncts(r.root)
	complete := span.To == r.live.len() // no match lies outside the span
	if i := slices.IndexFunc(tests, func(n node) bool { return n.form == formSpan && n.numbers == numbers }); i >= 0 {
		span, complete = tests[i].span(), true
		tests = append(append(r.take(len(tests) - 1)[:0], tests[:i]...), tests[i+1:]...)
	}
	if len(tests) == 1 && tests[0].form == formSet && tests[0].most == r.live.len() {
		tests = nil
	}
	if len(tests) == 0 { // every id counts, so the page is a span of its own
		if o.descending {
			span = skiplist.Span{From: span.To - to, To: span.To - from}
		} else {
			span = skiplist.Span{From: span.From + from, To: span.From + to}
		}
		from, to = 0, to-from
	}
	budget, seen := r.budget(to), 0
	if float64(to)*float64(span.Len()) > float64(budget)*float64(root.most) {
		return false
	}
	step := func(id uint32, _ float64) bool {
		if len(tests) == 0 || allHave(tests, id) {
			if seen >= from {
				r.chosen = append(r.chosen, id)
			}
			seen++
		}
		budget--
		return seen < to && budget >= 0
	}
	if o.descending {
		numbers.order.Descend(span)(step)
	} else {
		numbers.order.Ascend(span)(step)
	}
	if seen == to || complete && budget >= 0 {
		return true
	}
	r.chosen = r.chosen[:0]
	return false
}

// sort keeps the best matches so far, and cuts them back whenever they have doubled.
// It returns the number of all.
func (r *run) sort(n *node, o *order, from, to int) (matches int) {
	best, cut := r.best, false
	r.each(n, func(id uint32) bool {
		matches++
		if match := r.rank(o, id); !cut || o.compare(match, best[to-1]) < 0 {
			best = append(best, match)
		}
		if len(best)-to >= to {
			slices.SortFunc(best, o.compare)
			clear(best[to:])
			best, cut = best[:to], true
		}
		return true
	})
	slices.SortFunc(best, o.compare)
	for i := from; i < min(to, len(best)); i++ {
		r.chosen = append(r.chosen, best[i].id)
	}
	r.best = best
	empty(&r.best)
	return matches
}
