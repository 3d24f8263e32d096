//go:build purego || !(amd64 || arm64)

package hll

func tallyOf(d *dense) (tally, bool) { return tallyPlain(d) }

func merge(dst, src *dense) { mergePlain(dst, src) }

func skip(s sparse, limit int) (at, passed int) { return skipPlain(s, limit) }
