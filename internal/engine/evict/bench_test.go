package evict

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// BenchmarkRequest includes the table and the entry's allocation. The random
// policy shows what those cost.
func BenchmarkRequest(b *testing.B) {
	for _, n := range []int{1000, 100_000} {
		zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.01, 100, uint64(20*n))
		keys := make([]int, 1<<20)
		for i := range keys {
			keys[i] = int(zipf.Uint64())
		}
		for _, kind := range []Kind{Default, AllKeysLRU, AllKeysRandom} {
			b.Run(fmt.Sprintf("n=%d/impl=%s", n, kind), func(b *testing.B) {
				c := newCache(kind, n)
				c.ratio(5*n, func(i int) int { return keys[i] })
				for i := 5 * n; b.Loop(); i++ {
					c.request(keys[i%len(keys)])
					c.now++
				}
			})
		}
	}
}
