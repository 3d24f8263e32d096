package sandbox

import (
	"math"
	"math/rand/v2"

	lua "github.com/yuin/gopher-lua"
)

const radiansPerDegree = math.Pi / 180

var mathFuncs = map[string]Func{
	"abs": unary(math.Abs), "ceil": unary(math.Ceil), "floor": unary(math.Floor), "sqrt": unary(math.Sqrt),
	"exp": unary(math.Exp), "log": unary(math.Log), "log10": unary(log10),
	"sin": unary(math.Sin), "cos": unary(math.Cos), "tan": unary(math.Tan),
	"asin": unary(math.Asin), "acos": unary(math.Acos), "atan": unary(math.Atan),
	"sinh": unary(math.Sinh), "cosh": unary(math.Cosh), "tanh": unary(math.Tanh),
	"atan2": binary(math.Atan2), "fmod": binary(math.Mod), "mod": binary(math.Mod), "pow": binary(math.Pow),
	"deg":        unary(func(x float64) float64 { return x / radiansPerDegree }),
	"rad":        unary(func(x float64) float64 { return x * radiansPerDegree }),
	"ldexp":      func(t *Thread) int { return t.Return(lua.LNumber(math.Ldexp(t.Num(1), t.Int(2)))) },
	"frexp":      split(math.Frexp),
	"modf":       split(math.Modf),
	"max":        extreme(func(x, best float64) bool { return x > best }),
	"min":        extreme(func(x, best float64) bool { return x < best }),
	"random":     random,
	"randomseed": func(t *Thread) int { Local[generator](t).seed(uint32(Truncate(t.Num(1)))); return 0 },
}

func unary(f func(float64) float64) Func {
	return func(t *Thread) int { return t.Return(lua.LNumber(f(t.Num(1)))) }
}

func binary(f func(x, y float64) float64) Func {
	return func(t *Thread) int { return t.Return(lua.LNumber(f(t.Num(1), t.Num(2)))) }
}

func split[N int | float64](f func(float64) (float64, N)) Func {
	return func(t *Thread) int {
		first, second := f(t.Num(1))
		t.Push(lua.LNumber(first))
		return 1 + t.Return(lua.LNumber(second))
	}
}

func extreme(beats func(x, best float64) bool) Func {
	return func(t *Thread) int {
		best := t.Num(1)
		for i := 2; i <= t.GetTop(); i++ {
			if x := t.Num(i); beats(x, best) {
				best = x
			}
		}
		return t.Return(lua.LNumber(best))
	}
}

// log10 is exact for powers of ten, as C's is and Go's is not.
func log10(x float64) float64 {
	y := math.Log10(x)
	if n := math.Round(y); math.Abs(n) < 300 && math.Pow10(int(n)) == x {
		return n
	}
	return y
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

func random(t *Thread) int {
	r, count := Local[generator](t).fraction(), t.GetTop()
	if count == 0 {
		return t.Return(lua.LNumber(r))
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
	return t.Return(lua.LNumber(math.Floor(r*(high-low+1)) + low))
}
