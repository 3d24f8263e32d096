package hll

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// A kernel that strays outside its registers crashes here.
func TestKernelsStayInsideTheirMemory(t *testing.T) {
	page := os.Getpagesize()
	size := (denseLen + page - 1) / page * page
	pages, err := syscall.Mmap(-1, 0, size+2*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	require.NoError(t, err)
	defer syscall.Munmap(pages) //nolint:errcheck // nothing depends on it
	inner := pages[page : page+size]
	require.NoError(t, syscall.Mprotect(inner, syscall.PROT_READ|syscall.PROT_WRITE))

	eachKernel(t, func(t *testing.T) {
		for _, d := range []*dense{(*dense)(inner), (*dense)(inner[size-denseLen:])} {
			merge(d, d)
			got, _ := tallyOf(d)
			require.Equal(t, registers, got.count())
		}
		for n := range 200 {
			require.ErrorIs(t, sparse(inner[size-n:]).check(), ErrCorrupt)
		}
	})
}
