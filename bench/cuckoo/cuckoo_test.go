package cuckoo_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	panmari "github.com/panmari/cuckoofilter"
	seiflotfy "github.com/seiflotfy/cuckoofilter"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/sketch/cuckoo"
)

type filter interface {
	Insert(key []byte) bool
	Lookup(key []byte) bool
	Delete(key []byte) bool
}

type ours struct{ *cuckoo.Filter }

func (f ours) Insert(key []byte) bool { return f.AddBytes(key) == nil }
func (f ours) Lookup(key []byte) bool { return f.ContainsBytes(key) }
func (f ours) Delete(key []byte) bool { return f.RemoveBytes(key) }

func newFilter(impl string, bits, slots int) filter {
	switch impl {
	case "seiflotfy":
		return seiflotfy.NewFilter(uint(slots))
	case "panmari":
		return panmari.NewFilter(uint(slots * 9 / 10)) // which it rounds up
	}
	f, err := cuckoo.New(cuckoo.Options{Capacity: int64(slots), BucketSize: 4, MaxIterations: 500, NonScaling: true, Bits: bits})
	if err != nil {
		panic(err)
	}
	return ours{f}
}

// keys are of 9 to 16 bytes, and lie back to back.
type keys struct {
	bytes []byte
	ends  []uint32
}

func newKeys(prefix string, n int) keys {
	k, r := keys{ends: []uint32{0}}, rand.New(rand.NewPCG(1, 2))
	for i := range n {
		k.bytes = strconv.AppendInt(append(k.bytes, prefix+"abcdefgh"[r.IntN(8):]...), int64(1<<25+i), 32)
		k.ends = append(k.ends, uint32(len(k.bytes)))
	}
	return k
}

// pass calls an operation on each key, and counts the times that it says yes.
func (k keys) pass(op func([]byte) bool) (yes int) {
	for i := range len(k.ends) - 1 {
		if op(k.bytes[k.ends[i]:k.ends[i+1]]) {
			yes++
		}
	}
	return yes
}

// lookUp is pass for lookups, 64 at a time if the filter can do that.
func (k keys) lookUp(f filter) (yes int) {
	o, ok := f.(ours)
	if !ok {
		return k.pass(f.Lookup)
	}
	batch, results := make([]string, 0, 64), make([]bool, 0, 64)
	for i, n := 0, len(k.ends)-1; i < n; i++ {
		batch = append(batch, view.String(k.bytes[k.ends[i]:k.ends[i+1]]))
		if len(batch) == cap(batch) || i == n-1 {
			for _, found := range o.ContainsBatch(results, batch) {
				if found {
					yes++
				}
			}
			batch = batch[:0]
		}
	}
	return yes
}

// BenchmarkFilter fills 90% of the slots, asks for those keys and as many others,
// and removes them. Each figure is for one key.
func BenchmarkFilter(b *testing.B) {
	for _, slots := range []int{1 << 14, 1 << 22} {
		n := slots * 9 / 10
		present, absent := newKeys("u:", n), newKeys("v:", n)
		for _, pair := range []struct {
			bits  int
			rival string
		}{{8, "seiflotfy"}, {16, "panmari"}} {
			for _, impl := range []string{"inred", pair.rival} {
				var f filter
				run := func(op string, pass func() (yes int), before func()) {
					b.Run(fmt.Sprintf("op=%s/bits=%d/slots=%d/impl=%s", op, pair.bits, slots, impl), func(b *testing.B) {
						yes := 0
						for b.Loop() {
							b.StopTimer()
							before()
							b.StartTimer()
							yes = pass()
						}
						b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/op")
						if op == "miss" {
							require.Less(b, float64(yes), 5+float64(n)*8/float64(int(1)<<pair.bits))
						} else {
							require.Equal(b, n, yes)
						}
					})
				}
				full := false
				fill := func() {
					if !full {
						f, full = newFilter(impl, pair.bits, slots), true
						present.pass(f.Insert)
					}
				}
				run("add", func() int { return present.pass(f.Insert) }, func() { f, full = newFilter(impl, pair.bits, slots), true })
				run("hit", func() int { return present.pass(f.Lookup) }, fill)
				run("batch", func() int { return present.lookUp(f) }, fill)
				run("miss", func() int { return absent.pass(f.Lookup) }, fill)
				run("remove", func() int { full = false; return present.pass(f.Delete) }, fill)
			}
		}
	}
}
