//go:build !purego && (amd64 || arm64)

package hll

// planes holds weights one byte at a time, which is what vector lookups give.
// The first four planes are the bytes of the sum, and the last counts the empty
// registers. Ranks below 16 appear only in planes 2 to 4, the rest in 0 and 1.
//
//nolint:unused // read by assembly
var planes = func() (p [5][64]byte) {
	for rank, w := range weights {
		for i, shift := range [...]int{0, 8, 16, 24, countShift} {
			p[i][rank] = byte(w >> shift)
		}
	}
	return p
}()
