package dict

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/test/benchtest"
	"github.com/inred-go/inred/test/heaptest"
)

func BenchmarkOps(b *testing.B) { ops().Run(b) }

func TestOps(t *testing.T) { require.NoError(t, ops().Check()) }

type step = benchtest.Step

func intKey(i int) int { return i * 7919 }

func stringKey(i int) string { return fmt.Sprintf("user:%011d", i) }

func ops() benchtest.Table {
	texts := func(shape string) func(int) []string {
		return func(n int) []string { return benchtest.Texts(shape, n) }
	}
	integers := func(n int) []int {
		keys := make([]int, n)
		for i := range keys {
			keys[i] = intKey(i)
		}
		return keys
	}
	return benchtest.Table{
		Package: "dict",
		Forms:   formRows,
		Types:   []any{new(Dict[int, int]), new(Table[item]), new(Slot[item])},
		Exempt:  []string{"Len", "Size", "Clear", "Table.Len", "Table.Size", "Table.Clear", "Table.MarshalJSON"},
		Sizes:   []int{8, 1000, 300_000},
		Rows: slices.Concat(keyRows("int", integers), keyRows("short", texts("short")), keyRows("long", texts("long"))[:2],
			wholeRows("int", integers), tableRows()),
	}
}

// A fixture is a Dict and a map of the same n keys.
type fixture[K comparable] struct {
	d     Dict[K, int]
	plain map[K]int
	keys  []K // those n and as many absent ones, sharing no memory with the stored keys
	n     int
}

func (f *fixture[K]) key(i int) K { return f.keys[benchtest.Pick(i, f.n)] }

func (f *fixture[K]) fill(room int) (step, step) {
	return func(int) int {
			f.d.Clear()
			f.d.Grow(room)
			for i, k := range f.keys[:f.n] {
				f.d.Set(k, i)
			}
			return f.d.Len()
		}, func(int) int {
			f.plain = make(map[K]int, room)
			for i, k := range f.keys[:f.n] {
				f.plain[k] = i
			}
			return len(f.plain)
		}
}

func dictRow[K comparable](op, shape string, keys func(int) []K, setup func(f *fixture[K]) (inred, plain step)) benchtest.Row {
	return benchtest.Row{Op: op, Shape: shape, Setup: func(n int) (step, step) {
		f := &fixture[K]{keys: keys(n), n: n}
		inred, plain := f.fill(0)
		inred(0)
		plain(0)
		f.keys = keys(2 * n)
		return setup(f)
	}}
}

// keyRows are the operations that hash keys.
func keyRows[K comparable](shape string, keys func(int) []K) []benchtest.Row {
	return []benchtest.Row{
		dictRow("Get", shape, keys, func(f *fixture[K]) (step, step) {
			return func(i int) int { v, _ := f.d.Get(f.key(i)); return v }, func(i int) int { return f.plain[f.key(i)] }
		}),
		dictRow("Set", shape+"-new", keys, func(f *fixture[K]) (step, step) { return f.fill(0) }),
		dictRow("Grow+Set", shape, keys, func(f *fixture[K]) (step, step) { return f.fill(f.n) }),
		dictRow("Get", shape+"-absent", keys, func(f *fixture[K]) (step, step) {
			f.keys = f.keys[f.n:]
			return func(i int) int { v, _ := f.d.Get(f.key(i)); return v }, func(i int) int { return f.plain[f.key(i)] }
		}),
		dictRow("Set", shape, keys, func(f *fixture[K]) (step, step) {
			return func(i int) int { f.d.Set(f.key(i), i); return f.d.Len() },
				func(i int) int { f.plain[f.key(i)] = i; return len(f.plain) }
		}),
		dictRow("GetOrInsert", shape, keys, func(f *fixture[K]) (step, step) {
			return func(i int) int { v, _ := f.d.GetOrInsert(f.key(i)); *v++; return f.d.Len() },
				func(i int) int { f.plain[f.key(i)]++; return len(f.plain) }
		}),
		dictRow("Delete+Set", shape, keys, func(f *fixture[K]) (step, step) {
			return func(i int) int { f.d.Delete(f.key(i)); f.d.Set(f.key(i), i); return f.d.Len() },
				func(i int) int { delete(f.plain, f.key(i)); f.plain[f.key(i)] = i; return len(f.plain) }
		}),
	}
}

// wholeRows are the operations that mostly copy or walk.
func wholeRows(shape string, keys func(int) []int) []benchtest.Row {
	walk := func(op string, inred func(d *Dict[int, int]) int) benchtest.Row {
		return dictRow(op, shape, keys, func(f *fixture[int]) (step, step) {
			return func(int) int { return inred(&f.d) }, func(int) (sum int) {
				for _, v := range f.plain {
					sum += v
				}
				return sum
			}
		})
	}
	return []benchtest.Row{
		dictRow("Clone", shape, keys, func(f *fixture[int]) (step, step) {
			return func(int) int { return f.d.Clone().Len() }, func(int) int { return len(maps.Clone(f.plain)) }
		}),
		dictRow("Clone+Take", shape, keys, func(f *fixture[int]) (step, step) {
			return func(int) (sum int) {
					d := f.d.Clone()
					for _, k := range f.keys[:f.n] {
						v, _ := d.Take(k)
						sum += v
					}
					return sum
				}, func(int) (sum int) {
					m := maps.Clone(f.plain)
					for _, k := range f.keys[:f.n] {
						sum += m[k]
						delete(m, k)
					}
					return sum
				}
		}),
		// A map has no fair pick, so its user keeps the keys in a slice too.
		dictRow("Random", shape, keys, func(f *fixture[int]) (step, step) {
			return func(int) int { k, v, _ := f.d.Random(); return k - intKey(v) },
				func(int) int { k := f.keys[rand.IntN(f.n)]; return k - intKey(f.plain[k]) }
		}),
		walk("All", sumDict[int]),
		walk("Keys", func(d *Dict[int, int]) (sum int) {
			for k := range d.Keys() {
				sum += k / intKey(1)
			}
			return sum
		}),
		walk("Values", func(d *Dict[int, int]) (sum int) {
			for v := range d.Values() {
				sum += v
			}
			return sum
		}),
		walk("Scan", func(d *Dict[int, int]) (sum int) {
			add := func(_, v int) { sum += v }
			for cursor := d.Scan(0, add); cursor != 0; {
				cursor = d.Scan(cursor, add)
			}
			return sum
		}),
	}
}

func sumDict[K comparable](d *Dict[K, int]) (sum int) {
	for _, v := range d.All() {
		sum += v
	}
	return sum
}

// tableRows set a Table beside a map from each key to its element.
func tableRows() (rows []benchtest.Row) {
	type fixture struct {
		*Table[item]
		plain map[int]*item
		items []item
	}
	add := func(op string, inred, plain func(f *fixture, p *item) int) {
		rows = append(rows, benchtest.Row{Op: op, Sizes: []int{1000, 300_000}, Setup: func(n int) (step, step) {
			f := &fixture{plain: map[int]*item{}, items: newItems(n)}
			f.Table = tableOf(f.items)
			for i := range f.items {
				f.plain[f.items[i].key] = &f.items[i]
			}
			return func(i int) int { return inred(f, &f.items[benchtest.Pick(i, n)]) },
				func(i int) int { return plain(f, &f.items[benchtest.Pick(i, n)]) }
		}})
	}
	get := func(f *fixture, p *item) int { return benchtest.Bit(f.plain[p.key] != nil) }
	set := func(f *fixture, p *item) int { f.plain[p.key] = p; return 1 }
	churn := func(f *fixture, p *item) int { delete(f.plain, p.key); return set(f, p) }
	walk := func(f *fixture, _ *item) (sum int) {
		for _, p := range f.plain {
			sum += p.key
		}
		return sum
	}
	var found []*item
	add("Table.Find", func(f *fixture, p *item) int {
		return benchtest.Bit(f.Find(hashItem(p), func(q *item) bool { return q.key == p.key }) != nil)
	}, get)
	add("Table.First", func(f *fixture, p *item) int {
		hash := hashItem(p)
		return benchtest.Bit(f.First(hash) != nil || f.Find(hash, func(q *item) bool { return q == p }) != nil)
	}, get)
	add("Table.Home+Slot.Load", func(f *fixture, p *item) int { return benchtest.Bit(f.Home(hashItem(p)).Load() != nil) }, get)
	add("Table.Bucket", func(f *fixture, p *item) int {
		found = f.Bucket(found[:0], hashItem(p))
		return benchtest.Bit(slices.Contains(found, p))
	}, get)
	add("Table.Seek+Slot.Replace", func(f *fixture, p *item) int {
		if slot := f.Seek(hashItem(p)); slot.Load() == p {
			slot.Replace(p)
			return 1
		}
		return benchtest.Bit(f.Replace(hashItem(p), p, p))
	}, set)
	add("Table.Replace", func(f *fixture, p *item) int { return benchtest.Bit(f.Replace(hashItem(p), p, p)) }, set)
	add("Table.Delete+Table.InsertWithin", func(f *fixture, p *item) int {
		removed := f.Delete(hashItem(p), p)
		f.InsertWithin(hashItem(p), p, 0)
		return benchtest.Bit(removed)
	}, churn)
	add("Table.Init+Table.Grow+Table.Insert", func(f *fixture, _ *item) int {
		f.Init(hashItem)
		f.Grow(len(f.items))
		for i := range f.items {
			f.Insert(hashItem(&f.items[i]), &f.items[i])
		}
		return f.Len()
	}, func(f *fixture, _ *item) int {
		f.plain = make(map[int]*item, len(f.items))
		for i := range f.items {
			set(f, &f.items[i])
		}
		return len(f.plain)
	})
	add("Table.CopyFrom+Table.MoveFrom", func(f *fixture, _ *item) int {
		twin := tableOf(nil)
		twin.CopyFrom(f.Table)
		f.MoveFrom(twin)
		return f.Len()
	}, func(f *fixture, _ *item) int { return len(maps.Clone(f.plain)) })
	add("Table.Random", func(f *fixture, _ *item) int { return benchtest.Bit(f.Random() != nil) },
		func(f *fixture, _ *item) int { return get(f, &f.items[rand.IntN(len(f.items))]) })
	add("Table.All", func(f *fixture, _ *item) (sum int) {
		for p := range f.All() {
			sum += p.key
		}
		return sum
	}, walk)
	add("Table.Elements", func(f *fixture, _ *item) (sum int) {
		for p := range f.Elements() {
			sum += p.key
		}
		return sum
	}, walk)
	add("Table.Scan", func(f *fixture, _ *item) (sum int) {
		for cursor, more := uint64(0), true; more; more = cursor != 0 {
			found, cursor = f.Scan(found[:0], cursor)
			for _, p := range found {
				sum += p.key
			}
		}
		return sum
	}, walk)
	return rows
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

// BenchmarkMillion times Get where nothing stays in the cache.
func BenchmarkMillion(b *testing.B) {
	t := ops()
	t.Sizes, t.Forms = []int{1_000_000}, nil
	t.Rows = slices.DeleteFunc(t.Rows, func(r benchtest.Row) bool { return r.Op != "Get" })
	t.Run(b)
}

var formRows = benchtest.Forms("", true, func(n int) (*Dict[string, int], map[string]int) {
	d := new(Dict[string, int])
	for i := range n {
		d.Set(stringKey(i), i)
	}
	return d, maps.Collect(d.All())
})
