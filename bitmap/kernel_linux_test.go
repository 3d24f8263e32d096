package bitmap

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// A kernel that reads outside its slice, or a reader that writes, crashes here.
func TestReadersStayInsideReadOnlyMemory(t *testing.T) {
	size := os.Getpagesize()
	pages, err := syscall.Mmap(-1, 0, 3*size, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	require.NoError(t, err)
	defer syscall.Munmap(pages) //nolint:errcheck // nothing depends on it
	page := Bitmap(pages[size : 2*size])
	require.NoError(t, syscall.Mprotect(page, syscall.PROT_READ))

	eachKernel(t, func(t *testing.T) {
		dst := make(Bitmap, longest)
		for n := range longest {
			for _, b := range []Bitmap{page[:n], page[size-n:]} {
				last, err := Signed(64, max(b.Len()-1, 0))
				require.NoError(t, err)
				dst, err = Combine(dst, Or, b, b)
				require.NoError(t, err)
				require.Zero(t, b.Count()+dst.Count()+b.Field(last))
				require.EqualValues(t, -1, b.Next(true, 0))
			}
		}
	})
}
