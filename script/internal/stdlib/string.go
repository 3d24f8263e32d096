package stdlib

import (
	"slices"
	"strings"

	"github.com/inred-go/inred/script/internal/lua"
)

var stringFuncs = map[string]lua.Func{
	"byte":    byteValues,
	"char":    char,
	"dump":    func(t *lua.Thread) int { t.Errorf("unable to dump given function"); return 0 },
	"find":    func(t *lua.Thread) int { return search(t, true) },
	"format":  format,
	"gfind":   gmatch,
	"gmatch":  gmatch,
	"gsub":    gsub,
	"len":     func(t *lua.Thread) int { return t.Return(lua.Number(len(t.Subject(1)))) },
	"lower":   edit(func(b []byte) { flipCase(b, 'A') }),
	"match":   func(t *lua.Thread) int { return search(t, false) },
	"rep":     repeat,
	"reverse": edit(slices.Reverse[[]byte]),
	"sub":     substring,
	"upper":   edit(func(b []byte) { flipCase(b, 'a') }),
}

// fromStart turns a position that may count from the end into one from the start.
func fromStart(i, length int) int {
	if i < 0 {
		return max(length+i+1, 0)
	}
	return i
}

func span(s string, first, last int) string {
	first, last = max(fromStart(first, len(s)), 1), min(fromStart(last, len(s)), len(s))
	if first > last {
		return ""
	}
	return s[first-1 : last]
}

func substring(t *lua.Thread) int {
	return t.Return(t.NewString(span(t.Subject(1), t.Int(2), t.IntOr(3, -1))))
}

func byteValues(t *lua.Thread) int {
	s := t.Subject(1)
	first := fromStart(t.IntOr(2, 1), len(s))
	s = span(s, first, t.IntOr(3, first))
	t.Room(len(s), "stack overflow (string slice too long)")
	for i := range len(s) {
		t.Push(lua.Number(int(s[i])))
	}
	return len(s)
}

func char(t *lua.Thread) int {
	b := t.NewBuffer()
	b.Grow(t.Top())
	for i := 1; i <= t.Top(); i++ {
		c := t.Int(i)
		if c < 0 || c > 255 {
			t.BadArg(i, "invalid value")
		}
		b.B = append(b.B, byte(c))
	}
	return t.Return(b.Finish())
}

func edit(change func([]byte)) lua.Func {
	return func(t *lua.Thread) int {
		b := t.NewBuffer()
		b.Add(t.Str(1))
		change(b.B)
		return t.Return(b.Finish())
	}
}

func flipCase(b []byte, a byte) {
	for i, c := range b {
		if c-a < 26 {
			b[i] = c ^ 0x20
		}
	}
}

func repeat(t *lua.Thread) int {
	s, n := t.Str(1), min(max(t.Int(2), 0), lua.MaxString+1)
	t.Reserve(int64(len(s)) * int64(n))
	return t.Return(lua.String(strings.Repeat(s, n)))
}

// search is string.find, which reports where, and string.match.
func search(t *lua.Thread, where bool) int {
	s, pattern := t.Subject(1), t.Str(2)
	from := min(max(fromStart(t.IntOr(3, 1), len(s))-1, 0), len(s))
	m := matcher{t: t, subject: s}
	var start, end int
	if where && (t.Get(4).IsTrue() || !strings.ContainsAny(pattern, "^$*+?.([%-")) {
		start = m.findPlain(from, pattern)
		end = start + len(pattern)
	} else {
		m.pattern, m.anchored = strings.CutPrefix(pattern, "^")
		start, end = m.find(from)
	}
	switch {
	case start < 0:
		return t.Return(lua.Nil)
	case !where:
		return m.pushCaptures(start, end)
	}
	t.Push(lua.Number(start + 1))
	t.Push(lua.Number(end))
	if m.count == 0 {
		return 2
	}
	return 2 + m.pushCaptures(start, end)
}

func gmatch(t *lua.Thread) int {
	subject, pattern, from := t.Subject(1), t.Str(2), 0
	const closureSize = 64
	return t.Return(t.NewClosure(func(t *lua.Thread) int {
		m := matcher{t: t, subject: subject, pattern: pattern}
		start, end := m.find(from)
		if start < 0 {
			return 0
		}
		from = max(end, start+1)
		return m.pushCaptures(start, end)
	}, closureSize, t.Get(1), t.Get(2)).Value())
}

func gsub(t *lua.Thread) int {
	s := t.Subject(1)
	m := matcher{t: t, subject: s}
	m.pattern, m.anchored = strings.CutPrefix(t.Str(2), "^")
	with, most := t.Get(3), t.IntOr(4, len(s)+1)
	switch with.Kind() {
	case lua.KindNumber:
		with = lua.String(t.Str(3))
	case lua.KindString, lua.KindTable, lua.KindFunction:
	default:
		t.BadArg(3, "string/function/table expected")
	}
	if m.anchored {
		most = min(most, 1)
	}
	b := t.NewBuffer()
	var count, copied int
	for from := 0; count < most; count++ {
		start, end := m.find(from)
		if start < 0 {
			break
		}
		b.Add(s[copied:start])
		m.replace(&b, with, start, end)
		copied, from = end, max(end, start+1)
	}
	b.Add(s[copied:])
	t.Push(b.Finish())
	return 1 + t.Return(lua.Number(count))
}

func (m *matcher) replace(b *lua.Buffer, with lua.Value, start, end int) {
	t := m.t
	var v lua.Value
	switch with.Kind() {
	case lua.KindString:
		m.expand(b, with.String(), start, end)
		return
	case lua.KindTable:
		v = t.Index(with, m.capture(0, start, end))
	default:
		t.Push(with)
		t.Call(m.pushCaptures(start, end), 1)
		v = t.Pop()
	}
	if !v.IsTrue() {
		b.Add(m.subject[start:end])
	} else if !b.AddText(v) {
		t.Errorf("invalid replacement value (a %s)", v.Kind())
	}
}

func (m *matcher) expand(b *lua.Buffer, template string, start, end int) {
	for {
		literal, rest, found := strings.Cut(template, "%")
		switch b.Add(literal); {
		case !found:
			return
		case rest == "": // C reads the string's terminator
			b.Add("\x00")
			return
		case rest[0] == '0':
			b.Add(m.subject[start:end])
		case isDigit(rest[0]):
			b.AddText(m.capture(int(rest[0]-'1'), start, end))
		default:
			b.Add(rest[:1])
		}
		template = rest[1:]
	}
}
