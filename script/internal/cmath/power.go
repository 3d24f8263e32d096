package cmath

import "math"

var (
	nan = math.Float64frombits(0x7ff8 << 48)
	// invalid is the result of an invalid operation on x86, and prints as -nan.
	invalid = math.Copysign(nan, -1)
)

// Plain clears the low bit of Go's NaN, which bit.band would show.
func Plain(f float64) float64 {
	if math.IsNaN(f) {
		return math.Copysign(nan, f)
	}
	return f
}

// Checked returns a function's result, with the sign that C gives a NaN: that
// of the first argument that is one, or else negative.
func Checked(result, x, y float64) float64 {
	switch {
	case !math.IsNaN(result):
		return result
	case math.IsNaN(x):
		return x
	case math.IsNaN(y):
		return y
	}
	return invalid
}

// A wide number is the sum of two, which gives it about 106 bits. C's powers and
// logarithms are nearly always the nearest float64, and Go's often are not:
// working in wide numbers and rounding once gets the nearest.
type wide struct{ high, low float64 }

var (
	ln2    = wide{math.Ln2, 2.3190468138462996e-17}
	log10E = wide{math.Log10E, 1.098319650216765e-17}
)

func (a wide) plus(b wide) wide {
	sum := a.high + b.high
	part := sum - a.high
	return normal(sum, (a.high-(sum-part))+(b.high-part)+a.low+b.low)
}

func (a wide) times(b wide) wide {
	product := float64(a.high * b.high)
	return normal(product, math.FMA(a.high, b.high, -product)+(a.high*b.low+a.low*b.high))
}

func normal(large, small float64) wide {
	sum := large + small
	return wide{sum, small - (sum - large)}
}

// exp returns e^a as (1 + fraction) * 2^scale.
func (a wide) exp() (fraction wide, scale int) {
	const halvings = 8
	n := math.Round(a.high / math.Ln2)
	r := a.plus(ln2.times(wide{high: -n})).times(wide{high: 1.0 / (1 << halvings)})
	x := r.high // Taylor's series, whose later terms need few bits
	tail := x * (1.0/6 + x*(1.0/24+x*(1.0/120+x*(1.0/720+x/5040))))
	fraction = r.plus(r.times(r).times(normal(0.5, tail)))
	for range halvings {
		fraction = fraction.times(fraction.plus(wide{high: 2}))
	}
	return fraction, int(n)
}

func (a wide) roundedExp() float64 {
	fraction, scale := a.exp()
	return math.Ldexp(fraction.plus(wide{high: 1}).high, scale)
}

// wideLog improves Go's logarithm with one step of Newton's method.
func wideLog(x float64) wide {
	m, n := math.Frexp(x)
	if m < 0.75 {
		m, n = 2*m, n-1
	}
	guess := math.Log(m)
	fraction, scale := wide{high: -guess}.exp()
	m = math.Ldexp(m, scale)
	correction := fraction.times(wide{high: m}).plus(wide{high: m - 1})
	return ln2.times(wide{high: float64(n)}).plus(correction.plus(wide{high: guess}))
}

func isOrdinary(x float64) bool { return x != 0 && math.Abs(x) <= math.MaxFloat64 }

// Pow is x^y.
func Pow(x, y float64) float64 {
	rough, isWhole := math.Pow(x, y), y == math.Trunc(y)
	switch {
	case math.IsNaN(x) && math.Abs(math.Mod(y, 2)) == 1:
		return math.Abs(x)
	case !isOrdinary(rough) || !isOrdinary(x) || math.Abs(x) == 1:
		return Checked(rough, x, y)
	case y == 2 || y == 0.5 || y == -1 || (isWhole && x == 2):
		return rough // one rounding, or none
	case isWhole && y >= 0 && x == math.Trunc(x) && math.Abs(rough) < 1<<53:
		return rough // exact
	}
	return math.Copysign(wideLog(math.Abs(x)).times(wide{high: y}).roundedExp(), rough)
}

// Exp is e^x.
func Exp(x float64) float64 {
	const outOfRange = 750
	if math.Abs(x) < outOfRange {
		return wide{high: x}.roundedExp()
	}
	return Checked(math.Exp(x), x, x)
}

// Log is the natural logarithm.
func Log(x float64) float64 {
	if x > 0 && isOrdinary(x) {
		return wideLog(x).high
	}
	return math.Log(x)
}

// Log10 is the decimal logarithm.
func Log10(x float64) float64 {
	if x > 0 && isOrdinary(x) {
		return wideLog(x).times(log10E).high
	}
	return math.Log(x)
}
