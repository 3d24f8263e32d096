package ziplist

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/test/heaptest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// edges holds elements on both sides of every change of width in either layout.
var edges = func() []string {
	all := []string{"", "-", "-0", "+1", "01", " 1", "1.0", "a", "12", "13", "\xff", "\x00", "9223372036854775808"}
	for _, bits := range []int{0, 7, 12, 15, 23, 31, 63} {
		n := int64(1) << bits
		for _, v := range []int64{n - 1, n, -n, -n - 1} {
			all = append(all, strconv.FormatInt(v, 10))
		}
	}
	for _, n := range []int{5, 6, 7, 8, 20, 63, 64, 125, 126, 248, 249, 250, 251, 252, 253, 254, 255, 256, 4095, 4096, 16378, 16379, 16383, 16384} {
		all = append(all, strings.Repeat("x", n), "y"+strings.Repeat("x", n-1))
	}
	return all
}()

func listOf(elements ...string) *List {
	l := new(List)
	for _, s := range elements {
		l.AppendString(s)
	}
	return l
}

func texts(l *List) []string {
	var all []string
	for v := range l.All() {
		all = append(all, v.String())
	}
	return all
}

// replay treats ops as changes, four bytes to each, and holds a List to a slice.
func replay(t *testing.T, ops []byte) {
	var l List
	var model []string
	for ; len(ops) >= 4; ops = ops[4:] {
		i, n, s := int(ops[1])%(len(model)+1), int(ops[3])%4, edges[int(ops[2])%len(edges)]
		c, end := l.Seek(i), min(i+n, len(model))
		switch op := ops[0] % 8; {
		case op < 2:
			require.Equal(t, s, l.At(l.Insert(c, String(s), Int(int64(i)))).View())
			model = slices.Insert(model, i, s, strconv.Itoa(i))
		case op == 2 && c != End:
			l.Replace(c, String(s))
			model[i] = s
		case op == 3:
			next := l.Delete(c, n)
			model = slices.Delete(model, i, end)
			require.Equal(t, l.Seek(i), next)
		case op == 4 && c != End:
			l.Splice(c, n, l.At(l.Last()), l.At(c), l.At(l.First()))
			model = slices.Replace(model, i, end, model[len(model)-1], model[i], model[0])
		case op == 5:
			doomed := func(s string) bool { return len(s)%4 == n }
			removed := l.DeleteFunc(2, func(c Cursor) bool { return doomed(l.At(c).View()) })
			groups := slices.Collect(slices.Chunk(model, 2))
			kept := slices.DeleteFunc(groups, func(g []string) bool { return doomed(g[0]) })
			require.Equal(t, len(groups)-len(kept), removed)
			model = slices.Concat(kept...)
		case op == 6:
			l.Grow(int(ops[2]))
		default:
			l.Clip()
		}
		requireHolds(t, &l, model)
		for _, target := range append(model[max(len(model)-3, 0):len(model):len(model)], s) {
			want := i
			for want < len(model) && model[want] != target {
				want += n + 1
			}
			found, _ := l.Locate(l.Seek(i), String(target), n+1)
			require.Equal(t, l.Seek(want), found)
		}
	}
}

func requireHolds(t *testing.T, l *List, model []string) {
	t.Helper()
	require.NoError(t, l.check())
	require.Equal(t, len(model), l.Len())
	require.True(t, slices.Equal(model, texts(l)))
	i := len(model)
	for v := range l.Backward() {
		if i--; v != String(model[i]) || v.Len() != len(model[i]) {
			t.Fatalf("element %d is %q from the back", i, v)
		}
	}
	require.Zero(t, i)
}

func TestModel(t *testing.T) {
	for seed := range 20 {
		ops := make([]byte, 600)
		_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(ops)
		t.Run(strconv.Itoa(seed), func(t *testing.T) { replay(t, ops) })
	}
}

func FuzzList(f *testing.F) {
	f.Add([]byte{0, 0, 50, 0, 0, 1, 20, 1, 4, 1, 0, 2, 3, 0, 0, 3})
	f.Fuzz(replay)
}

func TestWalks(t *testing.T) {
	l := listOf("a", "1", "b", "2", "c")
	assert.Equal(t, []Value{Int(1), String("b")}, slices.Collect(l.Range(1, 3)))
	assert.Len(t, slices.Collect(l.Range(math.MinInt, math.MaxInt)), 5)
	assert.Empty(t, slices.Collect(l.Range(3, 1)))
	assert.Equal(t, l.Last(), l.Seek(-1))
	assert.Equal(t, l.Seek(1), l.Next(l.First()))
	assert.Equal(t, End, l.Seek(-6))
	assert.Equal(t, End, l.Next(l.Last()))
	assert.Equal(t, End, l.Skip(l.First(), 5))
	var pairs []string
	for field, value := range l.Pairs() {
		pairs = append(pairs, field.String()+value.String())
	}
	assert.Equal(t, []string{"a1", "b2"}, pairs)
	assert.Panics(t, func() { l.At(End) })
	assert.Panics(t, func() { l.Replace(End, Int(1)) })
	assert.Panics(t, func() { l.Find(Int(1), 0) })
}

func TestFindEveryWidth(t *testing.T) {
	l := listOf(edges...)
	for _, s := range edges {
		assert.Equal(t, l.Seek(slices.Index(edges, s)), l.Find(String(s), 1), "%.30q", s)
	}
	assert.Equal(t, End, l.Find(String("xxxxxxxxxyxxxxxxxxxx"), 1))
}

func TestFindIgnoresLookalikesInsideStrings(t *testing.T) {
	entry := string(listOf("field").Bytes()[6:13])
	l := listOf(entry, "field", "x"+entry+entry, "v", "field", "w")
	assert.Equal(t, l.Seek(4), l.Find(String("field"), 2))
	assert.Equal(t, l.Seek(1), l.Find(String("field"), 1))
	assert.Equal(t, End, l.Find(String("field"), 3))
}

func TestCountBeyondHeader(t *testing.T) {
	var l List
	l.Append(make([]Value, 65534)...)
	for want := 65535; want < 65538; want++ {
		l.AppendInt(7)
		require.Equal(t, want, l.Len())
	}
	for want := 65536; want > 65532; want-- {
		l.Delete(l.First(), 1)
		require.Equal(t, want, l.Len())
		require.NoError(t, l.check())
	}
}

func TestCloneSharesNothing(t *testing.T) {
	l := listOf("a", "b")
	c := l.Clone()
	l.Replace(l.First(), String("z"))
	assert.Equal(t, []string{"a", "b"}, texts(c))
}

func TestCapacityFollowsLength(t *testing.T) {
	var l List
	for l.EncodedLen() < snugBytes-18 {
		l.AppendString("0123456789abcdef")
		require.Equal(t, alloc.Bytes(l.EncodedLen()), l.Size())
	}
	l.Delete(l.Seek(1), math.MaxInt)
	assert.Equal(t, 32, l.Size())
}

func TestSizeIsLiveHeap(t *testing.T) {
	lists, size := make([]List, 2000), 0
	before := heaptest.Live()
	for i := range lists {
		lists[i].AppendString(strings.Repeat("x", i))
		size += lists[i].Size()
	}
	assert.InEpsilon(t, size, heaptest.Live()-before, 0.03)
	runtime.KeepAlive(lists)
}

func TestReadsDoNotAllocateOrWrite(t *testing.T) {
	l := listOf(edges...)
	read := func() {
		if n, _ := l.At(l.Find(String("4096"), 1)).Int(); n != 4096 {
			t.Errorf("found %d", n)
		}
	}
	assert.Zero(t, testing.AllocsPerRun(10, read))
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			read()
			assert.Len(t, texts(l), l.Len())
		})
	}
	wg.Wait()
}
