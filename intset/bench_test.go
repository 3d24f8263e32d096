package intset_test

import (
	"math/rand/v2"
	"testing"

	"github.com/inred-go/inred/intset"
)

// BenchmarkBuild adds 512 members in random order.
func BenchmarkBuild(b *testing.B) {
	values := rand.New(rand.NewPCG(1, 2)).Perm(512)
	b.Run("impl=inred", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			var s intset.Set
			for _, v := range values {
				s.Add(int64(v))
			}
		}
	})
	b.Run("impl=map", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			s := map[int64]struct{}{}
			for _, v := range values {
				s[int64(v)] = struct{}{}
			}
		}
	})
}
