package counting_test

import (
	"fmt"
	"math"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	boom "github.com/tylertreat/BoomFilters"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/sketch/countmin"
	"github.com/inred-go/inred/sketch/topk"
	"github.com/inred-go/inred/test/sketchtest"
)

const streamLen = 1 << 19

// A workload is a Zipf stream. Its items lie back to back, as if just received.
type workload struct {
	name   string
	items  []string
	counts map[string]uint64
}

var workloads = sync.OnceValue(func() (all []workload) {
	for _, w := range []struct {
		skew   float64
		prefix string
	}{{0.8, ""}, {1.2, "https://example.com/shop/"}} {
		stream, counts := sketchtest.Zipf(1, streamLen, 100_000, w.skew)
		text := w.prefix + strings.Join(stream, w.prefix)
		prefixed := map[string]uint64{}
		for item, n := range counts {
			prefixed[w.prefix+item] = n
		}
		for i, item := range stream {
			n := len(w.prefix) + len(item)
			stream[i], text = text[:n], text[n:]
		}
		all = append(all, workload{fmt.Sprintf("skew=%g/len=%d", w.skew, len(stream[0])), stream, prefixed})
	}
	return all
})

func (w workload) each(call func(item string)) {
	for _, item := range w.items {
		call(item)
	}
}

func (w workload) timed(call func(item string)) func(*testing.B) {
	return func(b *testing.B) {
		for i := range b.N {
			call(w.items[i%streamLen])
		}
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// rivalShape returns the arguments for which the rival has this many rows and counters.
func rivalShape(width, depth int) (epsilon, delta float64) {
	return math.E / (float64(width) - 0.5), math.Exp(0.5 - float64(depth))
}

// rivalTopK has as many bytes for its counters alone as ours has in all.
func rivalTopK(ours *topk.Sketch) *boom.TopK {
	const depth = 3
	epsilon, delta := rivalShape(ours.Size()/8/depth, depth)
	return boom.NewTopK(epsilon, delta, uint(ours.Options().K))
}

func eachTopK(b *testing.B, run func(b *testing.B, w workload, ours *topk.Sketch, theirs *boom.TopK)) {
	for _, w := range workloads() {
		for _, k := range []int{10, 100, 1000} {
			b.Run(fmt.Sprintf("%s/k=%d", w.name, k), func(b *testing.B) {
				ours := must(topk.New(topk.Options{K: k}))
				run(b, w, ours, rivalTopK(ours))
			})
		}
	}
}

func BenchmarkTopKAdd(b *testing.B) {
	eachTopK(b, func(b *testing.B, w workload, ours *topk.Sketch, theirs *boom.TopK) {
		b.Run("impl=inred", w.timed(func(item string) { ours.Add(item) }))
		b.Run("impl=boom", w.timed(func(item string) { theirs.Add(view.Bytes(item)) }))
	})
}

// BenchmarkTopKList also tells how much of the true top each has after one pass.
func BenchmarkTopKList(b *testing.B) {
	eachTopK(b, func(b *testing.B, w workload, ours *topk.Sketch, theirs *boom.TopK) {
		w.each(func(item string) {
			ours.Add(item)
			theirs.Add(view.Bytes(item))
		})
		k := ours.Options().K
		least := sketchtest.Kth(w.counts, k)
		share := func(item string) float64 { return 100 * float64(min(w.counts[item]/least, 1)) / float64(k) }
		var oursFound, theirsFound float64
		for item := range ours.All() {
			oursFound += share(item)
		}
		for _, e := range theirs.Elements() {
			theirsFound += share(string(e.Data))
		}
		b.Run("impl=inred", func(b *testing.B) {
			for b.Loop() {
				ours.List()
			}
			b.ReportMetric(oursFound, "hit%")
		})
		b.Run("impl=boom", func(b *testing.B) {
			for b.Loop() {
				theirs.Elements()
			}
			b.ReportMetric(theirsFound, "hit%")
		})
	})
}

func eachCountMin(b *testing.B, run func(b *testing.B, w workload, ours *countmin.Sketch, theirs *boom.CountMinSketch)) {
	for _, w := range workloads() {
		for _, o := range []countmin.Options{{Width: 2000, Depth: 7}, {Width: 500_000, Depth: 4}} {
			b.Run(fmt.Sprintf("%s/shape=%dx%d", w.name, o.Width, o.Depth), func(b *testing.B) {
				ours, theirs := must(countmin.New(o)), boom.NewCountMinSketch(rivalShape(o.Width, o.Depth))
				w.each(func(item string) {
					ours.Add(item)
					theirs.Add(view.Bytes(item))
				})
				run(b, w, ours, theirs)
			})
		}
	}
}

func BenchmarkCountMinAdd(b *testing.B) {
	eachCountMin(b, func(b *testing.B, w workload, ours *countmin.Sketch, theirs *boom.CountMinSketch) {
		b.Run("impl=inred", w.timed(func(item string) { ours.Add(item) }))
		b.Run("impl=boom", w.timed(func(item string) { theirs.Add(view.Bytes(item)) }))
	})
}

// BenchmarkCountMinQuery also tells by how much the mean estimate is too high.
func BenchmarkCountMinQuery(b *testing.B) {
	eachCountMin(b, func(b *testing.B, w workload, ours *countmin.Sketch, theirs *boom.CountMinSketch) {
		run := func(name string, count func(string) uint64) {
			var excess uint64
			for item, n := range w.counts {
				excess += count(item) - n
			}
			b.Run(name, func(b *testing.B) {
				for i := range b.N {
					count(w.items[i%streamLen])
				}
				b.ReportMetric(float64(excess)/float64(len(w.counts)), "excess")
			})
		}
		run("impl=inred", ours.Count)
		run("impl=boom", func(item string) uint64 { return theirs.Count(view.Bytes(item)) })
	})
}

// BenchmarkStore sets the Store beside the rival behind a mutex, which it needs
// even for queries.
func BenchmarkStore(b *testing.B) {
	w, s := workloads()[0], must(inred.New(inred.Options{}))
	defer s.Close()
	require.NoError(b, s.TopKReserveWithOptions("top", topk.Options{K: 100}))
	require.NoError(b, s.CMSInitByDim("counts", 2000, 7))
	top, counts := rivalTopK(must(topk.New(topk.Options{K: 100}))), boom.NewCountMinSketch(rivalShape(2000, 7))
	var mu sync.Mutex
	for _, op := range []struct {
		name         string
		ours, theirs func(item string)
	}{
		{"TopKAdd", func(item string) { must(s.TopKAdd("top", item)) }, func(item string) { top.Add(view.Bytes(item)) }},
		{"CMSIncrBy", func(item string) { must(s.CMSIncrBy("counts", inred.Increment{Item: item, By: 1})) }, func(item string) { counts.Add(view.Bytes(item)) }},
		{"CMSQuery", func(item string) { must(s.CMSQuery("counts", item)) }, func(item string) { counts.Count(view.Bytes(item)) }},
	} {
		locked := func(item string) {
			mu.Lock()
			op.theirs(item)
			mu.Unlock()
		}
		b.Run("op="+op.name+"/goroutines=1/impl=inred", w.timed(op.ours))
		b.Run("op="+op.name+"/goroutines=1/impl=boom", w.timed(locked))
		b.Run("op="+op.name+"/goroutines=2/impl=inred", w.twice(op.ours))
		b.Run("op="+op.name+"/goroutines=2/impl=boom", w.twice(locked))
	}
}

func (w workload) twice(call func(item string)) func(*testing.B) {
	return func(b *testing.B) {
		var both sync.WaitGroup
		for start := range 2 {
			both.Go(func() {
				for i := start; i < b.N; i += 2 {
					call(w.items[i%streamLen])
				}
			})
		}
		both.Wait()
	}
}
