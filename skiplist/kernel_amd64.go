//go:build !purego

package skiplist

import "golang.org/x/sys/cpu"

// The kernels work on a whole column, because a loop over a part of it would
// end at a mispredicted branch.

var useAVX512 = cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW

func (c *column) below(v uint64) int {
	if useAVX512 {
		return belowAVX512(c, v)
	}
	return c.belowPlain(v)
}

func (c *column) insert(i, n int, v uint64) {
	if useAVX512 {
		insertAVX512(c, v)
	} else {
		c.insertPlain(i, n, v)
	}
}

func (c *column) delete(i, n int) {
	if useAVX512 {
		deleteAVX512(c, c[i])
	} else {
		c.deletePlain(i, n)
	}
}

func (c *column) add(i, n, delta int) {
	if cpu.X86.HasAVX2 {
		addAVX2(c, i, n, delta)
	} else {
		c.addPlain(i, n, delta)
	}
}

//go:noescape
func belowAVX512(c *column, v uint64) int

//go:noescape
func insertAVX512(c *column, v uint64)

//go:noescape
func deleteAVX512(c *column, v uint64)

//go:noescape
func addAVX2(c *column, i, n, delta int)
