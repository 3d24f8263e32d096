package quicklist

import (
	"container/list"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

const benchElement = "0123456789abcdef"

func BenchmarkQueue(b *testing.B) {
	for _, n := range []int{1000, 1_000_000} {
		b.Run(fmt.Sprintf("n=%d/impl=inred", n), func(b *testing.B) {
			l, _ := filled(Options{}, n)
			for b.Loop() {
				l.PushBack(benchElement)
				l.PopFront()
			}
			b.ReportMetric(float64(l.Size())/float64(n), "B/element")
		})
		b.Run(fmt.Sprintf("n=%d/impl=container-list", n), func(b *testing.B) {
			l := list.New()
			for range n {
				l.PushBack(strings.Clone(benchElement))
			}
			for b.Loop() {
				l.PushBack(strings.Clone(benchElement))
				l.Remove(l.Front())
			}
		})
	}
}

func BenchmarkAt(b *testing.B) {
	for _, c := range []struct{ n, depth int }{{1000, 0}, {10_000_000, 0}, {1_000_000, 1}} {
		b.Run(fmt.Sprintf("n=%d/depth=%d", c.n, c.depth), func(b *testing.B) {
			l := List{opts: Options{CompressDepth: c.depth}}
			for range c.n {
				l.PushBack(benchElement)
			}
			for b.Loop() {
				l.At(rand.IntN(c.n))
			}
		})
	}
}
