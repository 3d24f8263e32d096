package dict

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/test/heaptest"
)

func TestDictGrowsAndShrinksAcrossChunks(t *testing.T) {
	const n = 70_000
	var d Dict[int, int]
	model := map[int]int{}
	for i := range n {
		d.Set(i, -i)
		model[i] = -i
	}
	require.Greater(t, len(d.homes.chunks), 4)
	require.NoError(t, d.check())
	require.True(t, maps.Equal(model, maps.Collect(d.All())))
	for step, i := range rand.New(rand.NewPCG(1, 1)).Perm(n) {
		if v, ok := d.Take(i); !ok || v != -i {
			t.Fatalf("key %d: got %d, %t", i, v, ok)
		}
		if step%20_000 == 0 {
			require.NoError(t, d.check())
		}
	}
	require.Less(t, d.Size(), 512)
}

func TestZeroValue(t *testing.T) {
	var d Dict[string, int]
	_, ok := d.Get("")
	require.False(t, ok)
	require.False(t, d.Delete(""))
	require.Zero(t, d.Scan(7, func(string, int) { t.Error("visited a key") }))
	require.Empty(t, slices.Collect(d.Keys()))
	d.Grow(0)
	require.Zero(t, d.Size())
	require.True(t, d.Clone().Set("", 1))
	require.Zero(t, d.Len())
}

func TestGetOrInsert(t *testing.T) {
	var d Dict[int, int]
	for i := range 3000 {
		n, found := d.GetOrInsert(i % 1000)
		require.Equal(t, i >= 1000, found)
		*n++
	}
	require.Equal(t, slices.Repeat([]int{3}, 1000), slices.Collect(d.Values()))
}

func TestBreakEndsAWalk(t *testing.T) {
	var d Dict[int, int]
	for i := range 100 {
		d.Set(i, i)
	}
	for stop := range 100 {
		calls := 0
		d.All()(func(int, int) bool { calls++; return calls <= stop })
		require.Equal(t, stop+1, calls)
	}
}

func TestGrow(t *testing.T) {
	var d Dict[int, int]
	d.Grow(1000)
	buckets := d.shape()
	for i := range 1000 {
		d.Set(i, i)
	}
	require.Equal(t, buckets, d.shape())
	for _, n := range []int{-1, math.MinInt, math.MaxInt} {
		require.PanicsWithValue(t, "dict: Grow out of range", func() { d.Grow(n) })
	}
}

func TestEmptyTablesAreSizedAtOnce(t *testing.T) {
	chunk := int(chunkLen[int, int]()) * growLoad
	segment := segmentBuckets * growLoad
	for _, n := range []int{1, 7, 8, 9, 33, segment, segment + 1, 3*segment + 1, chunk, chunk + 1} {
		var d Dict[int, int]
		items, table := newItems(n+n/2), tableOf(nil)
		d.Grow(n / 3)
		d.Grow(n)
		table.Grow(n)
		for _, got := range []shape{d.shape(), table.dir.Load().shape()} {
			require.True(t, !got.tooFewFor(n) && (got == 1 || (got-1).tooFewFor(n)), "%d buckets for %d", got, n)
		}
		require.NoError(t, errors.Join(d.check(), table.check()))
		for i := range items {
			d.Set(i, i)
			table.Insert(goodHash(i), &items[i])
		}
		require.NoError(t, errors.Join(d.check(), table.check()))
		for i := range items {
			require.True(t, d.Delete(i) && table.Delete(goodHash(i), &items[i]))
		}
		require.NoError(t, errors.Join(d.check(), table.check()))
		require.Less(t, d.Size()+table.Size(), 2048)
	}
}

// roundTrip stores n distinct keys, checks that they spread as random ones
// would, and takes them out again.
func roundTrip[K comparable](t *testing.T, n int, key func(int) K) {
	t.Helper()
	var d Dict[K, int]
	for i := range n {
		d.Set(key(i), i)
	}
	require.NoError(t, d.check())
	longest := 0
	for cursor, more := uint64(0), true; more; more = cursor != 0 {
		chain := 0
		cursor = d.Scan(cursor, func(K, int) { chain++ })
		longest = max(longest, chain)
	}
	require.Less(t, longest, 45, "keys like %v crowd together", key(n-1))
	for i := range n {
		if v, ok := d.Take(key(i)); !ok || v != i {
			t.Fatalf("key %v: got %d, %t", key(i), v, ok)
		}
	}
}

func TestKeyTypes(t *testing.T) {
	type name string
	type pair struct {
		a int8
		b string
	}
	cells := make([]int, 1000)
	roundTrip(t, 256, func(i int) int8 { return int8(i) })
	roundTrip(t, 1000, func(i int) uint32 { return uint32(i) << 22 })
	roundTrip(t, 1000, func(i int) int64 { return int64(i) << 54 })
	roundTrip(t, 1000, func(i int) float64 { return float64(i) })
	roundTrip(t, 1000, func(i int) *int { return &cells[i] })
	roundTrip(t, 1000, func(i int) name { return name(fmt.Sprint(i)) })
	roundTrip(t, 1000, func(i int) pair { return pair{1, fmt.Sprint(i)} })
	roundTrip(t, 1000, func(i int) any { return []any{i / 2, fmt.Sprint(i / 2)}[i%2] })
	roundTrip(t, 100, func(i int) string { return strings.Repeat("\x00", i) })
	roundTrip(t, 1, func(int) struct{} { return struct{}{} })
}

func TestEveryByteOfAStringIsHashed(t *testing.T) {
	var h hasher[string]
	h.init()
	seen := map[uint64]bool{}
	for n := range 100 {
		for i := range n {
			key := make([]byte, n)
			key[i] = 1
			hash := h.hash(string(key))
			require.False(t, seen[hash], "byte %d of %d", i, n)
			seen[hash] = true
		}
	}
}

func TestOddKeysBehaveAsInAMap(t *testing.T) {
	var floats Dict[float64, int]
	floats.Set(0, 1)
	require.False(t, floats.Set(math.Copysign(0, -1), 2))
	for range 100 {
		require.True(t, floats.Set(math.NaN(), 3))
	}
	require.False(t, floats.Delete(math.NaN()))
	require.Len(t, slices.Collect(floats.Keys()), 101)
	require.NoError(t, floats.check())

	var mixed Dict[any, struct{}]
	require.Panics(t, func() { mixed.Set([]int{}, struct{}{}) })
	require.Zero(t, mixed.Len())
	require.NoError(t, mixed.check())
}

func TestValuesLargerThanAChunk(t *testing.T) {
	var d Dict[int, [100_000]byte]
	for i := range 20 {
		v, _ := d.GetOrInsert(i)
		v[len(v)-1] = byte(i)
	}
	for i := range 20 {
		v, _ := d.Take(i)
		require.Equal(t, byte(i), v[len(v)-1])
	}
}

// requireSize holds Size to the heap that many copies of a structure take.
func requireSize[S interface{ Size() int }](t *testing.T, n int, build func() S) {
	t.Helper()
	all := make([]S, 1+10_000/n)
	before, want := int(heaptest.Live()), 0
	for i := range all {
		all[i] = build()
		want += all[i].Size() + alloc.Bytes(int(reflect.TypeFor[S]().Elem().Size()))
	}
	require.InEpsilon(t, want, int(heaptest.Live())-before, 0.02, "%T of %d", all[0], n)
	runtime.KeepAlive(all)
}

func filled[V any](n int) *Dict[int, V] {
	d := new(Dict[int, V])
	for i := range 2 * n {
		d.GetOrInsert(i)
	}
	for i := range n {
		d.Delete(i)
	}
	return d
}

func TestDictSizeIsTheHeap(t *testing.T) {
	for _, n := range []int{1, 50, 1000, 20_000} {
		requireSize(t, n, func() *Dict[int, int] { return filled[int](n) })
		requireSize(t, n, func() *Dict[int, [1]struct{ p *int }] { return filled[[1]struct{ p *int }](n) })
		requireSize(t, n, func() *Dict[int, string] { return filled[string](n).Clone() })
	}
}

func TestReadsNeitherWriteNorAllocate(t *testing.T) {
	var d Dict[string, int]
	for i := range 1000 {
		d.Set(stringKey(i), i)
	}
	key := stringKey(7)
	read := func() {
		v, _ := d.Get(key)
		_, _, ok := d.Random()
		if next := d.Scan(0, func(string, int) {}); v != 7 || !ok || next == 0 {
			t.Errorf("got %d, %t, %d", v, ok, next)
		}
	}
	require.Zero(t, testing.AllocsPerRun(100, read))
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			read()
			if sumDict(&d) != 999*500 || d.Clone().Len() != 1000 {
				t.Error("a walk or a clone lost keys")
			}
		})
	}
	readers.Wait()
}

func TestCheckFindsDamage(t *testing.T) {
	for invariant, damage := range map[int]func(*Dict[int, int]){
		1: func(d *Dict[int, int]) { d.homes.at(0).tags ^= 4 },
		2: func(d *Dict[int, int]) { d.homes.at(1).slot[0].value = 1 },
		3: func(d *Dict[int, int]) { *d.spills.at(0) = group[int, int]{} },
		4: func(d *Dict[int, int]) { d.len++ },
		5: func(d *Dict[int, int]) { d.homes.at(0).note = 0 },
	} {
		d := newDict(0)
		for i := range 10 {
			d.Set(i, i)
		}
		damage(d)
		require.ErrorContains(t, d.check(), fmt.Sprint("invariant ", invariant))
	}
}
