package dict

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/inred-go/inred/internal/heaptest"
)

var benchSizes = []int{8, 1000, 45_000, 1_000_000}

func intKey(i int) int { return i * 7919 }

func stringKey(i int) string { return fmt.Sprintf("user:%011d", i) }

// A fixture is a Dict and a map of the same keys.
type fixture[K comparable] struct {
	dict         Dict[K, int]
	builtin      map[K]int
	hits, misses []K // shuffled, and sharing no memory with the stored keys
}

func newFixture[K comparable](n int, key func(int) K) *fixture[K] {
	f := &fixture[K]{builtin: map[K]int{}}
	for i := range n {
		k := key(i)
		f.dict.Set(k, i)
		f.builtin[k] = i
	}
	// Too many to let the branch predictor learn their order. Each comes at least
	// twice, because a map keeps the string that it was last set with.
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(max(2*n, 1<<16)) {
		f.hits, f.misses = append(f.hits, key(i%n)), append(f.misses, key(n+i))
	}
	runtime.GC()
	return f
}

// inRounds times run over keys, again and again, until it has had b.N of them.
func inRounds[K any](b *testing.B, name string, keys []K, run func([]K)) {
	rest := keys
	b.Run(name, func(b *testing.B) {
		for left := b.N; left > 0; {
			n := min(left, len(rest))
			run(rest[:n])
			if left, rest = left-n, rest[n:]; len(rest) == 0 {
				rest = keys
			}
		}
	})
}

var sink int

func BenchmarkDict(b *testing.B) {
	for _, n := range benchSizes {
		b.Run(fmt.Sprintf("key=int/n=%d", n), func(b *testing.B) { benchmarkDict(b, n, intKey) })
		b.Run(fmt.Sprintf("key=string/n=%d", n), func(b *testing.B) { benchmarkDict(b, n, stringKey) })
	}
}

func benchmarkDict[K comparable](b *testing.B, n int, key func(int) K) {
	f := newFixture(n, key)
	for i, keys := range [][]K{f.hits, f.misses} {
		op := []string{"op=get", "op=miss"}[i]
		inRounds(b, op+"/impl=map", keys, func(keys []K) {
			for _, k := range keys {
				sink += f.builtin[k]
			}
		})
		inRounds(b, op+"/impl=dict", keys, func(keys []K) {
			for _, k := range keys {
				v, _ := f.dict.Get(k)
				sink += v
			}
		})
	}
	inRounds(b, "op=set/impl=map", f.hits, func(keys []K) {
		for i, k := range keys {
			f.builtin[k] = i
		}
	})
	inRounds(b, "op=set/impl=dict", f.hits, func(keys []K) {
		for i, k := range keys {
			f.dict.Set(k, i)
		}
	})
	inRounds(b, "op=fill/impl=map", f.misses[:n], func(keys []K) {
		f.builtin = map[K]int{}
		for i, k := range keys {
			f.builtin[k] = i
		}
	})
	inRounds(b, "op=fill/impl=dict", f.misses[:n], func(keys []K) {
		f.dict = Dict[K, int]{}
		for i, k := range keys {
			f.dict.Set(k, i)
		}
	})
	for i, k := range f.misses[:n] {
		f.builtin[k] = i
		f.dict.Set(k, i)
	}
	inRounds(b, "op=churn/impl=map", f.misses[:n], func(keys []K) {
		for i, k := range keys {
			delete(f.builtin, k)
			f.builtin[k] = i
		}
	})
	inRounds(b, "op=churn/impl=dict", f.misses[:n], func(keys []K) {
		for i, k := range keys {
			f.dict.Delete(k)
			f.dict.Set(k, i)
		}
	})
	b.Run("op=walk/impl=map", func(b *testing.B) {
		for b.Loop() {
			sink += sumMap(f.builtin)
		}
	})
	b.Run("op=walk/impl=dict", func(b *testing.B) {
		for b.Loop() {
			sink += sumDict(&f.dict)
		}
	})
}

func sumMap[K comparable](m map[K]int) (sum int) {
	for _, v := range m {
		sum += v
	}
	return sum
}

func sumDict[K comparable](d *Dict[K, int]) (sum int) {
	for _, v := range d.All() {
		sum += v
	}
	return sum
}

// BenchmarkLifetime times each insert on the way to ten million keys, and then
// deletes 99% of them.
func BenchmarkLifetime(b *testing.B) {
	// The machine's own interruptions, over about as long a run.
	b.Run("impl=spin", func(b *testing.B) {
		spin := func(int) {
			for start := time.Now(); time.Since(start) < 200*time.Nanosecond; {
			}
		}
		lifetime(b, func() (set, remove func(int)) { return spin, func(int) {} })
	})
	b.Run("impl=map", func(b *testing.B) {
		lifetime(b, func() (set, remove func(int)) {
			m := map[int]int{}
			return func(k int) { m[k] = k }, func(k int) { delete(m, k) }
		})
	})
	b.Run("impl=dict", func(b *testing.B) {
		lifetime(b, func() (set, remove func(int)) {
			var d Dict[int, int]
			return func(k int) { d.Set(k, k) }, func(k int) { d.Delete(k) }
		})
	})
}

func lifetime(b *testing.B, create func() (set, remove func(int))) {
	const n = 10_000_000
	took := slices.Repeat([]time.Duration{1}, n) // written, so that its pages are there
	for b.Loop() {
		before := int(heaptest.Live())
		set, remove := create()
		start, last := time.Now(), time.Duration(0)
		for i := range took {
			set(intKey(i))
			now := time.Since(start)
			took[i], last = now-last, now
		}
		b.ReportMetric(float64(int(heaptest.Live())-before)/n, "B/key")
		for i := range n * 99 / 100 {
			remove(intKey(i))
		}
		b.ReportMetric(float64(int(heaptest.Live())-before)/1e6, "MB-left")
		runtime.KeepAlive(set)
		slices.Sort(took)
		slow, _ := slices.BinarySearch(took, 10*time.Microsecond)
		b.ReportMetric(float64(n-slow), "over-10µs")
		b.ReportMetric(float64(last)/n, "mean-ns")
		b.ReportMetric(float64(took[n-n/1000]), "p99.9-ns")
		b.ReportMetric(float64(took[n-n/10_000]), "p99.99-ns")
		b.ReportMetric(float64(took[n-n/100_000]), "p99.999-ns")
		b.ReportMetric(float64(took[n-1]), "max-ns")
	}
}
