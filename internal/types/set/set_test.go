package set

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/types/internal/listpack"
	"github.com/inred-go/inred/internal/types/internal/typetest"
	"github.com/inred-go/inred/intset"
)

func TestSetModel(t *testing.T) {
	for name, lim := range typetest.Limits {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(20) {
				replaySets(t, seed, lim)
			}
		})
	}
}

func replaySets(t *testing.T, seed uint64, lim *value.Limits) {
	random := rand.New(rand.NewPCG(seed, 4))
	sets, models := Sets{{}, {}, {}}, []map[string]bool{{}, {}, {}}
	same := func(want, got []string) {
		require.True(t, slices.Equal(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))), "seed %d: %q, want %q", seed, got, want)
	}
	for range 100 {
		i := random.IntN(len(sets))
		s, model, before := sets[i], models[i], len(models[i])
		members := typetest.DrawTexts(random, []int{14, 24, len(typetest.EdgeTexts)}[(int(seed)+i*int(seed%2))%3], 1)
		switch random.IntN(7) {
		case 0:
			for _, member := range members {
				delete(model, member)
			}
			require.Equal(t, before-len(model), s.Remove(members...))
		case 1:
			popped := s.Pop(len(members), lim)
			for _, member := range popped {
				delete(model, member)
			}
			require.True(t, len(popped) == min(len(members), before) && len(model) == before-len(popped))
		case 2:
			sets[i] = s.Clone().(*Set)
			s.Remove(s.Members()...)
		default:
			for _, member := range members {
				model[member] = true
			}
			require.Equal(t, len(model)-before, s.AddAll(members, lim))
		}
		require.NoError(t, sets[i].check())
		same(slices.Collect(maps.Keys(model)), sets[i].Members())

		var inAny, inAll, inFirst []string
		found := sets[i].ContainsEach(typetest.EdgeTexts)
		for j, m := range typetest.EdgeTexts {
			require.Equal(t, model[m], found[j])
			switch a, b, c := models[0][m], models[1][m], models[2][m]; {
			case a && b && c:
				inAll = append(inAll, m)
			case a && !b && !c:
				inFirst = append(inFirst, m)
			case !a && !b && !c:
				continue
			}
			inAny = append(inAny, m)
		}
		same(inAny, sets.UnionMembers())
		same(inAll, sets.IntersectionMembers())
		same(inFirst, sets.DifferenceMembers())
		require.Equal(t, len(inAll), sets.IntersectionLen(0))
		for result, want := range map[*Set][]string{sets.Union(lim): inAny, sets.Intersection(lim): inAll, sets.Difference(lim): inFirst} {
			require.NoError(t, result.check())
			same(want, result.Members())
			result.Remove(want...) // must not reach the operands
		}
	}
}

func TestSetsWithMissingKeys(t *testing.T) {
	for name, lim := range typetest.Limits {
		for _, member := range []string{"1", "a"} {
			s := new(Set)
			s.Add(member, lim)
			assert.Equal(t, []string{member}, Sets{nil, s, nil}.UnionMembers(), name)
			assert.Equal(t, []string{member}, Sets{s, nil}.DifferenceMembers(), name)
			assert.Zero(t, Sets{nil, s}.Difference(lim).Len(), name)
			assert.Zero(t, Sets{s, nil}.Intersection(lim).Len(), name)
			assert.Zero(t, Sets{nil}.Union(lim).Len(), name)
		}
	}
}

func numberedSet(format string, n int, lim *value.Limits) *Set {
	s := new(Set)
	for i := range n {
		s.Add(fmt.Sprintf(format, i), lim)
	}
	return s
}

func TestAlgebraOfManyBatches(t *testing.T) {
	for name, lim := range typetest.Limits {
		sets := Sets{numberedSet("0%d", 400, lim), numberedSet("0%d", 70, lim), numberedSet("0%d", 97, lim)}
		assert.Equal(t, slices.Sorted(sets[1].All()), slices.Sorted(sets.Intersection(lim).All()), name)
		assert.Equal(t, 40, sets.IntersectionLen(40), name)
		assert.Equal(t, 70, sets.IntersectionLen(71), name)
		rest := sets.Difference(lim)
		assert.Equal(t, 303, rest.Len(), name)
		assert.Zero(t, Sets{rest, sets[2]}.IntersectionLen(0), name)
		assert.Equal(t, 400, Sets{sets[2], rest}.Union(lim).Len(), name)
		assert.Len(t, Sets{sets[2], sets[1]}.DifferenceMembers(), 27, name)
	}
}

func TestAlgebraOfManyIntegerSets(t *testing.T) {
	lim := typetest.Limits["default"]
	for n := range 40 {
		sets, union, rest := Sets{numberedSet("%d", 300, lim), nil}, map[string]bool{}, map[string]bool{}
		for member := range sets[0].All() {
			union[member], rest[member] = true, true
		}
		for i := range n { // every tenth is large beside the first
			s := new(Set)
			for j := range 3 + 100*(i%10/9) {
				member := fmt.Sprint(i*11 + j*j*j*j*j)
				s.Add(member, lim)
				union[member] = true
				delete(rest, member)
			}
			sets = append(sets, s)
		}
		assert.Equal(t, slices.Sorted(maps.Keys(union)), slices.Sorted(sets.Union(lim).All()))
		difference := sets.Difference(lim)
		assert.Equal(t, slices.Sorted(maps.Keys(rest)), slices.Sorted(difference.All()))
		difference.Remove(difference.Members()...)
		assert.Equal(t, slices.Sorted(numberedSet("%d", 300, lim).All()), slices.Sorted(sets[0].All()), "a result shares nothing")
	}
}

func TestSetConversions(t *testing.T) {
	lim := typetest.Limits["default"]
	assert.Equal(t, 512, numberedSet("%d", 512, lim).Ints().Len())
	assert.Equal(t, 128, numberedSet("m%d", 128, lim).packed.Zip().Len())
	assert.Equal(t, "hashtable", numberedSet("%d", 513, lim).Encoding())
	assert.Equal(t, "hashtable", FromInts(intset.Of(1), &value.Limits{}).Encoding())

	s := numberedSet("m%d", 129, lim)
	s.Pop(100, lim)
	assert.Equal(t, "hashtable", s.Encoding())
	s.Pop(25, lim)
	assert.Equal(t, "listpack", s.Encoding())
	assert.Empty(t, s.Pop(math.MinInt, lim))
	assert.Len(t, s.Pop(math.MaxInt, lim), 4)
}

func TestSetScan(t *testing.T) {
	for name, lim := range typetest.Limits {
		s := numberedSet("%d", 200, lim)
		members, cursor := s.Scan(0, 0)
		for cursor != 0 {
			var more []string
			more, cursor = s.Scan(cursor, 7)
			members = append(members, more...)
		}
		assert.Equal(t, slices.Sorted(s.All()), slices.Sorted(slices.Values(members)), name)
	}
}

func TestSetSizeIsTheHeap(t *testing.T) {
	for format, n := range map[string]int{"%d": 300, "m%d": 50, "m%015d": 30000} {
		heap, size := typetest.HeapOf(30000/n*3, func() value.Object { return numberedSet(format, n, typetest.Limits["default"]) })
		assert.InEpsilon(t, heap, size, 0.03, format)
		assert.Less(t, float64(size)/90000, 43.5, format)
	}
}

// TestPicksAreFair allows each member seven standard deviations, which chance
// alone passes less than once in a hundred million runs.
func TestPicksAreFair(t *testing.T) {
	const n, draws = 150, 30000
	for _, s := range []*Set{
		numberedSet("%d", n, typetest.Limits["unlimited"]), numberedSet("0%d", n, typetest.Limits["unlimited"]), numberedSet("%d", n, &value.Limits{}),
	} {
		for _, count := range []int{1, 5, 18, 100, -50} {
			var hits [n]float64
			for total := 0; total < draws; {
				members, _ := s.Random(count)
				for _, member := range members {
					i, _ := strconv.Atoi(member)
					hits[i]++
				}
				total += len(members)
				if slices.Sort(members); count > 0 && len(slices.Compact(members)) != count {
					t.Fatalf("%s: not %d distinct picks", s.Encoding(), count)
				}
			}
			for _, got := range hits {
				require.InDelta(t, draws/n, got, 7*math.Sqrt(draws/n), "%s, count %d", s.Encoding(), count)
			}
		}
	}
}

func TestSetFromPacked(t *testing.T) {
	lim := typetest.Limits["default"]
	for member, want := range map[string]string{"a": "listpack", strings.Repeat("x", 65): "hashtable"} {
		s, err := FromPacked(new(typetest.PackedOf("b", member)), lim)
		require.NoError(t, err)
		assert.Equal(t, want, s.Encoding())
		assert.ElementsMatch(t, []string{"b", member}, s.Members())
	}
	_, err := FromPacked(new(typetest.PackedOf("a", "b", "a")), lim)
	require.ErrorIs(t, err, listpack.ErrRepeated)
}
