package cache_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/puzpuzpuz/xsync/v4"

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

// BenchmarkShapes has longer keys and values. Its writes come from a buffer, so
// that every cache must copy.
func BenchmarkShapes(b *testing.B) {
	for _, s := range []struct{ n, key, value int }{{100_000, 36, 200}, {20_000, 62, 2048}} {
		w, name := resident(s.n, s.key, s.value), fmt.Sprintf("key=%d/value=%d", s.key, s.value)
		w.run(b, "op=get/"+name)
		w.loop = setsFromBuffer(s.value)
		w.run(b, "op=set/"+name)
	}
}

func setsFromBuffer(size int) func(cache, *requests, int, int) int {
	bytes := []byte(strings.Repeat("v", size))
	return func(c cache, r *requests, from, to int) int {
		for i := from; i < to; i++ {
			c.setBytes(r.at(i), bytes)
		}
		return 0
	}
}

// BenchmarkListener sets new keys in a full cache that counts hits and tells a listener.
func BenchmarkListener(b *testing.B) {
	const bound = 10_000
	row{
		config:     config{bound: bound, listen: true},
		goroutines: 2,
		requests:   func() *requests { return uniform(100*bound, keyLen) },
		prepare:    func(c cache, _ *requests) { c.fill(bound, keyLen, valueLen) },
		loop:       sets(value),
	}.run(b, "goroutines=2")
}

// BenchmarkIncr counts on 500 keys from two goroutines.
func BenchmarkIncr(b *testing.B) {
	s, m := must(inred.New(inred.Options{})), xsync.NewMap[string, int64]()
	defer s.Close()
	increment := func(n int64, _ bool) (int64, xsync.ComputeOp) { return n + 1, xsync.UpdateOp }
	w := resident(500, keyLen, valueLen)
	w.goroutines, w.loop = 2, sets("")
	requests := sync.OnceValue(w.requests)
	b.Run("n=500/goroutines=2", func(b *testing.B) {
		w.time(b, counter("inred", func(key, _ string) { must(s.Incr(key)) }), requests)
		w.time(b, counter("xsync", func(key, _ string) { m.Compute(key, increment) }), requests)
	})
}

func counter(name string, add func(key, _ string)) impl {
	return impl{name, func(config) cache {
		return cache{get: func(string) bool { return true }, set: add, settle: nothing, close: nothing}
	}}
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
		w.loop = setsFromBuffer(size[1])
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
