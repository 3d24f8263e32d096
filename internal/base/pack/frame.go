package pack

// A listpack is a header, a run of entries and an end byte.
const (
	HeaderLen = 6
	EndByte   = 0xff
	// FrameLen is the size of an empty listpack.
	FrameLen = HeaderLen + 1
	// ManyEntries in a header stands for that count or any higher one.
	ManyEntries = 1<<16 - 1
)

// Frame writes the header and the end byte of b, which holds count entries.
func Frame(b []byte, count int) {
	le.PutUint32(b, uint32(len(b)))
	le.PutUint16(b[4:], uint16(min(count, ManyEntries)))
	b[len(b)-1] = EndByte
}
