package rdb

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/object"
)

// Options shape the reading of a file.
type Options struct {
	// Limits decide the encoding of each object.
	Limits object.Limits
	// DB is the database to read. A key in any other is unsupported content.
	DB int
	// Skip, unless nil, is given each [ErrUnsupported] that can be read past,
	// and reading goes on.
	Skip func(error)
	// Size is the length of the file if known, for [Reader.KeysHint].
	Size int64
	// Raw leaves compact collections unchecked, for [Record.Decode] to finish on
	// any goroutine.
	Raw bool
}

// Reader reads the records of a file, one at a time.
type Reader struct {
	decoder
	options Options
	version int
	db      uint64
	keys    uint64
	record  Record
	keyed   bool // record.Key names what is being read
	done    error
}

// NewReader returns a Reader for src, which it buffers and may read past the
// end of the file.
func NewReader(src io.Reader, o Options) *Reader {
	r := &Reader{options: o}
	if r.src, r.limits = src, o.Limits; o.Skip != nil {
		r.skip = func(err error) { o.Skip(r.locate(err)) }
	}
	return r
}

// Next returns the next record, or [io.EOF] at the end of a file whose checksum
// is right. So trust no record until then. The record and its strings are valid
// until the next call; its Object is the caller's.
//
// As in Redis, empty collections are left out. A key that comes twice is for
// the caller to refuse.
func (r *Reader) Next() (*Record, error) {
	if r.version == 0 && r.done == nil {
		r.header()
	}
	for r.done == nil {
		r.record, r.keyed, r.kept = Record{}, false, r.kept[:0]
		found := r.step()
		if r.err != nil {
			r.done = r.locate(r.err)
		} else if found {
			return &r.record, nil
		}
	}
	return nil, r.done
}

// Offset returns the number of bytes consumed: after [io.EOF], the file's length.
func (r *Reader) Offset() int64 { return r.offset() }

// KeysHint returns how many keys the database claims to have, or zero. Call it
// after the first record. It is cut to what [Options.Size], or else the bytes
// read so far, could hold, so it is safe to allocate by.
func (r *Reader) KeysHint() int {
	const smallestRecord = 4
	size := max(r.options.Size, r.before+int64(len(r.buf)))
	return int(min(r.keys, uint64(size/smallestRecord), math.MaxInt32))
}

func (r *Reader) locate(err error) error {
	if r.keyed {
		return locateKey(err, r.record.Key, r.offset())
	}
	return fmt.Errorf("%w (near byte %d)", err, r.offset())
}

func locateKey(err error, key string, offset int64) error {
	return fmt.Errorf("%w (key %.100q, near byte %d)", err, key, offset)
}

func (r *Reader) header() {
	const size = 9
	r.valkey = r.accept([]byte("VALKEY"))
	if !r.valkey && !r.accept([]byte("REDIS")) && r.fill(size) {
		r.corrupt("not an RDB file")
	}
	n, err := strconv.ParseUint(string(r.take(size-int(r.offset()))), 10, 16)
	r.version = int(n)
	switch {
	case err != nil || n == 0:
		r.corrupt("malformed version")
	case r.valkey && n != versionValkey, !r.valkey && n > versionNewest:
		r.fail(unsupported(fmt.Sprint("version ", n)))
	}
}

// step reads up to the end of a key or of the file, and reports whether that
// gave a record to return.
func (r *Reader) step() bool {
	rec := &r.record
	for r.err == nil {
		switch op := r.byte(); op {
		case opDeadline:
			rec.Deadline = deadline(r.int64())
		case opDeadlineSecs:
			rec.Deadline = deadline(1000 * int64(int32(le.Uint32(r.fixed(4)))))
		case opIdle:
			rec.Idle, rec.HasIdle = time.Duration(min(r.length(), math.MaxUint32))*time.Second, true
		case opFreq:
			rec.Freq, rec.HasFreq = r.byte(), true
		case opAux:
			if r.text() == auxExtension {
				return r.extensionKey()
			}
			r.blob()
		case opEnd:
			r.trailer()
			return false
		default:
			if op < opKeyMeta {
				return r.key(op)
			}
			r.directive(op)
		}
	}
	return false
}

// deadline keeps zero free to mean none, which in a file is -1.
func deadline(ms int64) int64 {
	if ms == -1 {
		return 0
	}
	return object.DeadlineAt(ms)
}

func (r *Reader) directive(op byte) {
	switch op {
	case opSelect:
		r.db = r.length()
	case opResize:
		if keys := r.length(); r.db == uint64(r.options.DB) {
			r.keys = keys
		}
		r.length()
	case opSlotInfo:
		r.skipLengths(3)
	case opModuleAux:
		r.skipModule("global data")
	case opFunction:
		r.blob()
		r.foreign("a function library")
	case opFunctionDraft:
		r.fail(unsupported("a function from a release candidate of Redis 7.0"))
	case opKeyMeta:
		if r.valkey {
			r.skipSlotImport()
		} else {
			r.skipKeyMeta()
		}
	}
}

func (r *Reader) key(kind byte) bool {
	rec := &r.record
	rec.Key = r.keep(r.text())
	r.keyed = r.err == nil
	switch {
	case kind == typeString:
		rec.Data = r.text()
	case r.options.Raw && isWhole(kind) && r.db == uint64(r.options.DB):
		rec.Data = view.String(r.blob())
		rec.raw, rec.end = kind, r.offset()
	default:
		if rec.Object = r.object(kind); r.err != nil || rec.Object == nil || object.Vanishes(rec.Object) {
			return false
		}
	}
	return r.wanted()
}

func (r *Reader) extensionKey() bool {
	r.extension(&r.record)
	if r.keyed = r.err == nil; !r.record.Extension.known() {
		r.foreign(fmt.Sprint("extension ", r.record.Extension))
		return false
	}
	return r.wanted()
}

func (r *Reader) wanted() bool {
	if r.db == uint64(r.options.DB) {
		return true
	}
	r.foreign(fmt.Sprint("a key in database ", r.db))
	return false
}

func (r *Reader) trailer() {
	if r.version >= versionChecksum {
		// Zero is what Redis writes when checksums are turned off.
		if sum, stored := r.sum(), uint64(r.int64()); stored != 0 && stored != sum {
			r.corrupt("wrong checksum")
		}
	}
	r.done = io.EOF
}
