package sealed

import "encoding/binary"

// Failed reports whether there is a fault.
func (r *Reader) Failed() bool { return r.fault != nil }

// Uvarint reads what binary.AppendUvarint wrote.
func (r *Reader) Uvarint() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.Fail("a number is cut short or too long")
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

// Varint reads what binary.AppendVarint wrote.
func (r *Reader) Varint() int64 {
	n := r.Uvarint()
	return int64(n>>1) ^ -int64(n&1)
}

// AppendBlob appends the length of data as a uvarint, and then data.
func AppendBlob(b, data []byte) []byte {
	return append(binary.AppendUvarint(b, uint64(len(data))), data...)
}

// Blob returns a view of the data that AppendBlob wrote.
func (r *Reader) Blob() []byte { return r.Bytes(r.Uvarint()) }
