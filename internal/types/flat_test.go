package types_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/types/hash"
	"github.com/inred-go/inred/internal/types/internal/flat"
	"github.com/inred-go/inred/internal/types/set"
	"github.com/inred-go/inred/internal/types/zset"
)

func TestFlatFormsAnswerAsTheirSource(t *testing.T) {
	lim, r := new(value.DefaultLimits()), rand.New(rand.NewPCG(5, 6))
	formats := []string{"m%d"}
	if flat.IntsInPlace {
		formats = append(formats, "%d", "7000%d", "-500000000%d")
	}
	for _, s := range subjects {
		reused := s.filled(r, "m%d", 600, lim)
		_, ok := reused.AppendFlat(nil, math.MaxInt)
		require.False(t, ok, "a large %s", s.kind.Name)
		for round := range 60 {
			format, n := formats[r.IntN(len(formats))], []int{0, 1, 2, 9, 40}[round%5]
			c, name := s.filled(r, format, n, lim), fmt.Sprintf(format, 0)
			b, ok := c.AppendFlat([]byte("key"), math.MaxInt)
			require.True(t, ok)
			form := string(b)[3:]
			_, ok = c.AppendFlat(nil, len(form))
			require.True(t, ok)
			_, ok = c.AppendFlat(nil, len(form)-1)
			require.Equal(t, n == 0, ok)

			want := readAll(c, name, lim)
			reused.SetFlat(form)
			require.Equal(t, want, readAll(s.view(form), name, lim))
			require.Equal(t, want, readAll(reused, name, lim))

			// Neither a copy nor a view's clone may write to the form.
			clone := s.view(form).Clone().(collection)
			for _, target := range []collection{c, reused, clone} {
				same := rand.New(rand.NewPCG(uint64(round), 0))
				s.add(target, same, name, lim)
				s.add(target, same, fmt.Sprintf(format, 99), lim)
				require.Equal(t, readAll(c, name, lim), readAll(target, name, lim))
			}
			require.Equal(t, string(b[3:]), form)
		}
	}
}

func TestAHashThatHasUsedDeadlinesIsNotFlat(t *testing.T) {
	var h hash.Hash
	h.SetEx([]string{"f", "v"}, 0, hash.ExpireFieldsAt(2, 1), new(value.DefaultLimits()))
	h.Persist("f")
	_, ok := h.AppendFlat(nil, math.MaxInt)
	assert.False(t, ok)
}

func TestFlatReadsAndWritesDoNotAllocate(t *testing.T) {
	lim := new(value.DefaultLimits())
	var h hash.Hash
	var s, ints set.Set
	var z zset.SortedSet
	h.SetPairs([]string{"f", "text", "g", "more"}, lim)
	s.AddAll([]string{"a", "b"}, lim)
	ints.AddAll([]string{"1", "70000"}, lim)
	z.Incr("ada", 1.5, 0, lim)
	formOf := func(c value.Flat) string {
		b, _ := c.AppendFlat(nil, math.MaxInt)
		return string(b)
	}
	hashForm, setForm, intsForm, zsetForm := formOf(&h), formOf(&s), formOf(&ints), formOf(&z)
	var text string
	var score float64
	var found bool
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		h, s, ints, z := hash.View(hashForm), set.View(setForm), set.View(intsForm), zset.View(zsetForm)
		text, _ = h.Get("f")
		found = s.Contains("b") && ints.Contains("70000") == flat.IntsInPlace
		score, _ = z.Score("ada")
	}))
	assert.Equal(t, []any{"text", true, 1.5}, []any{text, found, score})
	assert.EqualValues(t, 2, testing.AllocsPerRun(10, func() {
		h, z := hash.View(hashForm), zset.View(zsetForm)
		h.Pairs()
		z.Members(&zset.Range{Stop: -1})
	}), "only the two slices")

	buf := make([]byte, 0, 100)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		h.SetFlat(hashForm)
		h.Set("new", "value", lim)
		h.AppendFlat(buf, cap(buf))
		for _, form := range []string{intsForm, "", setForm} {
			s.SetFlat(form)
			s.Add("2", lim)
			s.AppendFlat(buf, cap(buf))
		}
	}))
}
