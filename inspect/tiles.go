package inspect

import (
	"fmt"
	"math"
	"strings"
	"time"
)

// recent is the span of the rates and the ratio that the tiles state.
const recent = 10 * time.Second

// A tile is one figure at the top of the page, with its plot.
type tile struct {
	Label, Value, Unit, Note string
	Alarm                    bool
	Plot                     plot
}

// A plot is two SVG paths in a box of 100 by 100.
type plot struct {
	Line, Area string
	Peak       string
	// Bound is whether the top of the box is a bound.
	Bound bool
}

// span returns the time that the plots cover.
func (r *Report) span() time.Duration { return max(r.Time.Sub(r.History[0].Time), recent) }

// plot draws a value for each point. It is given the points up to that one, and returns NaN for a gap.
func (r *Report) plot(bound float64, format func(float64) string, value func([]Point) float64) plot {
	values, peak := make([]float64, len(r.History)), 0.0
	for i := range values {
		values[i] = value(r.History[:i+1])
		if values[i] > peak {
			peak = values[i]
		}
	}
	top := max(bound, peak, math.SmallestNonzeroFloat64)
	var line, area, run strings.Builder
	var left, right float64
	endRun := func() {
		if run.Len() > 0 {
			fmt.Fprintf(&line, "M%s", &run)
			fmt.Fprintf(&area, "M%.1f 100 %s%.1f 100Z", left, &run, right)
			run.Reset()
		}
	}
	for i, v := range values {
		if math.IsNaN(v) {
			endRun()
			continue
		}
		right = 100 - 100*r.Time.Sub(r.History[i].Time).Seconds()/r.span().Seconds()
		if run.Len() == 0 {
			left = right
		}
		fmt.Fprintf(&run, "%.1f %.1f ", right, 100-100*v/top)
	}
	endRun()
	return plot{line.String(), area.String(), format(peak), bound > 0}
}

func (r *Report) level(label string, bound int64, format func(int64) string, of func(Point) int64) tile {
	return tile{
		Label: label, Value: format(of(r.History[len(r.History)-1])),
		Plot: r.plot(float64(bound), func(x float64) string { return format(int64(x)) }, func(points []Point) float64 {
			return float64(of(points[len(points)-1]))
		}),
	}
}

func (r *Report) rate(label string, of func(Point) int64) tile {
	over := func(points []Point, span time.Duration) float64 {
		g := change(points, span)
		return float64(of(g.Point)) / g.seconds
	}
	return tile{
		Label: label, Value: amount(over(r.History, recent)), Unit: "/s", Note: count(of(r.History[len(r.History)-1])) + " in all",
		Plot: r.plot(0, func(x float64) string { return amount(x) + "/s" }, func(points []Point) float64 {
			if len(points) == 1 {
				return math.NaN()
			}
			return over(points, time.Second)
		}),
	}
}

func hitRatio(p Point) float64 { return float64(p.Hits) / float64(p.Hits+p.Misses) } // NaN without reads

func (r *Report) hits() tile {
	t := tile{Label: "Hit ratio", Value: "–", Note: "no reads yet"}
	if !r.CountsHits && len(r.Caches) == 0 {
		t.Note = "needs CountHits"
		return t
	}
	if !r.CountsHits {
		t.Label = "Caches’ hit ratio"
	}
	if now := hitRatio(change(r.History, recent).Point); !math.IsNaN(now) {
		t.Value = percent(now)
	}
	if all := hitRatio(r.History[len(r.History)-1]); !math.IsNaN(all) {
		t.Note = percent(all) + " in all"
	}
	t.Plot = r.plot(1, percent, func(points []Point) float64 { return hitRatio(change(points, time.Second).Point) })
	t.Plot.Bound = false
	return t
}

func (r *Report) tiles() []tile {
	memory := r.level("Memory", r.MaxMemory, byteSize, func(p Point) int64 { return p.Bytes })
	memory.Note = "no bound"
	if r.MaxMemory > 0 {
		memory.Note = percent(ratio(r.Bytes, r.MaxMemory)) + " of " + byteSize(r.MaxMemory)
	}
	if r.SiblingBytes > 0 {
		memory.Note += "; " + byteSize(r.SiblingBytes) + " in other databases"
	}

	heap := r.level("Process heap", r.Process.Limit, byteSize, func(p Point) int64 { return p.Heap })
	heap.Note = "the store is " + percent(min(ratio(r.Bytes, r.Process.Heap), 1))
	if r.Process.Heap == 0 {
		heap.Value, heap.Note = "–", "no collection yet"
	}
	if r.Process.Limit > 0 {
		heap.Note += "; limit " + byteSize(r.Process.Limit)
	}

	keys := r.level("Keys", r.MaxKeys, count, func(p Point) int64 { return p.Keys })
	keys.Note = count(r.Expiring) + " with a TTL"
	if r.MaxKeys > 0 {
		keys.Note = percent(ratio(r.Keys, r.MaxKeys)) + " of " + count(r.MaxKeys)
	}

	uses := r.rate("Reads and writes", func(p Point) int64 { return p.Uses })
	uses.Note = "from samples"
	refused := r.rate("Refused writes", func(p Point) int64 { return p.Refused })
	refused.Alarm = change(r.History, time.Minute).Refused > 0
	return []tile{
		memory, heap, keys, uses, r.hits(),
		r.rate("Evictions", func(p Point) int64 { return p.Evicted }),
		r.rate("Expiries", func(p Point) int64 { return p.Expired }), refused,
	}
}
