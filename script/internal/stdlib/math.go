package stdlib

import (
	"math"
	"math/rand/v2"

	"github.com/inred-go/inred/script/internal/cmath"
	"github.com/inred-go/inred/script/internal/lua"
)

const radiansPerDegree = math.Pi / 180

var mathFuncs = map[string]lua.Func{
	"abs": unary(math.Abs), "ceil": unary(math.Ceil), "floor": unary(math.Floor), "sqrt": unary(math.Sqrt),
	"exp": unary(cmath.Exp), "log": unary(cmath.Log), "log10": unary(cmath.Log10),
	"sin": unary(periodic(math.Sin)), "cos": unary(periodic(math.Cos)), "tan": unary(periodic(math.Tan)),
	"asin": unary(math.Asin), "acos": unary(math.Acos), "atan": unary(math.Atan),
	"sinh": unary(math.Sinh), "cosh": unary(math.Cosh), "tanh": unary(math.Tanh),
	"atan2": binary(math.Atan2), "fmod": binary(remainder), "mod": binary(remainder), "pow": binary(cmath.Pow),
	"deg":        unary(func(x float64) float64 { return x / radiansPerDegree }),
	"rad":        unary(func(x float64) float64 { return x * radiansPerDegree }),
	"ldexp":      func(t *lua.Thread) int { return t.Return(lua.Number(math.Ldexp(t.Num(1), t.Int(2)))) },
	"frexp":      split(math.Frexp),
	"modf":       split(fraction),
	"max":        extreme(func(x, best float64) bool { return x > best }),
	"min":        extreme(func(x, best float64) bool { return x < best }),
	"random":     random,
	"randomseed": func(t *lua.Thread) int { lua.Local[generator](t).seed(uint32(cmath.Truncate(t.Num(1)))); return 0 },
}

func unary(f func(float64) float64) lua.Func {
	return func(t *lua.Thread) int { return t.Return(lua.Number(cmath.Plain(f(t.Num(1))))) }
}

func binary(f func(x, y float64) float64) lua.Func {
	return func(t *lua.Thread) int { return t.Return(lua.Number(cmath.Plain(f(t.Num(1), t.Num(2))))) }
}

func remainder(x, y float64) float64 {
	if math.IsNaN(y) && !math.Signbit(y) { // of two NaNs, C's fmod keeps a positive one
		return y
	}
	return cmath.Checked(math.Mod(x, y), x, y)
}

func periodic(f func(float64) float64) func(float64) float64 {
	return func(x float64) float64 { return cmath.Checked(f(x), x, x) }
}

// fraction is C's modf, to which an infinity is whole.
func fraction(x float64) (whole, part float64) {
	if math.IsInf(x, 0) {
		return x, math.Copysign(0, x)
	}
	return math.Modf(x)
}

func split[N int | float64](f func(float64) (float64, N)) lua.Func {
	return func(t *lua.Thread) int {
		first, second := f(t.Num(1))
		t.Push(lua.Number(first))
		return 1 + t.Return(lua.Number(second))
	}
}

func extreme(beats func(x, best float64) bool) lua.Func {
	return func(t *lua.Thread) int {
		best := t.Num(1)
		for i := 2; i <= t.Top(); i++ {
			if x := t.Num(i); beats(x, best) {
				best = x
			}
		}
		return t.Return(lua.Number(best))
	}
}

// A generator is POSIX's lrand48, so that a seed gives what it gives in Redis.
type generator struct {
	state  uint64
	seeded bool
}

func (g *generator) seed(n uint32) { *g = generator{uint64(n)<<16 | 0x330e, true} }

func (g *generator) fraction() float64 {
	if !g.seeded {
		g.seed(rand.Uint32())
	}
	g.state = (g.state*0x5deece66d + 11) % (1 << 48)
	return float64(g.state>>17%math.MaxInt32) / math.MaxInt32
}

func random(t *lua.Thread) int {
	r, count := lua.Local[generator](t).fraction(), t.Top()
	if count == 0 {
		return t.Return(lua.Number(r))
	}
	if count > 2 {
		t.Errorf("wrong number of arguments")
	}
	low, high := 1.0, math.Trunc(t.Num(count))
	if count == 2 {
		low = math.Trunc(t.Num(1))
	}
	if low > high {
		t.BadArg(count, "interval is empty")
	}
	return t.Return(lua.Number(math.Floor(r*(high-low+1)) + low))
}
