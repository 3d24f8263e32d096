package object

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
)

// shuffledFields returns n fields in random order, side by side in memory.
func shuffledFields(n int) []string {
	var text strings.Builder
	for _, i := range rand.Perm(n) {
		fmt.Fprintf(&text, "f%07d ", i)
	}
	return strings.Fields(text.String())
}

func BenchmarkHash(b *testing.B) {
	lim := hashSetLimits["default"]
	for _, n := range []int{10, 1000, 1_000_000} {
		b.Run(fmt.Sprintf("n=%d", n), func(b *testing.B) {
			h, m, values := new(Hash), map[string]string{}, [2]string{"0123456789abcdef", "fedcba9876543210"}
			for _, field := range shuffledFields(n) {
				h.Set(field, values[0], lim)
				m[strings.Clone(field)] = strings.Clone(values[0])
			}
			fields, turn := shuffledFields(n), 0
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

func BenchmarkSetIntersection(b *testing.B) {
	lim := hashSetLimits["default"]
	for _, n := range []int{100, 1000, 300_000} {
		b.Run(fmt.Sprintf("n=%d", n), func(b *testing.B) {
			sets, models := Sets{{}, {}}, []map[string]struct{}{{}, {}}
			for i, s := range sets {
				for _, member := range shuffledFields(2 * n)[:n] {
					s.Add(member, lim)
					models[i][strings.Clone(member)] = struct{}{}
				}
			}
			b.Run("impl=inred", func(b *testing.B) {
				for b.Loop() {
					sets.IntersectionMembers()
				}
			})
			b.Run("impl=map", func(b *testing.B) {
				for b.Loop() {
					both := make([]string, 0, n)
					for member := range models[0] {
						if _, ok := models[1][member]; ok {
							both = append(both, member)
						}
					}
					runtime.KeepAlive(both)
				}
			})
		})
	}
}
