package stream

import "unsafe"

// A buffer is a byte slice in two words, which saves a fifth of the index of
// blocks. It is sound because only bufferOf makes one, from a real slice, and
// no block comes near 4 GiB.
type buffer struct {
	start    *byte
	len, cap uint32
}

func bufferOf(b []byte) buffer { return buffer{unsafe.SliceData(b), uint32(len(b)), uint32(cap(b))} }

func (b buffer) bytes() []byte { return unsafe.Slice(b.start, b.cap)[:b.len] }
