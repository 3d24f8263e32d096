package cache_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/inred-go/inred"
)

func BenchmarkGet(b *testing.B) {
	for _, n := range []int{1000, million} {
		for _, ttl := range ttls {
			w := resident(n, keyLen, valueLen)
			w.ttl = ttl
			w.run(b, sized(n, ttl))
		}
	}
}

// skewed rows run on two goroutines. Their time is the wall clock's, over all requests.
func skewed() row {
	w := resident(million, keyLen, valueLen)
	w.goroutines, w.requests = 2, func() *requests { return zipf(1<<21, million) }
	return w
}

func BenchmarkGetZipf(b *testing.B) { skewed().run(b, "n=1000000/goroutines=2") }

// BenchmarkMix reads three times for each write.
func BenchmarkMix(b *testing.B) {
	w := skewed()
	w.loop = mixed
	w.run(b, "n=1000000/goroutines=2")
}

// BenchmarkSet overwrites.
func BenchmarkSet(b *testing.B) {
	for _, n := range []int{1000, million} {
		w := resident(n, keyLen, valueLen)
		w.loop = sets(value)
		w.run(b, fmt.Sprintf("n=%d", n))
	}
}

// BenchmarkGetOrFill has room for one key in a hundred. Compare the hit ratios
// too: a cache that drops writes when it is busy saves time.
func BenchmarkGetOrFill(b *testing.B) {
	for _, tc := range []struct{ bound, goroutines, requests int }{{1000, 1, 1 << 20}, {100_000, 1, 1 << 23}, {100_000, 2, 1 << 23}} {
		row{
			config:     config{bound: tc.bound, entry: keyLen + valueLen},
			goroutines: tc.goroutines,
			requests:   func() *requests { return zipf(tc.requests, 100*tc.bound) },
			prepare:    func(c cache, r *requests) { getsOrFills(c, r, r.mask-6*tc.bound, r.mask) },
			loop:       getsOrFills,
			evicting:   true,
		}.run(b, fmt.Sprintf("bound=%d/goroutines=%d", tc.bound, tc.goroutines))
	}
}

// BenchmarkSizes looks for cliffs. Here each write makes its value from bytes,
// as a caller would, or a library that keeps strings would store a megabyte
// without ever touching it.
func BenchmarkSizes(b *testing.B) {
	for _, size := range [][2]int{
		{8, 32}, {64, 32}, {256, 32}, {1024, 32},
		{16, 8}, {16, 256}, {16, 1000}, {16, 1100}, {16, 4096}, {16, 64 << 10}, {16, 1 << 20},
	} {
		n := min(4096, 32<<20/size[1])
		w := resident(n, size[0], size[1])
		w.bound = 2 * n
		name := fmt.Sprintf("key=%d/value=%d", size[0], size[1])
		w.run(b, "op=get/"+name)
		bytes := []byte(strings.Repeat("v", size[1]))
		w.loop = func(c cache, r *requests, from, to int) int {
			for i := from; i < to; i++ {
				c.setBytes(r.at(i), bytes)
			}
			return 0
		}
		w.run(b, "op=set/"+name)
	}
}

// BenchmarkBatch gives the time per key of one MGet of 64, beside 64 Gets.
func BenchmarkBatch(b *testing.B) {
	b.Run("n=1000000/batch=64", func(b *testing.B) {
		s := must(inred.New(inred.Options{MaxKeys: 2 * million}))
		defer s.Close()
		wrapStore(s, 0).fill(million, keyLen, valueLen)
		r, keys := uniform(million, keyLen), make([]string, 64)
		time := func(read func()) func(*testing.B) {
			return func(b *testing.B) {
				for i := 0; b.Loop(); i += len(keys) {
					for j := range keys {
						keys[j] = r.at(i + j)
					}
					read()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(keys)), "ns/op")
			}
		}
		b.Run("impl=inred", time(func() { must(s.MGet(keys...)) }))
		b.Run("impl=gets", time(func() {
			for _, key := range keys {
				must(s.Get(key))
			}
		}))
	})
}
