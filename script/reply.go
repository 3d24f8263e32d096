package script

import (
	"strconv"
	"strings"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/script/internal/cmath"
	"github.com/inred-go/inred/script/internal/lua"
)

// Kind is the type of a Reply.
type Kind uint8

// The kinds, and the Lua values that give them.
const (
	Nil     Kind = iota // nil or false
	Integer             // a number, without its fraction; true is 1
	String              // a string
	Status              // redis.status_reply, or what SET answers
	Array               // a table, up to its first nil
	Failure             // an error reply inside an Array
)

// A Reply is a script's result, as a client of Redis would receive it.
type Reply struct {
	Kind  Kind
	Int   int64   // of an Integer
	Text  string  // of a String, a Status or a Failure
	Items []Reply // of an Array
}

// String formats a reply for people: 7, "text", OK, nil or [1 "a"].
func (r Reply) String() string {
	switch r.Kind {
	case Nil:
		return "nil"
	case Integer:
		return strconv.FormatInt(r.Int, 10)
	case String:
		return strconv.Quote(r.Text)
	case Array:
		items := make([]string, len(r.Items))
		for i, item := range r.Items {
			items[i] = item.String()
		}
		return "[" + strings.Join(items, " ") + "]"
	}
	return r.Text
}

// A replyReader is the unread part of what a command.Writer wrote, and so is
// well formed.
type replyReader string

// next returns the type of a reply, and its text or its number. The number of a
// null is negative.
func (in *replyReader) next() (kind byte, text string, n int64) {
	s := string(*in)
	end := strings.IndexByte(s, '\r')
	kind, text, s = s[0], s[1:end], s[end+2:]
	n, _ = number.ParseInt(text)
	if (kind == '$' || kind == '=') && n >= 0 {
		text, s = s[:n], s[n+2:]
	}
	*in = replyReader(s)
	return kind, text, n
}

// reply reads RESP2.
func (in *replyReader) reply() Reply {
	kind, text, n := in.next()
	switch {
	case kind == ':':
		return Reply{Kind: Integer, Int: n}
	case kind == '+':
		return Reply{Kind: Status, Text: text}
	case kind == '-':
		return Reply{Kind: Failure, Text: text}
	case n < 0:
		return Reply{}
	case kind == '$':
		return Reply{Kind: String, Text: text}
	}
	items := make([]Reply, n)
	for i := range items {
		items[i] = in.reply()
	}
	return Reply{Kind: Array, Items: items}
}

// value reads RESP2 or RESP3 for a script, and copies the strings.
func (in *replyReader) value(t *lua.Thread) lua.Value {
	t.Step(1)
	kind, text, n := in.next()
	switch kind {
	case ':':
		return lua.Number(n)
	case '+':
		return field(t, "ok", t.NewString(text))
	case '-':
		return field(t, "err", t.NewString(text))
	case '_':
		return lua.Nil
	case '#':
		return lua.Bool(text == "t")
	case ',':
		f, _ := cmath.Parse(text)
		return field(t, "double", lua.Number(f))
	case '(':
		return field(t, "big_number", t.NewString(text))
	case '=':
		verbatim := field(t, "format", t.NewString(text[:3]))
		t.Put(verbatim.Table(), lua.String("string"), t.NewString(text[4:]))
		return field(t, "verbatim_string", verbatim)
	case '%', '~':
		tb := t.NewTable(0, 0)
		for range n {
			key, v := in.value(t), lua.Bool(true)
			if kind == '%' {
				v = in.value(t)
			}
			t.Put(tb, key, v)
		}
		if kind == '%' {
			return field(t, "map", tb.Value())
		}
		return field(t, "set", tb.Value())
	}
	switch {
	case n < 0:
		return lua.Bool(false)
	case kind == '$':
		return t.NewString(text)
	}
	tb := t.NewTable(int(n), 0)
	for i := range int(n) {
		t.PutAt(tb, i+1, in.value(t))
	}
	return tb.Value()
}
