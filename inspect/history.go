package inspect

import (
	"math"
	"runtime/metrics"
	"slices"
	"sync"
	"time"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/observe"
)

// memory is how far back the plots and the slow calls go.
const memory = 5 * time.Minute

// Process is the memory of the whole process, in bytes.
type Process struct {
	// Heap is what was live at the end of the last collection.
	Heap int64
	// Total is all that Go has taken from the system and not returned.
	Total int64
	// Limit is GOMEMLIMIT, or zero.
	Limit int64
}

func readProcess() Process {
	s := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"}, {Name: "/gc/gomemlimit:bytes"},
	}
	metrics.Read(s)
	read := func(i int) int64 { return int64(s[i].Value.Uint64()) }
	p := Process{Heap: read(0), Total: read(1) - read(2)}
	if read(3) != math.MaxInt64 {
		p.Limit = read(3)
	}
	return p
}

// A Point is the store at one time. Points are a second apart, or more while
// nobody uses the store.
type Point struct {
	Time time.Time
	// Keys, Bytes and Heap are current values. The rest are running totals.
	Keys, Bytes, Heap int64
	// Uses estimates the reads and writes of keys since the Inspector was made.
	Uses int64
	// Hits and Misses are those of the caches if the store counts none.
	Hits, Misses              int64
	Expired, Evicted, Refused int64
}

// since returns by how much the totals have grown. CONFIG RESETSTAT, or closing a
// cache, makes them fall, which counts as no growth.
func (p Point) since(old Point) Point {
	grown := func(now, then int64) int64 { return max(now-then, 0) }
	return Point{
		Uses: grown(p.Uses, old.Uses), Hits: grown(p.Hits, old.Hits), Misses: grown(p.Misses, old.Misses),
		Expired: grown(p.Expired, old.Expired), Evicted: grown(p.Evicted, old.Evicted), Refused: grown(p.Refused, old.Refused),
	}
}

// A growth is that of the totals over some time.
type growth struct {
	Point
	seconds float64
}

// change returns the growth over about the last span of some points.
func change(points []Point, span time.Duration) growth {
	last, first := points[len(points)-1], len(points)-1
	for first > 0 && last.Time.Sub(points[first].Time) < span {
		first--
	}
	return growth{last.since(points[first]), max(last.Time.Sub(points[first].Time), time.Second).Seconds()}
}

type history struct {
	mu     sync.Mutex
	points []Point // never empty
	uses   float64
}

func newHistory(ks *keyspace.Keyspace) *history {
	h := new(history)
	h.points = []Point{h.point(time.Now(), new(vitalsOf(ks)), readProcess())}
	return h
}

func (h *history) point(now time.Time, v *Vitals, process Process) Point {
	p := Point{
		Time: now, Keys: v.Keys, Bytes: v.Bytes, Heap: process.Heap, Uses: int64(h.uses),
		Hits: v.Hits, Misses: v.Misses, Expired: v.Expired, Evicted: v.Evicted, Refused: v.Refused,
	}
	if !v.CountsHits {
		for _, c := range v.Caches {
			p.Hits, p.Misses = p.Hits+c.Hits, p.Misses+c.Misses
		}
	}
	return p
}

func (h *history) add(ks *keyspace.Keyspace, uses []observe.Use) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, u := range uses {
		h.uses += u.Weight
	}
	now := time.Now()
	if now.Sub(h.points[len(h.points)-1].Time) >= time.Second {
		h.points = slices.DeleteFunc(h.points, func(p Point) bool { return now.Sub(p.Time) > memory })
		h.points = append(h.points, h.point(now, new(vitalsOf(ks)), readProcess()))
	}
}

// until returns the points, and a last one for the present.
func (h *history) until(now time.Time, v *Vitals, process Process) []Point {
	h.mu.Lock()
	defer h.mu.Unlock()
	points := slices.DeleteFunc(slices.Clone(h.points), func(p Point) bool { return p.Time.After(now) })
	return append(points, h.point(now, v, process))
}
