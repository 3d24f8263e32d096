package types_test

import (
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/types/hash"
	"github.com/inred-go/inred/internal/types/internal/pick"
	"github.com/inred-go/inred/internal/types/internal/typetest"
	"github.com/inred-go/inred/internal/types/set"
)

func TestHashAndSetReadsDoNotAllocate(t *testing.T) {
	var h hash.Hash
	var s set.Set
	h.Set("f", "value", typetest.Limits["off"])
	s.Add("m", typetest.Limits["off"])
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		h.Get("f")
		h.Get("missing")
		s.Contains("m")
	}))
}

func TestHashAndSetConcurrentReaders(t *testing.T) {
	for _, lim := range typetest.Limits {
		var h hash.Hash
		var s set.Set
		h.SetEx(typetest.EdgeTexts, 0, hash.ExpireFieldsAt(2, 1), lim)
		s.AddAll(typetest.EdgeTexts, lim)
		var readers sync.WaitGroup
		for range 3 {
			readers.Go(func() {
				fields, _ := h.Random(1, false)
				assert.EqualValues(t, 2, h.Clone().(*hash.Hash).Deadline(fields[0]))
				assert.Len(t, set.Sets{&s, &s}.IntersectionMembers(), len(typetest.EdgeTexts))
			})
		}
		readers.Wait()
	}
}

func TestPickCountsAtTheExtremes(t *testing.T) {
	for name, lim := range typetest.Limits {
		s, h := new(set.Set), new(hash.Hash)
		s.Add("0", lim)
		h.Set("f", "v", lim)
		for _, count := range []int{math.MinInt, -math.MaxInt, -pick.MaxRepeats - 1} {
			_, err := s.Random(count)
			require.ErrorIs(t, err, pick.ErrCount, name)
			_, err = h.Random(count, true)
			require.ErrorIs(t, err, pick.ErrCount, name)
		}
		for count, want := range map[int]int{0: 0, math.MaxInt: 1, -2: 2, -9: 9} {
			pairs, err := h.Random(count, true)
			require.NoError(t, err)
			assert.Equal(t, slices.Repeat([]string{"f", "v"}, want), pairs, name)
		}
	}
}
