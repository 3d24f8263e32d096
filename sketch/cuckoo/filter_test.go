package cuckoo

import (
	"encoding/json"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/base/sealed"
	"github.com/inred-go/inred/test/heaptest"
	"github.com/inred-go/inred/test/sketchtest"
)

func key(i int) string { return "key:" + strconv.Itoa(i) }

func filled(t testing.TB, o Options, n int) *Filter {
	f, err := New(o)
	require.NoError(t, err)
	for i := 0; i < n && err == nil; i++ {
		err = f.Add(key(i))
	}
	require.NoError(t, err)
	return f
}

// Small filters with 8 bits make keys look alike, which is when a removal could lose one.
func FuzzFilter(f *testing.F) {
	for seed := range uint8(48) {
		ops := make([]byte, 6000)
		_, _ = rand.NewChaCha8([32]byte{seed}).Read(ops)
		f.Add(seed*5, ops)
	}
	f.Fuzz(func(t *testing.T, shape uint8, ops []byte) {
		size := []int{1, 2, 3, 4, 8, 20, 1, 2}[shape&7]
		o := Options{int64(2 * size), size, 1 + int(shape>>3&1)*9, 1 + int(shape>>4&1), shape>>5 == 0, 8 << (shape >> 7)}
		filter, model, present := filled(t, o, 0), map[string]int{}, []string(nil)
		for i := 0; i+1 < len(ops); i += 2 {
			op, n := ops[i], int(ops[i])<<8|int(ops[i+1])
			switch {
			case op == 0:
				filter.Compact()
			case op < 90 && len(present) > 0:
				at := n % len(present)
				require.True(t, filter.Remove(present[at]), "step %d", i)
				model[present[at]]--
				present = slices.Delete(present, at, at+1)
			case filter.Add(key(n%2000)) == nil:
				model[key(n%2000)]++
				present = append(present, key(n%2000))
			}
		}
		require.NoError(t, filter.check())
		require.Equal(t, len(present), filter.Len())
		for k, copies := range model {
			if count := filter.Count(k); count < copies || filter.Contains(k) != (count > 0) {
				t.Fatalf("%s has %d copies, and counts %d", k, copies, count)
			}
		}
	})
}

func TestLoadAndFalsePositives(t *testing.T) {
	for _, c := range []struct {
		o    Options
		load float64
	}{{Options{}, 0.75}, {Options{BucketSize: 4}, 0.9}, {Options{BucketSize: 4, Bits: 8}, 0.9}, {Options{BucketSize: 16}, 0.95}} {
		c.o.Capacity, c.o.NonScaling = 1<<16, true
		f, n := filled(t, c.o, 0), 0
		for f.TryAdd(key(n)) {
			n++
		}
		before := sketchtest.Bytes(f)
		assert.ErrorIs(t, f.Add(key(n)), ErrFull)
		assert.Equal(t, before, sketchtest.Bytes(f))
		load, o := float64(n)/(1<<16), f.Options()
		assert.Greater(t, load, c.load)

		const trials = 200_000
		wrong := 0
		for i := range trials {
			if f.Contains(key(-1 - i)) {
				wrong++
			}
		}
		expected := trials * load * 2 * float64(o.BucketSize) / float64(int(1)<<o.Bits-1)
		assert.InDelta(t, expected, wrong, 4*math.Sqrt(expected)+expected/50)
	}
}

func TestZeroValueGrowsAndCompacts(t *testing.T) {
	const n, kept = 100_000, 500
	var f Filter
	assert.False(t, f.Contains("a") || f.Remove("a") || f.TryAdd("a"))
	f.Compact()
	for i := range n {
		size := f.Size() + f.Growth()
		if f.Add(key(i)) != nil || f.Size() > size {
			t.Fatal("adding key", i)
		}
	}
	assert.Less(t, f.Size(), 6*n)
	for i := kept; i < n; i++ {
		if !f.RemoveBytes([]byte(key(i))) {
			t.Fatal("lost key", i)
		}
	}
	f.Compact()
	size, _ := Options{}.Size()
	assert.Equal(t, Info{f.Options(), 512, 1024, 1, kept, n - kept, size}, f.Info())
	for i := range kept {
		require.True(t, f.ContainsBytes([]byte(key(i))))
	}
	f.Clear()
	assert.Zero(t, f.Len()+f.Size())
}

func TestCopiesOfOneKeyTakeLittleMemory(t *testing.T) {
	f := filled(t, Options{Expansion: 8}, 0)
	size := f.Size()
	for range 4 * sparseLayers {
		require.NoError(t, f.AddBytes([]byte("same")))
	}
	assert.ErrorIs(t, f.Add("same"), ErrFull)
	assert.Equal(t, []int{4 * sparseLayers, size * sparseLayers}, []int{f.Count("same"), f.Size()})
	for i := range 50_000 {
		if f.Add(key(i)) != nil {
			t.Fatal("no room for key", i)
		}
	}
}

func TestBatchAgreesWithSingleKeys(t *testing.T) {
	var keys []string
	for i := range 50 {
		keys = append(keys, key(3*i))
	}
	for _, f := range []*Filter{{}, filled(t, Options{Capacity: 8}, 90), filled(t, Options{Capacity: 1 << 18, BucketSize: 8}, 90)} {
		want := []bool{true}
		for _, k := range keys {
			want = append(want, f.Contains(k))
		}
		assert.Equal(t, want, f.ContainsBatch([]bool{true}, keys))
	}
}

func TestBadOptions(t *testing.T) {
	for o, want := range map[Options]error{
		{Capacity: -1}: ErrInvalid, {Capacity: 3}: ErrInvalid, {BucketSize: 256}: ErrInvalid, {BucketSize: -1}: ErrInvalid,
		{MaxIterations: 65536}: ErrInvalid, {Expansion: -1}: ErrInvalid, {Bits: 12}: ErrInvalid,
		{Capacity: 1<<27 + 2}: ErrTooLarge, {Capacity: math.MaxInt64}: ErrTooLarge,
	} {
		_, err := New(o)
		assert.ErrorIs(t, err, want, "%+v", o)
		_, err = o.Size()
		assert.ErrorIs(t, err, want, "%+v", o)
	}
}

func TestSizeFollowsTheHeap(t *testing.T) {
	filters, size := make([]Filter, 200), 0
	one := filled(t, Options{}, 3000)
	before := heaptest.Live()
	for i := range filters {
		filters[i].state = one.Clone().state
		size += filters[i].Size()
	}
	assert.InEpsilon(t, heaptest.Live()-before, size, 0.05)
	runtime.KeepAlive(filters)
}

var update = flag.Bool("update", false, "write the fixtures")

// The fixtures pin the format, the hash, and the moves on which a log's replay depends.
func TestFixtures(t *testing.T) {
	for file, o := range map[string]Options{
		"testdata/v1.cuckoo":      {Capacity: 128, Expansion: 2},
		"testdata/v1-wide.cuckoo": {Capacity: 128, BucketSize: 12, MaxIterations: 5, Bits: 8},
	} {
		f := filled(t, o, 500)
		f.Remove(key(0))
		if *update {
			require.NoError(t, os.WriteFile(file, sketchtest.Bytes(f), 0o644))
		}
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.Equal(t, data, sketchtest.Bytes(f))
		var read Filter
		require.NoError(t, read.UnmarshalBinary(data))
		assert.Equal(t, f.Info(), read.Info())
		for i := 1; i < 500; i++ {
			require.True(t, read.Contains(key(i)))
		}
	}
}

func TestDamageIsRefused(t *testing.T) {
	f := filled(t, Options{Capacity: 8, Expansion: 2}, 12)
	data := sketchtest.Bytes(f)
	sketchtest.RefusesDamage(t, f, data, ErrCorrupt)
	const capacity, nonScaling, bits, order = 4, 13, 14, 24
	for _, c := range []struct {
		at  int
		to  byte
		why string
	}{{bits, 0, "bad options"}, {nonScaling, 1, "invariant 2"}, {capacity, 16, "invariant 3"}, {order, 200, "cut short"}} {
		body := slices.Clone(data[:len(data)-8])
		body[c.at] = c.to
		assert.ErrorContains(t, f.UnmarshalBinary(sealed.End(body, 0)), c.why)
	}
	assert.ErrorIs(t, json.Unmarshal([]byte("{}"), f), ErrCorrupt)
	assert.Equal(t, data, sketchtest.Bytes(f))
}

// FuzzUnmarshal gives its input a right checksum.
func FuzzUnmarshal(f *testing.F) {
	for _, filter := range []*Filter{{}, filled(f, Options{Capacity: 4}, 9), filled(f, Options{Capacity: 32, BucketSize: 16, Bits: 8}, 40)} {
		data := sketchtest.Bytes(filter)
		f.Add(data[:len(data)-8])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var filter, again Filter
		data = sealed.End(slices.Clip(data), 0)
		if filter.UnmarshalBinary(data) != nil {
			return
		}
		text, err := json.Marshal(&filter)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(text, &again))
		require.Equal(t, data, sketchtest.Bytes(&again))
		filter.Compact()
		if filter.TryAdd("a") {
			require.True(t, filter.Remove("a"))
		}
		require.NoError(t, filter.check())
	})
}
