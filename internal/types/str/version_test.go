package str

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/types/internal/versiontest"
	"github.com/inred-go/inred/sds"
	"github.com/inred-go/inred/test/benchtest"
)

func newRaw(text string) *Raw {
	r := new(Raw)
	_ = r.Append(text)
	return r
}

func scribble(r *rand.Rand, b []byte) {
	for i, first := 0, r.Int(); i < len(b); i++ {
		b[i] = byte(first + i + i>>8)
	}
}

func change(r *rand.Rand, s *Raw, longest int) error {
	n := r.IntN(2 << r.IntN(12))
	switch r.IntN(12) {
	case 0:
		return s.Resize(r.IntN(longest))
	case 1:
		return s.Resize(s.Len() - n)
	case 2:
		return s.Append(strings.Repeat("a", n))
	case 3:
		return s.Rewrite(n, func(b []byte) []byte {
			b = append(b[:len(b)-min(len(b), r.IntN(100))], make([]byte, r.IntN(2*n+1))...)
			scribble(r, b[:min(len(b), 5000)])
			return b
		})
	}
	from := r.IntN(s.Len() + 1)
	s.Modify(from, from+n)
	scribble(r, s.Bytes()[from:min(from+n, s.Len())])
	return nil
}

func TestVersionsAgreeWithCopies(t *testing.T) {
	for seed, longest := range []int{3 * pageBytes, 20 * pageBytes, 4 * stepBytes} {
		versiontest.Model[*Raw]{
			Value:    new(Raw),
			Change:   func(r *rand.Rand, s *Raw) any { return change(r, s, longest) },
			Contents: func(s *Raw) any { return s.Bytes() },
			From:     newRaw,
		}.Run(t, uint64(seed), versiontest.Steps(3000))
	}
}

func TestVersionKeepsWhatChanged(t *testing.T) {
	assert.Nil(t, newRaw("short").Version())
	s := newRaw(strings.Repeat("x", 1<<20))
	size, v := s.Size(), s.Version()
	s.Modify(5000, 5001)
	s.Modify(5001, 5002)
	require.NoError(t, s.Resize(8<<20))
	assert.InDelta(t, pageBytes, v.Size(), 100)
	v.Restore()
	assert.Zero(t, v.Size())
	assert.Equal(t, size, s.Size())
}

func BenchmarkVersion(b *testing.B) {
	for _, n := range []int{16 << 10, sds.MaxLen} {
		b.Run(fmt.Sprint("n=", n), func(b *testing.B) {
			s := newRaw(strings.Repeat("x", n))
			versiontest.Benchmark(b, s, func(i int) {
				at := benchtest.Pick(i, n)
				s.Modify(at, at+1)
				s.Bytes()[at]++
			})
		})
	}
}
