package cache_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const (
	keyLen   = 16
	valueLen = 32
	million  = 1_000_000
)

var value = strings.Repeat("v", valueLen)

// appendKey ends each key in eight hex digits that no other id has.
func appendKey(dst []byte, id, size int) []byte {
	for range size - 8 {
		dst = append(dst, 'k')
	}
	for x, i := uint32(id)*2654435761, 0; i < 8; x, i = x>>4, i+1 {
		dst = append(dst, "0123456789abcdef"[x&15])
	}
	return dst
}

func key(id, size int) string {
	var buf [64]byte
	return string(appendKey(buf[:0], id, size))
}

// requests are keys of one size, end to end. Their number is a power of two.
type requests struct {
	text       string
	size, mask int
}

func (r *requests) at(i int) string {
	start := i & r.mask * r.size
	return r.text[start : start+r.size]
}

func draw(count, size int, id func() int) *requests {
	text := make([]byte, 0, count*size)
	for range count {
		text = appendKey(text, id(), size)
	}
	return &requests{string(text), size, count - 1}
}

func uniform(n, size int) *requests {
	r, count := rand.New(rand.NewPCG(1, 2)), 1<<14
	for count < 2*n {
		count *= 2
	}
	return draw(count, size, func() int { return r.IntN(n) })
}

// zipf spreads the popular keys over the ids, so that they were not stored side by side.
func zipf(count, n int) *requests {
	z := rand.NewZipf(rand.New(rand.NewPCG(3, 4)), 1.01, 1, uint64(n-1))
	return draw(count, keyLen, func() int { return int(z.Uint64() * 7919 % uint64(n)) })
}

// fill stores the ids 0 to n-1, each with strings of its own.
func (c cache) fill(n, keySize, valueSize int) {
	for id := range n {
		c.set(key(id, keySize), strings.Repeat("v", valueSize))
		if id%1024 == 0 {
			c.settle() // or ristretto drops writes
		}
	}
	c.settle()
}

// A row is one workload that every library runs in turn.
type row struct {
	config
	goroutines int
	requests   func() *requests
	prepare    func(c cache, r *requests)
	// loop makes the requests from up to to, and returns how many missed.
	loop     func(c cache, r *requests, from, to int) (misses int)
	evicting bool
}

// resident is a row in which all n keys are stored, with room to spare for the
// libraries that split their bound among shards.
func resident(n, keySize, valueSize int) row {
	return row{
		config:     config{bound: max(2*n, 8192), entry: keySize + valueSize, roomy: true},
		goroutines: 1,
		requests:   func() *requests { return uniform(n, keySize) },
		prepare:    func(c cache, _ *requests) { c.fill(n, keySize, valueSize) },
		loop:       gets,
	}
}

func (w row) run(b *testing.B, name string) {
	b.Run(name, func(b *testing.B) {
		requests := sync.OnceValue(w.requests)
		for _, im := range withFloor {
			if im.fits(w.config) {
				w.time(b, im, requests)
			}
		}
	})
}

func (w row) time(b *testing.B, im impl, requests func() *requests) {
	c, next := cache{close: nothing}, 0
	b.Run("impl="+im.name, func(b *testing.B) {
		r := requests()
		if c.get == nil {
			c = im.open(w.config)
			w.prepare(c, r)
			runtime.GC()
		}
		b.ReportAllocs()
		b.ResetTimer()
		var wg sync.WaitGroup
		var misses atomic.Int64
		for g := range w.goroutines {
			from := next + g*r.mask/w.goroutines
			wg.Go(func() { misses.Add(int64(w.loop(c, r, from, from+(b.N+g)/w.goroutines))) })
		}
		wg.Wait()
		next += b.N
		if w.evicting {
			b.ReportMetric(100-100*float64(misses.Load())/float64(b.N), "hit%")
		} else if misses.Load() > int64(b.N/100+1) {
			b.Fatalf("%d of %d requests missed", misses.Load(), b.N)
		}
	})
	c.close()
}

func gets(c cache, r *requests, from, to int) (misses int) {
	for i := from; i < to; i++ {
		if !c.get(r.at(i)) {
			misses++
		}
	}
	return misses
}

func sets(value string) func(cache, *requests, int, int) int {
	return func(c cache, r *requests, from, to int) int {
		for i := from; i < to; i++ {
			c.set(r.at(i), value)
		}
		return 0
	}
}

func mixed(c cache, r *requests, from, to int) (misses int) {
	for i := from; i < to; i++ {
		if i%4 == 0 {
			c.set(r.at(i), value)
		} else if !c.get(r.at(i)) {
			misses++
		}
	}
	return misses
}

func getsOrFills(c cache, r *requests, from, to int) (misses int) {
	for i := from; i < to; i++ {
		if key := r.at(i); !c.get(key) {
			c.set(key, value)
			misses++
		}
	}
	return misses
}

var ttls = []time.Duration{0, time.Hour}

func sized(n int, ttl time.Duration) string { return fmt.Sprintf("n=%d/ttl=%t", n, ttl != 0) }
