package collections_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strconv"
	"sync"
	"testing"

	"github.com/inred-go/inred"
)

// wideRequests names elements at random. Keys are as long as a UUID with a prefix,
// and elements are numbers and mail addresses in turn.
func (s shape) wideRequests(n int, pick func(r *rand.Rand, i int) (key, element int)) []request {
	r, all := rand.New(rand.NewPCG(5, 6)), make([]request, n)
	for i := range all {
		key, element := pick(r, i)
		id := uint64(key+1) * 0x9e3779b97f4a7c15
		all[i] = request{fmt.Sprintf("tenant:%016x-%016x", id, id*id), strconv.Itoa(element * 7919), r.IntN(1 << 30)}
		if element%2 == 1 {
			all[i].element = fmt.Sprintf("user%d@example.com", element)
		}
	}
	return all
}

// alone runs a call as the one step of an Atomic.
func alone(call func(database, *request)) func(database, *request) {
	return func(db database, r *request) {
		must(0, db.(*inred.Store).Atomic([]string{r.key}, func(tx *inred.Tx) error {
			call((*inred.Store)(tx), r)
			return nil
		}))
	}
}

// BenchmarkWide has what no other benchmark here has: a memory bound, long keys,
// elements of mixed lengths, middling sizes, and more goroutines than processors.
func BenchmarkWide(b *testing.B) {
	bounded := func() database { return must(inred.New(inred.Options{MaxMemory: 1 << 30})) }
	for _, c := range []struct {
		name      string
		add, call func(database, *request)
	}{
		{"HGet", hset, hget},
		{"HSet", hset, hset},
		{"SIsMember", sadd, func(db database, r *request) { must(db.SIsMember(r.key, r.element)) }},
		{"ZAdd", zadd, zadd},
		{"Top5", zadd, func(db database, r *request) { must(db.ZRevRangeWithScores(r.key, 0, 4)) }},
		{"Queue", rpush, func(db database, r *request) { rpush(db, r); must(db.LPop(r.key)) }},
	} {
		for _, s := range []shape{{23_000, 5}, {3000, 70}, {60, 3300}} {
			requests := sync.OnceValue(func() []request {
				return s.wideRequests(1<<16, func(r *rand.Rand, _ int) (int, int) { return r.IntN(s.keys), r.IntN(s.elements) })
			})
			filled := func(open func() database) func() database {
				return sync.OnceValue(func() database {
					db := open()
					for _, r := range s.wideRequests(s.keys*s.elements, func(_ *rand.Rand, i int) (int, int) { return i % s.keys, i / s.keys }) {
						c.add(db, &r)
					}
					runtime.GC()
					return db
				})
			}
			store, maps := filled(bounded), filled(newLockedMaps)
			for _, goroutines := range []int{1, 7} {
				for _, side := range []struct {
					name string
					db   func() database
					call func(database, *request)
				}{{"inred", store, c.call}, {"locked", maps, c.call}, {"inred-atomic", store, alone(c.call)}} {
					b.Run(fmt.Sprintf("op=%s/keys=%d/elements=%d/goroutines=%d/impl=%s", c.name, s.keys, s.elements, goroutines, side.name), func(b *testing.B) {
						db := side.db()
						drive(b, goroutines, requests(), func(r *request) { side.call(db, r) })
					})
				}
			}
		}
	}
}
