// Package evicttest makes the loads that recorded traces lack: values of mixed
// sizes, and keys that are written before anyone asks for them. Each load is
// seeded, so every cache gets the same requests.
package evicttest

import (
	"math"
	"math/rand/v2"
)

// Cache is the cache under test. Each write takes effect before Set returns.
type Cache struct {
	Get func(key int) bool
	Set func(key, valueSize int)
}

// fetch is get-or-fill, and returns 1 for a hit.
func (c Cache) fetch(key, valueSize int) int {
	if c.Get(key) {
		return 1
	}
	c.Set(key, valueSize)
	return 0
}

// A Load runs on an empty cache that has one of the two bounds.
type Load struct {
	Keys, Bytes int
	// Run returns the hit ratio in percent.
	Run func(Cache) float64
}

const (
	// SmallValue is the size of a value unless a load says otherwise.
	SmallValue = 32
	// MaxValue is the size of the largest.
	MaxValue = 1 << 20
	// Overhead is about what an entry with a 16-byte key takes beside its value.
	Overhead = 48
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(7, 8)) }

func percent(part, whole int) float64 { return 100 * float64(part) / float64(whole) }

// zipf draws from 0 to n-1, with an exponent under 1, which rand.Zipf lacks.
func zipf(r *rand.Rand, exponent float64, n int) func() int {
	span := math.Pow(float64(n+1), 1-exponent) - 1
	return func() int { return int(math.Pow(r.Float64()*span+1, 1/(1-exponent))) - 1 }
}

// Zipf asks for keys whose popularity never changes. All but the first fifth of
// the requests count.
func Zipf(keys, among, requests int, exponent float64) Load {
	return Load{Keys: keys, Run: func(c Cache) float64 {
		next, hits := zipf(seeded(), exponent, among), 0
		for i := range requests {
			if i == requests/5 {
				hits = 0
			}
			hits += c.fetch(next(), SmallValue)
		}
		return percent(hits, requests-requests/5)
	}}
}

// LargeScan keeps small hot keys in a third of the bound, and after each gap of
// requests for them asks for a new value of 30 KB to 1 MB. Only the hot keys count.
func LargeScan(hot, gap, values int) Load {
	return Load{Bytes: 3 * hot * (SmallValue + Overhead), Run: func(c Cache) float64 {
		r, hits := seeded(), 0
		for i := range 3 * hot {
			c.fetch(i%hot, SmallValue)
		}
		for v := range values {
			c.fetch(hot+v, 30_000+r.IntN(MaxValue-30_000))
			for range gap {
				hits += c.fetch(r.IntN(hot), SmallValue)
			}
		}
		return percent(hits, gap*values)
	}}
}

// MixedSizes is Zipf over values whose sizes are log-normal, with a median of
// 200 bytes and a mean of 1 KB. It counts requests, or else the bytes asked for.
func MixedSizes(bytes, among, requests int, countBytes bool) Load {
	return Load{Bytes: bytes, Run: func(c Cache) float64 {
		r, sizes := seeded(), make([]int, among)
		for key := range sizes {
			sizes[key] = int(min(200*math.Exp(1.8*r.NormFloat64()), MaxValue))
		}
		next, hits, all := zipf(r, 0.8, among), 0, 0
		for i := range requests {
			if i == requests/5 {
				hits, all = 0, 0
			}
			key, weight := next(), 1
			if countBytes {
				weight = sizes[key]
			}
			hits, all = hits+weight*c.fetch(key, sizes[key]), all+weight
		}
		return percent(hits, all)
	}}
}

// ReadOnce writes a key, like a login code, after each gap of other requests,
// and reads it once, delay requests later. A code that is gone is not written
// again. The other requests are Zipf over 50 times the bound, and about half of
// them miss. Only the codes count, and only once the cache has been full for a while.
func ReadOnce(keys, gap, delay int) Load {
	return Load{Keys: keys, Run: func(c Cache) float64 {
		among, warm := 50*keys, 10*keys
		next, hits, reads := zipf(seeded(), 0.9, among), 0, 0
		for i := range 2 * warm {
			c.fetch(next(), SmallValue)
			if i%gap == 0 {
				c.Set(among+i, SmallValue)
			}
			if written := i - delay; written >= 0 && written%gap == 0 {
				hit := c.Get(among + written)
				if i >= warm {
					reads++
					if hit {
						hits++
					}
				}
			}
		}
		return percent(hits, reads)
	}}
}
