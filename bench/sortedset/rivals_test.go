package sortedset_test

import (
	"math"
	"sort"

	"github.com/bytedance/gopkg/collection/zset"
	google "github.com/google/btree"
	tidwall "github.com/tidwall/btree"

	"github.com/inred-go/inred/skiplist"
)

type element struct {
	member string
	score  float64
}

func less(a, b element) bool { return a.score < b.score || a.score == b.score && a.member < b.member }

type set interface {
	add(member string, score float64)
	remove(member string)
	// page appends up to cap(dst) elements, from the first that scores at least low.
	page(dst []element, low float64) []element
}

// A ranked set also knows positions, which google/btree does not.
type ranked interface {
	rank(member string) int
	// slice appends up to cap(dst) elements, from this rank on.
	slice(dst []element, rank int) []element
}

var impls = []struct {
	name string
	make func() set
}{
	{"inred", func() set { return new(ours) }},
	{"tidwall", func() set {
		return &tidwallSet{tidwall.NewBTreeGOptions(less, tidwall.Options{NoLocks: true}), map[string]float64{}}
	}},
	{"google", func() set { return &googleSet{google.NewG(32, less), map[string]float64{}} }},
	{"bytedance", func() set { return bytedanceSet{zset.NewFloat64()} }},
}

type ours struct{ z skiplist.SortedSet[string] }

func (s *ours) add(member string, score float64) { s.z.Add(member, score) }

func (s *ours) remove(member string) { s.z.Remove(member) }

func (s *ours) rank(member string) int {
	rank, _ := s.z.Rank(member)
	return rank
}

func (s *ours) page(dst []element, low float64) []element {
	for member, score := range s.z.Between(low, math.Inf(1)) {
		if dst = append(dst, element{member, score}); len(dst) == cap(dst) {
			break
		}
	}
	return dst
}

func (s *ours) slice(dst []element, rank int) []element {
	for member, score := range s.z.Ascend(skiplist.Span{From: rank, To: rank + cap(dst)}) {
		dst = append(dst, element{member, score})
	}
	return dst
}

type tidwallSet struct {
	tree   *tidwall.BTreeG[element]
	scores map[string]float64
}

func (s *tidwallSet) add(member string, score float64) {
	if old, ok := s.scores[member]; ok {
		if old == score {
			return
		}
		s.tree.Delete(element{member, old})
	}
	s.scores[member] = score
	s.tree.Set(element{member, score})
}

func (s *tidwallSet) remove(member string) {
	if score, ok := s.scores[member]; ok {
		delete(s.scores, member)
		s.tree.Delete(element{member, score})
	}
}

// rank bisects, because the tree finds an element by rank but not the reverse.
func (s *tidwallSet) rank(member string) int {
	want := element{member, s.scores[member]}
	return sort.Search(s.tree.Len(), func(i int) bool {
		e, _ := s.tree.GetAt(i)
		return !less(e, want)
	})
}

func (s *tidwallSet) from(dst []element, first element) []element {
	s.tree.Ascend(first, func(e element) bool {
		dst = append(dst, e)
		return len(dst) < cap(dst)
	})
	return dst
}

func (s *tidwallSet) page(dst []element, low float64) []element {
	return s.from(dst, element{score: low})
}

func (s *tidwallSet) slice(dst []element, rank int) []element {
	first, _ := s.tree.GetAt(rank)
	return s.from(dst, first)
}

type googleSet struct {
	tree   *google.BTreeG[element]
	scores map[string]float64
}

func (s *googleSet) add(member string, score float64) {
	if old, ok := s.scores[member]; ok {
		if old == score {
			return
		}
		s.tree.Delete(element{member, old})
	}
	s.scores[member] = score
	s.tree.ReplaceOrInsert(element{member, score})
}

func (s *googleSet) remove(member string) {
	if score, ok := s.scores[member]; ok {
		delete(s.scores, member)
		s.tree.Delete(element{member, score})
	}
}

func (s *googleSet) page(dst []element, low float64) []element {
	s.tree.AscendGreaterOrEqual(element{score: low}, func(e element) bool {
		dst = append(dst, e)
		return len(dst) < cap(dst)
	})
	return dst
}

type bytedanceSet struct{ z *zset.Float64Set }

func (s bytedanceSet) add(member string, score float64) { s.z.Add(score, member) }

func (s bytedanceSet) remove(member string) { s.z.Remove(member) }

func (s bytedanceSet) rank(member string) int { return s.z.Rank(member) }

// page counts first, because a range by score takes no limit.
func (s bytedanceSet) page(dst []element, low float64) []element {
	return s.slice(dst, s.z.Len()-s.z.Count(low, math.Inf(1)))
}

func (s bytedanceSet) slice(dst []element, rank int) []element {
	for _, node := range s.z.Range(rank, rank+cap(dst)-1) {
		dst = append(dst, element{node.Value, node.Score})
	}
	return dst
}
