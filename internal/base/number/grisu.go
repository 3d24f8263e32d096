package number

import (
	"math"
	"math/big"
	"math/bits"
	"sync"
)

// Redis prints scores with Grisu2 (Loitsch, "Printing Floating-Point Numbers
// Quickly and Accurately with Integers", 2010). Its digits read back exactly,
// but are not always the shortest or closest, which strconv's are: 1e23 comes
// out as 99999999999999990000000.

const (
	firstPower = -348
	powerStep  = 8

	// Scaling leaves from 32 to 60 bits behind the binary point.
	maxFractionBits = 60
)

// powersOfTen holds every eighth power, from firstPower up.
var powersOfTen = sync.OnceValue(func() *[87]extended {
	var powers [87]extended
	for i := range powers {
		powers[i] = fromBig(scaled(big.NewInt(1), firstPower+i*powerStep))
	}
	return &powers
})

// grisu returns digits * 10^exp, which reads back as the positive, finite f.
func grisu(f float64) (digits uint64, exp int) {
	const hidden = 1 << 52
	mant, e := math.Float64bits(f)%hidden, int(math.Float64bits(f)/hidden)
	if e > 0 {
		mant += hidden
	}
	shift := bits.LeadingZeros64(mant)
	above := uint64(1) << (shift - 1) // half the way to the next float
	below := above
	if mant == hidden {
		below /= 2
	}
	mant, e = mant<<shift, max(e, 1)-1075-shift

	powers := powersOfTen()
	i := (-(e+maxFractionBits+1)*30103/100000 - firstPower - 1) / powerStep
	for e+powers[i].exp+64 < -maxFractionBits {
		i++
	}
	scale := func(x uint64) uint64 {
		hi, lo := bits.Mul64(x, powers[i].mant)
		return hi + lo>>63
	}
	// Narrowing both ends by one makes up for the error of scaling.
	digits, exp = shortest(scale(mant-below)+1, scale(mant), scale(mant+above)-1, uint(-(e + powers[i].exp + 64)))
	return digits, exp - firstPower - i*powerStep
}

// shortest returns a decimal of few digits between low and high and near mid,
// all of which have this many bits behind the point.
func shortest(low, mid, high uint64, point uint) (digits uint64, exp int) {
	unit := uint64(1) << point
	width, target := high-low, high-mid
	digits, cut := high>>point, high&(unit-1) // cut is high less the decimal
	if cut <= width {
		for digits >= 10 && cut+digits%10*unit <= width {
			digits, cut, unit, exp = digits/10, cut+digits%10*unit, unit*10, exp+1
		}
	} else {
		for cut >= width {
			cut, width, target, exp = cut*10, width*10, target*10, exp-1
			digits, cut = digits*10+cut>>point, cut&(unit-1)
		}
	}
	for cut < target && width-cut >= unit && (cut+unit < target || target-cut > cut+unit-target) {
		digits, cut = digits-1, cut+unit
	}
	return digits, exp
}
