package hash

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

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/types/internal/listpack"
	"github.com/inred-go/inred/internal/types/internal/typetest"
)

func pairsToMap(pairs []string) map[string]string {
	m := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		m[pair[0]] = pair[1]
	}
	return m
}

func TestHashModel(t *testing.T) {
	for name, lim := range typetest.Limits {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(20) {
				replayHash(t, seed, lim)
			}
		})
	}
}

func replayHash(t *testing.T, seed uint64, lim *value.Limits) {
	random := rand.New(rand.NewPCG(seed, 1))
	h, values, deadlines, now := new(Hash), map[string]string{}, map[string]int64{}, int64(1000)
	for step := range 150 {
		pairs := typetest.DrawTexts(random, len(typetest.EdgeTexts)-int(seed%3)*4, 2)
		field, value := pairs[0], pairs[1]
		old, had := values[field]
		switch random.IntN(9) {
		case 0, 1:
			before := len(values)
			for field, value := range pairsToMap(pairs) {
				values[field] = value
				delete(deadlines, field)
			}
			require.Equal(t, len(values)-before, h.SetPairs(pairs, lim))
		case 2:
			if require.Equal(t, !had, h.Add(field, value, lim)); !had {
				values[field] = value
			}
		case 3:
			require.Equal(t, had, h.Delete(field, field) == 1)
			delete(values, field)
			delete(deadlines, field)
		case 4:
			n, ok := number.ParseInt(old)
			sum, err := h.IncrBy(field, 1, lim)
			if require.Equal(t, !had || ok && n < math.MaxInt64, err == nil); err == nil {
				require.Equal(t, n+1, sum)
				values[field] = strconv.FormatInt(sum, 10)
			}
		case 5, 6:
			at := now + 1 + random.Int64N(20)
			if require.Equal(t, had, h.SetDeadline(field, at, now, 0) == FieldChanged); had {
				deadlines[field] = at
			}
		case 7:
			now++
			expired, _, _ := h.Expire(now, 1)
			require.LessOrEqual(t, len(expired), 1)
			var want []string
			for field, at := range deadlines {
				if at < now {
					want = append(want, field)
					delete(values, field)
					delete(deadlines, field)
				}
			}
			rest, _, _ := h.Expire(now, math.MaxInt)
			require.ElementsMatch(t, want, append(expired, rest...))
		case 8:
			original := h
			h = h.Clone().(*Hash)
			original.SetDeadline(field, now+99, now, 0)
			original.Delete(original.Fields()...)
		}
		require.NoError(t, h.check())
		require.True(t, maps.Equal(values, pairsToMap(h.Pairs())) && maps.Equal(values, maps.Collect(h.All())), "seed %d, step %d", seed, step)
		got, found := h.Get(value)
		want, exists := values[value]
		require.True(t, got == want && found == exists && h.StrLen(value) == len(want) && h.Len() == len(values))
		require.Equal(t, deadlines[value], max(h.Deadline(value), 0))
		require.Equal(t, append(slices.Sorted(maps.Values(deadlines)), 0)[0], h.NextDeadline())
	}
}

func TestHashStringsOutliveWrites(t *testing.T) {
	for name, lim := range typetest.Limits {
		var h Hash
		h.SetPairs([]string{"f", "before"}, lim)
		value, _ := h.Get("f")
		many, _ := h.GetMany([]string{"f"})
		picks, _ := h.Random(-5, true)
		values, all := h.Values(), maps.Collect(h.All())
		h.Set("f", "after!", lim)
		assert.Equal(t, slices.Repeat([]string{"before"}, 5), []string{value, many[0], picks[1], values[0], all["f"]}, name)
	}
}

func TestHashFromPacked(t *testing.T) {
	lim := typetest.Limits["default"]
	for _, bad := range [][]string{{"a", "1", "a", "2"}, {"7", "1", "7", "2"}, {"a", "1", "b"}} {
		_, err := FromPacked(new(typetest.PackedOf(bad...)), lim)
		require.ErrorIs(t, err, listpack.ErrRepeated, bad)
	}
	for value, want := range map[string]string{"a": "listpack", strings.Repeat("x", 65): "hashtable"} {
		h, err := FromPacked(new(typetest.PackedOf("a", value)), lim)
		require.NoError(t, err)
		assert.Equal(t, want, h.Encoding())
		assert.Equal(t, want == "listpack", h.Packed() != nil)
		assert.Equal(t, []string{"a", value}, h.Pairs())
	}
}

func TestHashScanWhileShrinking(t *testing.T) {
	lim := typetest.Limits["default"]
	h := new(Hash)
	for i := range 5000 {
		h.Set(strconv.Itoa(i), "v", lim)
	}
	all, cursor := h.Scan(0, math.MaxInt)
	require.True(t, len(all) == 10000 && cursor == 0)
	seen := map[string]string{}
	for left := 5000; ; {
		var pairs []string
		pairs, cursor = h.Scan(cursor, 10)
		if maps.Copy(seen, pairsToMap(pairs)); cursor == 0 {
			break
		}
		for target := max(left/5, 100); left > target; left-- {
			h.Delete(strconv.Itoa(left - 1))
		}
	}
	assert.Subset(t, slices.Collect(maps.Keys(seen)), h.Fields())
}

func TestHashSizeIsTheHeap(t *testing.T) {
	lim := typetest.Limits["default"]
	for _, c := range []struct {
		hashes, fields int
		deadlines      bool
		most           float64 // bytes a field
	}{{2000, 10, false, 36}, {1, 30000, false, 52}, {1000, 10, true, 135}, {1, 20000, true, 110}} {
		heap, size := typetest.HeapOf(c.hashes, func() value.Object {
			h := new(Hash)
			for i := range c.fields {
				field := fmt.Sprintf("f%07d", i)
				if h.Set(field, "0123456789abcdef", lim); c.deadlines {
					h.SetDeadline(field, int64(2+i), 1, 0)
				}
			}
			return h
		})
		t.Logf("%+v: %.1f", c, float64(size)/float64(c.hashes*c.fields))
		assert.InEpsilon(t, heap, size, 0.03, c)
		assert.LessOrEqual(t, float64(size)/float64(c.hashes*c.fields), c.most, c)
	}
}

func TestHashGivesMemoryBack(t *testing.T) {
	var h Hash
	lim := typetest.Limits["off"]
	h.Set("kept", "v", lim)
	start := h.Size()
	for i := range 3000 {
		h.SetEx([]string{strconv.Itoa(i), "v"}, 0, ExpireFieldsAt(int64(5000-i), 1), lim)
	}
	first, _, _ := h.Expire(9000, 2)
	assert.Equal(t, []string{"2999", "2998"}, first)
	rest, _, _ := h.Expire(9000, math.MaxInt)
	assert.Len(t, rest, 2998)
	assert.Equal(t, start, h.Size())
}
