//go:build !purego

package intset

import (
	"golang.org/x/sys/cpu"

	"github.com/inred-go/inred/internal/base/alloc"
)

// Assembly cannot be preempted, so one call takes this many members of each set.
const burst = 1 << 14

// mark is markPlain, 32 bytes of each set at a time.
func mark[T member](marks, a, b []T) []T {
	width := alloc.Sizeof[T]()
	for cpu.X86.HasAVX2 && min(len(a), len(b)) >= 32/width {
		x, y := a[:min(len(a), burst)], b[:min(len(b), burst)]
		i, j := markBurst(marks, x, y)
		marks, a, b = marks[i:], a[i:], b[j:]
	}
	return markPlain(marks, a, b)
}

// markBurst is not inlined, because its entry is where the runtime can step in.
//
//go:noinline
func markBurst[T member](marks, a, b []T) (i, j int) {
	switch alloc.Sizeof[T]() {
	case 2:
		return mark16(retype[int16](marks), retype[int16](a), retype[int16](b))
	case 4:
		return mark32(retype[int32](marks), retype[int32](a), retype[int32](b))
	}
	return mark64(retype[int64](marks), retype[int64](a), retype[int64](b))
}

// The kernels need a block of 32 bytes in each set. They stop when either has
// less left, and return how many members of each they have finished with.

//go:noescape
func mark16(marks, a, b []int16) (i, j int)

//go:noescape
func mark32(marks, a, b []int32) (i, j int)

//go:noescape
func mark64(marks, a, b []int64) (i, j int)
