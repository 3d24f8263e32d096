package sds_test

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/base/nocopy"
	"github.com/inred-go/inred/sds"
	"github.com/inred-go/inred/test/benchtest"
)

func BenchmarkOps(b *testing.B) { ops.Run(b) }

func TestOps(t *testing.T) { require.NoError(t, ops.Check()) }

type step = benchtest.Step

const piece = "0123456789abcdef"

// Results go here, so that they reach the heap on both sides.
var (
	keptBytes  []byte
	keptText   string
	keptString sds.String
)

// row gives setup a String and a slice that hold the same n bytes.
func row(op string, setup func(s *sds.String, b []byte) (inred, plain step)) benchtest.Row {
	return benchtest.Row{Op: op, Setup: func(n int) (step, step) {
		text := strings.Repeat(piece, n/len(piece))
		s, _ := sds.New(text)
		return setup(s, []byte(text))
	}}
}

// build writes n bytes to an empty String and to an empty bytes.Buffer.
func build(op string, inred func(*sds.String, int), plain func(*bytes.Buffer, int)) benchtest.Row {
	return benchtest.Row{Op: op, Setup: func(n int) (step, step) {
		var s sds.String
		var b bytes.Buffer
		return func(int) int { s.Clear(); inred(&s, n); return s.Len() },
			func(int) int { b = bytes.Buffer{}; plain(&b, n); return b.Len() }
	}}
}

func bufferStrings(b *bytes.Buffer, n int) {
	for range n / len(piece) {
		b.WriteString(piece)
	}
}

var pieceBytes = []byte(piece)

var ops = benchtest.Table{
	Package: "sds",
	Forms:   formRows,
	Types:   []any{new(sds.String)},
	Exempt:  []string{"Len", "Cap", "Size", "SizeAfter", "Bytes", "Clear"},
	Sizes:   []int{64, 4096, 4 << 20},
	Rows: []benchtest.Row{
		build("Append", func(s *sds.String, n int) {
			for range n / len(piece) {
				_ = s.Append(piece)
			}
		}, bufferStrings),
		build("WriteString", func(s *sds.String, n int) {
			for range n / len(piece) {
				_, _ = s.WriteString(piece)
			}
		}, bufferStrings),
		build("Write", func(s *sds.String, n int) {
			for range n / len(piece) {
				_, _ = s.Write(pieceBytes)
			}
		}, func(b *bytes.Buffer, n int) {
			for range n / len(piece) {
				b.Write(pieceBytes)
			}
		}),
		build("WriteByte", func(s *sds.String, n int) {
			for i := range n {
				_ = s.WriteByte(byte(i))
			}
		}, func(b *bytes.Buffer, n int) {
			for i := range n {
				b.WriteByte(byte(i))
			}
		}),
		row("New", func(_ *sds.String, b []byte) (step, step) {
			text := string(b)
			return func(int) int { s, _ := sds.New(text); keptString = nocopy.Move(s); return keptString.Len() },
				func(int) int { keptBytes = []byte(text); return len(keptBytes) }
		}),
		row("Clone", func(s *sds.String, b []byte) (step, step) {
			return func(int) int { keptString = *s.Clone(); return keptString.Len() },
				func(int) int { keptBytes = bytes.Clone(b); return len(keptBytes) }
		}),
		row("String", func(s *sds.String, b []byte) (step, step) {
			return func(int) int { keptText = s.String(); return len(keptText) },
				func(int) int { keptText = string(b); return len(keptText) }
		}),
		row("MarshalBinary", func(s *sds.String, b []byte) (step, step) {
			return func(int) int { keptBytes, _ = s.MarshalBinary(); return len(keptBytes) },
				func(int) int { keptBytes = bytes.Clone(b); return len(keptBytes) }
		}),
		row("AppendBinary", func(s *sds.String, b []byte) (step, step) {
			dst := bytes.Clone(b)
			return func(int) int { dst, _ = s.AppendBinary(dst[:0]); return len(dst) },
				func(int) int { dst = append(dst[:0], b...); return len(dst) }
		}),
		row("UnmarshalBinary", func(s *sds.String, b []byte) (step, step) {
			return func(int) int { _ = s.UnmarshalBinary(b); return s.Len() },
				func(int) int { keptBytes = bytes.Clone(b); return len(keptBytes) }
		}),
		row("All", func(s *sds.String, b []byte) (step, step) {
			return func(int) (sum int) {
					for _, c := range s.All() {
						sum += int(c)
					}
					return sum
				}, func(int) (sum int) {
					for _, c := range b {
						sum += int(c)
					}
					return sum
				}
		}),
		row("Range", func(s *sds.String, b []byte) (step, step) {
			return func(i int) int { return len(s.Range(int64(i%32), -2)) },
				func(i int) int { return len(b[min(i%32, len(b)-1) : len(b)-1]) }
		}),
		row("SetRange", func(s *sds.String, b []byte) (step, step) {
			return func(i int) int { _ = s.SetRange(int64(benchtest.Pick(i, len(b)-16)), keptPiece); return 16 },
				func(i int) int { return copy(b[benchtest.Pick(i, len(b)-16):], keptPiece) }
		}),
		row("WriteAt", func(s *sds.String, b []byte) (step, step) {
			return func(i int) int { n, _ := s.WriteAt(pieceBytes, int64(benchtest.Pick(i, len(b)-16))); return n },
				func(i int) int { return copy(b[benchtest.Pick(i, len(b)-16):], pieceBytes) }
		}),
		row("WriteTo", func(s *sds.String, b []byte) (step, step) {
			return func(int) int { n, _ := s.WriteTo(io.Discard); return int(n) },
				func(int) int { n, _ := io.Discard.Write(b); return n }
		}),
		row("Resize", func(s *sds.String, b []byte) (step, step) {
			n := len(b)
			return func(int) int { _, _ = s.Resize(n/2), s.Resize(n); return s.Len() },
				func(int) int { b = append(b[:n/2], make([]byte, n/2)...); return len(b) }
		}),
		row("Grow+Clip", func(s *sds.String, b []byte) (step, step) {
			return func(int) int { _ = s.Grow(s.Len()); s.Clip(); return s.Len() },
				func(int) int { b = bytes.Clone(slices.Grow(b, len(b))); return len(b) }
		}),
		row("Keep+Append", func(s *sds.String, b []byte) (step, step) {
			return func(int) int { s.Keep(16, -1); _ = s.Append(piece); return s.Len() },
				func(int) int { b = append(slices.Delete(b, 0, 16), piece...); return len(b) }
		}),
		row("Trim+Append", func(s *sds.String, b []byte) (step, step) {
			_, b = s.Grow(8), slices.Grow(b, 8)
			return func(int) int { _ = s.Append(" \t \r\n"); s.Trim(" \t\r\n"); return s.Len() },
				func(int) int { b = bytes.Trim(append(b, " \t \r\n"...), " \t\r\n"); return len(b) }
		}),
	},
}

// keptPiece is piece at a length that the compiler does not know.
var keptPiece = piece

var formRows = benchtest.Forms("", false, func(n int) (*sds.String, string) {
	text := strings.Repeat(piece, n)
	s, _ := sds.New(text)
	return s, text
})
