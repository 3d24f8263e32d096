package sortedset_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A fixture is a set that holds all its members between benchmarks.
type fixture struct {
	set
	empty   func() set
	members []string
	scores  uint64 // how many different ones
	random  rand.PCG
}

func (f *fixture) below(n uint64) uint64 { return f.random.Uint64() >> 32 * n >> 32 }

func (f *fixture) score() float64 { return float64(f.below(f.scores)) }

func (f *fixture) member() string { return f.members[f.below(uint64(len(f.members)))] }

func (f *fixture) addAll(members []string) {
	for _, member := range members {
		f.add(member, f.score())
	}
}

func (f *fixture) removeAll(members []string) {
	for _, member := range members {
		f.remove(member)
	}
}

// batch returns up to a tenth of the members, in a fresh random order.
func (f *fixture) batch(most int) []string {
	n := min(most, len(f.members)/10)
	for i := range n {
		j := i + int(f.below(uint64(len(f.members)-i)))
		f.members[i], f.members[j] = f.members[j], f.members[i]
	}
	return f.members[:n]
}

func newFixture(empty func() set, n int, scores uint64) *fixture {
	f := &fixture{set: empty(), empty: empty, members: make([]string, n), scores: scores}
	for i := range f.members {
		f.members[i] = fmt.Sprintf("player:%09d", i)
	}
	rand.New(&f.random).Shuffle(n, func(i, j int) { f.members[i], f.members[j] = f.members[j], f.members[i] })
	f.addAll(f.members)
	return f
}

var fixtures = map[string]*fixture{}

// each runs bench on every implementation that is a T.
func each[T any](b *testing.B, bench func(*testing.B, *fixture)) {
	for _, n := range []int{1000, 1_000_000} {
		for _, scores := range []struct {
			name  string
			count uint64
		}{{"distinct", 1 << 31}, {"tied", 10}} {
			for _, impl := range impls {
				if _, ok := impl.make().(T); !ok {
					continue
				}
				name := fmt.Sprintf("n=%d/scores=%s/impl=%s", n, scores.name, impl.name)
				b.Run(name, func(b *testing.B) {
					if fixtures[name] == nil {
						fixtures[name] = newFixture(impl.make, n, scores.count)
						runtime.GC()
					}
					b.ResetTimer()
					bench(b, fixtures[name])
				})
			}
		}
	}
}

// churn removes batches of members and adds them back, and reports one half.
func churn(b *testing.B, f *fixture, inserts bool) {
	var spent time.Duration
	for left := b.N; left > 0; {
		batch := f.batch(left)
		left -= len(batch)
		start := time.Now()
		f.removeAll(batch)
		removing := time.Since(start)
		// Shuffled, or the second half would follow the first one's tracks in the cache.
		rand.New(&f.random).Shuffle(len(batch), func(i, j int) { batch[i], batch[j] = batch[j], batch[i] })
		start = time.Now()
		f.addAll(batch)
		if inserts {
			spent += time.Since(start)
		} else {
			spent += removing
		}
	}
	b.ReportMetric(float64(spent)/float64(b.N), "ns/op")
}

func BenchmarkInsert(b *testing.B) {
	each[set](b, func(b *testing.B, f *fixture) { churn(b, f, true) })
}

func BenchmarkDelete(b *testing.B) {
	each[set](b, func(b *testing.B, f *fixture) { churn(b, f, false) })
}

// BenchmarkFill starts from nothing, so it includes growth. The time is per member.
func BenchmarkFill(b *testing.B) {
	each[set](b, func(b *testing.B, f *fixture) {
		for range b.N {
			f.set = f.empty()
			f.addAll(f.members)
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(len(f.members)), "ns/op")
	})
}

func BenchmarkUpdate(b *testing.B) {
	each[set](b, func(b *testing.B, f *fixture) {
		for range b.N {
			f.add(f.member(), f.score())
		}
	})
}

func BenchmarkRank(b *testing.B) {
	each[ranked](b, func(b *testing.B, f *fixture) {
		r := f.set.(ranked)
		for range b.N {
			r.rank(f.member())
		}
	})
}

func BenchmarkRangeByRank(b *testing.B) {
	each[ranked](b, func(b *testing.B, f *fixture) {
		r, page := f.set.(ranked), make([]element, 0, 100)
		for range b.N {
			r.slice(page, int(f.below(uint64(len(f.members)-100))))
		}
	})
}

func BenchmarkRangeByScore(b *testing.B) {
	each[set](b, func(b *testing.B, f *fixture) {
		page := make([]element, 0, 100)
		for range b.N {
			f.page(page, f.score())
		}
	})
}

// The comparison is fair only if all do the same work.
func TestRivalsAgree(t *testing.T) {
	want := newFixture(impls[0].make, 500, 50)
	want.removeAll(want.batch(50))
	for _, impl := range impls[1:] {
		f := newFixture(impl.make, 500, 50)
		f.removeAll(f.batch(50))
		require.Equal(t, want.page(make([]element, 0, 100), 20), f.page(make([]element, 0, 100), 20), impl.name)
		if r, ok := f.set.(ranked); ok {
			w := want.set.(ranked)
			require.Equal(t, w.rank(f.members[99]), r.rank(f.members[99]), impl.name)
			require.Equal(t, w.slice(make([]element, 0, 100), 7), r.slice(make([]element, 0, 100), 7), impl.name)
		}
	}
}
