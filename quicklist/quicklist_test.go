package quicklist

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/test/heaptest"
	"github.com/inred-go/inred/ziplist"
)

var samples = []string{
	"", "a", "0", "127", "128", "-4097", "32768", "-8388609", "9223372036854775807", "007", "aaaaaaaaaaaaaaaa",
	strings.Repeat("b", 63), strings.Repeat("c", 64), strings.Repeat("d", 126), strings.Repeat("e", 4096),
}

var shapes = []Options{
	{}, {NodeEntries: 1}, {NodeEntries: 3}, {NodeBytes: 1}, {NodeBytes: 100}, {NodeBytes: 300, CompressDepth: 1},
	{NodeEntries: 2, CompressDepth: 1}, {NodeEntries: 4, CompressDepth: 3}, {NodeEntries: 2, CompressDepth: math.MaxInt},
}

func elements(l *List) (all []string) {
	for _, s := range l.All() {
		all = append(all, s)
	}
	return all
}

func requireHolds(t *testing.T, l *List, model []string) {
	t.Helper()
	if err := l.check(); err != nil || l.Len() != len(model) || !slices.Equal(elements(l), model) {
		t.Fatalf("got %.9q, want %.9q, check: %v", elements(l), model, err)
	}
	for k, n := range l.nodes() {
		if n.count > 1 && !l.within(n.size(), int(n.count)) {
			t.Fatalf("invariant 5: node %d has %d elements in %d bytes", k, n.count, n.size())
		}
	}
	for k, n := range l.dir.buf[:cap(l.dir.buf)] {
		if (k < l.dir.lo || k >= len(l.dir.buf)) && n.buf != nil {
			t.Fatalf("unused slot %d keeps a buffer alive", k)
		}
	}
}

// apply makes one change, described by four bytes, to both l and model.
func apply(t *testing.T, l *List, model []string, op []byte) []string {
	s, i := samples[int(op[1])%len(samples)], int(op[2])%max(len(model), 1)
	end := min(i+int(op[3])%24, len(model))
	switch kind := op[0] % 16; {
	case kind < 3:
		l.PushBack(s)
		return append(model, s)
	case kind < 6 || len(model) == 0:
		l.PushFront(s)
		return slices.Insert(model, 0, s)
	case kind < 8:
		l.InsertBefore(i, s)
		return slices.Insert(model, i, s)
	case kind < 10:
		l.InsertAfter(i, s)
		return slices.Insert(model, i+1, s)
	case kind == 10:
		got, _ := l.PopFront()
		require.Equal(t, model[0], got)
		return model[1:]
	case kind == 11:
		got, _ := l.PopBack()
		require.Equal(t, model[len(model)-1], got)
		return model[:len(model)-1]
	case kind == 12:
		require.Equal(t, model[i], l.At(i))
		l.Set(i, s)
		model[i] = s
	case kind == 13 && op[1] < 128:
		l.Delete(i, end)
		return slices.Delete(model, i, end)
	case kind == 14:
		kept := slices.DeleteFunc(slices.Clone(model[i:end]), func(e string) bool { return len(e) < len(s) })
		require.Equal(t, end-i-len(kept), l.DeleteFunc(i, end, func(v ziplist.Value) bool { return v.Len() < len(s) }))
		return slices.Replace(model, i, end, kept...)
	default:
		for v := range l.ViewsBackward(i, end) {
			end--
			require.Equal(t, model[end], v.View())
		}
		require.Equal(t, i, end)
	}
	return model
}

func replay(t *testing.T, shape byte, ops []byte) {
	l, err := New(shapes[int(shape)%len(shapes)])
	require.NoError(t, err)
	var model []string
	for ; len(ops) >= 4; ops = ops[4:] {
		model = apply(t, l, model, ops)
		requireHolds(t, l, model)
	}
	clone := l.Clone()
	for i, s := range clone.Backward() {
		got, ok := l.PopBack()
		require.True(t, ok && got == s && s == model[i])
	}
	requireHolds(t, l, nil)
	requireHolds(t, clone, model)
}

func TestModel(t *testing.T) {
	for seed := range byte(4 * len(shapes)) {
		ops := make([]byte, 1600)
		_, _ = rand.NewChaCha8([32]byte{seed}).Read(ops)
		t.Run(fmt.Sprint(seed), func(t *testing.T) { replay(t, seed, ops) })
	}
}

func TestForksChangeApart(t *testing.T) {
	for seed, shape := range shapes {
		r := rand.New(rand.NewPCG(uint64(seed), 2))
		lists, models := [3]*List{{opts: shape}, {opts: shape}, {opts: shape}}, [3][]string{}
		for range 1000 {
			i, j := r.IntN(3), r.IntN(3)
			if r.IntN(10) == 0 {
				lists[j], models[j] = lists[i].Fork(), slices.Clone(models[i])
			} else {
				models[i] = apply(t, lists[i], models[i], binary.LittleEndian.AppendUint32(nil, r.Uint32()))
			}
			requireHolds(t, lists[j], models[j])
			require.LessOrEqual(t, lists[j].Unshared(), lists[j].Size())
		}
	}
}

func FuzzList(f *testing.F) {
	f.Add(byte(6), []byte("0a000b000c003d006e107f20<n10>n09=0090a00:000;000"))
	f.Fuzz(replay)
}

func filled(opts Options, n int) (*List, []string) {
	l, model := &List{opts: opts}, make([]string, n)
	for i := range model {
		model[i] = fmt.Sprintf("element:%08d", i)
		l.PushBack(model[i])
	}
	return l, model
}

func TestEmpty(t *testing.T) {
	var l List
	for _, read := range []func() (string, bool){l.Front, l.Back, l.PopFront, l.PopBack} {
		_, ok := read()
		assert.False(t, ok)
	}
	assert.Panics(t, func() { l.At(0) })
	assert.Panics(t, func() { l.Delete(0, 1) })
	for _, opts := range []Options{{NodeBytes: -1}, {NodeBytes: 2 << 20}, {NodeEntries: -1}, {CompressDepth: -1}} {
		_, err := New(opts)
		assert.Error(t, err)
	}
}

func TestSetKeepsNodesWithinLimit(t *testing.T) {
	for depth := range 2 {
		l, model := &List{opts: Options{NodeBytes: 512, CompressDepth: depth}}, make([]string, 800)
		for range model {
			l.PushBack("")
		}
		for i := range model {
			model[i] = strings.Repeat("x", 100+i%3*250)
			l.Set(i, model[i])
		}
		requireHolds(t, l, model)
	}
}

func TestPoppedStringsNeverChange(t *testing.T) {
	var l List
	want := slices.Repeat(samples, 20)
	got := make([]string, len(want))
	for i, s := range want {
		l.PushBack(s)
		got[i], _ = l.PopFront()
	}
	assert.Equal(t, want, got)
}

func TestPositionsWrapAround(t *testing.T) {
	l, model := filled(Options{NodeEntries: 2}, 20)
	for k := range l.nodes() {
		l.node(k).first += math.MaxInt - 7
	}
	for i, s := range model {
		require.Equal(t, s, l.At(i))
	}
}

func TestListpacksRoundTrip(t *testing.T) {
	opts := Options{NodeBytes: 256, CompressDepth: 1}
	l, model := filled(opts, 200)
	again := &List{opts: opts}
	for b := range l.Listpacks() {
		var z ziplist.List
		require.NoError(t, z.UnmarshalBinary(b))
		again.PushBackList(&z)
	}
	requireHolds(t, again, model)
	assert.Equal(t, l.Nodes(), again.Nodes())
	assert.Equal(t, 7+200*18, again.EncodedLen())
}

func TestConcurrentReaders(t *testing.T) {
	l, model := filled(Options{NodeBytes: 256, CompressDepth: 1}, 300)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for i, s := range l.All() {
				assert.Equal(t, model[i], s)
				assert.Equal(t, model[299-i], l.At(299-i))
			}
		})
	}
	wg.Wait()
}

func TestSizeIsLiveHeap(t *testing.T) {
	if invariants.Enabled {
		t.Skip("a check after each write is too slow for a large list")
	}
	const n = 200_000
	for depth, bytesEach := range []float64{18.4, 7} {
		before := heaptest.Live()
		l, _ := filled(Options{CompressDepth: depth}, n)
		assert.InEpsilon(t, l.Size(), heaptest.Live()-before, 0.03)
		assert.Less(t, float64(l.Size())/n, bytesEach)

		i := 0
		l.DeleteFunc(0, n, func(ziplist.Value) bool { i++; return i%100 != 0 })
		assert.Less(t, l.Size(), 60*l.Len())
		for l.Len() > 0 {
			l.PopFront()
		}
		assert.Less(t, l.Size(), 3*idleBytes)
	}
}

// Pushes must reuse room, whichever way a list of steady length moves.
func TestSteadyStateRarelyAllocates(t *testing.T) {
	for _, n := range []int{0, 1, 453, 454, 455, 1000, 454 * 20} {
		l, _ := filled(Options{}, n)
		for name, step := range map[string]func(){
			"queue":  func() { l.PushBack("element:00000000"); l.Delete(0, 1) },
			"capped": func() { l.PushFront("element:00000000"); l.Delete(n, n+1) },
			"stack":  func() { l.PushBack("a"); l.PopBack() },
			"pops":   func() { l.PushFront("a"); l.PopBack(); l.PushBack("a"); l.PopFront() },
		} {
			allocs := testing.AllocsPerRun(1, func() {
				for range 2000 {
					step()
				}
			})
			assert.Less(t, allocs, 200.0, name+" of "+strconv.Itoa(n))
		}
	}
}

// Strings of mixed lengths, pushed and popped where some of them open a node.
func TestEdgeOfANodeDoesNotThrash(t *testing.T) {
	for _, depth := range []int{0, 1} {
		for _, n := range []int{453, 454 * 2, 454*20 - 1} {
			l, _ := filled(Options{CompressDepth: depth}, n)
			l.PopFront()
			allocs := testing.AllocsPerRun(1, func() {
				for i := range 200 {
					s := []string{"a", "a string that opens a node of its own"}[i%2]
					l.PushFront(s)
					l.PopFront()
					l.PushBack(s)
					l.PopBack()
				}
			})
			if !invariants.Enabled { // the check decompresses
				assert.Less(t, allocs, 50.0, "depth %d, %d elements", depth, n)
			}
		}
	}
}
