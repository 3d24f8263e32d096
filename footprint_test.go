package inred_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/test/heaptest"
)

// BenchmarkFootprint reports the live heap per element of a million, and what
// the store believes it to be.
func BenchmarkFootprint(b *testing.B) {
	const n = 1_000_000
	text := func(width, i int) string { return fmt.Sprintf("x%0*d", width-1, i) }
	for _, c := range []struct {
		name string
		add  func(s *inred.Store, i int) error
	}{
		{"Strings", func(s *inred.Store, i int) error { return s.Set(text(16, i), text(32, i)) }},
		{"StringsWithTTL", func(s *inred.Store, i int) error { return s.SetEx(text(16, i), text(32, i), time.Hour) }},
		{"HashesOf10", func(s *inred.Store, i int) error { return errorOf(s.HSet(text(16, i/10), text(8, i%10), text(16, i))) }},
		{"Hash", func(s *inred.Store, i int) error { return errorOf(s.HSet("k", text(8, i), text(16, i))) }},
		{"Set", func(s *inred.Store, i int) error { return errorOf(s.SAdd("k", text(16, i))) }},
		{"SortedSet", func(s *inred.Store, i int) error {
			return errorOf(s.ZAdd("k", inred.Z{Member: text(16, i), Score: float64(uint32(i) * 2654435761)}))
		}},
		{"List", func(s *inred.Store, i int) error { return errorOf(s.RPush("k", text(16, i))) }},
		{"Stream", func(s *inred.Store, i int) error {
			return errorOf(s.XAdd("k", text(8, 1), text(16, i), text(8, 2), text(16, i)))
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			var heap, counted int64
			for b.Loop() {
				s := must(inred.New(inred.Options{MaxMemory: 1 << 30}))
				start := heaptest.Live()
				for i := range n {
					must(0, c.add(s, i))
				}
				heap, counted = heaptest.Live()-start, s.Stats().Bytes
				must(0, s.Close())
			}
			b.ReportMetric(float64(heap)/n, "B/element")
			b.ReportMetric(float64(counted)/n, "counted-B/element")
		})
	}
}
