package script

import (
	"strings"

	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/script/internal/cmath"
	"github.com/inred-go/inred/script/internal/lua"
)

const (
	maxReplyDepth = 1000
	maxLine       = 1 << 16
)

// A replyWriter turns a script's result into a reply.
type replyWriter struct {
	t        *lua.Thread
	out      *command.Writer
	booleans bool // the script has asked for RESP3
}

// asLine ends a status or an error where C would, and drops its last line break.
func asLine(s string) string {
	s, _, _ = strings.Cut(s[:min(len(s), maxLine)], "\x00")
	return strings.TrimRight(s, "\r\n")
}

func errorText(v lua.Value) (string, bool) {
	text, ok := v.Table().Field("err").Str()
	return strings.Clone(asLine(text)), ok // it may be a view of the request
}

// room comes before a text of n bytes. Tables that share parts can make a reply
// far larger than they are.
func (w *replyWriter) room(n int) {
	const framing = 64
	if buf := w.out.Buf; n+framing > cap(buf)-len(buf) {
		b := w.t.BufferOf(buf)
		b.Grow(n + framing)
		w.out.Buf = b.B
	}
	w.t.Scan(n)
}

func (w *replyWriter) value(v lua.Value, depth int) {
	s, _ := v.Str()
	w.room(len(s))
	switch v.Kind() {
	case lua.KindString:
		w.out.Bulk(s)
	case lua.KindNumber:
		f, _ := v.Num()
		w.out.Int(cmath.Truncate(f))
	case lua.KindBoolean:
		switch {
		case w.booleans:
			w.out.Bool(v.IsTrue())
		case v.IsTrue():
			w.out.Int(1)
		default:
			w.out.Null()
		}
	case lua.KindTable:
		if depth == maxReplyDepth {
			w.out.Error(command.Error("ERR reached lua stack limit"))
		} else if !w.scalar(v.Table()) {
			w.aggregate(v.Table(), depth+1)
		}
	default:
		w.out.Null()
	}
}

// scalar writes a table that stands for a single value, and reports whether it does.
func (w *replyWriter) scalar(tb *lua.Table) bool {
	text := func(tb *lua.Table, name string) (string, bool) {
		s, ok := tb.Field(name).Str()
		if ok {
			w.room(len(s))
		}
		return s, ok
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
	if f, ok := tb.Field("double").Num(); ok {
		w.out.Double(f)
		return true
	}
	if s, ok := text(tb, "big_number"); ok {
		w.out.BigNumber(strings.NewReplacer("\r", " ", "\n", " ").Replace(s))
		return true
	}
	if verbatim := tb.Field("verbatim_string").Table(); verbatim != nil {
		format, hasFormat := text(verbatim, "format")
		if s, ok := text(verbatim, "string"); ok && hasFormat {
			w.out.Verbatim(lua.Clip(format), s)
			return true
		}
	}
	return false
}

func (w *replyWriter) aggregate(tb *lua.Table, depth int) {
	if pairs := tb.Field("map").Table(); pairs != nil {
		w.out.Map(w.t.Count(pairs))
		for key, v := range w.t.All(pairs) {
			w.value(key, depth)
			w.value(v, depth)
		}
		return
	}
	if members := tb.Field("set").Table(); members != nil {
		w.out.Set(w.t.Count(members))
		for member := range w.t.All(members) {
			w.value(member, depth)
		}
		return
	}
	n := 0
	for !tb.At(n + 1).IsNil() {
		n++
	}
	w.out.Array(n)
	for i := range n {
		w.value(tb.At(i+1), depth)
	}
}
