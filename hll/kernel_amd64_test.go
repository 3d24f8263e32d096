//go:build !purego

package hll

import "testing"

// eachKernel runs f with each set of kernels that this CPU has.
func eachKernel(t *testing.T, f func(*testing.T)) {
	has2, has512 := useAVX2, useAVX512
	defer func() { useAVX2, useAVX512 = has2, has512 }()
	for _, name := range []string{"plain", "avx2", "avx512"} {
		t.Run(name, func(t *testing.T) {
			useAVX2, useAVX512 = name == "avx2", name == "avx512"
			if useAVX2 && !has2 || useAVX512 && !has512 {
				t.Skip("not on this CPU")
			}
			f(t)
		})
	}
}
