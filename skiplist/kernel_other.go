//go:build !amd64 || purego

package skiplist

func (c *column) add(i, n, delta int) { c.addPlain(i, n, delta) }

// Go has no way to prefetch, and these are only hints.

func fetch(*int, int) {}

func fetchPivots([]string) {}
