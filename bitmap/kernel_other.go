//go:build purego || !(amd64 || arm64)

package bitmap

func count(b []byte) int64 { return countPlain(b) }

func span(b []byte, fill byte) int { return spanPlain(b, fill) }

func apply(op Op, dst, x, y []byte) { applyPlain(op, dst, x, y) }
