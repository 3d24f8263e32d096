package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

type cell struct{ row, impl string }

// A table holds one topic's figures in one unit.
type table struct {
	topic, unit  string
	rows, rivals []string
	cells        map[cell][]float64
}

func (t *table) add(s sample) {
	if s.impl == ours && !slices.Contains(t.rows, s.row) {
		t.rows = append(t.rows, s.row)
	}
	if s.impl != ours && !slices.Contains(t.rivals, s.impl) {
		t.rivals = append(t.rivals, s.impl)
	}
	at := cell{s.row, s.impl}
	t.cells[at] = append(t.cells[at], s.value)
}

func (t *table) median(row, impl string) (float64, bool) {
	v := slices.Sorted(slices.Values(t.cells[cell{row, impl}]))
	if len(v) == 0 {
		return 0, false
	}
	return (v[len(v)/2] + v[(len(v)-1)/2]) / 2, true
}

// percent tables get plain means and no ratios.
func (t *table) percent() bool { return strings.HasSuffix(t.unit, "%") }

// ratio returns how many times better inred did than a rival.
func (t *table) ratio(row, rival string) (float64, bool) {
	us, _ := t.median(row, ours)
	them, _ := t.median(row, rival)
	if strings.HasSuffix(t.unit, "/s") {
		us, them = them, us
	}
	return them / us, us > 0 && them > 0 && !t.percent()
}

// closest returns the ratio to the best of some rivals, or of all if among is
// nil. A variant of ours, such as inred-batch, is no rival.
func (t *table) closest(row string, among []string) (least float64, found bool) {
	for _, rival := range t.rivals {
		if strings.HasPrefix(rival, ours) || among != nil && !slices.Contains(among, rival) {
			continue
		}
		if r, ok := t.ratio(row, rival); ok && (!found || r < least) {
			least, found = r, true
		}
	}
	return least, found
}

// A column gives each row's text, and the figure that counts towards its mean.
type column struct {
	title string
	cell  func(row string) (text string, figure float64, counts bool)
}

func (t *table) columns(best []string) (columns []column) {
	for _, impl := range append([]string{ours}, t.rivals...) {
		columns = append(columns, column{impl, func(row string) (string, float64, bool) {
			v, ok := t.median(row, impl)
			if !ok {
				return "", 0, false
			}
			if r, ok := t.ratio(row, impl); ok && impl != ours {
				return fmt.Sprintf("%s (%s)", number(v), times(r)), r, true
			}
			return number(v), v, t.percent()
		}})
	}
	if len(t.rivals) < 2 || t.percent() {
		return columns
	}
	title := "to the best"
	if best != nil {
		title += " of " + strings.Join(best, ", ")
	}
	return append(columns, column{title, func(row string) (string, float64, bool) {
		if r, ok := t.closest(row, best); ok {
			return "**" + times(r) + "**", r, true
		}
		return "", 0, false
	}})
}

func (t *table) markdown(w io.Writer, best []string) {
	lines := [][]string{{t.unit}, {"---"}}
	for _, row := range t.rows {
		lines = append(lines, []string{label(row)})
	}
	means := []string{"geometric mean"}
	if t.percent() {
		means[0] = "mean"
	}
	for _, c := range t.columns(best) {
		lines[0], lines[1] = append(lines[0], c.title), append(lines[1], "---:")
		var figures []float64
		for i, row := range t.rows {
			text, figure, counts := c.cell(row)
			lines[2+i] = append(lines[2+i], text)
			if counts {
				figures = append(figures, figure)
			}
		}
		means = append(means, t.mean(figures))
	}
	if len(t.rows) > 1 && len(t.rivals) > 0 {
		lines = append(lines, means)
	}
	fmt.Fprintf(w, "### %s, %s\n\n", t.topic, t.unit)
	for _, line := range lines {
		for _, text := range line {
			fmt.Fprintf(w, "| %s ", strings.ReplaceAll(text, "|", `\|`))
		}
		fmt.Fprintln(w, "|")
	}
	fmt.Fprintln(w)
}

// mean says so when it covers only some of the rows.
func (t *table) mean(figures []float64) string {
	if len(figures) == 0 {
		return ""
	}
	var sum, logs float64
	for _, f := range figures {
		sum, logs = sum+f, logs+math.Log(f)
	}
	text := times(math.Exp(logs / float64(len(figures))))
	if t.percent() {
		text = number(sum / float64(len(figures)))
	}
	if len(figures) < len(t.rows) {
		text += fmt.Sprintf(" (%d of %d)", len(figures), len(t.rows))
	}
	return text
}

func label(row string) string { return strings.ReplaceAll(row, "/", " ") }

func times(ratio float64) string { return number(ratio) + "x" }

// number keeps three digits, or all before the point.
func number(v float64) string {
	decimals := 2
	switch size := math.Abs(v); {
	case size >= 100:
		decimals = 0
	case size >= 10:
		decimals = 1
	}
	return strconv.FormatFloat(v, 'f', decimals, 64)
}
