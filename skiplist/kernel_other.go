//go:build !amd64 || purego

package skiplist

func (c *column) add(i, n, delta int) { c.addPlain(i, n, delta) }

func (c *column) below(v uint64) int { return c.belowPlain(v) }

func (c *column) insert(i, n int, v uint64) { c.insertPlain(i, n, v) }

func (c *column) delete(i, n int) { c.deletePlain(i, n) }
