package hash

import (
	"fmt"
	"strings"
	"testing"

	"github.com/inred-go/inred/internal/types/internal/typetest"
)

func BenchmarkHash(b *testing.B) {
	lim := typetest.Limits["default"]
	for _, n := range []int{10, 1000, 1_000_000} {
		b.Run(fmt.Sprintf("n=%d", n), func(b *testing.B) {
			h, m, values := new(Hash), map[string]string{}, [2]string{"0123456789abcdef", "fedcba9876543210"}
			for _, field := range typetest.ShuffledFields(n) {
				h.Set(field, values[0], lim)
				m[strings.Clone(field)] = strings.Clone(values[0])
			}
			fields, turn := typetest.ShuffledFields(n), 0
			for _, row := range []struct {
				name string
				call func(field string)
			}{
				{"op=get/impl=inred", func(f string) { h.Get(f) }},
				{"op=get/impl=map", func(f string) { turn += len(m[f]) }},
				{"op=set/impl=inred", func(f string) { h.Set(f, values[turn/n&1], lim) }},
				{"op=set/impl=map", func(f string) { m[f] = strings.Clone(values[turn/n&1]) }},
				{"op=random/impl=inred", func(string) { _, _ = h.Random(1, false) }},
			} {
				b.Run(row.name, func(b *testing.B) {
					b.ReportAllocs()
					turn = n
					for i := 0; b.Loop(); i++ {
						turn++
						row.call(fields[i%n])
					}
				})
			}
			b.Run("op=get64/impl=inred", func(b *testing.B) {
				batch := min(n, 64)
				for i := 0; b.Loop(); i++ {
					h.GetMany(fields[i%(n/batch)*batch:][:batch])
				}
			})
			b.Logf("%.1f bytes a field", float64(h.Size())/float64(n))
		})
	}
}
