package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const ours = "inred"

// A sample is one figure from one line of output.
type sample struct {
	topic, row, impl, unit string
	value                  float64
	timed                  bool // the line has ns/op
}

type results struct {
	samples []sample
	config  map[string]string // the "key: value" lines
}

var resultLine = regexp.MustCompile(`^Benchmark(\S+)/impl=(\S+?)(?:-(\d+))?\s+\d+\s+(.+)`)

// parse skips the lines that it does not know, as benchstat does.
func parse(output string) *results {
	r := &results{config: map[string]string{}}
	for line := range strings.Lines(output) {
		m := resultLine.FindStringSubmatch(line)
		if m == nil {
			if key, value, ok := strings.Cut(line, ": "); ok {
				r.config[key] = strings.TrimSpace(value)
			}
			continue
		}
		r.config["procs"] = cmp.Or(m[3], "1")
		fields := strings.Fields(m[4])
		topic, timed := path.Base(cmp.Or(r.config["pkg"], "benchmarks")), slices.Contains(fields, "ns/op")
		for ; len(fields) >= 2; fields = fields[2:] {
			if value, err := strconv.ParseFloat(fields[0], 64); err == nil && !math.IsNaN(value) && !math.IsInf(value, 0) {
				r.samples = append(r.samples, sample{topic, m[1], m[2], fields[1], value, timed})
			}
		}
	}
	return r
}

func (r *results) has(impl string) bool {
	return slices.ContainsFunc(r.samples, func(s sample) bool { return s.impl == impl })
}

func (s sample) wanted(units []string) bool {
	if units != nil {
		return slices.Contains(units, s.unit)
	}
	return s.unit == "ns/op" || !s.timed && s.unit != "B/op" && s.unit != "allocs/op"
}

// tables returns one table for each topic and unit, in order of appearance.
func (r *results) tables(units []string) []*table {
	var tables []*table
	for _, s := range r.samples {
		if !s.wanted(units) {
			continue
		}
		i := slices.IndexFunc(tables, func(t *table) bool { return t.topic == s.topic && t.unit == s.unit })
		if i < 0 {
			i, tables = len(tables), append(tables, &table{topic: s.topic, unit: s.unit, cells: map[cell][]float64{}})
		}
		tables[i].add(s)
	}
	return slices.DeleteFunc(tables, func(t *table) bool { return len(t.rows) == 0 })
}

// method says where and how the figures were taken.
func (r *results) method() string {
	counts := map[sample]int{}
	for _, s := range r.samples {
		s.value = 0
		counts[s]++
	}
	runs := slices.Sorted(maps.Values(counts))
	count := strconv.Itoa(runs[0])
	if most := runs[len(runs)-1]; most != runs[0] {
		count += " to " + strconv.Itoa(most)
	}
	var facts []string
	for _, key := range []string{"cpu", "goos", "goarch", "go"} {
		if value := r.config[key]; value != "" {
			facts = append(facts, value)
		}
	}
	facts = append(facts, "GOMAXPROCS="+r.config["procs"])
	if benchtime := r.config["benchtime"]; benchtime != "" {
		facts = append(facts, "-benchtime="+benchtime)
	}
	return fmt.Sprintf("Medians; runs per figure: %s. A ratio above 1 favours inred. %s.", count, strings.Join(facts, ", "))
}
