package main

import (
	"bytes"
	"fmt"
	"html"
)

// chart draws a group of bars for each row, scaled to the row's longest.
func (t *table) chart(hardware string) []byte {
	const width, left, longest, line = 720, 120, 460, 18
	var body bytes.Buffer
	text := func(x, y int, attributes, s string) {
		fmt.Fprintf(&body, `<text x="%d" y="%d" %s>%s</text>`+"\n", x, y, attributes, html.EscapeString(s))
	}
	y := 28
	text(16, y, `font-size="16" font-weight="bold"`, t.topic+", "+t.unit)
	impls := append([]string{ours}, t.rivals...)
	for _, row := range t.rows {
		y += line + 12
		text(16, y, `font-weight="bold"`, label(row))
		most := 0.0
		for _, impl := range impls {
			v, _ := t.median(row, impl)
			most = max(most, v)
		}
		for i, c := range t.columns(nil)[:len(impls)] {
			v, ok := t.median(row, c.title)
			if !ok {
				continue
			}
			y += line
			length, colour := 0, "#afb8c1"
			if v > 0 {
				length = int(longest * v / most)
			}
			if i == 0 {
				colour = "#cf222e"
			}
			caption, _, _ := c.cell(row)
			text(left-8, y, `text-anchor="end"`, c.title)
			fmt.Fprintf(&body, `<rect x="%d" y="%d" width="%d" height="14" fill="%s"/>`+"\n", left, y-11, length, colour)
			text(left+length+6, y, "", caption)
		}
	}
	y += line + 12
	text(16, y, `fill="#57606a"`, "Medians; each group has its own scale. "+hardware)
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12" fill="#1f2328">
<rect width="100%%" height="100%%" fill="#fff"/>
%s</svg>
`, width, y+16, body.Bytes())
}
