package sandbox

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

var stringFuncs = map[string]Func{
	"byte":    byteValues,
	"char":    char,
	"dump":    func(t *Thread) int { t.Errorf("unable to dump given function"); return 0 },
	"find":    func(t *Thread) int { return search(t, true) },
	"format":  format,
	"gfind":   gmatch,
	"gmatch":  gmatch,
	"gsub":    gsub,
	"len":     func(t *Thread) int { return t.Return(Integer(len(t.subject(1)))) },
	"lower":   edit(func(b []byte) { flipCase(b, 'A') }),
	"match":   func(t *Thread) int { return search(t, false) },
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

func substring(t *Thread) int {
	return t.Return(lua.LString(span(t.subject(1), t.Int(2), t.IntOr(3, -1))))
}

func byteValues(t *Thread) int {
	first := t.IntOr(2, 1)
	s := span(t.subject(1), first, t.IntOr(3, first))
	t.Room(len(s), "stack overflow (string slice too long)")
	for i := range len(s) {
		t.Push(Integer(int(s[i])))
	}
	return len(s)
}

func char(t *Thread) int {
	b := t.NewBuffer()
	b.Grow(t.GetTop())
	for i := 1; i <= t.GetTop(); i++ {
		c := t.Int(i)
		if c < 0 || c > 255 {
			t.BadArg(i, "invalid value")
		}
		b.B = append(b.B, byte(c))
	}
	return t.Return(b.Finish())
}

func edit(change func([]byte)) Func {
	return func(t *Thread) int {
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

func repeat(t *Thread) int {
	s, n := t.Str(1), min(max(t.Int(2), 0), maxString+1)
	t.Reserve(int64(len(s)) * int64(n))
	return t.Return(lua.LString(strings.Repeat(s, n)))
}

// search is string.find, which reports where, and string.match.
func search(t *Thread, where bool) int {
	s, pattern := t.subject(1), t.Str(2)
	from := min(max(fromStart(t.IntOr(3, 1), len(s))-1, 0), len(s))
	m := matcher{t: t, subject: s}
	var start, end int
	if where && (lua.LVAsBool(t.Get(4)) || !strings.ContainsAny(pattern, "^$*+?.([%-")) {
		start = m.findPlain(from, pattern)
		end = start + len(pattern)
	} else {
		m.pattern, m.anchored = strings.CutPrefix(pattern, "^")
		start, end = m.find(from)
	}
	switch {
	case start < 0:
		return t.Return(lua.LNil)
	case !where:
		return m.pushCaptures(start, end)
	}
	t.Push(Integer(start + 1))
	t.Push(Integer(end))
	if m.count == 0 {
		return 2
	}
	return 2 + m.pushCaptures(start, end)
}

func gmatch(t *Thread) int {
	m, from := &matcher{subject: t.subject(1), pattern: t.Str(2)}, 0
	return t.Return(NewFunction(func(t *Thread) int {
		m.t = t
		start, end := m.find(from)
		if start < 0 {
			return 0
		}
		from = max(end, start+1)
		return m.pushCaptures(start, end)
	}))
}

func gsub(t *Thread) int {
	s := t.subject(1)
	m := matcher{t: t, subject: s}
	m.pattern, m.anchored = strings.CutPrefix(t.Str(2), "^")
	with, most := t.Get(3), t.IntOr(4, len(s)+1)
	switch with.(type) {
	case lua.LNumber:
		with = lua.LString(t.Str(3))
	case lua.LString, *lua.LTable, *lua.LFunction:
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
	return 1 + t.Return(Integer(count))
}

func (m *matcher) replace(b *Buffer, with lua.LValue, start, end int) {
	t := m.t
	var v lua.LValue
	switch with := with.(type) {
	case lua.LString:
		m.expand(b, string(with), start, end)
		return
	case *lua.LTable:
		v = t.lookup(with, m.capture(0, start, end))
	default:
		t.Push(with)
		t.Call(m.pushCaptures(start, end), 1)
		v = t.Get(-1)
		t.Pop(1)
	}
	if lua.LVIsFalse(v) {
		b.Add(m.subject[start:end])
	} else if !b.addText(v) {
		t.Errorf("invalid replacement value (a %s)", v.Type())
	}
}

func (m *matcher) expand(b *Buffer, template string, start, end int) {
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
			b.addText(m.capture(int(rest[0]-'1'), start, end))
		default:
			b.Add(rest[:1])
		}
		template = rest[1:]
	}
}
