package rdb

import (
	"errors"
	"fmt"
	"io"
	"time"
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
	// Libraries are the sources of libraries of functions.
	Libraries []string
}

func version(fieldTTLs bool) int {
	if fieldTTLs {
		return versionFieldTTLs
	}
	return versionPlain
}

// Writer writes a file, which starts in database 0. It buffers, and after an
// error it writes nothing more.
type Writer struct {
	dst       io.Writer
	out       Encoder
	crc       uint64
	written   int64
	fieldTTLs bool
	err       error
}

// NewWriter starts a file, which is complete after [Writer.Close].
func NewWriter(dst io.Writer, h Header) *Writer {
	buf := fmt.Appendf(make([]byte, 0, 2*bufferSize), "REDIS%04d", version(h.FieldTTLs))
	buf = appendLibraries(buf, h.Libraries)
	buf = appendCount(appendCount(append(buf, opSelect, 0, opResize), h.Keys), h.Expiring)
	return &Writer{dst: dst, out: Encoder{buf: buf}, fieldTTLs: h.FieldTTLs}
}

// Select starts another database, with about so many keys.
func (w *Writer) Select(db, keys, expiring int) {
	buf := appendCount(append(w.out.buf, opSelect), db)
	w.out.buf = appendCount(appendCount(append(buf, opResize), keys), expiring)
}

// Write adds a record. If its Object fails to encode, the record is left out
// and the file stays sound.
func (w *Writer) Write(rec *Record) error {
	e := w.Begin(rec)
	if err := rec.Encode(e); err != nil {
		e.buf = e.buf[:e.start]
		return err
	}
	return w.Flush()
}

// Begin starts a record without its Value, which the caller then encodes.
func (w *Writer) Begin(rec *Record) *Encoder {
	e := &w.out
	e.start, e.typ, e.key, e.deadline = len(e.buf), TypeString, rec.Key, rec.Deadline
	if rec.Deadline != 0 {
		e.buf = le.AppendUint64(append(e.buf, opDeadline), uint64(rec.Deadline))
	}
	if rec.HasIdle {
		e.buf = appendLength(append(e.buf, opIdle), uint64(max(rec.Idle/time.Second, 0)))
	}
	if rec.HasFreq {
		e.buf = append(e.buf, opFreq, rec.Freq)
	}
	e.typeAt = len(e.buf)
	e.buf = appendString(append(e.buf, byte(TypeString)), rec.Key)
	return e
}

// Flush writes out the buffer if it is full. After Begin, call it at the end of
// the value, and between the steps of a long one.
func (w *Writer) Flush() error {
	if w.err == nil && !w.fieldTTLs && w.out.typ == TypeHashTTL {
		w.err = ErrFieldTTLs
	}
	if len(w.out.buf) >= bufferSize {
		w.drain()
	}
	return w.err
}

// Offset returns the size of the file so far.
func (w *Writer) Offset() int64 { return w.written + int64(len(w.out.buf)) }

// Close ends the file. It does not close the destination.
func (w *Writer) Close() error {
	w.out.buf = append(w.out.buf, opEnd)
	w.out.buf = le.AppendUint64(w.out.buf, checksum(w.crc, w.out.buf))
	w.drain()
	return w.err
}

func (w *Writer) drain() {
	if w.err == nil {
		w.crc = checksum(w.crc, w.out.buf)
		var n int
		n, w.err = w.dst.Write(w.out.buf)
		w.written += int64(n)
	}
	w.out.buf = w.out.buf[:0]
}
