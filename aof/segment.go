package aof

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
)

const (
	markStart = "#SUM:"
	labelLen  = len(markStart + "12345678:")
	sumLen    = len("12345678\r\n")
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A seal is what it takes to write a file's next mark.
type seal struct {
	label string // each mark up to its sum; empty before the first
	sum   uint32 // of the whole file
}

func (s *seal) cover(b []byte) { s.sum = crc32.Update(s.sum, castagnoli, b) }

// mark appends a mark to the bytes that come next in the file.
func (s *seal) mark(b []byte) []byte {
	b = append(b, s.label...)
	s.cover(b)
	b = fmt.Appendf(b, "%08x\r\n", s.sum)
	s.cover(b[len(b)-sumLen:])
	return b
}

// A segment is a file of commands that is open for appending.
type segment struct {
	file
	seal
}

// append writes whole calls and a mark, for which it may use their spare
// capacity. It returns how much the file grew.
func (s *segment) append(commands []byte) (int, error) {
	if len(commands) == 0 {
		return 0, nil
	}
	if s.label == "" {
		s.label = fmt.Sprintf("%s%08x:", markStart, rand.Uint32())
		first := s.mark(nil)
		return s.Write(append(first, s.mark(commands)...))
	}
	return s.Write(s.mark(commands))
}
