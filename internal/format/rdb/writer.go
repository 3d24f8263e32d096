package rdb

import (
	"errors"
	"fmt"
	"io"
)

// ErrFieldTTLs means that a record needs [Header.FieldTTLs], which is not set.
var ErrFieldTTLs = errors.New("rdb: a hash has field deadlines, which the file's version cannot hold")

// Header is what a file says before its records.
type Header struct {
	// FieldTTLs allows hashes whose fields have deadlines. Such a file needs
	// Redis 7.4 or later, and Valkey refuses it.
	FieldTTLs bool
	// Keys, and Expiring among them, let a reader size its tables. They need
	// not be exact.
	Keys, Expiring int
}

func version(fieldTTLs bool) int {
	if fieldTTLs {
		return versionFieldTTLs
	}
	return versionPlain
}

// Writer writes a file with one database, number 0. It buffers, and after an
// error it writes nothing more.
type Writer struct {
	dst       io.Writer
	buf       []byte
	crc       uint64
	written   int64
	fieldTTLs bool
	err       error
}

// NewWriter starts a file, which is complete after [Writer.Close].
func NewWriter(dst io.Writer, h Header) *Writer {
	buf := fmt.Appendf(make([]byte, 0, 2*bufferSize), "REDIS%04d", version(h.FieldTTLs))
	buf = appendCount(appendCount(append(buf, opSelect, 0, opResize), h.Keys), h.Expiring)
	return &Writer{dst: dst, buf: buf, fieldTTLs: h.FieldTTLs}
}

// Write adds a record.
func (w *Writer) Write(rec *Record) error {
	if w.err == nil && !w.fieldTTLs && rec.HasFieldTTLs() {
		w.err = ErrFieldTTLs
	}
	if w.buf = appendRecord(w.buf, rec); len(w.buf) >= bufferSize {
		w.flush()
	}
	return w.err
}

// Offset returns the size of the file so far.
func (w *Writer) Offset() int64 { return w.written + int64(len(w.buf)) }

// Close ends the file. It does not close the destination.
func (w *Writer) Close() error {
	w.buf = append(w.buf, opEnd)
	w.buf = le.AppendUint64(w.buf, checksum(w.crc, w.buf))
	w.flush()
	return w.err
}

func (w *Writer) flush() {
	if w.err == nil {
		w.crc = checksum(w.crc, w.buf)
		var n int
		n, w.err = w.dst.Write(w.buf)
		w.written += int64(n)
	}
	w.buf = w.buf[:0]
}
