package list

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types/internal/versiontest"
)

// change leaves an element, since an empty list has no snapshot.
func change(r *rand.Rand, l *List, lim *value.Limits, longest int) (answer any) {
	text := func() string {
		if r.IntN(2) == 0 {
			return strconv.Itoa(r.IntN(4))
		}
		return strings.Repeat("vw"[r.IntN(2):], r.IntN(4)*longest/6)
	}
	side, i, n := Side(r.IntN(2)), r.IntN(l.Len()), r.IntN(1<<r.IntN(8))
	switch r.IntN(10) {
	case 0:
		answer, _ = l.Pop(lim, side)
	case 1:
		answer = l.PopN(lim, side, n)
	case 2:
		answer, _ = l.Move(lim, l, side, Side(n%2))
	case 3:
		answer = l.Set(lim, i, text())
	case 4:
		answer = l.Insert(lim, side, text(), text())
	case 5:
		answer = l.Remove(lim, []int{-70, -3, -1, 0, 1, 2, math.MinInt}[r.IntN(7)], text())
	case 6:
		answer = l.Trim(lim, r.IntN(3), -1-n)
	default:
		values := make([]string, n)
		for i := range values {
			values[i] = text()
		}
		answer = l.Push(lim, side, values...)
	}
	if l.Empty() {
		l.Push(lim, Left, "last")
	}
	return answer
}

func TestVersionsAgreeWithCopies(t *testing.T) {
	for seed, c := range []struct{ size, depth, longest, length int }{
		{1, 0, 7, 1}, {4, 1, 70, 1}, {16, 2, 600, 1}, {64, 0, 7, 1}, {-1, 0, 100, 1}, {-1, 1, 700, 1}, {-2, 0, 9000, 1}, {-2, 0, 20, 1}, {-1, 0, 20, 4000},
	} {
		lim := &value.Limits{ListSize: c.size, ListCompressDepth: c.depth}
		versiontest.Model[*List]{
			Value:    New(lim, slices.Repeat([]string{"an element of some forty bytes, at first"}, c.length)),
			Change:   func(r *rand.Rand, l *List) any { return change(r, l, lim, c.longest) },
			Contents: func(l *List) any { return strings.Join(l.Range(0, -1), " ") },
			Read: func(l *List) {
				l.Index(l.Len() / 2)
				l.Pos("1", -2, 0)
				l.Positions("2", 1, 0, 0)
			},
		}.Run(t, uint64(seed), versiontest.Steps(1500))
	}
}

func TestVersionKeepsWhatChanged(t *testing.T) {
	lim := value.DefaultLimits()
	l := New(&lim, slices.Repeat([]string{"sixteen bytes..."}, 200_000))
	v := l.Version()
	l.Pop(&lim, Left)
	assert.Less(t, v.Size(), 100)
	for range 100_000 {
		l.Set(&lim, 100_000, "SIXTEEN BYTES...")
	}
	assert.Less(t, v.Size(), l.Size()/30)
	l.Trim(&lim, 0, 99_999)
	assert.InEpsilon(t, l.Size(), v.Size(), 0.1)
}

func BenchmarkVersion(b *testing.B) {
	const element = "0123456789abcdef"
	lim := value.DefaultLimits()
	for _, n := range []int{100, 10_000_000} {
		b.Run(fmt.Sprint("n=", n), func(b *testing.B) {
			l := new(List)
			for range n {
				l.Push(&lim, Right, element)
			}
			versiontest.Benchmark(b, l, func(int) { l.Push(&lim, Right, element); l.Pop(&lim, Left) })
		})
	}
}

// The long key fills the writer's buffer, so the type's byte is gone after the first step.
func TestAVersionIsSavedAcrossAFlush(t *testing.T) {
	lim, l := new(value.DefaultLimits()), new(List)
	l.Push(lim, Right, "old")
	v := l.Version()
	for range 3 * stepEdits {
		l.Push(lim, Right, "new")
	}
	var file bytes.Buffer
	w := rdb.NewWriter(&file, rdb.Header{})
	for e := w.Begin(&rdb.Record{Key: strings.Repeat("k", 1<<20)}); v.Encode(e); {
		require.NoError(t, w.Flush())
	}
	require.NoError(t, w.Close())
	require.Contains(t, file.String()[1<<20:], "old")
	require.NotContains(t, file.String()[1<<20:], "new")
}
