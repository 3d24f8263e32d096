//go:build purego || !amd64

package hll

import "testing"

// eachKernel runs f with the one set of kernels that this build has.
func eachKernel(t *testing.T, f func(*testing.T)) { f(t) }
