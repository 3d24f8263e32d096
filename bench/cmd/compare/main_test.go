package main

import (
	"encoding/xml"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const saved = `goos: linux
pkg: example.com/bench/toy
cpu: A & B
BenchmarkGet/n=1/impl=inred-2   100  10 ns/op  200 MB/s  0 B/op
BenchmarkGet/n=1/impl=a-b-2     100  20 ns/op  100 MB/s  0 B/op
BenchmarkGet/n=1/impl=c-2       100  90 ns/op
BenchmarkGet/n=1/impl=inred-2   100  9 ns/op
BenchmarkGet/n=1/impl=inred-2   100  999 ns/op
BenchmarkSet/impl=inred-2       100  100 ns/op
BenchmarkSet/impl=a-b-2         100  800 ns/op
BenchmarkAlone-2                100  5 ns/op
BenchmarkHits/t=1/impl=inred-2  1    40 hit%
BenchmarkHits/t=1/impl=c-2      1    0 hit%
BenchmarkHits/t=2/impl=inred-2  1    60 hit%
BenchmarkHits/t=2/impl=c-2      1    50 hit%
PASS
`

func compare(t *testing.T, input string, flags ...string) (string, error) {
	path := filepath.Join(t.TempDir(), "run.txt")
	require.NoError(t, os.WriteFile(path, []byte(input), 0o600))
	var out strings.Builder
	err := run(append(flags, path), &out, io.Discard)
	return out.String(), err
}

func TestTables(t *testing.T) {
	out, err := compare(t, saved)
	require.NoError(t, err)
	assert.Equal(t, `### toy, ns/op

| ns/op | inred | a-b | c | to the best |
| --- | ---: | ---: | ---: | ---: |
| Get n=1 | 10.0 | 20.0 (2.00x) | 90.0 (9.00x) | **2.00x** |
| Set | 100 | 800 (8.00x) |  | **8.00x** |
| geometric mean |  | 4.00x | 9.00x (1 of 2) | 4.00x |

### toy, hit%

| hit% | inred | c |
| --- | ---: | ---: |
| Hits t=1 | 40.0 | 0.00 |
| Hits t=2 | 60.0 | 50.0 |
| mean | 50.0 | 25.0 |

Medians; runs per figure: 1 to 3. A ratio above 1 favours inred. A & B, linux, GOMAXPROCS=2.
`, out)
}

func TestFlags(t *testing.T) {
	out, err := compare(t, saved, "-best", "c")
	require.NoError(t, err)
	assert.Contains(t, out, "| **9.00x** |")

	out, err = compare(t, saved, "-units", "MB/s")
	require.NoError(t, err)
	assert.Contains(t, out, "| 200 | 100 (2.00x) |")

	_, err = compare(t, saved, "-best", "d")
	assert.ErrorContains(t, err, "impl=d")
	_, err = compare(t, "PASS\n")
	assert.ErrorContains(t, err, "no results")
}

func TestChart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "chart.svg")
	_, err := compare(t, saved, "-svg", path)
	require.NoError(t, err)
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	var svg struct {
		Rects []struct {
			Width string `xml:"width,attr"`
		} `xml:"rect"`
	}
	require.NoError(t, xml.Unmarshal(data, &svg))
	var widths []string
	for _, r := range svg.Rects[1:] {
		widths = append(widths, r.Width)
	}
	assert.Equal(t, []string{"51", "102", "460", "57", "460"}, widths)
}

func FuzzParse(f *testing.F) {
	f.Add(saved)
	f.Fuzz(func(t *testing.T, output string) {
		for _, table := range parse(output).tables(nil) {
			var out strings.Builder
			table.markdown(&out, nil)
			require.Greater(t, strings.Count(out.String(), "\n"), len(table.rows))
			require.NotEmpty(t, table.chart(""))
		}
	})
}
