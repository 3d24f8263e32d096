package number

import "math/bits"

type uint128 struct{ hi, lo uint64 }

func (n uint128) add(m uint128) uint128 {
	lo, carry := bits.Add64(n.lo, m.lo, 0)
	return uint128{n.hi + m.hi + carry, lo}
}

// appendDigits returns the number that reads as n followed by these digits.
func (n uint128) appendDigits(digits string) uint128 {
	for i := range len(digits) {
		hi, lo := bits.Mul64(n.lo, 10)
		n = uint128{n.hi*10 + hi, lo}.add(uint128{lo: uint64(digits[i] - '0')})
	}
	return n
}

func (n uint128) leadingZeros() int {
	if n.hi == 0 {
		return 64 + bits.LeadingZeros64(n.lo)
	}
	return bits.LeadingZeros64(n.hi)
}

func (n uint128) shiftLeft(by int) uint128 {
	if by >= 64 {
		return uint128{hi: n.lo << (by - 64)}
	}
	return uint128{n.hi<<by | n.lo>>(64-by), n.lo << by}
}

// shiftRight sets the lowest bit if any that fell off was set, so that rounding
// can tell a tie from a near tie.
func (n uint128) shiftRight(by int) uint128 {
	if by >= 64 {
		n, by = uint128{lo: n.hi | min(n.lo, 1)}, min(by-64, 64)
	}
	return uint128{n.hi >> by, n.hi<<(64-by) | n.lo>>by | min(n.lo<<(64-by), 1)}
}

// nearest returns n / 2^64, rounded half to even. It may wrap to zero.
func (n uint128) nearest() uint64 {
	_, up := bits.Add64(n.lo, 1<<63-1, n.hi&1)
	return n.hi + up
}

// round returns the extended nearest to n * 2^exp.
func (n uint128) round(exp int) extended {
	if n == (uint128{}) {
		return extended{}
	}
	shift := n.leadingZeros()
	x := extended{mant: n.shiftLeft(shift).nearest(), exp: exp + 64 - shift}
	if x.mant == 0 {
		x.mant, x.exp = 1<<63, x.exp+1
	}
	return x
}
