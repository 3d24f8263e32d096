package skiplist

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// sortedSlice is the obvious way to keep ranks in Go.
type sortedSlice struct {
	elements []element
	scores   map[string]float64
}

func (s *sortedSlice) Rank(member string) (int, bool) {
	return slices.BinarySearchFunc(s.elements, element{member, s.scores[member]}, compare)
}

func (s *sortedSlice) Add(member string, score float64) bool {
	i, found := s.Rank(member)
	if found {
		s.elements = slices.Delete(s.elements, i, i+1)
	}
	s.scores[member] = score
	i, _ = s.Rank(member)
	s.elements = slices.Insert(s.elements, i, element{member, score})
	return !found
}

type ranking interface {
	Add(member string, score float64) bool
	Rank(member string) (int, bool)
}

func beside(b *testing.B, op func(r ranking, member string)) {
	for _, n := range []int{100, 1000, 100_000} {
		z, s := new(SortedSet[string]), &sortedSlice{scores: map[string]float64{}}
		members := make([]string, n)
		for i := range members {
			members[i] = fmt.Sprint("member:", i)
			s.scores[members[i]] = rand.Float64()
			z.Add(members[i], s.scores[members[i]])
		}
		s.elements = collect(z.All())
		for i, r := range []ranking{z, s} {
			b.Run(fmt.Sprintf("n=%d/impl=%s", n, []string{"inred", "slice"}[i]), func(b *testing.B) {
				for b.Loop() {
					op(r, members[rand.IntN(n)])
				}
				if i == 0 {
					b.ReportMetric(float64(z.Size())/float64(n), "B/element")
				}
			})
		}
	}
}

func BenchmarkUpdate(b *testing.B) {
	beside(b, func(r ranking, member string) { r.Add(member, rand.Float64()) })
}

func BenchmarkRank(b *testing.B) {
	beside(b, func(r ranking, member string) { r.Rank(member) })
}
