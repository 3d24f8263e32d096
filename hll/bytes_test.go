package hll

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// filled returns a sketch of the numbers from up to but not including to.
func filled(from, to int) *Sketch {
	s := new(Sketch)
	for i := from; i < to; i++ {
		s.AddString(strconv.Itoa(i))
	}
	return s
}

type damage struct {
	bytes Bytes
	want  error
}

func damaged() map[string]damage {
	small, large := marshal(filled(0, 500)), marshal(filled(0, 5000))
	with := func(b Bytes, at int, c byte) Bytes { return slices.Concat(b[:at], Bytes{c}, b[min(at+1, len(b)):]) }
	return map[string]damage{
		"nothing":         {nil, ErrNotSketch},
		"short header":    {small[:headerLen-1], ErrNotSketch},
		"magic":           {with(small, 3, 'X'), ErrNotSketch},
		"encoding":        {with(small, encodingAt, 2), ErrNotSketch},
		"short dense":     {large[:DenseLen-1], ErrNotSketch},
		"long dense":      {with(large, DenseLen, 0), ErrNotSketch},
		"no runs":         {small[:headerLen], ErrCorrupt},
		"too few runs":    {small[:len(small)/2], ErrCorrupt},
		"one run more":    {with(small, len(small), 0x80), ErrCorrupt},
		"half a run":      {Empty()[:headerLen+1], ErrCorrupt},
		"half a run more": {with(small, len(small), 0x40), ErrCorrupt},
		"overlong runs":   {append(Empty(), slices.Repeat(Bytes(noRuns), 1<<18)...), ErrCorrupt},
		"rank of 63":      {with(large, DenseLen-1, 0xff), errRank},
	}
}

func TestDamageIsAnErrorAndChangesNothing(t *testing.T) {
	for name, c := range damaged() {
		t.Run(name, func(t *testing.T) {
			b := slices.Clone(c.bytes)
			_, _, err := b.Count()
			assert.ErrorIs(t, err, c.want)
			_, err = b.CacheCount()
			assert.ErrorIs(t, err, c.want)
			if c.want != errRank { //nolint:errorlint // Add reads only the registers it writes
				assert.False(t, b.Covers() || b.Covers("1"))
				_, _, err = b.Add(0, "a", "b")
				assert.ErrorIs(t, err, c.want)
			}
			for _, n := range []int{0, 10, 5000} {
				s := filled(0, n)
				good := marshal(s)
				want := string(good)
				_, err = CountUnion(good, b)
				assert.ErrorIs(t, err, c.want)
				_, err = b.Merge(0, good)
				assert.ErrorIs(t, err, c.want)
				kept, err := good.Merge(0, marshal(filled(-9, 0)), b)
				assert.ErrorIs(t, err, c.want)
				assert.ErrorIs(t, s.UnmarshalBinary(b), c.want)
				assert.Equal(t, []string{want, want, want}, []string{string(good), string(kept), string(marshal(s))})
			}
			assert.Equal(t, c.bytes, b)
		})
	}
}

func TestBytesWorkInPlace(t *testing.T) {
	array := make(Bytes, DenseLen)
	b := array[:copy(array, Empty())]
	for i := range 3000 {
		b, _, _ = b.Add(0, strconv.Itoa(i))
		require.Same(t, &array[0], &b[0])
	}
	assert.Equal(t, marshal(filled(0, 3000)), b)

	small := slices.Grow(marshal(filled(0, 100)), 100)
	assert.Zero(t, testing.AllocsPerRun(3, func() {
		small, _, _ = small.Add(0, "x", "y")
		small, _ = small.Merge(0, small)
		b, _, _ = b.Add(0, "x", "y")
		b, _ = b.Merge(0, small, b)
		_, _ = CountUnion(small, b)
		_, _ = b.CacheCount()
	}))
}

func TestBytesCountReadsTheCacheAndNeverWritesIt(t *testing.T) {
	b := marshal(filled(0, 7))
	for _, want := range []bool{false, true} {
		before := slices.Clone(b)
		n, cached, err := b.Count()
		require.NoError(t, err)
		assert.Equal(t, []any{uint64(7), want, before}, []any{n, cached, b})
		_, _ = b.CacheCount()
	}
}

func FuzzBytes(f *testing.F) {
	f.Add([]byte(marshal(filled(0, 3))), "a")
	f.Add([]byte(marshal(filled(0, 200))), "b")
	f.Add([]byte(marshal(filled(0, 2000))), "c")
	f.Add(append([]byte(Empty()), 0x40), "")
	f.Fuzz(func(t *testing.T, data []byte, element string) {
		var s Sketch
		refused := s.UnmarshalBinary(data)
		n, err := CountUnion(data)
		require.Equal(t, refused, err)
		_, err = Empty().Merge(0, data)
		require.Equal(t, refused, err)
		b, changed, err := Bytes(slices.Clone(data)).Add(0, element)
		require.Equal(t, err == nil && !changed, Bytes(data).Covers(element))
		if refused != nil {
			return
		}
		require.NoError(t, err)
		require.Equal(t, n, s.Count())
		require.Equal(t, changed, s.AddString(element))
		require.NoError(t, s.check())
		require.Equal(t, marshal(&s)[headerLen:], b[headerLen:])
	})
}
