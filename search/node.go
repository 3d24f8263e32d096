package search

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/inred-go/inred/geo"
	"github.com/inred-go/inred/skiplist"
)

// A node is a condition that can test an id, or list those that meet it.
type node struct {
	form      form
	most      int // ids that it matches; exact for a set or a span
	set       set // for a negation, the live ids
	numbers   *numbers
	low, high float64
	from      int // the rank of low
	area      *geo.Area
	parts     []node
}

type form uint8

const (
	formSet form = iota
	formSpan
	formArea
	formAnd
	formOr
	formNot
)

func (n *node) become(s set) { *n = node{most: s.len(), set: s} }

func (n *node) span() skiplist.Span { return skiplist.Span{From: n.from, To: n.from + n.most} }

// conjuncts returns the conditions that must all hold, given the node as a slice.
func (n *node) conjuncts(self []node) []node {
	if n.form == formAnd {
		return n.parts
	}
	return self
}

func (n *node) has(id uint32) bool {
	switch n.form {
	case formSet:
		return n.set.has(id)
	case formSpan:
		v := n.numbers.at(id)
		return v >= n.low && v <= n.high
	case formArea:
		score := n.numbers.at(id)
		return score >= 0 && n.area.Contains(geo.FromScore(score))
	case formAnd:
		return allHave(n.parts, id)
	case formOr:
		return anyHas(n.parts, id)
	}
	return !n.parts[0].has(id)
}

func allHave(nodes []node, id uint32) bool {
	for i := range nodes {
		if !nodes[i].has(id) {
			return false
		}
	}
	return true
}

func anyHas(nodes []node, id uint32) bool {
	for i := range nodes {
		if nodes[i].has(id) {
			return true
		}
	}
	return false
}

// A test is a node that an id must match, or must not.
type test struct {
	*node
	want bool
}

// each yields every match once, and reports whether it reached the end. On the way
// down to a node that can list ids, it leaves the other conditions in p.tests.
func (p *planner) each(n *node, yield func(uint32) bool) (more bool) {
	outer := len(p.tests)
	more = true
	switch n.form {
	case formAnd:
		for i := 1; i < len(n.parts); i++ {
			p.tests = append(p.tests, test{&n.parts[i], true})
		}
		more = p.each(&n.parts[0], yield)
	case formOr:
		for i := 0; i < len(n.parts) && more; i++ {
			more = p.each(&n.parts[i], yield)
			p.tests = append(p.tests, test{&n.parts[i], false})
		}
	case formNot:
		p.tests = append(p.tests, test{&n.parts[0], false})
		fallthrough
	default:
		more = n.list(p.tests, yield)
	}
	clear(p.tests[outer:])
	p.tests = p.tests[:outer]
	return more
}

// keep moves the ids that pass the test to the front, and returns them. With many
// ids at once their cache misses overlap, and no branch depends on an answer.
func (t test) keep(ids []uint32) []uint32 {
	kept, flip := 0, bit(!t.want)
	switch {
	case t.form == formSpan:
		numbers, low, high := t.numbers, t.low, t.high
		for _, id := range ids {
			v := numbers.at(id)
			ids[kept] = id
			kept += bit(v >= low)&bit(v <= high) ^ flip
		}
	case t.form == formSet && t.set.many == nil:
		few := t.set.few
		if len(ids) > 4 { // then it pays to narrow the search
			few = few[below(few, slices.Min(ids)):below(few, slices.Max(ids)+1)]
		}
		for _, id := range ids {
			ids[kept] = id
			kept += bit(contains(few, id)) ^ flip
		}
	default:
		for _, id := range ids {
			ids[kept] = id
			kept += bit(t.has(id)) ^ flip
		}
	}
	return ids[:kept]
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// sift yields the ids that pass some tests, and overwrites the slice.
func sift(ids []uint32, tests []test, yield func(uint32) bool) bool {
	for _, t := range tests {
		ids = t.keep(ids)
	}
	for _, id := range ids {
		if !yield(id) {
			return false
		}
	}
	return true
}

// list yields those of a node's own ids that pass some tests.
func (n *node) list(tests []test, yield func(uint32) bool) bool {
	if len(tests) == 0 {
		return n.own(yield)
	}
	var batch [32]uint32
	if n.form == formSet && n.set.many == nil {
		for rest := n.set.few; len(rest) > 0; {
			size := copy(batch[:], rest)
			if rest = rest[size:]; !sift(batch[:size], tests, yield) {
				return false
			}
		}
		return true
	}
	size := 0
	return n.own(func(id uint32) bool {
		batch[size] = id
		size = (size + 1) % len(batch)
		return size != 0 || sift(batch[:], tests, yield)
	}) && sift(batch[:size], tests, yield)
}

// own yields the ids of a node's span, area or set.
func (n *node) own(yield func(uint32) bool) bool {
	switch n.form {
	case formSpan:
		for id := range n.numbers.order.Ascend(n.span()) {
			if !yield(id) {
				return false
			}
		}
		return true
	case formArea:
		return n.numbers.within(n.area, yield)
	}
	return n.set.each(yield)
}

// merge combines a node's large sets a word of bits at a time, which pays when
// all its matches are wanted. It may change their order.
func (p *planner) merge(n *node) {
	if n.most < maxFew/8 {
		return
	}
	for i := range n.parts {
		p.merge(&n.parts[i])
	}
	switch n.form {
	case formNot:
		if out := n.parts[0]; out.form == formSet && n.set.many != nil {
			if out.set.many == nil {
				out.set = setOf(roaring.BitmapOf(out.set.few...))
			}
			n.become(setOf(roaring.AndNot(&n.set.many.Bitmap, &out.set.many.Bitmap)))
		}
	case formOr:
		if !slices.ContainsFunc(n.parts, func(part node) bool { return part.form != formSet }) {
			n.become(p.gather(n.parts...))
		}
	case formAnd:
		parts, first := p.take(len(n.parts))[:0], -1
		for _, part := range n.parts {
			switch isBitmap := part.form == formSet && part.set.many != nil; {
			case isBitmap && first >= 0:
				parts[first].become(setOf(roaring.And(&parts[first].set.many.Bitmap, &part.set.many.Bitmap)))
				continue
			case isBitmap:
				first = len(parts)
			}
			parts = append(parts, part)
		}
		p.and(n, parts)
	}
}

func (p *planner) count(n *node) (count int) {
	if n.form == formNot {
		return n.most - p.count(&n.parts[0])
	}
	p.merge(n)
	if n.form == formSet || n.form == formSpan {
		return n.most
	}
	p.each(n, func(uint32) bool {
		count++
		return true
	})
	return count
}
