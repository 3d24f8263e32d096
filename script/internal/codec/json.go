package codec

import (
	"fmt"
	"math"

	"github.com/inred-go/inred/script/internal/lua"
	"github.com/inred-go/inred/script/internal/stdlib"
)

// maxJSONDepth holds whatever the settings say.
const maxJSONDepth = 4000

// arrayMeta marks decoded arrays, so that an empty one is not encoded as {}.
var arrayMeta = stdlib.Library{Values: map[string]lua.Value{arrayMark: lua.Bool(true)}}.Shared()

const arrayMark = "__is_cjson_array"

// A setting is a number between bounds, or the index of one of some words.
type setting struct {
	id, initial int
	least, most int
	words       []string
}

var (
	offOn = []string{"off", "on"}

	sparseConvert = setting{id: 0, words: offOn}
	sparseRatio   = setting{id: 1, initial: 2, most: math.MaxInt32}
	sparseSafe    = setting{id: 2, initial: 10, most: math.MaxInt32}
	encodeDepth   = setting{id: 3, initial: 1000, least: 1, most: math.MaxInt32}
	decodeDepth   = setting{id: 4, initial: 1000, least: 1, most: math.MaxInt32}
	digits        = setting{id: 5, initial: 14, least: 1, most: 14}
	keepBuffer    = setting{id: 6, initial: 1, words: offOn}
	encodeInvalid = setting{id: 7, words: []string{"off", "on", "null"}}
	decodeInvalid = setting{id: 8, initial: 1, words: offOn}
	markArrays    = setting{id: 9, words: offOn}
)

// jsonSettings holds each setting's distance from its initial value.
type jsonSettings [10]int

func (s *jsonSettings) get(which setting) int { return which.initial + s[which.id] }

// jsonLibrary returns cjson, with settings that it finds through a function.
func jsonLibrary(settings func(*lua.Thread) *jsonSettings) stdlib.Library {
	configure := func(which ...setting) lua.Func {
		return func(t *lua.Thread) int { return settings(t).configure(t, which) }
	}
	return stdlib.Library{
		Values: map[string]lua.Value{"null": lua.Null, "_NAME": lua.String("cjson"), "_VERSION": lua.String("2.1.0")},
		Funcs: map[string]lua.Func{
			"encode":                     func(t *lua.Thread) int { return encodeJSON(t, settings(t)) },
			"decode":                     func(t *lua.Thread) int { return decodeJSON(t, settings(t)) },
			"new":                        newJSON,
			"encode_sparse_array":        configure(sparseConvert, sparseRatio, sparseSafe),
			"encode_max_depth":           configure(encodeDepth),
			"decode_max_depth":           configure(decodeDepth),
			"encode_number_precision":    configure(digits),
			"encode_keep_buffer":         configure(keepBuffer),
			"encode_invalid_numbers":     configure(encodeInvalid),
			"decode_invalid_numbers":     configure(decodeInvalid),
			"decode_array_with_array_mt": configure(markArrays),
		},
	}
}

func newJSON(t *lua.Thread) int {
	own := new(jsonSettings)
	return t.Return(jsonLibrary(func(*lua.Thread) *jsonSettings { return own }).Own(t).Value())
}

// configure sets those of the settings that have an argument, and returns them all.
func (s *jsonSettings) configure(t *lua.Thread, settings []setting) int {
	if t.Top() > len(settings) {
		t.BadArg(len(settings)+1, "found too many arguments")
	}
	t.SetTop(len(settings))
	for i, which := range settings {
		if !t.Get(i + 1).IsNil() {
			s[which.id] = which.parse(t, i+1) - which.initial
		}
		switch n := s.get(which); {
		case which.words == nil:
			t.Push(lua.Number(n))
		case n < len(offOn):
			t.Push(lua.Bool(n == 1))
		default:
			t.Push(lua.String(which.words[n]))
		}
	}
	return len(settings)
}

func (s setting) parse(t *lua.Thread, arg int) int {
	if s.words == nil {
		n := t.Int(arg)
		if n < s.least || n > s.most {
			t.BadArg(1, fmt.Sprintf("expected integer between %d and %d", s.least, s.most))
		}
		return n
	}
	for i, word := range s.words {
		if v := t.Get(arg); v.Equal(lua.String(word)) || v.Equal(lua.Bool(i == 1)) {
			return i
		}
	}
	t.BadArg(arg, "invalid option '"+lua.Clip(t.Str(arg))+"'")
	return 0
}

func oneArgument(t *lua.Thread) {
	if t.Top() != 1 {
		t.BadArg(1, "expected 1 argument")
	}
}
