package skiplist

import (
	"maps"
	"math/rand/v2"
	"slices"
	"sort"
	"strings"
	"testing"

	"github.com/google/btree"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/test/benchtest"
)

func BenchmarkOps(b *testing.B) { ops().Run(b) }

func TestOps(t *testing.T) { require.NoError(t, ops().Check()) }

type step = benchtest.Step

// A fixture holds n elements. Each operation meets the plain Go that suits it
// best: a map and a B-tree for writes, and a map and a sorted slice, which
// could not take those writes, for reads.
type fixture struct {
	z      SortedSet[string]
	l      List[string]
	scores map[string]float64
	tree   *btree.BTreeG[element]
	sorted []element
	asked  []element // in no order, and sharing no memory with the others
	n      int
	spread int // the number of different scores
}

func before(a, b element) bool { return a.score < b.score || a.score == b.score && a.member < b.member }

func (f *fixture) pick(i int) element { return f.asked[benchtest.Pick(i, f.n)] }

func (f *fixture) score(i int) float64 { return float64(benchtest.Pick(^i, f.spread)) }

func (f *fixture) rank(e element) int {
	return sort.Search(f.n, func(i int) bool { return !before(f.sorted[i], e) })
}

func (f *fixture) set(member string, score float64) int {
	if old, ok := f.scores[member]; ok {
		if old == score {
			return len(f.scores)
		}
		f.tree.Delete(element{member, old})
	}
	f.scores[member] = score
	f.tree.ReplaceOrInsert(element{member, score})
	return len(f.scores)
}

func (f *fixture) fill(elements []element, indexed bool) step {
	return func(int) int {
		f.scores, f.tree = map[string]float64{}, btree.NewG(32, before)
		for _, e := range elements {
			if indexed {
				f.set(e.member, e.score)
			} else {
				f.tree.ReplaceOrInsert(e)
			}
		}
		return f.tree.Len()
	}
}

// newFixture builds only the parts that are named.
func newFixture(shape string, n int, parts string) *fixture {
	f := &fixture{n: n, spread: 1 << 30}
	kind, tied := strings.CutSuffix(shape, "-tied")
	if tied {
		f.spread = 4
	}
	again := benchtest.Texts(kind, n)
	for i, member := range benchtest.Texts(kind, n) {
		e := element{member, f.score(-i - 2)}
		f.sorted, f.asked = append(f.sorted, e), append(f.asked, element{again[i], e.score})
	}
	if strings.Contains(parts, "set") {
		f.z.Load(each(f.sorted))
		f.scores = maps.Collect(each(f.sorted))
	}
	if strings.Contains(parts, "list") {
		f.l.Load(each(f.sorted))
	}
	if strings.Contains(parts, "tree") {
		f.tree = btree.NewG(32, before)
		for _, e := range f.sorted {
			f.tree.ReplaceOrInsert(e)
		}
	}
	slices.SortFunc(f.sorted, compare)
	return f
}

func total(elements []element) (sum int) {
	for _, e := range elements {
		sum += len(e.member) + int(e.score)
	}
	return sum
}

const page = 50

func ops() benchtest.Table {
	t := benchtest.Table{
		Package: "skiplist",
		Forms:   formRows,
		Types:   []any{new(SortedSet[string]), new(List[string])},
		// SortedSet hands these reads to its List, so its rows time them.
		Exempt: []string{"Len", "Size", "Clear", "List.Len", "List.Size", "List.Clear", "List.At", "List.Random",
			"List.ByScore", "List.ByMember", "List.After", "List.Before",
			"List.All", "List.Backward", "List.Ascend", "List.Descend", "List.Between"},
		Sizes: []int{200, 50_000},
	}
	const one, two, all = "short", "short short-tied", "short short-tied long-tied integer-tied"
	add := func(op, shapes, parts string, setup func(f *fixture) (inred, plain step)) {
		for shape := range strings.FieldsSeq(shapes) {
			t.Rows = append(t.Rows, benchtest.Row{Op: op, Shape: shape, Setup: func(n int) (step, step) {
				return setup(newFixture(shape, n, parts))
			}})
		}
	}

	add("Clear+Add", two, "", func(f *fixture) (step, step) {
		return func(int) int {
			f.z.Clear()
			for _, e := range f.asked {
				f.z.Add(e.member, e.score)
			}
			return f.z.Len()
		}, f.fill(f.asked, true)
	})
	add("Load", two, "", func(f *fixture) (step, step) {
		return func(int) int { f.z.Clear(); f.z.Load(each(f.sorted)); return f.z.Len() }, f.fill(f.sorted, true)
	})
	add("List.Load", one, "", func(f *fixture) (step, step) {
		return func(int) int { f.l.Clear(); f.l.Load(each(f.sorted)); return f.l.Len() }, f.fill(f.sorted, false)
	})
	add("Add", all, "set tree", func(f *fixture) (step, step) {
		return func(i int) int { f.z.Add(f.pick(i).member, f.score(i)); return f.z.Len() },
			func(i int) int { return f.set(f.pick(i).member, f.score(i)) }
	})
	add("Increment", one, "set tree", func(f *fixture) (step, step) {
		return func(i int) int { f.z.Increment(f.pick(i).member, 1e5); return f.z.Len() },
			func(i int) int { member := f.pick(i).member; return f.set(member, f.scores[member]+1e5) }
	})
	add("Remove+Add", two, "set tree", func(f *fixture) (step, step) {
		return func(i int) int { m := f.pick(i).member; f.z.Remove(m); f.z.Add(m, f.score(i)); return f.z.Len() },
			func(i int) int {
				m := f.pick(i).member
				f.tree.Delete(element{m, f.scores[m]})
				delete(f.scores, m)
				return f.set(m, f.score(i))
			}
	})
	add("List.Remove+List.Add", all, "list tree", func(f *fixture) (step, step) {
		return func(i int) int {
				e := f.pick(i)
				return benchtest.Bit(f.l.Remove(e.member, e.score) && f.l.Add(e.member, e.score))
			}, func(i int) int {
				e, ok := f.tree.Delete(f.pick(i))
				f.tree.ReplaceOrInsert(e)
				return benchtest.Bit(ok)
			}
	})
	add("List.Move", one, "list tree", func(f *fixture) (step, step) {
		twin := slices.Clone(f.asked)
		return func(i int) int {
				e := &f.asked[benchtest.Pick(i, f.n)]
				from := e.score
				e.score = f.score(i)
				return benchtest.Bit(f.l.Move(e.member, from, e.score))
			}, func(i int) int {
				e := &twin[benchtest.Pick(i, f.n)]
				_, ok := f.tree.Delete(*e)
				e.score = f.score(i)
				f.tree.ReplaceOrInsert(*e)
				return benchtest.Bit(ok)
			}
	})

	// A priority queue: what is popped comes back with a score further in.
	for op, sign := range map[string]float64{"PopMin": 1, "PopMax": -1} {
		pop := func(f *fixture) element {
			take := f.tree.DeleteMin
			if sign < 0 {
				take = f.tree.DeleteMax
			}
			e, _ := take()
			return e
		}
		add(op+"+Add", one, "set tree", func(f *fixture) (step, step) {
			take := map[float64]func() (string, float64, bool){1: f.z.PopMin, -1: f.z.PopMax}[sign]
			return func(i int) int { m, score, _ := take(); f.z.Add(m, score+sign*f.score(i)); return len(m) },
				func(i int) int {
					e := pop(f)
					delete(f.scores, e.member)
					f.set(e.member, e.score+sign*f.score(i))
					return len(e.member)
				}
		})
		add("List."+op+"+List.Add", one, "list tree", func(f *fixture) (step, step) {
			take := map[float64]func() (string, float64, bool){1: f.l.PopMin, -1: f.l.PopMax}[sign]
			return func(i int) int { m, score, _ := take(); f.l.Add(m, score+sign*f.score(i)); return len(m) },
				func(i int) int {
					e := pop(f)
					f.tree.ReplaceOrInsert(element{e.member, e.score + sign*f.score(i)})
					return len(e.member)
				}
		})
	}
	add("RemoveSpan+Load", one, "set tree", func(f *fixture) (step, step) {
		return func(int) int { f.z.RemoveSpan(Span{0, page}); f.z.Load(each(f.sorted[:page])); return f.z.Len() },
			func(int) int {
				for range page {
					e, _ := f.tree.DeleteMin()
					delete(f.scores, e.member)
				}
				for _, e := range f.sorted[:page] {
					f.set(e.member, e.score)
				}
				return f.tree.Len()
			}
	})
	add("List.RemoveSpan+List.Load", one, "list tree", func(f *fixture) (step, step) {
		return func(int) int { f.l.RemoveSpan(Span{0, page}); f.l.Load(each(f.sorted[:page])); return f.l.Len() },
			func(int) int {
				for range page {
					f.tree.DeleteMin()
				}
				for _, e := range f.sorted[:page] {
					f.tree.ReplaceOrInsert(e)
				}
				return f.tree.Len()
			}
	})

	add("Clone", one, "set", func(f *fixture) (step, step) {
		return func(int) int { return 2 * f.z.Clone().Len() },
			func(int) int { f.asked = slices.Clone(f.sorted); return len(f.asked) + len(maps.Clone(f.scores)) }
	})
	add("List.Clone", one, "list", func(f *fixture) (step, step) {
		return func(int) int { return f.l.Clone().Len() }, func(int) int { f.asked = slices.Clone(f.sorted); return len(f.asked) }
	})
	add("Score", one, "set", func(f *fixture) (step, step) {
		return func(i int) int { score, _ := f.z.Score(f.pick(i).member); return int(score) },
			func(i int) int { return int(f.scores[f.pick(i).member]) }
	})
	add("Rank", all, "set", func(f *fixture) (step, step) {
		return func(i int) int { rank, _ := f.z.Rank(f.pick(i).member); return rank },
			func(i int) int { m := f.pick(i).member; return f.rank(element{m, f.scores[m]}) }
	})
	add("List.Rank", two, "list", func(f *fixture) (step, step) {
		return func(i int) int { e := f.pick(i); rank, _ := f.l.Rank(e.member, e.score); return rank },
			func(i int) int { return f.rank(f.pick(i)) }
	})
	add("Before", one, "set", func(f *fixture) (step, step) {
		return func(i int) int { e := f.pick(i); return f.z.Before(e.member, e.score).To },
			func(i int) int { return f.rank(f.pick(i)) }
	})
	add("After", one, "set", func(f *fixture) (step, step) {
		return func(i int) int { e := f.pick(i); return f.z.After(e.member, e.score).From },
			func(i int) int { return f.rank(f.pick(i)) + 1 }
	})
	add("ByScore", two, "set", func(f *fixture) (step, step) {
		return func(i int) int { return f.z.ByScore(Including(f.score(i)), Excluding(f.score(i)+1e8)).Len() },
			func(i int) int { return f.rank(element{"", f.score(i) + 1e8}) - f.rank(element{"", f.score(i)}) }
	})
	add("ByMember", "short-tied long-tied", "set", func(f *fixture) (step, step) {
		return func(i int) int {
				return f.z.ByMember(1, Including(f.pick(i).member), Excluding(f.pick(i+1).member)).Len()
			},
			func(i int) int {
				return max(0, f.rank(element{f.pick(i + 1).member, 1})-f.rank(element{f.pick(i).member, 1}))
			}
	})
	add("At", one, "set", func(f *fixture) (step, step) {
		return func(i int) int { member, _ := f.z.At(benchtest.Pick(i, f.n)); return len(member) },
			func(i int) int { return len(f.sorted[benchtest.Pick(i, f.n)].member) }
	})
	add("Random", one, "set", func(f *fixture) (step, step) {
		return func(int) int { member, _, _ := f.z.Random(); return min(len(member), 1) },
			func(int) int { return min(len(f.sorted[rand.IntN(f.n)].member), 1) }
	})
	add("All", one, "set", func(f *fixture) (step, step) {
		return func(int) (sum int) {
			for member, score := range f.z.All() {
				sum += len(member) + int(score)
			}
			return sum
		}, func(int) int { return total(f.sorted) }
	})
	add("Backward", one, "set", func(f *fixture) (step, step) {
		return func(int) (sum int) {
			for member, score := range f.z.Backward() {
				sum += len(member) + int(score)
			}
			return sum
		}, func(int) int { return total(f.sorted) }
	})
	add("Ascend", one, "set", func(f *fixture) (step, step) {
		return func(i int) (sum int) {
			from := benchtest.Pick(i, f.n-page)
			for member, score := range f.z.Ascend(Span{from, from + page}) {
				sum += len(member) + int(score)
			}
			return sum
		}, func(i int) int { return total(f.sorted[benchtest.Pick(i, f.n-page):][:page]) }
	})
	add("Descend", one, "set", func(f *fixture) (step, step) {
		return func(i int) (sum int) {
			from := benchtest.Pick(i, f.n-page)
			for member, score := range f.z.Descend(Span{from, from + page}) {
				sum += len(member) + int(score)
			}
			return sum
		}, func(i int) int { return total(f.sorted[benchtest.Pick(i, f.n-page):][:page]) }
	})
	add("Between", one, "set", func(f *fixture) (step, step) {
		width := float64(f.spread / f.n * page)
		return func(i int) (sum int) {
				for member, score := range f.z.Between(f.score(i), f.score(i)+width) {
					sum += len(member) + int(score)
				}
				return sum
			}, func(i int) int {
				return total(f.sorted[f.rank(element{"", f.score(i)}):f.rank(element{"", f.score(i) + width + 1})])
			}
	})
	add("Scan", one, "set", func(f *fixture) (step, step) {
		return func(int) (sum int) {
				visit := func(member string, _ float64) { sum += len(member) }
				for cursor := f.z.Scan(0, visit); cursor != 0; {
					cursor = f.z.Scan(cursor, visit)
				}
				return sum
			}, func(int) (sum int) {
				for member := range f.scores {
					sum += len(member)
				}
				return sum
			}
	})
	return t
}

var formRows = slices.Concat(
	benchtest.Forms("", true, func(n int) (*SortedSet[string], map[string]float64) {
		z := new(SortedSet[string])
		z.Load(maps.All(someScores(n)))
		return z, someScores(n)
	}),
	benchtest.Forms("List.", true, func(n int) (*List[string], map[string]float64) {
		l := new(List[string])
		l.Load(maps.All(someScores(n)))
		return l, someScores(n)
	}))

func someScores(n int) map[string]float64 {
	scores := map[string]float64{}
	for i, member := range benchtest.Texts("short", n) {
		scores[member] = float64(i) / 4
	}
	return scores
}
