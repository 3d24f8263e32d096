package search_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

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

// A fixture is one library's table of some users.
type fixture struct {
	table
	users  []*user
	probes []probe
	bytes  float64 // for each user
}

func load(impl string, n int) fixture {
	f := fixture{users: newUsers(n, 1)}
	f.probes = probesOf(f.users)
	before := heaptest.Live()
	switch impl {
	case "inred":
		f.table = newOurs()
	case "unindexed":
		f.table = &ours{store: must(inred.New(inred.Options{}))}
	case "buntdb":
		f.table = newBunt()
	default:
		f.table = newMem()
	}
	f.load(f.users)
	f.bytes = float64(heaptest.Live()-before) / float64(n)
	return f
}

// A probe holds what to ask for, away from the users' own memory.
type probe struct {
	email, city string
	low         int
}

func probesOf(users []*user) []probe {
	r, probes := rand.New(rand.NewPCG(3, 4)), make([]probe, 1<<17)
	for i := range probes {
		u := users[r.IntN(len(users))]
		probes[i] = probe{strings.Clone(u.Email), strings.Clone(u.City), r.IntN(maxScore * 3 / 4)}
	}
	return probes
}

var queries = []struct {
	name string
	run  func(table, *probe) int
}{
	{"unique", func(t table, p *probe) int { return t.byEmail(p.email) }},
	{"equal20", func(t table, p *probe) int { return t.byCity(p.city) }},
	{"equal20read", func(t table, p *probe) int { return t.namesIn(p.city) }},
	{"range20", func(t table, p *probe) int { return t.byScore(p.low, p.low+maxScore/4) }},
	{"both20", func(t table, p *probe) int { return t.byBoth(p.city, p.low, p.low+maxScore/4) }},
}

func TestAllFindTheSame(t *testing.T) {
	ours, bunt, mem := load("inred", 2000), load("buntdb", 2000), load("memdb", 2000)
	for _, q := range queries {
		for _, p := range ours.probes[:50] {
			want := q.run(ours, &p)
			assert.Equal(t, []int{want, want}, []int{q.run(bunt, &p), q.run(mem, &p)}, q.name)
		}
	}
}

// Only one table is alive at a time, so that no library pays to collect another's heap.
// The rival "unindexed" is a Store that has the hashes and no index.
func BenchmarkFields(b *testing.B) {
	for _, n := range sizes {
		for _, impl := range []string{"inred", "buntdb", "memdb", "unindexed"} {
			loaded := sync.OnceValue(func() fixture { return load(impl, n) })
			run := func(op, suffix string, measure func(*testing.B, fixture)) {
				b.Run(fmt.Sprintf("op=%s/n=%d/impl=%s%s", op, n, impl, suffix), func(b *testing.B) { measure(b, loaded()) })
			}
			run("bytes", "", func(b *testing.B, f fixture) { report(b, f.bytes, "B/record") })
			if impl == "unindexed" {
				continue
			}
			for _, q := range queries {
				run(q.name, "", func(b *testing.B, f fixture) { ask(b, f, q.run) })
				if impl == "inred" { // as the rivals' pages, which stay on the stack, cost no allocation
					run(q.name, "-reuse", func(b *testing.B, f fixture) {
						twin := *f.table.(*ours)
						twin.reuse, f.table = make([]search.Hit, pageSize), &twin
						ask(b, f, q.run)
					})
				}
			}
			unique := queries[0].run
			run("uniqueBesideReader", "", func(b *testing.B, f fixture) {
				defer beside(func(i int) { unique(f.table, &f.probes[i*7%len(f.probes)]) })()
				ask(b, f, unique)
			})
			run("write", "", func(b *testing.B, f fixture) {
				for write, i := f.writer(), 0; b.Loop(); i++ {
					write(i)
				}
			})
			run("uniqueBesideWriter", "", func(b *testing.B, f fixture) {
				write := f.writer()
				defer beside(func(i int) { // every library has the same load
					write(i)
					for start := time.Now(); time.Since(start) < 100*time.Microsecond; {
						runtime.Gosched()
					}
				})()
				ask(b, f, unique)
			})
		}
	}
}

func ask(b *testing.B, f fixture, query func(table, *probe) int) {
	for i := 0; b.Loop(); i++ {
		query(f.table, &f.probes[i%len(f.probes)])
	}
}

// beside repeats a step on another goroutine until it is stopped.
func beside(step func(i int)) (stop func()) {
	var stopped atomic.Bool
	var wg sync.WaitGroup
	wg.Go(func() {
		for i := 0; !stopped.Load(); i++ {
			step(i)
		}
	})
	return func() {
		stopped.Store(true)
		wg.Wait()
	}
}

// writer returns a step that changes all three indexed fields of a user. A later step puts them back.
func (f fixture) writer() func(i int) {
	const stretch = 1000
	others := newUsers(1<<14, rand.Uint64())
	return func(i int) {
		at := (i/(2*stretch)*stretch + i%stretch) % len(f.users)
		u := *f.users[at]
		if other := others[at%len(others)]; i/stretch%2 == 0 {
			u.Email, u.City, u.Score = other.Email, other.City, other.Score
		}
		f.put(&u)
	}
}

// The two stores take turns, since the difference is less than the machine's drift.
func BenchmarkWriteOutside(b *testing.B) {
	for _, n := range sizes {
		measure := sync.OnceValue(func() (medians [2]float64) {
			stores, keys := [2]*inred.Store{newOurs().store, must(inred.New(inred.Options{}))}, make([]string, n)
			for i, k := range rand.Perm(n) {
				keys[i] = fmt.Sprint("cart:", k)
				must(stores[0].HSet(keys[i], "item", "pear", "count", "1"))
				must(stores[1].HSet(keys[i], "item", "pear", "count", "1"))
			}
			const turns, writes = 201, 5000
			var times [2][turns]time.Duration
			for turn := range 2 * turns {
				side, first, start := (turn+turn/2)%2, turn/2*writes, time.Now()
				for i := first; i < first+writes; i++ {
					must(stores[side].HSet(keys[i%n], "item", []string{"plum", "pear"}[i/n%2]))
				}
				times[side][turn/2] = time.Since(start)
			}
			for side := range times {
				slices.Sort(times[side][:])
				medians[side] = float64(times[side][turns/2]) / writes
			}
			return medians
		})
		for side, impl := range []string{"inred", "unindexed"} {
			b.Run(fmt.Sprintf("n=%d/impl=%s", n, impl), func(b *testing.B) { report(b, measure()[side], "ns/op") })
		}
	}
}

// report gives a figure that has been measured already.
func report(b *testing.B, figure float64, unit string) {
	for b.Loop() { // or the testing package would call this, and collect, many times
		time.Sleep(10 * time.Millisecond)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(figure, unit)
}
