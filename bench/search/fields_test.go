package search_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/search"
	"github.com/inred-go/inred/test/heaptest"
)

const (
	maxScore = 1_000_000
	cities   = 100
)

var sizes = []int{10_000, 1_000_000}

func newUsers(n int, seed uint64) []*user {
	r, users := rand.New(rand.NewPCG(seed, 2)), make([]*user, n)
	for i := range users {
		name := fmt.Sprintf("u%x", r.Uint64()>>16)
		users[i] = &user{fmt.Sprint("user:", i), name, name + "@example.com", fmt.Sprint("city", r.IntN(cities)), r.IntN(maxScore)}
	}
	r.Shuffle(n, func(i, j int) { users[i], users[j] = users[j], users[i] })
	return users
}

type fixture struct {
	table
	bytes float64 // for each user
}

// once remembers what takes long to make.
func once[T any](key string, build func() T) T {
	if v, ok := made.Load(key); ok {
		return v.(T)
	}
	v := build()
	made.Store(key, v)
	return v
}

var made sync.Map

func usersOf(n int) []*user {
	return once(fmt.Sprint("users", n), func() []*user { return newUsers(n, 1) })
}

func load(impl string, n int) fixture {
	if impl == "inred-reuse" { // as the rivals' pages, which stay on the stack, cost no allocation
		twin := *load("inred", n).table.(*ours)
		twin.reuse = make([]search.Hit, pageSize)
		return fixture{table: &twin}
	}
	users := usersOf(n)
	return once(fmt.Sprint(impl, n), func() (f fixture) {
		before := heaptest.Live()
		switch impl {
		case "inred":
			f.table = newOurs()
		case "buntdb":
			f.table = newBunt()
		default:
			f.table = newMem()
		}
		f.load(users)
		f.bytes = float64(heaptest.Live()-before) / float64(n)
		return f
	})
}

// A probe holds what to ask for, away from the users' own memory.
type probe struct {
	email, city string
	low         int
}

func probesOf(n int) []probe {
	return once(fmt.Sprint("probes", n), func() []probe {
		r, probes := rand.New(rand.NewPCG(3, 4)), make([]probe, 1<<17)
		for i := range probes {
			u := usersOf(n)[r.IntN(n)]
			probes[i] = probe{string([]byte(u.Email)), string([]byte(u.City)), r.IntN(maxScore * 3 / 4)}
		}
		return probes
	})
}

var queries = []struct {
	name string
	run  func(table, *probe) int
}{
	{"unique", func(t table, p *probe) int { return t.byEmail(p.email) }},
	{"equal20", func(t table, p *probe) int { return t.byCity(p.city) }},
	{"range20", func(t table, p *probe) int { return t.byScore(p.low, p.low+maxScore/4) }},
	{"both20", func(t table, p *probe) int { return t.byBoth(p.city, p.low, p.low+maxScore/4) }},
}

func TestAllFindTheSame(t *testing.T) {
	for _, q := range queries {
		for _, p := range probesOf(2000)[:50] {
			want := q.run(load("inred", 2000), &p)
			assert.Equal(t, []int{want, want}, []int{q.run(load("buntdb", 2000), &p), q.run(load("memdb", 2000), &p)}, q.name)
		}
	}
}

func each(b *testing.B, impls []string, run func(b *testing.B, f fixture, n int)) {
	for _, n := range sizes {
		for _, impl := range impls {
			b.Run(fmt.Sprintf("n=%d/impl=%s", n, impl), func(b *testing.B) { run(b, load(impl, n), n) })
		}
	}
}

func BenchmarkQuery(b *testing.B) {
	for _, q := range queries {
		b.Run("q="+q.name, func(b *testing.B) {
			each(b, []string{"inred", "inred-reuse", "buntdb", "memdb"}, func(b *testing.B, f fixture, n int) {
				probes := probesOf(n)
				for i := 0; b.Loop(); i++ {
					q.run(f.table, &probes[i%len(probes)])
				}
			})
		})
	}
}

func BenchmarkTwoReaders(b *testing.B) {
	each(b, []string{"inred", "buntdb", "memdb"}, func(b *testing.B, f fixture, n int) {
		probes := probesOf(n)
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
		b.ResetTimer()
		b.RunParallel(func(pb *testing.PB) {
			for i := rand.IntN(len(probes)); pb.Next(); i++ {
				f.byEmail(probes[i%len(probes)].email)
			}
		})
	})
}

// Each write changes all three indexed fields of a user, and the next puts them back.
func BenchmarkWrite(b *testing.B) {
	each(b, []string{"inred", "buntdb", "memdb"}, func(b *testing.B, f fixture, n int) {
		users, others := usersOf(n), once("others", func() []*user { return newUsers(1<<14, 5) })
		const stretch = 1000
		i := 0
		write := func() {
			at := (i/(2*stretch)*stretch + i%stretch) % n
			u := *users[at]
			if other := others[at%len(others)]; i/stretch%2 == 0 {
				u.Email, u.City, u.Score = other.Email, other.City, other.Score
			}
			f.put(&u)
			i++
		}
		for b.Loop() {
			write()
		}
		for i%(2*stretch) != 0 {
			write()
		}
	})
}

// The rival "unindexed" is a Store that has the hashes and no index.
func BenchmarkBytes(b *testing.B) {
	each(b, []string{"inred", "buntdb", "memdb"}, func(b *testing.B, f fixture, _ int) {
		b.ReportMetric(f.bytes, "B/record")
		b.ReportMetric(0, "ns/op")
	})
	for _, n := range sizes {
		b.Run(fmt.Sprintf("n=%d/impl=unindexed", n), func(b *testing.B) {
			b.ReportMetric(once(fmt.Sprint("unindexed", n), func() float64 {
				users, before := usersOf(n), heaptest.Live()
				o := ours{store: must(inred.New(inred.Options{}))}
				defer o.store.Close()
				o.load(users)
				return float64(heaptest.Live()-before) / float64(n)
			}), "B/record")
			b.ReportMetric(0, "ns/op")
		})
	}
}

func BenchmarkWriteOutside(b *testing.B) {
	for _, n := range sizes {
		for _, impl := range []string{"inred", "unindexed"} {
			b.Run(fmt.Sprintf("n=%d/impl=%s", n, impl), func(b *testing.B) {
				keys := once(fmt.Sprint("keys", n), func() (keys []string) {
					for _, i := range rand.Perm(n) {
						keys = append(keys, fmt.Sprint("cart:", i))
					}
					return keys
				})
				store := once(fmt.Sprint("outside", impl, n), func() *inred.Store {
					store := must(inred.New(inred.Options{}))
					if impl == "inred" {
						store = newOurs().store
					}
					for _, key := range keys {
						must(store.HSet(key, "item", "pear", "count", "1"))
					}
					return store
				})
				for i := 0; b.Loop(); i++ {
					must(store.HSet(keys[i%n], "item", "plum"))
				}
			})
		}
	}
}
