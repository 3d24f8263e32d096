package rdb

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/base/view"
)

// Options shape the reading of a file.
type Options struct {
	// Decode reads each value that is not a string.
	Decode DecodeFunc
	// DB is the database to read. A key in any other is unsupported content.
	DB int
	// Databases, if set, takes the place of DB: all those below it are read.
	Databases int
	// Skip, unless nil, is given each [ErrUnsupported] that can be read past,
	// and reading goes on.
	Skip func(error)
	// Library, unless nil, is given the source of each library of functions.
	// Otherwise those are unsupported content.
	Library func(code string)
	// Index, unless nil, is given the definition of each index.
	Index func(Index)
	// Size is the length of the file if known, for [Reader.KeysHint].
	Size int64
	// Raw leaves compact collections unchecked, for [Record.Decode] to finish on
	// any goroutine.
	Raw bool

	// Keep, unless nil, says which keys of the database to read.
	Keep func(key string) bool
	// Lacks, unless nil, takes the place of Skip. It is told of each key that would be
	// read but for its type, and other unsupported content is passed over.
	Lacks func(key string, why error)
	// Aux, unless nil, is given each auxiliary field.
	Aux func(name, value string)
}

// Reader reads the records of a file, one at a time.
type Reader struct {
	in      Decoder
	body    Decoder // of an extension
	options Options
	version int
	db      uint64
	keys    uint64
	record  Record
	keyed   bool  // record.Key names what is being read
	lack    error // the last unsupported content, for Options.Lacks
	done    error
}

// NewReader returns a Reader for src, which it buffers and may read past the
// end of the file.
func NewReader(src io.Reader, o Options) *Reader {
	r := &Reader{options: o}
	r.in.src = src
	if o.Lacks != nil {
		r.in.skip = func(err error) { r.lack = err }
	} else if o.Skip != nil {
		r.in.skip = func(err error) { o.Skip(r.locate(err)) }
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
		r.record, r.keyed = Record{}, false
		r.in.kept.Reset()
		found := r.step()
		if r.in.err != nil {
			r.done = r.locate(r.in.err)
		} else if found {
			return &r.record, nil
		}
	}
	return nil, r.done
}

// Offset returns the number of bytes consumed: after [io.EOF], the file's length.
func (r *Reader) Offset() int64 { return r.in.offset() }

// DB returns the database of the last record.
func (r *Reader) DB() int { return int(r.db) }

func (r *Reader) reads() bool {
	return r.db == uint64(r.options.DB) || r.db < uint64(r.options.Databases)
}

// KeysHint returns how many keys the database claims to have, or zero. Call it
// after the first record. It is cut to what [Options.Size], or else the bytes
// read so far, could hold, so it is safe to allocate by.
func (r *Reader) KeysHint() int {
	const smallestRecord = 4
	size := max(r.options.Size, r.in.before+int64(len(r.in.buf)))
	return int(min(r.keys, uint64(size/smallestRecord), math.MaxInt32))
}

func (r *Reader) locate(err error) error {
	if r.keyed {
		return locateKey(err, r.record.Key, r.in.offset())
	}
	return fmt.Errorf("%w (near byte %d)", err, r.in.offset())
}

func locateKey(err error, key string, offset int64) error {
	return fmt.Errorf("%w (key %.100q, near byte %d)", err, key, offset)
}

func (r *Reader) header() {
	const size = 9
	r.in.valkey = r.in.Accept([]byte("VALKEY"))
	if !r.in.valkey && !r.in.Accept([]byte("REDIS")) && r.in.fill(size) {
		r.in.Corrupt("not an RDB file")
	}
	n, err := strconv.ParseUint(string(r.in.Take(size-int(r.in.offset()))), 10, 16)
	r.version = int(n)
	switch {
	case err != nil || n == 0:
		r.in.Corrupt("malformed version")
	case r.in.valkey && n != versionValkey, !r.in.valkey && n > versionNewest:
		r.in.fail(unsupported(fmt.Sprint("version ", n)))
	}
}

// step reads up to the end of a key or of the file, and reports whether that
// gave a record to return.
func (r *Reader) step() bool {
	rec := &r.record
	for r.in.err == nil {
		switch op := r.in.Byte(); op {
		case opDeadline:
			rec.Deadline = deadlineOf(r.in.Int64())
		case opDeadlineSecs:
			rec.Deadline = deadlineOf(1000 * int64(int32(le.Uint32(r.in.Fixed(4)))))
		case opIdle:
			rec.Idle, rec.HasIdle = time.Duration(min(r.in.Length(), math.MaxUint32))*time.Second, true
		case opFreq:
			rec.Freq, rec.HasFreq = r.in.Byte(), true
		case opAux:
			switch name := r.in.Text(); name {
			case auxExtension:
				return r.extensionKey()
			case auxIndex:
				r.index()
			default:
				r.aux(name)
			}
		case opEnd:
			r.trailer()
			return false
		default:
			if op < opKeyMeta {
				return r.key(Type(op))
			}
			r.directive(op)
		}
	}
	return false
}

func (r *Reader) aux(name string) {
	if r.options.Aux == nil {
		r.in.Blob()
		return
	}
	name = strings.Clone(name) // the next read ends the view
	r.options.Aux(name, string(r.in.Blob()))
}

// deadlineOf keeps zero free to mean none, which in a file is -1.
func deadlineOf(ms int64) int64 {
	if ms == -1 {
		return 0
	}
	return number.Deadline(ms)
}

func (r *Reader) directive(op byte) {
	switch op {
	case opSelect:
		r.db = r.in.Length()
	case opResize:
		if keys := r.in.Length(); r.reads() {
			r.keys = keys
		}
		r.in.Length()
	case opSlotInfo:
		r.in.SkipLengths(3)
	case opModuleAux:
		r.in.skipModule("global data")
	case opFunction:
		code := string(r.in.Blob())
		if r.options.Library == nil {
			r.in.Foreign("a function library")
		} else if r.in.err == nil {
			r.options.Library(code)
		}
	case opFunctionDraft:
		r.in.fail(unsupported("a function from a release candidate of Redis 7.0"))
	case opKeyMeta:
		if r.in.valkey {
			r.in.skipSlotImport()
		} else {
			r.in.skipKeyMeta()
		}
	}
}

func (r *Reader) key(kind Type) bool {
	rec := &r.record
	rec.Key = r.in.Keep(r.in.Text())
	r.keyed = r.in.err == nil
	switch {
	case kind == TypeString:
		rec.Data = r.in.Text()
	case r.options.Raw && kind.isWhole() && (r.reads() || r.options.Lacks != nil):
		rec.Data = view.String(r.in.Blob())
		rec.raw, rec.end = kind, r.in.offset()
	default:
		rec.Object = r.in.object(kind, r.options.Decode)
		if rec.Object == nil {
			if r.options.Lacks != nil && kind.isForeign() && r.in.err == nil && r.wanted() {
				r.options.Lacks(rec.Key, r.lack)
			}
			return false
		}
	}
	return r.wanted()
}

func (r *Reader) extensionKey() bool {
	r.in.readExtension(&r.record, &r.body)
	r.keyed = r.in.err == nil
	r.record.Object = r.in.extensionValue(&r.body, r.options.Decode)
	return r.record.Object != nil && r.wanted()
}

func (r *Reader) wanted() bool {
	if r.reads() {
		return r.options.Keep == nil || r.options.Keep(r.record.Key)
	}
	if r.options.Lacks == nil {
		r.in.Foreign(fmt.Sprint("a key in database ", r.db))
	}
	return false
}

func (r *Reader) trailer() {
	if r.version >= versionChecksum {
		// Zero is what Redis writes when checksums are turned off.
		if sum, stored := r.in.sum(), uint64(r.in.Int64()); stored != 0 && stored != sum {
			r.in.Corrupt("wrong checksum")
		}
	}
	r.done = io.EOF
}
