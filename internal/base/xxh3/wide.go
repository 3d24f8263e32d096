package xxh3

import "math/bits"

// Wide returns the two halves of the 128-bit hash of s, which must have at least
// four bytes.
func Wide(s string) (low, high uint64) {
	n := len(s)
	low = uint64(n) * prime64a
	absorb := func(a, b, key int) {
		low = (low + mix(s, a, key)) ^ (word(s, b) + word(s, b+8))
		high = (high + mix(s, b, key+16)) ^ (word(s, a) + word(s, a+8))
	}
	switch {
	case n <= 16:
		return shortWide(s)
	case n <= 128:
		for i := (n - 1) / 32; i >= 0; i-- {
			absorb(16*i, n-16*(i+1), 32*i)
		}
	case n <= 240:
		for i := range 4 {
			absorb(32*i, 32*i+16, 32*i)
		}
		low, high = avalanche(low), avalanche(high)
		for i := 4; i < n/32; i++ {
			absorb(32*i, 32*i+16, 32*(i-4)+3)
		}
		absorb(n-16, n-32, 103)
	default:
		lanes := long(s)
		return avalanche(low + merge(&lanes, 11)), avalanche(^(uint64(n) * prime64b) + merge(&lanes, 117))
	}
	return avalanche(low + high), -avalanche(low*prime64a + high*prime64d + uint64(n)*prime64b)
}

func shortWide(s string) (low, high uint64) {
	n := len(s)
	if n <= 8 {
		high, low = bits.Mul64((half(s, 0)|half(s, n-4)<<32)^word(secret, 16)^word(secret, 24), prime64a+uint64(n)<<2)
		high += low << 1
		low ^= high >> 3
		low = (low ^ low>>35) * primeMix
		return low ^ low>>28, avalanche(high)
	}
	last := word(s, n-8)
	high, low = bits.Mul64(word(s, 0)^last^word(secret, 32)^word(secret, 40), prime64a)
	last ^= word(secret, 48) ^ word(secret, 56)
	high += last + uint64(uint32(last))*(prime32b-1)
	carry, low := bits.Mul64((low+uint64(n-1)<<54)^bits.ReverseBytes64(high), prime64b)
	return avalanche(low), avalanche(carry + high*prime64b)
}
