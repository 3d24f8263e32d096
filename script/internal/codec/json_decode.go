package codec

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/inred-go/inred/script/internal/cmath"
	"github.com/inred-go/inred/script/internal/lua"
)

// A token is named as cjson's messages name it. A faulty one's name says why.
type token struct {
	name  string
	value lua.Value // of a string, a number, a boolean or null
	at    int
}

const (
	objectStart = "T_OBJ_BEGIN"
	objectEnd   = "T_OBJ_END"
	arrayStart  = "T_ARR_BEGIN"
	arrayEnd    = "T_ARR_END"
	colon       = "T_COLON"
	comma       = "T_COMMA"
	text        = "T_STRING"
	end         = "T_END"
)

var punctuation = [256]string{'{': objectStart, '}': objectEnd, '[': arrayStart, ']': arrayEnd, ':': colon, ',': comma, 0: end}

type decoder struct {
	t        *lua.Thread
	settings *jsonSettings
	data     string
	at       int
}

func decodeJSON(t *lua.Thread, settings *jsonSettings) int {
	oneArgument(t)
	d := decoder{t: t, settings: settings, data: t.Str(1)}
	if len(d.data) >= 2 && (d.data[0] == 0 || d.data[1] == 0) {
		t.Errorf("JSON parser does not support UTF-16 or UTF-32")
	}
	v := d.value(d.next(), 0)
	d.expect(d.next(), end, "the end")
	return t.Return(v)
}

func (d *decoder) expect(got token, name, wanted string) {
	if got.name != name {
		d.t.Errorf("Expected %s but found %s at character %d", wanted, got.name, got.at+1)
	}
}

func (d *decoder) value(first token, depth int) lua.Value {
	if !first.value.IsNil() {
		return first.value
	}
	if first.name != arrayStart {
		d.expect(first, objectStart, "value")
	}
	if depth++; depth > min(d.settings.get(decodeDepth), maxJSONDepth) {
		d.t.Errorf("Found too many nested data structures (%d) at character %d", depth, d.at)
	}
	if first.name == arrayStart {
		return d.array(depth)
	}
	return d.object(depth)
}

func (d *decoder) array(depth int) lua.Value {
	tb := d.t.NewTable(4, 0)
	if d.settings.get(markArrays) != 0 {
		tb.Meta = arrayMeta
	}
	for i, next := 1, d.next(); i > 1 || next.name != arrayEnd; i, next = i+1, d.next() {
		d.t.PutAt(tb, i, d.value(next, depth))
		if next = d.next(); next.name == arrayEnd {
			break
		}
		d.expect(next, comma, "comma or array end")
	}
	return tb.Value()
}

func (d *decoder) object(depth int) lua.Value {
	tb := d.t.NewTable(0, 4)
	for first, key := true, d.next(); !first || key.name != objectEnd; first, key = false, d.next() {
		d.expect(key, text, "object key string")
		d.expect(d.next(), colon, "colon")
		d.t.Put(tb, key.value, d.value(d.next(), depth))
		next := d.next()
		if next.name == objectEnd {
			break
		}
		d.expect(next, comma, "comma or object end")
	}
	return tb.Value()
}

// peek returns a zero byte at the end, where C finds one.
func (d *decoder) peek() byte {
	if d.at < len(d.data) {
		return d.data[d.at]
	}
	return 0
}

func (d *decoder) skip(word string) bool {
	found := strings.HasPrefix(d.data[d.at:], word)
	if found {
		d.at += len(word)
	}
	return found
}

func (d *decoder) next() token {
	d.t.Step(1)
	c := d.peek()
	for ; c == ' ' || c == '\t' || c == '\n' || c == '\r'; c = d.peek() {
		d.at++
	}
	switch at := d.at; {
	case punctuation[c] != "":
		d.at = min(at+1, len(d.data))
		return token{name: punctuation[c], at: at}
	case c == '"':
		return d.quoted()
	case d.skip("true"), d.skip("false"):
		return token{"T_BOOLEAN", lua.Bool(c == 't'), at}
	case d.skip("null"):
		return token{"T_NULL", lua.Null, at}
	}
	return d.number()
}

// looseNumber is what C's strtod reads, which cjson accepts unless told not to.
var looseNumber = regexp.MustCompile(`^(?i)[-+]?(0x([\da-f]+\.?[\da-f]*|\.[\da-f]+)(p[-+]?\d+)?|(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?|nan)`)

func (d *decoder) number() token {
	rest, at := d.data[d.at:], d.at
	n := 0
	for n < len(rest) && (rest[n]-'0' < 10 || strings.IndexByte("+-.eE", rest[n]) >= 0) {
		n++
	}
	f, ok := cmath.Parse(rest[:n])
	if !ok || (n < len(rest) && rest[n]|0x20 == 'x') {
		n = len(looseNumber.FindString(rest))
		f, _ = cmath.Parse(strings.TrimLeft(rest[:n], "+"))
	}
	digits := strings.TrimPrefix(rest[:n], "-")
	loose := n > 0 && (digits[0] == '+' || digits[0] > '9' || (digits[0] == '0' && len(digits) > 1 && digits[1] != '.' && digits[1]|0x20 != 'e'))
	switch c := d.peek(); {
	case n > 0 && c != '.' && (!loose || d.settings.get(decodeInvalid) != 0):
		d.at += n
		return token{"T_NUMBER", lua.Number(f), at}
	case c == '-' || c-'0' < 10 || (c == '+' && d.settings.get(decodeInvalid) != 0):
		return token{name: "invalid number", at: at}
	}
	return token{name: "invalid token", at: at}
}

func (d *decoder) quoted() token {
	start := d.at
	d.at++
	plain := d.plainRun()
	if d.skip(`"`) {
		return token{text, d.t.NewString(plain), start}
	}
	b := d.t.NewBuffer()
	for b.Add(plain); !d.skip(`"`); b.Add(d.plainRun()) {
		at := d.at
		if !d.skip(`\`) {
			return token{name: "unexpected end of string", at: at}
		}
		if d.skip("u") {
			r, ok := d.character()
			if !ok {
				return token{name: "invalid unicode escape code", at: at}
			}
			b.Grow(utf8.UTFMax)
			b.B = utf8.AppendRune(b.B, r)
			continue
		}
		i := strings.IndexByte(escapeLetters, d.peek())
		if i < 0 {
			return token{name: "invalid escape code", at: at}
		}
		b.Add(escapedBytes[i : i+1])
		d.at++
	}
	return token{text, b.Finish(), start}
}

func (d *decoder) plainRun() string {
	start := d.at
	for c := d.peek(); c != '"' && c != '\\' && c != 0; c = d.peek() {
		d.at++
	}
	return d.data[start:d.at]
}

// character reads the digits of a \u escape, and the second half of a pair.
func (d *decoder) character() (rune, bool) {
	first, ok := d.codeUnit()
	if !ok || !utf16.IsSurrogate(first) {
		return first, ok
	}
	if !d.skip(`\u`) {
		return 0, false
	}
	second, _ := d.codeUnit()
	r := utf16.DecodeRune(first, second)
	return r, r != utf8.RuneError
}

func (d *decoder) codeUnit() (rune, bool) {
	const width = 4
	if len(d.data)-d.at < width {
		return 0, false
	}
	d.at += width
	n, err := strconv.ParseUint(d.data[d.at-width:d.at], 16, 16)
	return rune(n), err == nil
}
