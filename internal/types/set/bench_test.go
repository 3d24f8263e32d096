package set

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/inred-go/inred/internal/types/internal/typetest"
)

func BenchmarkSetIntersection(b *testing.B) {
	lim := typetest.Limits["default"]
	for _, n := range []int{100, 1000, 300_000} {
		b.Run(fmt.Sprintf("n=%d", n), func(b *testing.B) {
			sets, models := Sets{{}, {}}, []map[string]struct{}{{}, {}}
			for i, s := range sets {
				for _, member := range typetest.ShuffledFields(2 * n)[:n] {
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
