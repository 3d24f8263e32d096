//go:build !amd64 || purego

package skiplist

func (c *column) add(i, n, delta int) { c.addPlain(i, n, delta) }
