package codec

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/inred-go/inred/script/internal/lua"
)

var bitFuncs = map[string]lua.Func{
	"tobit":   func(t *lua.Thread) int { return returnWord(t, word(t, 1)) },
	"bnot":    func(t *lua.Thread) int { return returnWord(t, ^word(t, 1)) },
	"bswap":   func(t *lua.Thread) int { return returnWord(t, bits.ReverseBytes32(word(t, 1))) },
	"band":    fold(func(a, b uint32) uint32 { return a & b }),
	"bor":     fold(func(a, b uint32) uint32 { return a | b }),
	"bxor":    fold(func(a, b uint32) uint32 { return a ^ b }),
	"lshift":  shift(func(x uint32, n int) uint32 { return x << n }),
	"rshift":  shift(func(x uint32, n int) uint32 { return x >> n }),
	"arshift": shift(func(x uint32, n int) uint32 { return uint32(int32(x) >> n) }),
	"rol":     shift(bits.RotateLeft32),
	"ror":     shift(func(x uint32, n int) uint32 { return bits.RotateLeft32(x, -n) }),
	"tohex":   toHex,
}

// word rounds an argument and keeps its low 32 bits, by adding a number that
// moves the units to the end of the mantissa.
func word(t *lua.Thread, i int) uint32 { return uint32(math.Float64bits(t.Num(i) + 3<<51)) }

func returnWord(t *lua.Thread, w uint32) int { return t.Return(lua.Number(int(int32(w)))) }

func fold(op func(a, b uint32) uint32) lua.Func {
	return func(t *lua.Thread) int {
		w := word(t, 1)
		for i := 2; i <= t.Top(); i++ {
			w = op(w, word(t, i))
		}
		return returnWord(t, w)
	}
}

func shift(op func(x uint32, n int) uint32) lua.Func {
	return func(t *lua.Thread) int { return returnWord(t, op(word(t, 1), int(word(t, 2)%32))) }
}

// toHex writes capitals for a negative number of digits.
func toHex(t *lua.Thread) int {
	w, digits, format := word(t, 1), int64(8), "%08x"
	if t.Top() > 1 {
		digits = int64(int32(word(t, 2)))
	}
	if digits < 0 {
		digits, format = -digits, "%08X"
	}
	return t.Return(t.NewString(fmt.Sprintf(format, w)[8-min(digits, 8):]))
}
