package collections_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/bloom"
	"github.com/inred-go/inred/geo"
	"github.com/inred-go/inred/stream"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newStore() *inred.Store { return must(inred.New(inred.Options{})) }

// A shape is a number of keys, and of elements in each.
type shape struct{ keys, elements int }

func keyName(i int) string { return fmt.Sprintf("key:%012d", i) }

// elementName has four bytes in a small collection.
func elementName(i int) string { return fmt.Sprintf("f%03d", i) }

var values = [...]string{"0123456789", "abcdefghij", "ABCDEFGHIJ"}

// A request names one element. Its strings lie apart from those that were stored.
type request struct {
	key, element string
	n            int // at random
}

func (s shape) requests() []request {
	r, all := rand.New(rand.NewPCG(1, 2)), make([]request, 1<<12)
	if s.keys*s.elements > 1<<12 {
		all = make([]request, 1<<18)
	}
	for i := range all {
		both := keyName(r.IntN(s.keys)) + elementName(r.IntN(s.elements))
		all[i] = request{both[:16], both[16:], r.IntN(1 << 30)}
	}
	return all
}

func (s shape) fill(add func(request)) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, i := range r.Perm(s.keys) {
		for j := range s.elements {
			add(request{keyName(i), elementName(j), r.IntN(1 << 30)})
		}
	}
}

func drive(b *testing.B, goroutines int, requests []request, call func(*request)) {
	b.ReportAllocs()
	b.ResetTimer()
	var wg sync.WaitGroup
	for g := range goroutines {
		wg.Go(func() {
			from := g * len(requests) / goroutines
			for i := from; i < from+(b.N+g)/goroutines; i++ {
				call(&requests[i&(len(requests)-1)])
			}
		})
	}
	wg.Wait()
}

// These call the concrete types, because a variadic call through an interface allocates.
var (
	hset = func(db database, r *request) {
		if s, ok := db.(*inred.Store); ok {
			must(s.HSet(r.key, r.element, values[r.n%len(values)]))
		} else {
			must(db.(*lockedMaps).HSet(r.key, r.element, values[r.n%len(values)]))
		}
	}
	sadd = func(db database, r *request) {
		if s, ok := db.(*inred.Store); ok {
			must(s.SAdd(r.key, r.element))
		} else {
			must(db.(*lockedMaps).SAdd(r.key, r.element))
		}
	}
	zadd = func(db database, r *request) {
		z := inred.Z{Member: r.element, Score: float64(rand.Uint32() >> 8)}
		if s, ok := db.(*inred.Store); ok {
			must(s.ZAdd(r.key, z))
		} else {
			must(db.(*lockedMaps).ZAdd(r.key, z))
		}
	}
	rpush = func(db database, r *request) {
		if s, ok := db.(*inred.Store); ok {
			must(s.RPush(r.key, r.element))
		} else {
			must(db.(*lockedMaps).RPush(r.key, r.element))
		}
	}
	hget = func(db database, r *request) { must(db.HGet(r.key, r.element)) }
)

// compare times one call on both sides, with one goroutine and with two.
func compare(b *testing.B, add, call func(database, *request), shapes ...shape) {
	for _, s := range shapes {
		requests := sync.OnceValue(s.requests)
		for _, side := range []struct {
			name string
			open func() database
		}{{"inred", func() database { return newStore() }}, {"locked", newLockedMaps}} {
			db := sync.OnceValue(func() database {
				db := side.open()
				s.fill(func(r request) { add(db, &r) })
				runtime.GC()
				return db
			})
			for goroutines := 1; goroutines <= 2; goroutines++ {
				b.Run(fmt.Sprintf("keys=%d/elements=%d/goroutines=%d/impl=%s", s.keys, s.elements, goroutines, side.name), func(b *testing.B) {
					db := db()
					drive(b, goroutines, requests(), func(r *request) { call(db, r) })
				})
			}
		}
	}
}

var many, few, large, huge = shape{100_000, 8}, shape{300, 12}, shape{1, 2000}, shape{1, 50_000}

func BenchmarkHGet(b *testing.B) { compare(b, hset, hget, many, few, large, huge) }

func BenchmarkSIsMember(b *testing.B) {
	compare(b, sadd, func(db database, r *request) { must(db.SIsMember(r.key, r.element)) }, many, huge)
}

func BenchmarkTop20(b *testing.B) {
	compare(b, zadd, func(db database, r *request) { must(db.ZRevRangeWithScores(r.key, 0, 19)) }, huge)
}

// BenchmarkMix writes once in ten calls.
func BenchmarkMix(b *testing.B) {
	compare(b, hset, func(db database, r *request) {
		if r.n%10 == 0 {
			hset(db, r)
		} else {
			hget(db, r)
		}
	}, many, large)
}

func BenchmarkHSet(b *testing.B) { compare(b, hset, hset, many, few, large) }

func BenchmarkSAdd(b *testing.B) { compare(b, sadd, sadd, many, huge) }

func BenchmarkZAdd(b *testing.B) { compare(b, zadd, zadd, many, huge) }

// BenchmarkQueue gives the time of a push and a pop.
func BenchmarkQueue(b *testing.B) {
	compare(b, rpush, func(db database, r *request) {
		rpush(db, r)
		must(db.LPop(r.key))
	}, few, huge)
}

// BenchmarkReaders reads one large key of each type from two goroutines, beside one.
func BenchmarkReaders(b *testing.B) {
	s := sync.OnceValue(func() *inred.Store {
		s := newStore()
		must(0, s.BFReserve("bloom", bloom.Options{Capacity: int64(large.elements), Rate: 0.01}))
		large.fill(func(r request) {
			must(s.ZAdd("zset", inred.Z{Member: r.element, Score: float64(r.n)}))
			must(s.HSet("hash", r.element, values[0]))
			must(s.RPush("list", r.element))
			must(s.BFAdd("bloom", r.element))
			must(s.SetBit("bits", int64(r.n%100_000), true))
			must(s.GeoAdd("places", inred.Place{Member: r.element, Point: geo.Point{Longitude: float64(r.n%1000) / 100, Latitude: float64(r.n%997) / 100}}))
			must(s.XAdd("stream", r.element, values[0]))
		})
		return s
	})
	requests := large.requests()
	for _, c := range []struct {
		name string
		call func(*inred.Store, *request)
	}{
		{"ZScore", func(s *inred.Store, r *request) { must(s.ZScore("zset", r.element)) }},
		{"ZRank", func(s *inred.Store, r *request) { must(s.ZRank("zset", r.element)) }},
		{"HGetAll", func(s *inred.Store, _ *request) { must(s.HGetAll("hash")) }},
		{"LRange", func(s *inred.Store, r *request) { must(s.LRange("list", r.n%1000, r.n%1000+9)) }},
		{"BFExists", func(s *inred.Store, r *request) { must(s.BFExists("bloom", r.element)) }},
		{"GetBit", func(s *inred.Store, r *request) { must(s.GetBit("bits", int64(r.n%100_000))) }},
		{"GeoSearch", func(s *inred.Store, r *request) {
			must(s.GeoSearch("places", inred.GeoQuery{FromMember: &r.element, Radius: 50 * geo.Kilometer}))
		}},
		{"XRange", func(s *inred.Store, _ *request) { must(s.XRange("stream", stream.ID{}, stream.MaxID(), 10)) }},
	} {
		for i, impl := range []string{"one", "inred"} {
			b.Run("op="+c.name+"/impl="+impl, func(b *testing.B) {
				s := s()
				drive(b, i+1, requests, func(r *request) { c.call(s, r) })
			})
		}
	}
}

// BenchmarkTransfer moves one unit between two of a thousand counters in an Atomic.
func BenchmarkTransfer(b *testing.B) {
	s, requests := newStore(), shape{1000, 1}.requests()
	for goroutines := 1; goroutines <= 2; goroutines++ {
		b.Run(fmt.Sprintf("goroutines=%d/impl=inred", goroutines), func(b *testing.B) {
			drive(b, goroutines, requests, func(r *request) {
				from, to := r.key, requests[r.n%len(requests)].key
				must(0, s.Atomic([]string{from, to}, func(tx *inred.Tx) error {
					must(tx.Decr(from))
					must(tx.Incr(to))
					return nil
				}))
			})
		})
	}
}

// BenchmarkHeap gives the live heap for a key of 16 bytes with 8 fields of 4 + 10 bytes.
func BenchmarkHeap(b *testing.B) {
	live := func() (m runtime.MemStats) {
		runtime.GC()
		runtime.ReadMemStats(&m)
		return m
	}
	for name, open := range map[string]func() database{"inred": func() database { return newStore() }, "locked": newLockedMaps} {
		b.Run("impl="+name, func(b *testing.B) {
			for b.Loop() {
				before, db := live(), open()
				many.fill(func(r request) { must(db.HSet(r.key, r.element, strings.Clone(values[1]))) })
				after := live()
				b.ReportMetric(float64(after.HeapAlloc-before.HeapAlloc)/float64(many.keys), "B/key")
				b.ReportMetric(float64(after.HeapObjects-before.HeapObjects)/float64(many.keys), "objects/key")
				runtime.KeepAlive(db)
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}
