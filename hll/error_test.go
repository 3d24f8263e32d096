package hll

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// To redraw the plot in the docs:
//
//	go test ./hll -run TestError -long -plot ../docs/hll-error.svg -v
var (
	long = flag.Bool("long", false, "measure the error up to 100 million elements")
	plot = flag.String("plot", "", "draw the measured error in this SVG `file`")
)

// theory is the standard error of 16,384 registers, 1.04/sqrt(16384).
const theory = 1.04 / 128

// A sample holds the relative errors of many sketches of n elements.
type sample struct {
	n                 int
	seeds, sum, power float64
}

func (s sample) bias() float64 { return s.sum / s.seeds }
func (s sample) rms() float64  { return math.Sqrt(s.power / s.seeds) }

// measure fills one sketch for each seed, up to reach(seed) elements, and
// samples its error four times a decade.
func measure(seeds int, reach func(seed int) int) []sample {
	var samples []sample
	for step := 4; step <= 4*8; step++ {
		if n := int(math.Round(math.Pow(10, float64(step)/4))); n <= reach(0) {
			samples = append(samples, sample{n: n})
		}
	}
	for seed := range seeds {
		var s Sketch
		var element [8]byte
		added := 0
		for i := 0; i < len(samples) && samples[i].n <= reach(seed); i++ {
			p := &samples[i]
			for ; added < p.n; added++ {
				binary.LittleEndian.PutUint64(element[:], uint64(seed)<<32|uint64(added))
				s.Add(element[:])
			}
			e := float64(s.Count())/float64(p.n) - 1
			p.seeds, p.sum, p.power = p.seeds+1, p.sum+e, p.power+e*e
		}
	}
	return samples
}

func TestError(t *testing.T) {
	seeds, reach := 50, func(int) int { return 100_000 }
	if *long {
		seeds, reach = 1000, func(seed int) int {
			if seed < 100 {
				return 100_000_000
			}
			return 1_000_000
		}
	}
	samples := measure(seeds, reach)
	for _, s := range samples {
		t.Logf("n=%-9d seeds=%-4.0f error=%.3f%% bias=%+.3f%%", s.n, s.seeds, 100*s.rms(), 100*s.bias())
		// Counts are whole numbers, so below a hundred one miss outweighs the theory.
		rounding := 0.1 / float64(s.n)
		assert.Less(t, s.rms(), theory*(1+3/math.Sqrt(2*s.seeds))+rounding, "n=%d", s.n)
		assert.Less(t, math.Abs(s.bias()), 3*theory/math.Sqrt(s.seeds)+5*rounding, "n=%d", s.n)
	}
	if *plot != "" {
		require.NoError(t, os.WriteFile(*plot, []byte(draw(samples)), 0o644))
	}
}

func draw(samples []sample) string {
	const left, right = 64, 690
	x := func(n float64) float64 { return left + (math.Log10(n)-1)/7*(right-left) }
	y := func(e float64) float64 { return 270 - e*100*200 }
	var b strings.Builder
	add := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	label := func(x, y float64, anchor, color, text string) {
		add(`<text x="%.0f" y="%.0f" text-anchor="%s" fill="%s">%s</text>`, x, y, anchor, color, text)
	}
	level := func(e float64, style string) { add(`<path d="M%d %.1fH%d" %s/>`, left, y(e), right, style) }
	curve := func(color, name string, labelAt float64, value func(sample) float64) {
		var points []string
		for _, s := range samples {
			points = append(points, fmt.Sprintf("%.1f,%.1f", x(float64(s.n)), y(value(s))))
		}
		add(`<polyline points="%s" fill="none" stroke="%s" stroke-width="2"/>`, strings.Join(points, " "), color)
		label(right, y(labelAt), "end", color, name)
	}

	add(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 400" font-family="sans-serif" font-size="13">`)
	add(`<rect width="720" height="400" fill="#fff"/>`)
	add(`<text x="%d" y="30" font-size="16" fill="#222">Relative error of hll.Sketch.Count</text>`, left)
	label(left, 50, "start", "#555", fmt.Sprintf("%.0f seeds for small counts, %.0f for the largest", samples[0].seeds, samples[len(samples)-1].seeds))
	for tenths := -2; tenths <= 10; tenths += 2 {
		e := float64(tenths) / 1000
		level(e, `stroke="#e4e4e4"`)
		label(left-8, y(e)+4, "end", "#555", fmt.Sprintf("%.1f%%", 100*e))
	}
	for i, name := range strings.Fields("10 100 1k 10k 100k 1M 10M 100M") {
		label(x(math.Pow10(i+1)), 355, "middle", "#555", name)
	}
	label((left+right)/2, 382, "middle", "#555", "distinct elements")
	level(theory, `stroke="#222" stroke-dasharray="5 4"`)
	label(x(1000), y(theory)-8, "middle", "#222", "theory: 0.81%")
	curve("#1f6fb2", "standard error", 0.0052, sample.rms)
	curve("#c2571a", "bias", 0.0022, sample.bias)
	add(`</svg>`)
	return b.String()
}
