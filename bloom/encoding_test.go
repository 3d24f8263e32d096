package bloom

import (
	"bytes"
	"encoding"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/base/sealed"
)

type codec interface {
	encoding.BinaryAppender
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
	ContainsBatch([]bool, []string) []bool
}

// The files in testdata hold the keys k0 to k39, and must open for good.
var fixtures = map[string]func() codec{
	"v1-filter-0.2.bin":    func() codec { return new(Filter) },
	"v1-filter-1e-06.bin":  func() codec { return new(Filter) },
	"v1-scalable-0.01.bin": func() codec { return new(Scalable) },
}

func fixture(t testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return data
}

func TestVersionOneOpens(t *testing.T) {
	for name, empty := range fixtures {
		data, c := fixture(t, name), empty()
		require.NoError(t, c.UnmarshalBinary(data), name)
		assert.NotContains(t, c.ContainsBatch(nil, keys("k", 40)), false, name)
		assert.Contains(t, c.ContainsBatch(nil, keys("x", 3)), false, name)
		again, err := c.AppendBinary([]byte("prefix"))
		require.NoError(t, err)
		assert.Equal(t, append([]byte("prefix"), data...), again, name)
	}
}

func TestAReadScalableGoesOnGrowing(t *testing.T) {
	for _, n := range []int{0, 100, 500} {
		var s, read Scalable
		_, err := s.AddBatch(nil, keys("k", n))
		require.NoError(t, err)
		data, err := s.MarshalBinary()
		require.NoError(t, err)
		require.NoError(t, read.UnmarshalBinary(data))
		clear(data)
		for _, each := range []*Scalable{&s, &read} {
			_, err = each.AddBatch(nil, keys("k", 2000))
			require.NoError(t, err)
		}
		assert.Equal(t, s.layers, read.layers)
		assert.Equal(t, s.Size(), read.Size())
	}
}

func TestDamageIsRefusedAndChangesNothing(t *testing.T) {
	for name, empty := range fixtures {
		data, c := fixture(t, name), empty()
		require.NoError(t, c.UnmarshalBinary(data))
		for i := range data {
			flipped := slices.Clone(data)
			flipped[i] ^= 1 << (i % 8)
			require.ErrorIs(t, c.UnmarshalBinary(flipped), ErrCorrupt)
			require.ErrorIs(t, c.UnmarshalBinary(data[:i]), ErrCorrupt)
		}
		after, err := c.MarshalBinary()
		require.NoError(t, err)
		assert.Equal(t, data, after)
	}
}

func TestBrokenInvariantsAreRefusedDespiteAGoodChecksum(t *testing.T) {
	for name, edit := range map[string]func(*Scalable){
		"width":          func(s *Scalable) { s.layers[0].width = 3 },
		"wide":           func(s *Scalable) { s.layers[0].width = 16 },
		"no rounds":      func(s *Scalable) { s.layers[0].rounds = 0 },
		"no words":       func(s *Scalable) { s.layers[0].words = nil },
		"part of a line": func(s *Scalable) { s.layers[0].words = s.layers[0].words[:7] },
		"rate":           func(s *Scalable) { s.options.Rate = 1 },
		"huge first":     func(s *Scalable) { s.options.Capacity, s.layers = 1e18, nil },
		"non-scaling":    func(s *Scalable) { s.options.NonScaling = true },
		"overfull":       func(s *Scalable) { s.layers[2].count = 41 },
		"negative count": func(s *Scalable) { s.layers[2].count = -1 },
		"gap":            func(s *Scalable) { s.layers[0].count-- },
		"huge capacity":  func(s *Scalable) { s.layers[2].capacity = 1 << 60 },
	} {
		var s Scalable
		require.NoError(t, s.UnmarshalBinary(fixture(t, "v1-scalable-0.01.bin")))
		edit(&s)
		data, err := s.MarshalBinary()
		require.NoError(t, err)
		assert.ErrorIs(t, s.UnmarshalBinary(data), ErrCorrupt, name)
	}
}

// FuzzUnmarshal adds the checksum itself, so that the fuzzer gets past it.
func FuzzUnmarshal(f *testing.F) {
	for name := range fixtures {
		data := fixture(f, name)
		f.Add(data[:len(data)-8])
	}
	f.Add([]byte("IBF\x01\x08\x01\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, body []byte) {
		data := sealed.End(slices.Clone(body), 0)
		var filter Filter
		var scalable Scalable
		for _, c := range []codec{&filter, &scalable} {
			if err := c.UnmarshalBinary(data); err != nil {
				require.ErrorIs(t, err, ErrCorrupt)
				continue
			}
			again, err := c.MarshalBinary()
			require.NoError(t, err)
			require.True(t, bytes.Equal(data, again))
			if c == &filter {
				filter.AddString("a")
			} else if scalable.SizeAfter(1) > 1<<20 {
				continue
			} else if _, err := scalable.AddString("a"); err != nil {
				require.ErrorIs(t, err, ErrFull)
				continue
			}
			require.Equal(t, []bool{true}, c.ContainsBatch(nil, []string{"a"}))
		}
	})
}
