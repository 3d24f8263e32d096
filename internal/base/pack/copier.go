package pack

import "github.com/inred-go/inred/internal/base/arena"

// A Copier hands out the strings of a run of entries from copies of whole stretches
// of it, which is far quicker than a copy of each. Call Start before each run.
type Copier struct {
	text       string // the run's bytes from start up to end
	start, end int
	stretch    int // grows, so that a walk that stops early has copied little
	digits     arena.Arena
}

// A string that is kept pins its stretch.
const minStretch, maxStretch = 256, 2 << 10

// Start precedes the reading of other bytes, or of bytes that have changed.
func (c *Copier) Start() {
	if c.end-c.start >= c.stretch { // the walk broke off in the middle of a run, and may again
		c.stretch = 0
	}
	c.text, c.start, c.end, c.digits.BlockSize = "", 0, 0, minStretch
}

// Short returns the text of the entry at b[at], if that is a short string which has
// been copied. It is small enough to inline. The entry takes two more bytes.
func (c *Copier) Short(b []byte, at int) (string, bool) {
	n := int(b[at] - tagStr6)
	if at -= c.start; n > MaxShort || at < 0 || at+n >= len(c.text) {
		return "", false
	}
	return c.text[at+1 : at+1+n], true
}

// Read returns a copy of the text of the entry at b[at], and the offset after it.
func (c *Copier) Read(b []byte, at int, backward bool) (string, int) {
	v, next := Read(b, at)
	if v.IsInt {
		return c.digits.Int(v.Int), next
	}
	c.Cover(b, at, next, backward)
	return c.text[at+headLen(len(v.Str))-c.start:][:len(v.Str)], next
}

// Cover sees that b[from:to] has been copied. If not, it copies what a walk in the
// given direction will meet next too.
func (c *Copier) Cover(b []byte, from, to int, backward bool) {
	if from < c.start || to > c.end {
		c.copy(b, from, to, backward)
	}
}

func (c *Copier) copy(b []byte, from, to int, backward bool) {
	c.stretch = min(max(4*c.stretch, minStretch), maxStretch)
	if backward {
		c.start, c.end = min(from, max(to-c.stretch, 0)), to
	} else {
		c.start, c.end = from, max(to, min(from+c.stretch, len(b)))
	}
	c.text = string(b[c.start:c.end])
}
