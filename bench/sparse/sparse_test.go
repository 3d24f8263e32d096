package sparse_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/sparse"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A fixture has the same two sets in a store and in plain bitmaps.
type fixture struct {
	ours   sparse.Bitmaps
	a, b   *roaring64.Bitmap
	ids    []uint64 // the members of a, shuffled
	probes []uint64 // of which half are members
}

const probes = 1 << 16

func each(b *testing.B, run func(*testing.B, *fixture)) {
	for _, shape := range []struct {
		name    string
		n, bits int
	}{{"small", 1000, 20}, {"dense", 1_000_000, 23}, {"clustered", 300_000, 30}, {"scattered", 20_000, 64}} {
		b.Run("shape="+shape.name, func(b *testing.B) {
			r, s := rand.New(rand.NewPCG(1, 2)), must(inred.New(inred.Options{}))
			defer s.Close()
			draw := func(n int) []uint64 {
				ids := make([]uint64, n)
				for i := range ids {
					ids[i] = 1<<56 + r.Uint64()>>(64-shape.bits)
				}
				return ids
			}
			f, other := &fixture{ours: sparse.In(s), ids: draw(shape.n), probes: draw(probes)}, draw(shape.n)
			copy(other, f.ids[:shape.n/4])
			for i := range f.probes {
				if r.IntN(2) == 0 {
					f.probes[i] = f.ids[r.IntN(shape.n)]
				}
			}
			f.a, f.b = roaring64.BitmapOf(slices.Sorted(slices.Values(f.ids))...), roaring64.BitmapOf(slices.Sorted(slices.Values(other))...)
			must(0, f.ours.Set("a", f.a))
			must(0, f.ours.Set("b", f.b))
			run(b, f)
		})
	}
}

func pair(b *testing.B, ours, theirs func(i int)) {
	for i, call := range []func(int){ours, theirs} {
		b.Run([]string{"impl=inred", "impl=roaring"}[i], func(b *testing.B) {
			for i := range b.N {
				call(i)
			}
		})
	}
}

func BenchmarkContains(b *testing.B) {
	each(b, func(b *testing.B, f *fixture) {
		pair(b, func(i int) { must(f.ours.Contains("a", f.probes[i%probes])) }, func(i int) { f.a.Contains(f.probes[i%probes]) })
	})
}

// BenchmarkChange removes members and adds them back, 64 at a time, so that each
// call changes the bitmap.
func BenchmarkChange(b *testing.B) {
	each(b, func(b *testing.B, f *fixture) {
		id := func(i int) uint64 { return f.ids[(i/128*64+i%64)%len(f.ids)] }
		pair(b, func(i int) {
			if i&64 == 0 {
				must(f.ours.Remove("a", id(i)))
			} else {
				must(f.ours.Add("a", id(i)))
			}
		}, func(i int) {
			if i&64 == 0 {
				f.a.CheckedRemove(id(i))
			} else {
				f.a.CheckedAdd(id(i))
			}
		})
	})
}

func BenchmarkRank(b *testing.B) {
	each(b, func(b *testing.B, f *fixture) {
		pair(b, func(i int) { must(f.ours.Rank("a", f.probes[i%probes])) }, func(i int) { f.a.Rank(f.probes[i%probes]) })
	})
}

func BenchmarkWalk(b *testing.B) {
	each(b, func(b *testing.B, f *fixture) {
		pair(b, func(int) {
			for id, err := range f.ours.All("a") {
				must(id, err)
			}
		}, func(int) {
			for range roaring64.Values(f.a) {
			}
		})
	})
}

func BenchmarkAnd(b *testing.B) {
	each(b, func(b *testing.B, f *fixture) {
		pair(b, func(int) { must(f.ours.CombineInto("c", sparse.And, "a", "b")) }, func(int) { roaring64.And(f.a, f.b) })
	})
}

func BenchmarkOr(b *testing.B) {
	each(b, func(b *testing.B, f *fixture) {
		pair(b, func(int) { must(f.ours.CombineInto("c", sparse.Or, "a", "b")) }, func(int) { roaring64.Or(f.a, f.b) })
	})
}
