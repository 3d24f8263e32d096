package pack

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// rhythmic returns entries whose sizes repeat for a while and then change.
func rhythmic(r *rand.Rand) (b []byte, values []Value, offsets []int) {
	kinds := []func() string{
		func() string { return strconv.Itoa(r.IntN(20)) },
		func() string { return strconv.Itoa(1_000_000 + r.IntN(20)) },
		func() string { return "user:" + strconv.Itoa(10+r.IntN(20)) },
		func() string { return strconv.Itoa(10+r.IntN(20)) + "@example.com" },
		func() string { return strings.Repeat("x", r.IntN(3)) },
		func() string { return strings.Repeat("y", 62+r.IntN(4)) },
	}
	for range r.IntN(5) {
		pair := [2]func() string{kinds[r.IntN(len(kinds))], kinds[r.IntN(len(kinds))]}
		for i := range r.IntN(30) {
			v := Parse(pair[i%2]())
			values, offsets = append(values, v), append(offsets, len(b))
			b = append(b, make([]byte, v.Size())...)
			Put(b[len(b)-v.Size():], v)
		}
	}
	return b, values, append(offsets, len(b))
}

func TestWalksAgreeWithCountingAcrossChangesOfRhythm(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		b, values, offsets := rhythmic(r)
		for i, v := range values {
			from, n, stride := r.IntN(i+1), r.IntN(len(values)+2), 1+r.IntN(3)
			require.Equal(t, offsets[min(from+n, len(values))], Skip(b, offsets[from], n))
			require.Equal(t, offsets[i], Seek(b, 0, i, len(values)))

			want := from
			for want < len(values) && values[want] != v {
				want += stride
			}
			at, strides := Find(b, offsets[from], v, stride)
			if want >= len(values) {
				require.Equal(t, -1, at)
			} else {
				require.Equal(t, [2]int{offsets[want], (want - from) / stride}, [2]int{at, strides})
			}
		}
	}
}
