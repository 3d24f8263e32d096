// Package hll measures inred's HyperLogLog beside axiomhq/hyperloglog and
// segmentio/go-hll, all with 16,384 registers. go-hll takes hashes rather than
// elements, so it is given xxhash.
//
// Set GODEBUG=cpu.avx512f=off to measure inred's AVX2 kernels on a CPU that has
// AVX-512, and build with -tags purego for plain Go.
package hll
