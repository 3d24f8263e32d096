package sds

import (
	"bytes"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/test/heaptest"
)

// replay reads ops as pairs of an operation and a length near a width boundary.
func replay(t *testing.T, ops []byte) {
	edges := []int{3, 8, 126, 255, 32767, 65535}
	var s String
	var model []byte
	pad := func(n int) { model = append(model, make([]byte, max(n-len(model), 0))...) }
	for i := 0; i+1 < len(ops) && len(model) < 1<<18; i += 2 {
		n := edges[int(ops[i+1]>>3)%len(edges)] + int(ops[i+1]&7) - 3
		text := strings.Repeat(string([]byte{ops[i]}), n)
		switch ops[i] % 8 {
		case 0:
			predicted := s.SizeAfter(len(model) + n)
			require.NoError(t, s.Append(text))
			require.Equal(t, predicted, s.Size())
			model = append(model, text...)
		case 1:
			predicted := s.SizeAfter(n + 2)
			require.NoError(t, s.SetRange(int64(n), "ab"))
			require.Equal(t, predicted, s.Size())
			pad(n + 2)
			copy(model[n:], "ab")
		case 2:
			require.NoError(t, s.Resize(n))
			pad(n)
			model = model[:n]
		case 3:
			s.Keep(1, int64(n))
			model = model[min(1, len(model)):min(n+1, len(model))]
		case 4:
			s.Trim("\x00a")
			model = bytes.Trim(model, "\x00a")
		case 5:
			s.Clip()
			s = *s.Clone()
		case 6:
			_, err := s.Write(s.Bytes())
			require.NoError(t, err)
			model = append(model, model...)
		case 7:
			require.NoError(t, s.Grow(n))
			require.GreaterOrEqual(t, s.Cap(), len(model)+n)
			require.NoError(t, s.WriteByte(0xff))
			model = append(model, 0xff)
		}
		require.NoError(t, s.check())
		require.True(t, bytes.Equal(model, s.Bytes()), "step %d", i/2)
	}
}

func TestModel(t *testing.T) {
	ops := make([]byte, 60)
	source := rand.NewChaCha8([32]byte{1})
	for range 200 {
		_, _ = source.Read(ops)
		replay(t, ops)
	}
}

func FuzzString(f *testing.F) {
	f.Add([]byte{8, 27, 2, 1, 1, 43, 5, 0})
	f.Fuzz(replay)
}

func TestPaddingIsZerosInReusedMemory(t *testing.T) {
	dirt := strings.Repeat("\xff", 8000)
	for round := range 400 {
		s, err := New(dirt[:2000])
		require.NoError(t, err)
		require.NoError(t, s.Resize(3000)) // moves
		require.NoError(t, s.Resize(s.Cap()))
		require.Equal(t, s.Len()-2000, bytes.Count(s.Bytes(), []byte{0}))
		copy(s.Bytes(), dirt)
		if round%50 == 0 {
			runtime.GC()
		}
	}
}

func TestRange(t *testing.T) {
	s, err := New("abcde")
	require.NoError(t, err)
	for bounds, want := range map[[2]int64]string{
		{0, -1}: "abcde", {1, 2}: "bc", {-2, -1}: "de", {3, 1}: "", {5, 9}: "",
		{0, -100}: "a", {-100, -50}: "a", {-50, -100}: "", {math.MinInt64, math.MaxInt64}: "abcde",
	} {
		assert.Equal(t, want, string(s.Range(bounds[0], bounds[1])), bounds)
	}
	assert.Empty(t, new(String).Range(0, -1))
}

func TestRefusalChangesNothing(t *testing.T) {
	s, err := New("abc")
	require.NoError(t, err)
	require.ErrorIs(t, s.SetRange(MaxLen, "x"), ErrTooLarge)
	require.ErrorIs(t, s.SetRange(math.MaxInt64, "x"), ErrTooLarge)
	require.ErrorIs(t, s.Resize(MaxLen+1), ErrTooLarge)
	require.ErrorIs(t, s.Grow(MaxLen-2), ErrTooLarge)
	require.ErrorIs(t, s.Grow(math.MaxInt), ErrTooLarge)
	require.ErrorIs(t, s.SetRange(-1, "x"), ErrNegative)
	require.ErrorIs(t, s.Resize(-1), ErrNegative)
	require.ErrorIs(t, s.Grow(-1), ErrNegative)
	require.NoError(t, s.SetRange(math.MaxInt64, ""))
	assert.Equal(t, "abc", s.String())
	assert.Equal(t, 8, s.Size())
	assert.Equal(t, s.SizeAfter(MaxLen), s.SizeAfter(math.MaxInt))
}

func TestAppendsCopyLinearly(t *testing.T) {
	s, err := New("x")
	require.NoError(t, err)
	copied := int64(0)
	for n := 1; n < MaxLen; n = s.roomFor(n + 1) {
		copied += int64(n)
	}
	assert.Less(t, copied, 6*int64(MaxLen))
}

func TestBinaryRoundTrip(t *testing.T) {
	var s String
	data := []byte("a\x00b")
	require.NoError(t, s.UnmarshalBinary(data))
	data[0] = 'z'
	got, err := s.MarshalBinary()
	require.NoError(t, err)
	assert.Equal(t, "a\x00b", string(got))
	s.Clear()
	assert.Zero(t, s.Size())
}

func TestSizeIsTheHeap(t *testing.T) {
	all, total := make([]String, 400), 0
	before := heaptest.Live()
	for i := range all {
		require.NoError(t, all[i].Resize(i*i/2))
		total += all[i].Size()
	}
	assert.InEpsilon(t, heaptest.Live()-before, total, 0.01)
	runtime.KeepAlive(all)
}

func TestConcurrentReaders(t *testing.T) {
	s, err := New("shared")
	require.NoError(t, err)
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			c := s.Clone()
			assert.Equal(t, c.Bytes(), s.Range(0, -1))
		})
	}
	readers.Wait()
}
