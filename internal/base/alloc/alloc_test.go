package alloc

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	bytesSink   []byte
	pointerSink []*int
)

// Growing a slice reveals the size class, as its capacity.
func TestSizesMatchTheRuntime(t *testing.T) {
	for n := 1; n < 100_000; n += 1 + n/200 {
		bytesSink = slices.Grow([]byte(nil), n)
		require.Equal(t, cap(bytesSink), Bytes(n), "%d bytes", n)

		pointerSink = slices.Grow([]*int(nil), n)
		usable := cap(pointerSink) * Word
		require.Contains(t, []int{usable, usable + header}, Pointers(n*Word), "%d pointers", n)
	}
}
