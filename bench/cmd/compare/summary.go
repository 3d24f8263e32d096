package main

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// grouped returns a table with one row for each value of some parts of the rows'
// names, such as family in "Commands/family=hash/n=10". It holds geometric means.
func (t *table) grouped(parts []string) *table {
	logs := map[cell][]float64{}
	var order []cell
	for _, row := range t.rows {
		group := slices.DeleteFunc(strings.Split(row, "/"), func(part string) bool {
			key, _, _ := strings.Cut(part, "=")
			return !slices.Contains(parts, key)
		})
		for _, impl := range append([]string{ours}, t.rivals...) {
			if v, ok := t.median(row, impl); ok && v > 0 {
				at := cell{strings.Join(group, "/"), impl}
				if logs[at] == nil {
					order = append(order, at)
				}
				logs[at] = append(logs[at], math.Log(v))
			}
		}
	}
	groups := &table{topic: t.topic, unit: t.unit, cells: map[cell][]float64{}}
	for _, at := range order {
		var sum float64
		for _, l := range logs[at] {
			sum += l
		}
		groups.add(sample{row: at.row, impl: at.impl, value: math.Exp(sum / float64(len(logs[at])))})
	}
	return groups
}

// keepWorst drops all but the n rows with the lowest ratio to the best rival.
func (t *table) keepWorst(n int, best []string) {
	ratios := map[string]float64{}
	t.rows = slices.DeleteFunc(t.rows, func(row string) (unrated bool) {
		ratio, ok := t.closest(row, best)
		ratios[row] = ratio
		return !ok
	})
	slices.SortStableFunc(t.rows, func(a, b string) int { return cmp.Compare(ratios[a], ratios[b]) })
	t.rows = t.rows[:min(n, len(t.rows))]
}
