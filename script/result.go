package script

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/script/internal/sandbox"
)

const (
	maxReplyDepth = 1000
	maxLine       = 1 << 16
)

// A replyWriter turns a script's result into a reply.
type replyWriter struct {
	t        *sandbox.Thread
	out      *command.Writer
	booleans bool // the script has asked for RESP3
}

// asLine ends a status or an error where C would, and drops its last line break.
func asLine(s string) string {
	s, _, _ = strings.Cut(s[:min(len(s), maxLine)], "\x00")
	return strings.TrimRight(s, "\r\n")
}

func errorText(v lua.LValue) (string, bool) {
	if tb, ok := v.(*lua.LTable); ok {
		text, ok := tb.RawGetString("err").(lua.LString)
		return strings.Clone(asLine(string(text))), ok // it may be a view of the request
	}
	return "", false
}

// room comes before a text of n bytes. Tables that share parts can make a reply
// far larger than they are.
func (w *replyWriter) room(n int) {
	const framing = 64
	if buf := w.out.Buf; n+framing > cap(buf)-len(buf) {
		w.t.Reserve(int64(len(buf)+len(buf)/4) + int64(n))
	}
	w.t.Scan(n)
}

func (w *replyWriter) value(v lua.LValue, depth int) {
	s, _ := v.(lua.LString)
	w.room(len(s))
	switch v := v.(type) {
	case lua.LString:
		w.out.Bulk(string(v))
	case lua.LNumber:
		w.out.Int(sandbox.Truncate(float64(v)))
	case lua.LBool:
		switch {
		case w.booleans:
			w.out.Bool(bool(v))
		case bool(v):
			w.out.Int(1)
		default:
			w.out.Null()
		}
	case *lua.LTable:
		if depth == maxReplyDepth {
			w.out.Error(command.Error("ERR reached lua stack limit"))
		} else if !w.scalar(v) {
			w.aggregate(v, depth+1)
		}
	default:
		w.out.Null()
	}
}

// scalar writes a table that stands for a single value, and reports whether it does.
func (w *replyWriter) scalar(tb *lua.LTable) bool {
	text := func(tb *lua.LTable, name string) (string, bool) {
		s, ok := tb.RawGetString(name).(lua.LString)
		if ok {
			w.room(len(s))
		}
		return string(s), ok
	}
	if s, ok := text(tb, "err"); ok {
		w.out.Error(command.Error(asLine(s)))
		return true
	}
	if s, ok := text(tb, "ok"); ok {
		s, _, _ = strings.Cut(s, "\x00")
		w.out.Status(s)
		return true
	}
	if f, ok := tb.RawGetString("double").(lua.LNumber); ok {
		w.out.Double(float64(f))
		return true
	}
	if s, ok := text(tb, "big_number"); ok {
		w.out.BigNumber(strings.NewReplacer("\r", " ", "\n", " ").Replace(s))
		return true
	}
	if verbatim, ok := tb.RawGetString("verbatim_string").(*lua.LTable); ok {
		format, hasFormat := text(verbatim, "format")
		if s, ok := text(verbatim, "string"); ok && hasFormat {
			w.out.Verbatim(sandbox.Clip(format), s)
			return true
		}
	}
	return false
}

func (w *replyWriter) aggregate(tb *lua.LTable, depth int) {
	if pairs, ok := tb.RawGetString("map").(*lua.LTable); ok {
		w.out.Map(w.t.Count(pairs))
		for key, v := range w.t.All(pairs) {
			w.value(key, depth)
			w.value(v, depth)
		}
		return
	}
	if members, ok := tb.RawGetString("set").(*lua.LTable); ok {
		w.out.Set(w.t.Count(members))
		for member := range w.t.All(members) {
			w.value(member, depth)
		}
		return
	}
	n := 0
	for tb.RawGetInt(n+1) != lua.LNil {
		n++
	}
	w.out.Array(n)
	for i := range n {
		w.value(tb.RawGetInt(i+1), depth)
	}
}
