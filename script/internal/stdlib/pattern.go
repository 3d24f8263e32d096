package stdlib

import (
	"strings"

	"github.com/inred-go/inred/script/internal/lua"
)

const (
	maxCaptures     = 32
	maxPatternDepth = 5000
	noMatch         = -1

	// Ends of captures that hold no text.
	unfinished = -1
	placeOnly  = -2
)

// A matcher finds Lua's patterns by backtracking. That can take exponential
// time, so every step is counted.
type matcher struct {
	t                *lua.Thread
	subject, pattern string
	anchored         bool
	depth, count     int
	captures         [maxCaptures]struct{ start, end int32 }
}

// findPlain returns the first place of a text. It searches a window at a time,
// because a search can take the product of the lengths.
func (m *matcher) findPlain(from int, text string) int {
	const effort = 1 << 20
	window := max(effort/(len(text)+1), 1)
	for ; from+len(text) <= len(m.subject); from += window {
		part := m.subject[from:min(from+window+len(text), len(m.subject))]
		if i := strings.Index(part, text); i >= 0 {
			m.t.Scan(i + len(text))
			return from + i
		}
		m.t.Scan(len(part))
	}
	return noMatch
}

// find returns the first match that starts at or after an offset.
func (m *matcher) find(from int) (start, end int) {
	for start = from; start <= len(m.subject); start++ {
		m.count, m.depth = 0, 0
		if end = m.match(start, m.pattern); end != noMatch {
			return start, end
		}
		if m.anchored {
			break
		}
	}
	return noMatch, noMatch
}

// match returns where pattern p ends if it matches at offset s.
func (m *matcher) match(s int, p string) int {
	if m.depth++; m.depth > maxPatternDepth {
		m.t.Errorf("pattern too complex")
	}
	for p != "" && s != noMatch {
		m.t.Step(1)
		switch {
		case p[0] == '(':
			s, p = m.open(s, p[1:]), ""
		case p[0] == ')':
			s, p = m.close(s, p[1:]), ""
		case p == "$":
			if p = ""; s != len(m.subject) {
				s = noMatch
			}
		case strings.HasPrefix(p, "%b"):
			s = m.balanced(s, p[2:])
			p = p[4:]
		case strings.HasPrefix(p, "%f"):
			s, p = m.frontier(s, p[2:])
		case p[0] == '%' && len(p) > 1 && isDigit(p[1]):
			s, p = m.repeated(s, int(p[1])-'1'), p[2:]
		default:
			s, p = m.item(s, p)
		}
	}
	m.depth--
	return s
}

// item matches one class and its quantifier. It returns the new offset, and
// what it has left of the pattern.
func (m *matcher) item(s int, p string) (int, string) {
	class, rest := m.cutClass(p)
	if rest != "" {
		switch after := rest[1:]; rest[0] {
		case '?':
			if m.accepts(class, s) {
				if end := m.match(s+1, after); end != noMatch {
					return end, ""
				}
			}
			return s, after
		case '*':
			return m.longest(class, s, s, after), ""
		case '+':
			return m.longest(class, s, s+1, after), ""
		case '-':
			for ; ; s++ {
				if end := m.match(s, after); end != noMatch || !m.accepts(class, s) {
					return end, ""
				}
			}
		}
	}
	if !m.accepts(class, s) {
		return noMatch, ""
	}
	return s + 1, rest
}

// longest takes as much as it can from s, but at least up to least.
func (m *matcher) longest(class string, s, least int, rest string) int {
	for m.accepts(class, s) {
		s++
	}
	for ; s >= least; s-- {
		if end := m.match(s, rest); end != noMatch {
			return end
		}
	}
	return noMatch
}

func (m *matcher) cutClass(p string) (class, rest string) {
	n := 1
	switch p[0] {
	case '%':
		if n = 2; len(p) < n {
			m.t.Errorf("malformed pattern (ends with '%%')")
		}
	case '[':
		if strings.HasPrefix(p, "[^") {
			n++
		}
		for first := n; n < len(p) && (p[n] != ']' || n == first); n++ {
			if p[n] == '%' {
				n++
			}
		}
		if n++; n > len(p) {
			m.t.Errorf("malformed pattern (missing ']')")
		}
		m.t.Step(n)
	}
	return p[:n], p[n:]
}

func (m *matcher) accepts(class string, s int) bool {
	if m.t.Step(len(class)); s >= len(m.subject) {
		return false
	}
	c := m.subject[s]
	switch class[0] {
	case '.':
		return true
	case '%':
		return inClass(class[1], c)
	case '[':
		return inSet(class, c)
	}
	return class[0] == c
}

func inSet(class string, c byte) bool {
	set, negated := strings.CutPrefix(class[1:len(class)-1], "^")
	for set != "" {
		found, n := set[0] == c, 1
		switch {
		case set[0] == '%' && len(set) > 1:
			found, n = inClass(set[1], c), 2
		case len(set) > 2 && set[1] == '-':
			found, n = set[0] <= c && c <= set[2], 3
		}
		if found {
			return !negated
		}
		set = set[n:]
	}
	return negated
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return c|0x20-'a' < 26 }

// inClass reports whether c matches % and a letter. A capital is the opposite.
func inClass(letter, c byte) bool {
	var in bool
	switch letter | 0x20 {
	case 'a':
		in = isLetter(c)
	case 'c':
		in = c < ' ' || c == 0x7f
	case 'd':
		in = isDigit(c)
	case 'l':
		in = c-'a' < 26
	case 'p':
		in = c > ' ' && c < 0x7f && !isLetter(c) && !isDigit(c)
	case 's':
		in = c == ' ' || c-'\t' < 5
	case 'u':
		in = c-'A' < 26
	case 'w':
		in = isLetter(c) || isDigit(c)
	case 'x':
		in = isDigit(c) || c|0x20-'a' < 6
	case 'z':
		in = c == 0
	default:
		return letter == c
	}
	return in == (letter >= 'a')
}

func (m *matcher) open(s int, p string) int {
	if m.count == maxCaptures {
		m.t.Errorf("too many captures")
	}
	c := &m.captures[m.count]
	c.start, c.end = int32(s), unfinished
	if strings.HasPrefix(p, ")") {
		c.end, p = placeOnly, p[1:]
	}
	m.count++
	if s = m.match(s, p); s == noMatch {
		m.count--
	}
	return s
}

func (m *matcher) close(s int, p string) int {
	for i := m.count - 1; i >= 0; i-- {
		if c := &m.captures[i]; c.end == unfinished {
			c.end = int32(s)
			if s = m.match(s, p); s == noMatch {
				c.end = unfinished
			}
			return s
		}
	}
	m.t.Errorf("invalid pattern capture")
	return noMatch
}

func (m *matcher) balanced(s int, pair string) int {
	if len(pair) < 2 {
		m.t.Errorf("unbalanced pattern")
	}
	if !strings.HasPrefix(m.subject[s:], pair[:1]) {
		return noMatch
	}
	for open := 1; s+1 < len(m.subject); {
		m.t.Step(1)
		switch s++; m.subject[s] {
		case pair[1]:
			if open--; open == 0 {
				return s + 1
			}
		case pair[0]:
			open++
		}
	}
	return noMatch
}

func (m *matcher) frontier(s int, p string) (int, string) {
	if !strings.HasPrefix(p, "[") {
		m.t.Errorf("missing '[' after '%%f' in pattern")
	}
	set, rest := m.cutClass(p)
	var before, after byte
	if s > 0 {
		before = m.subject[s-1]
	}
	if s < len(m.subject) {
		after = m.subject[s]
	}
	if inSet(set, before) || !inSet(set, after) {
		return noMatch, ""
	}
	return s, rest
}

// repeated matches the text of an earlier capture.
func (m *matcher) repeated(s, i int) int {
	if i < 0 || i >= m.count || m.captures[i].end == unfinished {
		m.t.Errorf("invalid capture index")
	}
	c := m.captures[i]
	if c.end == placeOnly {
		return noMatch
	}
	text := m.subject[c.start:c.end]
	if m.t.Scan(len(text)); !strings.HasPrefix(m.subject[s:], text) {
		return noMatch
	}
	return s + len(text)
}

// capture returns a capture of a match. Without any, the first is the match.
func (m *matcher) capture(i, start, end int) lua.Value {
	switch {
	case i == 0 && m.count == 0:
		return m.t.NewString(m.subject[start:end])
	case i >= m.count:
		m.t.Errorf("invalid capture index")
	case m.captures[i].end == unfinished:
		m.t.Errorf("unfinished capture")
	case m.captures[i].end == placeOnly:
		return lua.Number(int(m.captures[i].start) + 1)
	}
	return m.t.NewString(m.subject[m.captures[i].start:m.captures[i].end])
}

func (m *matcher) pushCaptures(start, end int) int {
	n := max(m.count, 1)
	for i := range n {
		m.t.Push(m.capture(i, start, end))
	}
	return n
}
