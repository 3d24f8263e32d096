package inspect

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/inred-go/inred/internal/observe"
	"github.com/inred-go/inred/sketch/topk"
)

const (
	hotNow = 3 * time.Second
	// A key is listed if it was counted exactly, or else has this share and this
	// many samples. Chance would otherwise pick some among equals.
	leastShare   = 0.001
	leastSamples = 4
)

// A HotKey is a key that is read or written often, whether or not it exists.
// Its figures come from samples.
type HotKey struct {
	Name Name
	// Now and Minute are its share of all uses in the last two or three seconds,
	// and in the last minute.
	Now, Minute float64
	// PerSecond is how often it is used now.
	PerSecond float64
	// Writes is the share of its uses that are writes.
	Writes float64
}

// hotKeys sketches each second apart and keeps only its leaders, so that a key
// shows as soon as it is hot and is gone a minute after.
type hotKeys struct {
	mu           sync.Mutex
	uses, writes *topk.Sketch
	current      second
	past         []second
}

type second struct {
	start    time.Time
	total    float64
	coarsest float64 // the greatest weight of a sample
	leaders  []leader
}

type leader struct {
	key          observe.ShortName
	uses, writes float64
}

func newHotKeys() *hotKeys {
	// With more than 100 leaders, none with 1% can be crowded out.
	uses, _ := topk.New(topk.Options{K: 128}) // the options are valid
	return &hotKeys{uses: uses, writes: uses.Clone()}
}

func (h *hotKeys) add(uses []observe.Use) {
	h.mu.Lock()
	defer h.mu.Unlock()
	now := time.Now()
	if h.current.total > 0 && now.Sub(h.current.start) >= time.Second {
		h.past, h.current = append(h.past, h.soFar()), second{}
		h.uses.Clear()
		h.writes.Clear()
	}
	h.past = slices.DeleteFunc(h.past, func(s second) bool { return now.Sub(s.start) > time.Minute })
	if h.current.total == 0 {
		h.current.start = now
	}
	for _, u := range uses {
		n := uint64(u.Weight)
		h.current.total, h.current.coarsest = h.current.total+float64(n), max(h.current.coarsest, u.Weight)
		h.uses.AddN(string(u.Key), n)
		if u.Write {
			h.writes.AddN(string(u.Key), n)
		}
	}
}

func (h *hotKeys) soFar() second {
	s := h.current
	for key, n := range h.uses.All() {
		s.leaders = append(s.leaders, leader{observe.ShortName(key), float64(n), float64(min(h.writes.Count(key), n))})
	}
	return s
}

func (h *hotKeys) list() []HotKey {
	h.mu.Lock()
	seconds := append(slices.Clone(h.past), h.soFar())
	h.mu.Unlock()

	type tally struct {
		key                          observe.ShortName
		now, minute, writes, samples float64
	}
	all, tallies := tally{}, map[observe.ShortName]*tally{}
	nowSpan, minuteSpan := 1.0, max(time.Since(seconds[0].start).Seconds(), 1)
	for _, s := range seconds {
		recent := 0.0
		if age := time.Since(s.start); age < hotNow {
			recent, nowSpan = 1, max(nowSpan, age.Seconds())
		}
		all.now, all.minute = all.now+recent*s.total, all.minute+s.total
		for _, l := range s.leaders {
			t := tallies[l.key]
			if t == nil {
				t = &tally{key: l.key}
				tallies[l.key] = t
			}
			t.now, t.minute, t.writes = t.now+recent*l.uses, t.minute+l.uses, t.writes+l.writes
			t.samples += l.uses / s.coarsest
		}
	}

	var leaders []*tally
	for _, t := range tallies {
		if t.samples == t.minute || (t.samples >= leastSamples && max(t.now/max(all.now, 1), t.minute/all.minute) >= leastShare) {
			leaders = append(leaders, t)
		}
	}
	// The present decides, except for a key that has cooled down.
	heat := func(t *tally) float64 { return max(t.now/nowSpan, t.minute/minuteSpan/4) }
	slices.SortFunc(leaders, func(a, b *tally) int { return cmp.Or(cmp.Compare(heat(b), heat(a)), cmp.Compare(a.key, b.key)) })
	var hot []HotKey
	for _, t := range leaders[:min(len(leaders), listed)] {
		hot = append(hot, HotKey{nameOfShort(t.key), t.now / max(all.now, 1), t.minute / all.minute, t.now / nowSpan, t.writes / t.minute})
	}
	return hot
}
