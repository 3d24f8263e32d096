package filter

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/bloom"
	"github.com/inred-go/inred/internal/base/nocopy"
	"github.com/inred-go/inred/internal/types/internal/versiontest"
)

func newBloom(t testing.TB, o bloom.Options) *Bloom {
	s, err := bloom.NewScalable(o)
	require.NoError(t, err)
	return &Bloom{nocopy.Move(s)}
}

func change(r *rand.Rand, b *Bloom) any {
	switch r.IntN(100) {
	case 0:
		b.Clear()
	case 1:
		data, _ := b.MarshalBinary()
		return b.UnmarshalBinary(data)
	}
	keys := make([]string, r.IntN(1<<r.IntN(8)))
	for i := range keys {
		keys[i] = strconv.Itoa(r.IntN(5000))
	}
	return fmt.Sprint(b.AddBatch(nil, keys))
}

func TestVersionsAgreeWithCopies(t *testing.T) {
	for seed, o := range []bloom.Options{
		{}, {Capacity: 20, Expansion: 1}, {Capacity: 500, Rate: 0.4, NonScaling: true}, {Rate: 0.1}, {Rate: 1e-9}, {Capacity: 100_000},
	} {
		versiontest.Model[*Bloom]{
			Value:    newBloom(t, o),
			Change:   change,
			Contents: func(b *Bloom) any { data, _ := b.MarshalBinary(); return data },
			Read: func(b *Bloom) {
				b.ContainsBatch(nil, []string{"1", "2", "3"})
				b.ContainsString("4")
				b.SizeAfter(b.Len() + b.Layers() + b.Options().Expansion)
			},
		}.Run(t, uint64(seed), versiontest.Steps(1500))
	}
}

func TestVersionKeepsWhatChanged(t *testing.T) {
	b := newBloom(t, bloom.Options{Capacity: 1_000_000})
	_, _ = b.AddBatch(nil, []string{"old"})
	v := b.Version()
	_, _ = b.AddBatch(nil, []string{"old"})
	assert.Zero(t, v.Size())
	_, _ = b.AddBatch(nil, []string{"a", "b", "c"})
	assert.InDelta(t, 300, v.Size(), 100)
	size := b.Size()
	b.Clear()
	assert.InEpsilon(t, size, v.Size(), 0.01)
}

func BenchmarkVersion(b *testing.B) {
	for _, n := range []int64{1_000_000, 300_000_000} {
		b.Run(fmt.Sprint("capacity=", n), func(b *testing.B) {
			f := newBloom(b, bloom.Options{Capacity: n})
			for i := range n / 100 { // reaches every page
				_, _ = f.AddString(strconv.FormatInt(^i, 10))
			}
			var added []bool
			versiontest.Benchmark(b, f, func(i int) { added, _ = f.AddBatch(added[:0], []string{strconv.Itoa(i)}) })
		})
	}
}
