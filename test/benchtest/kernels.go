package benchtest

import "testing"

// EachKernel runs f with each set of amd64 kernels that this processor has, by
// setting the two switches of the package under test.
func EachKernel(t *testing.T, useAVX2, useAVX512 *bool, f func(*testing.T)) {
	has2, has512 := *useAVX2, *useAVX512
	defer func() { *useAVX2, *useAVX512 = has2, has512 }()
	for _, name := range []string{"plain", "avx2", "avx512"} {
		t.Run(name, func(t *testing.T) {
			*useAVX2, *useAVX512 = name == "avx2", name == "avx512"
			if *useAVX2 && !has2 || *useAVX512 && !has512 {
				t.Skip("not on this processor")
			}
			f(t)
		})
	}
}
