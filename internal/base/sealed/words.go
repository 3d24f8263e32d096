package sealed

// AppendWords appends what [Reader.Words] reads.
func AppendWords(b []byte, words []uint64) []byte {
	for _, w := range words {
		b = le.AppendUint64(b, w)
	}
	return b
}

// Words reads n numbers of 8 bytes. It allocates only if they are all there.
func (r *Reader) Words(n int) []uint64 {
	b := r.Bytes(8 * uint64(n))
	words := make([]uint64, len(b)/8)
	for i := range words {
		words[i] = le.Uint64(b[8*i:])
	}
	return words
}
