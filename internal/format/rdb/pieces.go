package rdb

// Raw writes bytes with no length before them. After a [Encoder.Count] they are
// a piece of a long string.
func (e *Encoder) Raw(b []byte) { e.buf = append(e.buf, b...) }

// BeginExtension is [Encoder.Extension] for size bytes that [Encoder.Raw] then
// writes in pieces.
func (e *Encoder) BeginExtension(x Extension, size int) {
	head := le.AppendUint64(append(make([]byte, 0, 64), byte(x)), uint64(e.deadline))
	head = appendString(head, e.key)
	e.typ, e.buf = TypeExtension, appendString(append(e.buf[:e.start], opAux), auxExtension)
	e.Count(len(head) + size)
	e.Raw(head)
}
