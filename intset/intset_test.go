package intset

import (
	"encoding/hex"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/test/heaptest"
	"github.com/inred-go/inred/test/redistest"
)

var edges = []int64{0, math.MaxInt16, math.MinInt16, math.MaxInt32, math.MinInt32, math.MaxInt64}

// replay adds and removes values that crowd the edges of each width.
func replay(t *testing.T, ops []byte) {
	s, model := new(Set), map[int64]bool{}
	for _, op := range ops {
		v := edges[int(op>>4)%len(edges)] + int64(op>>1&7) - 3
		want, had := slices.BinarySearch(slices.Sorted(maps.Keys(model)), v)
		rank, found := s.Rank(v)
		require.True(t, rank == want && found == had, "rank of %d", v)
		if op&1 == 0 {
			require.Equal(t, !had, s.Add(v))
			model[v] = true
		} else {
			require.Equal(t, had, s.Remove(v))
			delete(model, v)
		}
		require.NoError(t, s.check())
		require.Equal(t, slices.Sorted(maps.Keys(model)), slices.Collect(s.All()))
	}
	data, err := s.MarshalBinary()
	require.NoError(t, err)
	var back Set
	require.NoError(t, back.UnmarshalBinary(data))
	require.True(t, back.Equal(s.Clone()))
}

func TestModel(t *testing.T) {
	source := rand.NewChaCha8([32]byte{1})
	for n := range 150 {
		ops := make([]byte, n)
		_, _ = source.Read(ops)
		replay(t, ops)
	}
}

func FuzzSet(f *testing.F) {
	f.Add([]byte{2, 2, 30, 62, 94, 31, 31})
	f.Fuzz(replay)
}

func TestRankAtEveryLength(t *testing.T) {
	for _, step := range []int64{2, 1 << 16, 1 << 33} {
		var s Set
		for n := range int64(300) {
			for i := range n + 1 {
				below, gap := s.Rank((i-100)*step - 1)
				at, found := s.Rank((i - 100) * step)
				if below != int(i) || at != int(i) || gap || found != (i < n) {
					t.Fatalf("member %d of %d, step %d: %d %t, %d %t", i, n, step, below, gap, at, found)
				}
			}
			s.Add((n - 100) * step)
		}
	}
}

func TestRankInLargeSets(t *testing.T) {
	const n = cachedBytes / 8
	random := rand.New(rand.NewPCG(3, 4))
	for name, value := range map[string]func(int64) int64{
		"even":    func(int64) int64 { return int64(random.Uint64()) },
		"squares": func(i int64) int64 { return i * i },
		"runs":    func(i int64) int64 { return i/500<<32 + i },
		"crowded": func(i int64) int64 { return math.MaxInt64 - i },
	} {
		values := make([]int64, n)
		for i := range values {
			values[i] = value(int64(i))
		}
		slices.Sort(values)
		s := wrap(values)
		asked := slices.Concat(values[:40], values[n-40:], []int64{math.MinInt64, math.MaxInt64})
		for range 5000 {
			asked = append(asked, values[random.IntN(n)]+random.Int64N(3)-1)
		}
		for _, v := range asked {
			want, had := slices.BinarySearch(values, v)
			rank, found := s.Rank(v)
			require.True(t, rank == want && found == had, "%s: %d", name, v)
		}
	}
}

func TestWalks(t *testing.T) {
	s := Of(9, -4, 70000, 9)
	assert.Equal(t, []int64{70000, 9, -4}, slices.Collect(s.Backward()))
	assert.Equal(t, []int64{9, 70000}, slices.Collect(s.From(0)))
	assert.Equal(t, 4, s.Width())
	assert.Panics(t, func() { s.At(3) })
	v, _ := s.Random()
	assert.True(t, s.Contains(v))
	for range s.Backward() {
		s.Clear()
	}
	for _, get := range []func() (int64, bool){s.Min, s.Max, s.Random} {
		_, ok := get()
		assert.False(t, ok)
	}
}

// TestAlgebra pairs every width with every other, at lengths on both sides of a
// vector, of the skew and of a burst.
func TestAlgebra(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(n, spread int, extreme int64) (*Set, map[int64]bool) {
		model := map[int64]bool{extreme: true, -extreme - 1: true}
		if n == 0 {
			clear(model)
		}
		for range n {
			model[int64(random.IntN(spread)-spread/2)] = true
		}
		return Collect(maps.Keys(model)), model
	}
	extremes := []int64{math.MaxInt16, math.MaxInt32, math.MaxInt64}
	for _, n := range [][2]int{{0, 0}, {0, 9}, {3, 7}, {15, 17}, {33, 64}, {500, 300}, {5, 3000}, {3000, 5}, {25000, 25000}} {
		for k := range 9 {
			if n[0] > 10000 && k%4 != 0 {
				continue
			}
			a, inA := draw(n[0], n[0]+n[1], extremes[k/3])
			b, inB := draw(n[1], n[0]+n[1], extremes[k%3])
			either := maps.Clone(inA)
			maps.Copy(either, inB)
			union := slices.Sorted(maps.Keys(either))
			both := slices.DeleteFunc(slices.Clone(union), func(v int64) bool { return !inA[v] || !inB[v] })
			only := slices.DeleteFunc(slices.Clone(union), func(v int64) bool { return inB[v] })
			for got, want := range map[*Set][]int64{a.Union(b): union, a.Intersect(b): both, a.Difference(b): only} {
				require.NoError(t, got.check())
				require.True(t, slices.Equal(want, slices.Collect(got.All())), "lengths %v, widths %d and %d", n, a.Width(), b.Width())
				require.True(t, got.Add(20001) || got.Contains(20001))
				require.NoError(t, got.check())
			}
			assert.Equal(t, len(only) == 0, a.SubsetOf(b))
			assert.True(t, a.SubsetOf(a.Union(b)))
		}
	}
}

func TestEqualAcrossWidths(t *testing.T) {
	wide := Of(1, 2, 1<<40)
	wide.Remove(1 << 40)
	assert.Equal(t, 8, wide.Width())
	assert.True(t, wide.Equal(Of(1, 2)))
	assert.False(t, wide.Equal(Of(1, 3)))
}

func TestBytesMatchRedis(t *testing.T) {
	server := redistest.Start(t, "--rdbcompression", "no")
	for text, s := range map[string]*Set{"300": Of(-2, 5, 300), "-70000": Of(-2, 5, -70000), "4294967296": Of(-2, 5, 1<<32)} {
		server.Do("SADD", text, "5", "-2", text)
		data, err := s.MarshalBinary()
		require.NoError(t, err)
		dump := server.Do("DUMP", text).Text
		assert.Equal(t, dump[2:len(dump)-10], string(data))
	}
}

func TestUnmarshalRefuses(t *testing.T) {
	for name, text := range map[string]string{
		"short":      "020000",
		"width":      "0300000001000000010000",
		"huge count": "02000000ffffffff0100",
		"trailing":   "020000000100000001000200",
		"unsorted":   "02000000020000000100ffff",
		"repeated":   "020000000200000001000100",
	} {
		data, err := hex.DecodeString(text)
		require.NoError(t, err)
		s := Of(7)
		require.ErrorIs(t, s.UnmarshalBinary(data), ErrCorrupt, name)
		assert.True(t, s.Equal(Of(7)), name)
	}
}

func FuzzUnmarshal(f *testing.F) {
	f.Add([]byte("\x02\x00\x00\x00\x03\x00\x00\x00\xfe\xff\x05\x00\x2c\x01"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var s Set
		if s.UnmarshalBinary(data) == nil && s.Len() > 0 {
			back, err := s.MarshalBinary()
			require.NoError(t, err)
			require.Equal(t, data, back)
		}
	})
}

func TestSizeIsTheHeap(t *testing.T) {
	all, total := make([]Set, 300), 0
	before := heaptest.Live()
	for i := range all {
		for v := range 10 * i {
			all[i].Add(int64(v) << (i % 40))
		}
		if i%2 == 0 {
			all[i] = *all[i].Union(Of(-1))
		}
		total += all[i].Size()
	}
	assert.InEpsilon(t, heaptest.Live()-before, total, 0.02)
	runtime.KeepAlive(all)
}

func TestConcurrentReaders(t *testing.T) {
	s := Of(edges...)
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() { assert.True(t, s.Contains(0) && s.Intersect(s).Equal(s.Union(s))) })
	}
	readers.Wait()
}
