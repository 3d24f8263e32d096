// Package sketchtest has what the tests and benchmarks of the counting sketches share.
package sketchtest

import (
	"encoding"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/base/sealed"
)

// Zipf returns a stream of n items out of so many distinct ones, in which the
// item of rank r has weight 1/r^skew, and the true counts.
func Zipf(seed uint64, n, distinct int, skew float64) (stream []string, counts map[string]uint64) {
	r := rand.New(rand.NewPCG(seed, 1))
	names, below, sum := make([]string, distinct), make([]float64, distinct), 0.0
	for i := range names {
		sum += math.Pow(float64(i+1), -skew)
		names[i], below[i] = "item:"+strconv.FormatUint(r.Uint64N(1e6)*uint64(distinct)+uint64(i), 36), sum
	}
	stream, counts = make([]string, n), map[string]uint64{}
	for i := range stream {
		rank, _ := slices.BinarySearch(below, r.Float64()*sum)
		stream[i] = names[rank]
		counts[stream[i]]++
	}
	return stream, counts
}

// Kth returns the count of the k-th most frequent item.
func Kth(counts map[string]uint64, k int) uint64 {
	all := make([]uint64, 0, len(counts))
	for _, n := range counts {
		all = append(all, n)
	}
	slices.Sort(all)
	return all[len(all)-k]
}

// A Sketch is a pointer to an S that has a byte form.
type Sketch[S any] interface {
	*S
	encoding.BinaryMarshaler
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}

// Bytes returns a sketch's byte form.
func Bytes(s encoding.BinaryMarshaler) []byte {
	data, err := s.MarshalBinary()
	if err != nil {
		panic(err)
	}
	return data
}

// Forms checks that s has the bytes in a fixture, that they and its JSON
// round-trip, and that any cut or flipped byte gives corrupt and changes nothing.
func Forms[S any, P Sketch[S]](t *testing.T, s P, fixture string, corrupt error) {
	want, err := os.ReadFile(fixture)
	require.NoError(t, err)
	got, err := s.AppendBinary([]byte("before"))
	require.NoError(t, err)
	require.Equal(t, want, got[len("before"):])

	read := P(new(S))
	require.NoError(t, read.UnmarshalBinary(want))
	RefusesDamage(t, read, want, corrupt)
	for _, text := range []string{`{}`, `1`, `"%"`, `""`} {
		require.ErrorIs(t, json.Unmarshal([]byte(text), read), corrupt, text)
	}
	require.Equal(t, want, Bytes(read))

	text, err := json.Marshal(map[string]P{"Field": s})
	require.NoError(t, err)
	var holder struct{ Field S }
	require.NoError(t, json.Unmarshal(text, &holder))
	require.NoError(t, json.Unmarshal([]byte(`{"Field":null}`), &holder))
	require.Equal(t, want, Bytes(P(&holder.Field)))
}

// RefusesDamage requires corrupt for a byte form that is cut or changed at any byte.
func RefusesDamage(t *testing.T, s encoding.BinaryUnmarshaler, data []byte, corrupt error) {
	for i := range data {
		require.ErrorIs(t, s.UnmarshalBinary(data[:i]), corrupt)
		flipped := slices.Clone(data)
		flipped[i] ^= 4
		require.ErrorIs(t, s.UnmarshalBinary(flipped), corrupt)
	}
}

// Reseal gives a changed byte form the right checksum again.
func Reseal(data []byte) []byte { return sealed.End(slices.Clone(data[:max(len(data)-8, 0)]), 0) }

// Fuzz requires that whatever decodes gives the same bytes back, and passes it to use.
func Fuzz[S any, P Sketch[S]](f *testing.F, corrupt error, use func(*testing.T, P), seeds ...P) {
	for _, s := range seeds {
		f.Add(Bytes(s))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		s := P(new(S))
		data = Reseal(data)
		if err := s.UnmarshalBinary(data); err != nil {
			require.ErrorIs(t, err, corrupt)
			return
		}
		require.Equal(t, data, Bytes(s))
		use(t, s)
	})
}
