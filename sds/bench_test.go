package sds_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/inred-go/inred/sds"
)

// BenchmarkAppend builds a string of n bytes, 16 at a time.
func BenchmarkAppend(b *testing.B) {
	const piece = "0123456789abcdef"
	for _, n := range []int{1 << 10, 1 << 20, 32 << 20} {
		b.Run(fmt.Sprintf("n=%d/impl=inred", n), func(b *testing.B) {
			for b.Loop() {
				var s sds.String
				for range n / len(piece) {
					_ = s.Append(piece)
				}
			}
		})
		b.Run(fmt.Sprintf("n=%d/impl=buffer", n), func(b *testing.B) {
			for b.Loop() {
				var s bytes.Buffer
				for range n / len(piece) {
					s.WriteString(piece)
				}
			}
		})
	}
}
