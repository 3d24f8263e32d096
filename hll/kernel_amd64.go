//go:build !purego

package hll

import "golang.org/x/sys/cpu"

// Only tests change these.
var (
	useAVX2   = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2
	useAVX512 = useAVX2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VBMI && cpu.X86.HasAVX512VNNI
)

// spread holds the byte indexes that widen each three bytes of registers a to
// d into two 16-bit halves, ....bbbbbbaaaaaa and ddddddcccccc...., so that no
// register crosses a half. Row 0 takes the first 48 bytes of a vector and row 1
// the last 48, which keeps the final load inside the array.
//
//nolint:unused // read by assembly
var spread = func() (s [2][64]byte) {
	for i := range 64 {
		s[0][i] = byte(i/4*3 + (i%4+1)/2)
		s[1][i] = s[0][i] + 16
	}
	return s
}()

// gather holds the byte indexes that pack four vectors, in which every fourth
// byte is spare, into three. Row i picks from vectors i and i+1.
//
//nolint:unused // read by assembly
var gather = func() (g [3][64]byte) {
	for i := range 3 * 64 {
		g[i/64][i%64] = byte(i/3*4 + i%3 - i/64*64)
	}
	return g
}()

func tallyOf(d *dense) (tally, bool) {
	switch {
	case useAVX512:
		return tallyAVX512(d)
	case useAVX2:
		return tallyAVX2(d)
	}
	return tallyPlain(d)
}

func merge(dst, src *dense) {
	switch {
	case useAVX512:
		mergeAVX512(dst, src)
	case useAVX2:
		mergeAVX2(dst, src)
	default:
		mergePlain(dst, src)
	}
}

func skip(s sparse, limit int) (at, passed int) {
	if useAVX512 {
		return skipAVX512(s, limit)
	}
	if useAVX2 && len(s) >= 32 {
		at, passed = skipAVX2(s, limit)
	}
	bytes, more := skipPlain(s[at:], limit-passed)
	return at + bytes, passed + more
}

//go:noescape
func tallyAVX512(d *dense) (t tally, ok bool)

//go:noescape
func tallyAVX2(d *dense) (t tally, ok bool)

//go:noescape
func mergeAVX512(dst, src *dense)

//go:noescape
func mergeAVX2(dst, src *dense)

// skipAVX512 goes on inside the last word, up to the very run.
//
//go:noescape
func skipAVX512(s sparse, limit int) (at, passed int)

//go:noescape
func skipAVX2(s sparse, limit int) (at, passed int)
