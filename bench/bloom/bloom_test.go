package bloom_test

import (
	"fmt"
	"testing"

	rival "github.com/bits-and-blooms/bloom/v3"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/bloom"
	"github.com/inred-go/inred/internal/base/view"
)

const (
	keyLen = 16
	batch  = 64
)

// keys holds keys back to back, so that ten million cost the collector nothing.
type keys []byte

func newKeys(prefix string, n int) keys {
	k := make(keys, 0, n*keyLen)
	for i := range n {
		k = append(k, prefix...)
		for shift := 4 * (keyLen - len(prefix) - 1); shift >= 0; shift -= 4 {
			k = append(k, "0123456789abcdef"[uint64(i)>>shift&15])
		}
	}
	return k
}

func (k keys) at(i int) []byte { return k[i*keyLen:][:keyLen] }

// A fixture is both filters, filled to their capacity with the same keys.
type fixture struct {
	n               int
	present, absent keys
	ours            *bloom.Filter
	theirs          *rival.BloomFilter
}

var fixtures = map[string]*fixture{}

func each(b *testing.B, run func(*testing.B, *fixture)) {
	for _, n := range []int{10_000, 10_000_000} {
		for _, rate := range []float64{0.1, 0.01, 0.001, 1e-6} {
			name := fmt.Sprintf("n=%d/rate=%g", n, rate)
			b.Run(name, func(b *testing.B) {
				if fixtures[name] == nil {
					fixtures[name] = newFixture(b, n, rate)
				}
				run(b, fixtures[name])
			})
		}
	}
}

func newFixture(b *testing.B, n int, rate float64) *fixture {
	ours, err := bloom.New(n, rate)
	require.NoError(b, err)
	f := &fixture{n: n, ours: ours, theirs: rival.NewWithEstimates(uint(n), rate)}
	for _, other := range fixtures {
		if other.n == n {
			f.present, f.absent = other.present, other.absent
		}
	}
	if f.present == nil {
		f.present, f.absent = newKeys("in:", n), newKeys("out:", n)
	}
	for i := range n {
		f.ours.Add(f.present.at(i))
		f.theirs.Add(f.present.at(i))
	}
	return f
}

// single times one call for each key, going round the keys.
func (f *fixture) single(k keys, bits int64, call func([]byte)) func(*testing.B) {
	return func(b *testing.B) {
		for i, left := 0, b.N; left > 0; left-- {
			call(k.at(i))
			if i++; i == f.n {
				i = 0
			}
		}
		b.ReportMetric(float64(bits)/float64(f.n), "bits/key")
	}
}

// batched times calls of 64 keys. An operation is still one key.
func (f *fixture) batched(k keys, call func([]bool, []string) []bool) func(*testing.B) {
	return func(b *testing.B) {
		group, answers := make([]string, batch), make([]bool, batch)
		for i, left := 0, b.N; left > 0; left -= batch {
			text := view.String(k[i*keyLen:][:batch*keyLen])
			for j := range group {
				group[j] = text[j*keyLen:][:keyLen]
			}
			call(answers[:0], group)
			if i += batch; i+batch > f.n {
				i = 0
			}
		}
	}
}

func (f *fixture) rivalAdd(b *testing.B) {
	b.Run("impl=bits-and-blooms", f.single(f.present, int64(f.theirs.Cap()), func(k []byte) { f.theirs.Add(k) }))
}

func (f *fixture) rivalTest(b *testing.B, k keys) {
	b.Run("impl=bits-and-blooms", f.single(k, int64(f.theirs.Cap()), func(k []byte) { f.theirs.Test(k) }))
}

// Both filters do the same work whether or not a key is new, so the keys that
// filled them serve again.
func BenchmarkAdd(b *testing.B) {
	each(b, func(b *testing.B, f *fixture) {
		b.Run("impl=inred", f.single(f.present, f.ours.Bits(), func(k []byte) { f.ours.Add(k) }))
		f.rivalAdd(b)
	})
}

func BenchmarkHit(b *testing.B) {
	each(b, func(b *testing.B, f *fixture) {
		b.Run("impl=inred", f.single(f.present, f.ours.Bits(), func(k []byte) { f.ours.Contains(k) }))
		f.rivalTest(b, f.present)
	})
}

func BenchmarkMiss(b *testing.B) {
	each(b, func(b *testing.B, f *fixture) {
		b.Run("impl=inred", f.single(f.absent, f.ours.Bits(), func(k []byte) { f.ours.Contains(k) }))
		f.rivalTest(b, f.absent)
	})
}

// The rival has no batch calls, so it takes the same keys one by one.
func BenchmarkAddBatch(b *testing.B) {
	each(b, func(b *testing.B, f *fixture) {
		b.Run("impl=inred", f.batched(f.present, f.ours.AddBatch))
		f.rivalAdd(b)
	})
}

func BenchmarkHitBatch(b *testing.B) {
	each(b, func(b *testing.B, f *fixture) {
		b.Run("impl=inred", f.batched(f.present, f.ours.ContainsBatch))
		f.rivalTest(b, f.present)
	})
}

func BenchmarkMissBatch(b *testing.B) {
	each(b, func(b *testing.B, f *fixture) {
		b.Run("impl=inred", f.batched(f.absent, f.ours.ContainsBatch))
		f.rivalTest(b, f.absent)
	})
}
