//go:build !purego

package skiplist

import "golang.org/x/sys/cpu"

// add adds delta to the values from i up to n.
func (c *column) add(i, n, delta int) {
	if cpu.X86.HasAVX2 {
		addAVX2(c, i, n, delta)
	} else {
		c.addPlain(i, n, delta)
	}
}

//go:noescape
func addAVX2(c *column, i, n, delta int)
