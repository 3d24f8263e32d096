package codec

import (
	"fmt"
	"math"

	lua "github.com/yuin/gopher-lua"

	"github.com/inred-go/inred/script/internal/sandbox"
)

// maxJSONDepth holds whatever the settings say.
const maxJSONDepth = 4000

var (
	jsonNull = &lua.LUserData{Metatable: lua.LNil}

	// arrayMeta marks decoded arrays, so that an empty one is not encoded as {}.
	arrayMeta = func() *lua.LTable {
		meta := sandbox.NewTable(0, 1)
		meta.RawSetString(arrayMark, lua.LTrue)
		return sandbox.Seal(meta)
	}()
)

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
func jsonLibrary(settings func(*sandbox.Thread) *jsonSettings) sandbox.Library {
	configure := func(which ...setting) sandbox.Func {
		return func(t *sandbox.Thread) int { return settings(t).configure(t, which) }
	}
	return sandbox.Library{
		Values: map[string]lua.LValue{"null": jsonNull, "_NAME": lua.LString("cjson"), "_VERSION": lua.LString("2.1.0")},
		Funcs: map[string]sandbox.Func{
			"encode":                     func(t *sandbox.Thread) int { return encodeJSON(t, settings(t)) },
			"decode":                     func(t *sandbox.Thread) int { return decodeJSON(t, settings(t)) },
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

func newJSON(t *sandbox.Thread) int {
	own := new(jsonSettings)
	return t.Return(jsonLibrary(func(*sandbox.Thread) *jsonSettings { return own }).Table())
}

// configure sets those of the settings that have an argument, and returns them all.
func (s *jsonSettings) configure(t *sandbox.Thread, settings []setting) int {
	if t.GetTop() > len(settings) {
		t.BadArg(len(settings)+1, "found too many arguments")
	}
	t.SetTop(len(settings))
	for i, which := range settings {
		if t.Get(i+1) != lua.LNil {
			s[which.id] = which.parse(t, i+1) - which.initial
		}
		switch n := s.get(which); {
		case which.words == nil:
			t.Push(sandbox.Integer(n))
		case n < len(offOn):
			t.Push(lua.LBool(n == 1))
		default:
			t.Push(lua.LString(which.words[n]))
		}
	}
	return len(settings)
}

func (s setting) parse(t *sandbox.Thread, arg int) int {
	if s.words == nil {
		n := t.Int(arg)
		if n < s.least || n > s.most {
			t.BadArg(1, fmt.Sprintf("expected integer between %d and %d", s.least, s.most))
		}
		return n
	}
	for i, word := range s.words {
		if v := t.Get(arg); v == lua.LString(word) || v == lua.LBool(i == 1) {
			return i
		}
	}
	t.BadArg(arg, "invalid option '"+sandbox.Clip(t.Str(arg))+"'")
	return 0
}

func oneArgument(t *sandbox.Thread) {
	if t.GetTop() != 1 {
		t.BadArg(1, "expected 1 argument")
	}
}
