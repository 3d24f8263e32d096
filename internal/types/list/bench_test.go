package list

import (
	"fmt"
	"slices"
	"testing"

	"github.com/inred-go/inred/internal/engine/value"
)

func BenchmarkList(b *testing.B) {
	const element = "0123456789abcdef"
	lim := value.DefaultLimits()
	for _, op := range []struct {
		name string
		run  func(l *List, n int)
	}{
		{"queue", func(l *List, _ int) { l.Push(&lim, Left, element); l.Pop(&lim, Right) }},
		{"capped", func(l *List, n int) { l.Push(&lim, Left, element); l.Trim(&lim, 0, n-1) }},
		{"range100", func(l *List, _ int) { l.Range(0, 99) }},
		{"middle", func(l *List, n int) { l.Index(n / 2) }},
		{"miss100", func(l *List, _ int) { l.Pos("0123456789abcdeF", 1, 100) }},
	} {
		for _, n := range []int{10, 400, 1000, 1_000_000} {
			b.Run(fmt.Sprintf("op=%s/n=%d", op.name, n), func(b *testing.B) {
				l := New(&lim, slices.Repeat([]string{element}, n))
				for b.Loop() {
					op.run(l, n)
				}
				b.ReportMetric(float64(l.Size())/float64(n), "B/element")
			})
		}
	}
}
