package lcs

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/test/redistest"
)

func randomText(r *rand.Rand, n, letters int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = byte(r.IntN(letters))
	}
	return string(text)
}

// plainLen fills the textbook table, a row at a time.
func plainLen(a, b string) int {
	prev, next := make([]int, len(b)+1), make([]int, len(b)+1)
	for i := range len(a) {
		for j := range len(b) {
			next[j+1] = max(next[j], prev[j+1])
			if a[i] == b[j] {
				next[j+1] = prev[j] + 1
			}
		}
		prev, next = next, prev
	}
	return prev[len(b)]
}

func TestAgreesWithRedis(t *testing.T) {
	redis := redistest.Start(t)
	r := rand.New(rand.NewPCG(1, 2))
	lengths := []int{0, 1, 2, 5, 9, 20, 63, 64, 65, 128, 129, 200}
	for round := range 1000 {
		letters, minLen := []int{1, 2, 4, 26, 256}[r.IntN(5)], r.IntN(5)-1
		a := randomText(r, lengths[r.IntN(len(lengths))], letters)
		b := randomText(r, lengths[r.IntN(len(lengths))], letters)
		if round == 0 {
			a, b = randomText(r, 3000, 256), randomText(r, 1000, 256)
		}
		replies := redis.Pipeline([][]string{
			{"MSET", "a", a, "b", b},
			{"LCS", "a", "b"},
			{"LCS", "a", "b", "IDX", "MINMATCHLEN", strconv.Itoa(minLen), "WITHMATCHLEN"},
		})
		var want []Match
		for _, m := range replies[2].Items[1].Items {
			want = append(want, Match{int(m.Items[0].Items[0].Int), int(m.Items[1].Items[0].Int), int(m.Items[2].Int)})
		}
		common, matches, err := Find(a, b, minLen)
		require.NoError(t, err)
		require.Equal(t, replies[1].Text, common, "%q %q", a, b)
		require.Equal(t, want, matches, "%q %q", a, b)
	}
}

func TestLimit(t *testing.T) {
	a, b := strings.Repeat("x", 1<<13-1), strings.Repeat("x", 1<<14-1)
	n, err := Len(a, b)
	require.NoError(t, err)
	require.Equal(t, len(a), n)

	b += "x"
	_, err = Len(a, b)
	require.ErrorIs(t, err, ErrTooLarge)
	_, _, err = Find(a, b, 0)
	require.ErrorIs(t, err, ErrTooLarge)
	redis := redistest.Start(t)
	redis.Do("MSET", "a", a, "b", b)
	require.Equal(t, redistest.Error, redis.Do("LCS", "a", "b").Kind)
}

func FuzzFind(f *testing.F) {
	f.Add("kitten sitting", "sitting kitten")
	f.Add(strings.Repeat("abc", 50), strings.Repeat("cab b", 27))
	f.Add("", "x")
	f.Fuzz(func(t *testing.T, a, b string) {
		a, b = a[:min(len(a), 500)], b[:min(len(b), 500)]
		n, err := Len(a, b)
		require.NoError(t, err)
		require.Equal(t, plainLen(a, b), n)
		common, matches, err := Find(a, b, 0)
		require.NoError(t, err)
		require.Len(t, common, n)
		var inA, inB string
		for _, m := range matches {
			inA, inB = a[m.A:m.A+m.Len]+inA, b[m.B:m.B+m.Len]+inB
			a, b = a[:m.A], b[:m.B]
		}
		require.Equal(t, common, inA)
		require.Equal(t, common, inB)
	})
}

func BenchmarkLCS(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{16, 1000} {
		x, y := randomText(r, n, 26), randomText(r, n, 26)
		b.Run(fmt.Sprintf("n=%d/impl=textbook", n), func(b *testing.B) {
			for b.Loop() {
				plainLen(x, y)
			}
		})
		b.Run(fmt.Sprintf("n=%d/impl=inred", n), func(b *testing.B) {
			for b.Loop() {
				_, _, _ = Find(x, y, 0)
			}
		})
	}
}
