//go:build !purego

package hll

func skip(s sparse, limit int) (at, passed int) { return skipPlain(s, limit) }

// Every arm64 CPU has NEON, so these two are the kernels themselves.

//go:noescape
func tallyOf(d *dense) (t tally, ok bool)

//go:noescape
func merge(dst, src *dense)
