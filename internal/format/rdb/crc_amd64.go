//go:build !purego

package rdb

import "golang.org/x/sys/cpu"

const stride = 64

// foldKeys carry the two halves of 16 bytes one stride forward. The exponents
// are one short because a product of reversed bits comes out shifted by one.
var foldKeys = [2]uint64{power(8*stride + 63), power(8*stride - 1)}

// power returns x to the n, modulo the polynomial.
func power(n int) uint64 {
	p := uint64(1) << 63
	for range n {
		p = p>>1 ^ jones*(p&1)
	}
	return p
}

// fold replaces state with 64 bytes that have the checksum of state followed by
// p, which is one or more whole strides.
//
//go:noescape
func fold(state *[stride]byte, p []byte, keys *[2]uint64)

// checksum goes a chunk at a time, because assembly cannot be preempted. The
// runtime can step in at each call of checksumChunk.
func checksum(crc uint64, p []byte) uint64 {
	const chunk = 256 << 10
	for ; len(p) > chunk; p = p[chunk:] {
		crc = checksumChunk(crc, p[:chunk])
	}
	return checksumChunk(crc, p)
}

//go:noinline
func checksumChunk(crc uint64, p []byte) uint64 {
	if len(p) >= 2*stride && cpu.X86.HasPCLMULQDQ {
		state, whole := [stride]byte(p), len(p)&^(stride-1)
		le.PutUint64(state[:], le.Uint64(p)^crc)
		fold(&state, p[stride:whole], &foldKeys)
		crc, p = checksumPlain(0, state[:]), p[whole:]
	}
	return checksumPlain(crc, p)
}
