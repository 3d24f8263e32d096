package cache_test

import (
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/cache"
)

func newKeyed[K comparable, V any](t testing.TB, store *inred.Store, opts cache.KeyedOptions[K, V]) *cache.Keyed[K, V] {
	t.Helper()
	c, err := cache.NewKeyed(store, opts)
	require.NoError(t, err)
	return c
}

// keepsApart stores distinct keys under namespaces of several lengths, and finds each again.
func keepsApart[K comparable](t *testing.T, keys ...K) {
	t.Helper()
	store, ctx := newStore(t, inred.Options{}), t.Context()
	for _, n := range []int{1, 4, 7, 8, 15, 22, 30} {
		c, want := newKeyed(t, store, cache.KeyedOptions[K, int]{Namespace: strings.Repeat("n", n)}), map[K]int{}
		for i, key := range keys {
			want[key] = i
		}
		require.NoError(t, c.SetMany(want))
		require.Equal(t, want, maps.Collect(c.All()))
		for key, i := range want {
			got, err := c.Get(ctx, key)
			require.True(t, err == nil && got == i, "%v", key)
		}
		for _, key := range keys[:min(len(keys), 40)] {
			if len(c.Key(key)) <= 48 {
				require.Zero(t, testing.AllocsPerRun(1, func() { _, _ = c.Get(ctx, key) }), "%v", key)
			}
		}
	}
}

type pair struct{ A, B string }

type mixed struct {
	flag  bool
	_     int32
	small int8
	text  string
	ids   [2]uint16
	raw   [3]byte
	n     int
}

func TestDistinctKeysNeverCollide(t *testing.T) {
	type id uint64
	keepsApart(t, true, false)
	keepsApart(t, struct{}{})
	keepsApart[int8](t, 0, -1, 1, math.MinInt8, math.MaxInt8)
	keepsApart[id](t, 0, 9, 10, 1e8-1, 1e8, 1e16, math.MaxUint64)
	keepsApart(t, [16]byte{}, [16]byte{1}, [16]byte{15: 1}, [16]byte{7: ':'})
	long := strings.Repeat("x", 200)
	keepsApart(t, pair{}, pair{"a", "b"}, pair{"ab", ""}, pair{"", "ab"}, pair{"\x01a", "b"}, pair{"a\x00", ""}, pair{long, "y"}, pair{long[1:], "xy"})

	r := rand.New(rand.NewPCG(1, 1))
	numbers, structs := []int64{math.MinInt64, math.MaxInt64}, []mixed{{}}
	for range 300 {
		numbers = append(numbers, int64(r.Uint64())>>r.IntN(64))
		structs = append(structs, mixed{
			flag: r.IntN(2) == 0, small: int8(r.IntN(3) - 1), text: long[:r.IntN(20)],
			ids: [2]uint16{uint16(r.IntN(2)), uint16(r.IntN(2))}, raw: [3]byte{2: byte(r.IntN(2))}, n: r.IntN(3) - 1,
		})
	}
	keepsApart(t, numbers...)
	keepsApart(t, structs...)
}

func nameOf[K comparable](t *testing.T, key K) string {
	return newKeyed(t, newStore(t, inred.Options{}), cache.KeyedOptions[K, int]{Namespace: "k"}).Key(key)
}

// Saved values are found by these names, so they must not change.
func TestSpelling(t *testing.T) {
	assert.Equal(t, "k:-42", nameOf(t, int32(-42)))
	assert.Equal(t, "k:\x01", nameOf(t, true))
	assert.Equal(t, "k:\x01\x02\xff", nameOf(t, [3]byte{1, 2, 255}))
	assert.Equal(t, "k:\x04acmereport", nameOf(t, pair{"acme", "report"}))
	assert.Equal(t, "k:\x01\xff\x02hi\x01\x00\x00\x01abc\xfe\xff\xff\xff\xff\xff\xff\xff",
		nameOf(t, mixed{flag: true, small: -1, text: "hi", ids: [2]uint16{1, 256}, raw: [3]byte{'a', 'b', 'c'}, n: -2}))

	c, r := newKeyed(t, newStore(t, inred.Options{}), cache.KeyedOptions[int64, int]{Namespace: "user"}), rand.New(rand.NewPCG(2, 2))
	for i := range int64(100_000) {
		for _, n := range []int64{i, i*1e4 + 9999, int64(r.Uint64()) >> r.IntN(64)} {
			if want := "user:" + strconv.FormatInt(n, 10); c.Key(n) != want {
				require.Equal(t, want, c.Key(n))
			}
		}
	}
}

func refusal[K comparable](t *testing.T) error {
	_, err := cache.NewKeyed(newStore(t, inred.Options{}), cache.KeyedOptions[K, int]{})
	require.ErrorIs(t, err, inred.ErrInvalid)
	return err
}

func TestUnsuitableKeysAreRefusedByField(t *testing.T) {
	type place struct{ Lat [2]float64 }
	type visit struct {
		ID    int
		Place place
	}
	require.ErrorContains(t, refusal[visit](t), "visit.Place.Lat[0] is of type float64")
	require.ErrorContains(t, refusal[struct{ When time.Time }](t), ".When.loc")
	require.ErrorContains(t, refusal[struct{ Ctx context.Context }](t), ".Ctx")
	require.ErrorContains(t, refusal[*int](t), "*int")
	require.ErrorContains(t, refusal[any](t), "interface")
	require.ErrorContains(t, refusal[complex64](t), "complex64")
}

// yieldsOnlyItsOwn renames a value to any name in the namespace.
func yieldsOnlyItsOwn[K comparable](t *testing.T, text string) {
	store := newStore(t, inred.Options{})
	c := newKeyed(t, store, cache.KeyedOptions[K, int]{Namespace: "k"})
	require.NoError(t, c.Set(*new(K), 1))
	require.NoError(t, store.Rename(c.Key(*new(K)), "k:"+text))
	for key := range c.All() {
		require.Equal(t, "k:"+text, c.Key(key))
	}
}

func FuzzNames(f *testing.F) {
	for _, text := range []string{"", "7", "007", "+7", "-0", "300", "\x02", "\x80\x00ab", "\x05ab", strings.Repeat("\xff", 11), strings.Repeat("\x01", 19)} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		yieldsOnlyItsOwn[int8](t, text)
		yieldsOnlyItsOwn[uint](t, text)
		yieldsOnlyItsOwn[bool](t, text)
		yieldsOnlyItsOwn[[2]byte](t, text)
		yieldsOnlyItsOwn[pair](t, text)
		yieldsOnlyItsOwn[mixed](t, text)
	})
}
