package inspect

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

func ratio(part, whole int64) float64 { return float64(part) / float64(max(whole, 1)) }

// rounded keeps three digits at most.
func rounded(x float64) string {
	decimals := 0
	if x < 9.995 {
		decimals = 2
	} else if x < 99.95 {
		decimals = 1
	}
	text := strconv.FormatFloat(x, 'f', decimals, 64)
	if decimals > 0 {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

func scaled(x, step float64, units ...string) string {
	for len(units) > 1 && x >= 999.5 {
		x, units = x/step, units[1:]
	}
	return rounded(x) + units[0]
}

func byteSize(n int64) string { return scaled(float64(n), 1024, " B", " KiB", " MiB", " GiB", " TiB") }

func amount(x float64) string { return scaled(x, 1000, "", "k", "M", "G", "T") }

// count is exact for as long as that is easy to read.
func count(n int64) string {
	switch {
	case n < 1000:
		return strconv.FormatInt(n, 10)
	case n < 100_000:
		return fmt.Sprintf("%d,%03d", n/1000, n%1000)
	}
	return amount(float64(n))
}

func plural(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return count(n) + " " + noun + "s"
}

func percent(share float64) string {
	if share > 0 && share < 0.0005 {
		return "<0.1%"
	}
	return rounded(math.Round(1000*share)/10) + "%"
}

func duration(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d >= 2*day:
		return count(int64(d.Hours()/24+0.5)) + " days"
	case d >= 2*time.Hour:
		return fmt.Sprintf("%.0f h", d.Hours())
	case d >= 2*time.Minute:
		return fmt.Sprintf("%.0f min", d.Minutes())
	}
	return scaled(float64(d), 1000, " ns", " µs", " ms", " s")
}

func ago(t time.Time) string {
	d := time.Since(t).Truncate(time.Second)
	if d <= 0 {
		return "just now"
	}
	return duration(d) + " ago"
}
