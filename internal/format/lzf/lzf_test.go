package lzf

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/inred-go/inred/test/redistest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func noise(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(b)
	return b
}

func records(n int) (b []byte) {
	r := rand.New(rand.NewPCG(1, 2))
	for len(b) < n {
		b = fmt.Appendf(b, `{"user":%d,"action":"view","page":"/item/%d"}`, r.IntN(1e6), r.IntN(500))
	}
	return b[:n]
}

func FuzzRoundTrip(f *testing.F) {
	for _, n := range []int{0, 1, 4, 5, 9, 10, 32, 33, 264, 265, 266, 8191, 8192, 8193, 70000} {
		f.Add(make([]byte, n))
		f.Add(records(n))
		f.Add(bytes.Repeat(noise(n), 2))
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		block := Compress([]byte("x"), src)[1:]
		require.LessOrEqual(t, len(block), len(src)+len(src)/32+1)
		got, err := Decompress([]byte("y"), block, len(src))
		require.NoError(t, err)
		require.True(t, bytes.Equal(append([]byte("y"), src...), got))
	})
}

func FuzzDecompress(f *testing.F) {
	f.Add(Compress(nil, records(200)), 200)
	f.Fuzz(func(t *testing.T, block []byte, size int) {
		if got, err := Decompress(nil, block, size); err == nil {
			require.Len(t, got, size)
		} else {
			require.ErrorIs(t, err, ErrCorrupt)
		}
	})
}

func TestDecompressRefuses(t *testing.T) {
	for name, c := range map[string]struct {
		block string
		size  int
	}{
		"negative size":           {"\x00a", -1},
		"absurd size":             {"\x00a", math.MaxInt},
		"too little":              {"\x00a", 2},
		"too much":                {"\x00a\x20\x00", 3},
		"cut off literal":         {"\x01a", 2},
		"cut off match":           {"\x00a\xe0\x00", 10},
		"match before the output": {"\x00a\x20\x01", 4},
	} {
		got, err := Decompress([]byte("kept"), []byte(c.block), c.size)
		assert.ErrorIs(t, err, ErrCorrupt, name)
		assert.Equal(t, "kept", string(got), name)
	}
}

func TestRedisAgrees(t *testing.T) {
	server := redistest.Start(t, "--enable-debug-command", "yes")
	server.Do("DEBUG", "SET-SKIP-CHECKSUM-VALIDATION", "1")
	src := slices.Concat(records(9000), make([]byte, 600), noise(100))
	// A dumped string is its type, a marker, two lengths, the block and a footer.
	length := func(n int) []byte { return []byte{0x40 | byte(n>>8), byte(n)} }
	const footer = "\x09\x00\x00\x00\x00\x00\x00\x00\x00\x00"
	ours := Compress(nil, src)
	dump := string(slices.Concat([]byte{0, 0xc3}, length(len(ours)), length(len(src)), ours)) + footer
	require.Equal(t, "OK", server.Do("RESTORE", "k", "0", dump).Text)
	require.Equal(t, string(src), server.Do("GET", "k").Text)

	theirs, ok := strings.CutPrefix(server.Do("DUMP", "k").Text, "\x00\xc3")
	require.True(t, ok)
	theirs = theirs[4 : len(theirs)-len(footer)]
	got, err := Decompress(nil, []byte(theirs), len(src))
	require.NoError(t, err)
	assert.Equal(t, src, got)
	assert.LessOrEqual(t, len(ours), len(theirs)*11/10)
}

func BenchmarkCompress(b *testing.B) {
	src := records(8 << 10)
	b.SetBytes(int64(len(src)))
	var dst []byte
	for b.Loop() {
		dst = Compress(dst[:0], src)
	}
	b.ReportMetric(float64(len(src))/float64(len(dst)), "ratio")
}

func BenchmarkDecompress(b *testing.B) {
	src := records(8 << 10)
	block := Compress(nil, src)
	b.SetBytes(int64(len(src)))
	for b.Loop() {
		if _, err := Decompress(src[:0], block, len(src)); err != nil {
			b.Fatal(err)
		}
	}
}
