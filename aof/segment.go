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

// appendMark appends the mark that comes next in the file. The first picks the label.
func (s *seal) appendMark(b []byte) []byte {
	if s.label == "" {
		s.label = fmt.Sprintf("%s%08x:", markStart, rand.Uint32())
	}
	b = append(b, s.label...)
	s.cover(b[len(b)-labelLen:])
	b = fmt.Appendf(b, "%08x\r\n", s.sum)
	s.cover(b[len(b)-sumLen:])
	return b
}

// A tip is the end of a file of commands, counting what is yet to be written.
type tip struct {
	seal
	seq   int64  // the file's number in the manifest
	size  int64  // in bytes
	prior uint32 // the sum of the file before it
}

// A segment is a file of commands that is open for appending, and its tip when it was opened.
type segment struct {
	file
	tip
}
