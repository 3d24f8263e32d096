package search

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/inred-go/inred/geo"
	"github.com/inred-go/inred/skiplist"
)

// A planner turns a query into nodes, for one state of an index's contents.
type planner struct {
	*contents
	nodes   []node
	tests   []test
	singles []uint32
	words   []string
	scorers []scorer
	centres []centre
	err     error // the first
}

// A centre is that of a Near condition, for sorting by distance.
type centre struct {
	field *field
	geo.Point
}

// A role says how a condition bears on the whole query, and so on the score.
type role uint8

const (
	required role = iota
	optional
	negated
)

// forget keeps only the planner's buffers.
func (p *planner) forget() {
	p.contents, p.err = nil, nil
	empty(&p.nodes)
	empty(&p.singles)
	empty(&p.words)
	empty(&p.scorers)
	empty(&p.centres)
}

const keptBuffer = 1024

// empty readies a buffer for another use, unless it has grown large.
func empty[T any](buffer *[]T) {
	if len(*buffer) == 0 {
		return
	}
	clear(*buffer)
	*buffer = (*buffer)[:0]
	if cap(*buffer) > keptBuffer {
		*buffer = nil
	}
}

// take returns n zero nodes that never move.
func (p *planner) take(n int) []node {
	if n > cap(p.nodes)-len(p.nodes) {
		p.nodes = make([]node, 0, max(n, 2*cap(p.nodes), 8))
	}
	end := len(p.nodes) + n
	p.nodes = p.nodes[:end]
	return p.nodes[end-n : end : end]
}

func (p *planner) fail(name, why string) {
	if p.err == nil {
		p.err = invalid("field %s %s", strconv.Quote(name), why)
	}
}

// field returns a field of some kind, or of any for none. Otherwise it fails, and returns nil.
func (p *planner) field(name string, kind Kind) *field {
	for i := range p.fields {
		f := &p.fields[i]
		if f.alias() != name {
			continue
		}
		if kind != "" && f.Kind != kind {
			p.fail(name, "is a "+string(f.Kind)+", not a "+string(kind))
			return nil
		}
		return f
	}
	p.fail(name, "is not in the index")
	return nil
}

// plan fills in a zero node, which matches nothing.
func (p *planner) plan(n *node, q *Query, r role) {
	switch q.op {
	case opAnd, opOr:
		parts := p.take(len(q.parts))
		if q.op == opOr && len(parts) > 1 {
			r = max(r, optional)
		}
		for i := range parts {
			p.plan(&parts[i], &q.parts[i], r)
		}
		if q.op == opAnd {
			p.and(n, parts)
		} else {
			p.or(n, parts)
		}
	case opNot:
		part := p.take(1)
		p.plan(&part[0], &q.parts[0], negated)
		p.not(n, part)
	case opIs:
		p.is(n, q)
	case opBetween:
		if math.IsNaN(q.low) || math.IsNaN(q.high) {
			p.fail(q.field, "is compared with NaN")
		} else if f := p.field(q.field, Number); f != nil {
			n.between(f.numbers, q.low, q.high)
		}
	case opNear:
		p.near(n, q, r)
	default:
		p.text(n, q, r)
	}
}

// and puts the most selective part first, where it drives the walk.
func (p *planner) and(n *node, parts []node) {
	count := 0
	for i := range parts {
		count += len(parts[i].conjuncts(parts[i : i+1]))
	}
	if count > len(parts) {
		flat := p.take(count)[:0]
		for i := range parts {
			flat = append(flat, parts[i].conjuncts(parts[i:i+1])...)
		}
		parts = flat
	}
	switch len(parts) {
	case 0:
		n.become(p.live)
	case 1:
		*n = parts[0]
	default:
		slices.SortStableFunc(parts, func(a, b node) int { return cmp.Compare(a.most, b.most) })
		*n = node{form: formAnd, most: parts[0].most, parts: parts}
	}
}

// maxAlternatives is the most parts of an Or that are tested one by one.
const maxAlternatives = 8

func (p *planner) or(n *node, parts []node) {
	parts = slices.DeleteFunc(parts, func(part node) bool { return part.most == 0 })
	switch {
	case len(parts) == 1:
		*n = parts[0]
	case len(parts) > maxAlternatives:
		n.become(p.gather(parts...))
	case len(parts) > 1:
		*n = node{form: formOr, parts: parts}
		for i := range parts {
			n.most = min(n.most+parts[i].most, p.live.len())
		}
	}
}

// gather returns the ids that any of the nodes matches.
func (p *planner) gather(nodes ...node) set {
	u := union{ids: p.ids}
	for i := range nodes {
		if n := &nodes[i]; n.form == formSet {
			u.addSet(&n.set)
		} else {
			p.each(n, u.add)
		}
	}
	return u.set()
}

func (p *planner) not(n *node, part []node) {
	*n = node{form: formNot, most: p.live.len(), set: p.live, parts: part}
}

func (p *planner) is(n *node, q *Query) {
	f := p.field(q.field, Tag)
	if f == nil {
		return
	}
	tag := f.normal(q.text)
	switch t, id, found := f.tags.lookUp(seed.String(tag), tag); {
	case t != nil:
		n.become(t.ids)
	case found:
		p.singles = append(p.singles, id)
		n.become(set{few: p.singles[len(p.singles)-1:]})
	}
}

// near lists the places of a small area, which tells how selective that is.
func (p *planner) near(n *node, q *Query, r role) {
	f := p.field(q.field, Place)
	if f == nil {
		return
	}
	area := geo.Circle(q.centre, q.high)
	hits, err := geo.Search(nil, f.numbers.places, geo.Query{Area: area, Count: maxFew, Any: true})
	if err != nil {
		p.fail(q.field, "cannot be searched there: "+strings.TrimPrefix(err.Error(), "geo: "))
		return
	}
	if r != negated {
		p.centres = append(p.centres, centre{f, q.centre})
	}
	if len(hits) == maxFew {
		*n = node{form: formArea, most: f.numbers.order.Len(), numbers: f.numbers, area: new(area)}
		return
	}
	u := union{ids: p.ids}
	for _, hit := range hits {
		u.add(hit.Member)
	}
	n.become(u.set())
}

// The limits of the text of one Words or Prefix, which may come straight from a user.
const (
	maxTextBytes = 64 << 10
	maxWords     = 1024
)

func (p *planner) text(n *node, q *Query, r role) {
	fields := p.fields
	if q.field != "" {
		f := p.field(q.field, Text)
		if f == nil {
			return
		}
		fields = fields[f.at : f.at+1]
	}
	empty(&p.words)
	if len(q.text) > maxTextBytes {
		p.fail(q.field, "is searched for a text of over "+strconv.Itoa(maxTextBytes)+" bytes")
		return
	}
	for word := range wordsOf(q.text) {
		if len(p.words) == maxWords {
			p.fail(q.field, "is searched for over "+strconv.Itoa(maxWords)+" words")
			return
		}
		p.words = append(p.words, word)
	}
	whole, unfinished := p.words, p.words[len(p.words):]
	if len(whole) == 0 {
		return
	}
	if q.op == opPrefix {
		whole, unfinished = whole[:len(whole)-1], whole[len(whole)-1:]
	}
	slices.Sort(whole)
	whole = slices.Compact(whole)
	parts := p.take(len(whole) + len(unfinished))
	for i := range parts {
		if i < len(whole) {
			p.word(&parts[i], fields, whole[i], false, r)
		} else {
			p.word(&parts[i], fields, unfinished[0], true, r)
		}
	}
	p.and(n, parts)
}

// word plans for one word, in any Text among some fields.
func (p *planner) word(n *node, fields []field, word string, isPrefix bool, r role) {
	parts := p.take(min(len(fields), maxAlternatives))[:0]
	for i := range fields {
		f := &fields[i]
		var t *term
		switch {
		case f.text == nil:
		case isPrefix:
			t = f.text.starting(word, p.ids)
		default:
			t = f.text.find(seed.String(word), word)
		}
		if t == nil {
			continue
		}
		parts = append(parts, node{most: t.ids.len(), set: t.ids})
		if r != negated {
			p.scorers = append(p.scorers, f.text.scorer(t, cmp.Or(f.Weight, 1), false))
		}
	}
	if r == required && len(parts) == 1 {
		p.scorers[len(p.scorers)-1].required = true
	}
	p.or(n, parts)
}

func (p *planner) score(id uint32) (sum float64) {
	for i := range p.scorers {
		sum += p.scorers[i].score(id)
	}
	return sum
}

func (n *node) between(numbers *numbers, low, high float64) {
	span := numbers.order.ByScore(skiplist.Including(low), skiplist.Including(high))
	*n = node{form: formSpan, most: span.Len(), numbers: numbers, low: low, high: high, from: span.From}
}
