//go:build !purego

package bitmap

import (
	"testing"

	"github.com/inred-go/inred/test/benchtest"
)

func eachKernel(t *testing.T, f func(*testing.T)) { benchtest.EachKernel(t, &useAVX2, &useAVX512, f) }
