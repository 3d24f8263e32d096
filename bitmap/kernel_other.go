//go:build purego || !(amd64 || arm64)

package bitmap

func countChunk(b []byte) int64 { return countPlain(b) }

func spanChunk(b []byte, fill byte) int { return spanPlain(b, fill) }

func applyChunk(op Op, dst, x, y []byte) { applyPlain(op, dst, x, y) }
