// Package value is the contract between the engine and the kinds of value. The
// engine knows a value only through [Object] and the optional interfaces here.
package value

import "github.com/inred-go/inred/internal/format/rdb"

// A Kind describes one type of value. Its package makes it with [Register].
type Kind struct {
	// Name is what TYPE answers.
	Name string
	// Events are those that only this kind raises, and Class is their letter in
	// Redis's notify-keyspace-events.
	Class  byte
	Events []string
	// Types are the RDB types that Decode reads. A kind that Redis lacks has an
	// Extension instead, and Decode is given its bytes alone.
	Types     []rdb.Type
	Extension rdb.Extension
	// Decode reads a value. It reports damage to d, and may then return anything.
	Decode func(d *rdb.Decoder, t rdb.Type, limits *Limits) Object
	// New returns an empty value, for a write to a missing key. It may be nil.
	New func() Object
	// Immutable values are read with no lock, and are their own Clone.
	Immutable bool

	id uint8
}

var kinds []*Kind

// Register makes a kind known. Call it while its package is initialized.
func Register(k Kind) *Kind {
	k.id = uint8(len(kinds))
	kinds = append(kinds, &k)
	for _, t := range k.Types {
		byType[t] = &k
	}
	for _, event := range k.Events {
		eventClasses[event] = k.Class
	}
	if k.Extension != 0 {
		byExtension[k.Extension] = &k
	}
	return &k
}

// ID returns a small number that stands for the kind in this process.
func (k *Kind) ID() uint8 { return k.id }

// ByID undoes [Kind.ID].
func ByID(id uint8) *Kind { return kinds[id] }

// String is the kind of the plain strings that the engine keeps by itself, and
// of every [Text]. Its ID is zero.
var String = Register(Kind{Name: "string", Class: '$'})

// An Object is any value but a plain string. It takes no lock and reads no clock.
// Any number of goroutines may read it while none writes.
type Object interface {
	Kind() *Kind
	// Encoding is what OBJECT ENCODING reports.
	Encoding() string
	// Size is the heap that the object holds, its own struct included, in O(1).
	Size() int
	// Clone returns a copy that shares nothing mutable.
	Clone() Object
	// Encode writes the value's type and bytes. Only an Immutable kind may fail,
	// or run the user's code.
	Encode(e *rdb.Encoder) error
}

// A Collection takes its key with it when it becomes empty.
type Collection interface {
	Object
	Empty() bool
}

// A Text is a string that changes in place.
type Text interface {
	Object
	// View returns the bytes, which are valid until the next change.
	View() string
}

// An Expiring value has parts with deadlines of their own, in Unix milliseconds.
type Expiring interface {
	Collection
	// NextDeadline returns the earliest deadline of a part, or zero, in O(1).
	NextDeadline() int64
	// Expire removes up to limit parts whose deadline is before now. It returns
	// them, with the command that logs their removal and the event to raise.
	Expire(now int64, limit int) (parts []string, command, event string)
}

// A Flat value has, while it is small, a form without pointers. The engine keeps
// that in one immutable allocation with the key, so it is read with no lock.
type Flat interface {
	Collection
	// AppendFlat appends the flat form, or reports false if there is none of at
	// most limit bytes. A value with a flat form has no part with a deadline.
	AppendFlat(dst []byte, limit int) ([]byte, bool)
	// SetFlat makes the value a copy of a flat form, or empty for "". It reuses
	// the value's memory, so that one object can serve many writes.
	SetFlat(flat string)
}

// A Versioned value can keep the old state of just the parts that change. The
// engine copies any other value whole before a transaction or a save sees it change.
type Versioned interface {
	Object
	// Version starts keeping the present state, in O(1). It returns nil if the
	// value is so small that a Clone is as cheap. Several versions may be live.
	Version() Version
}

// A Version is a value as it once was. Its cost follows what has changed since.
// The engine calls no method beside a write of the value, or beside another of
// these. Encode and Release may run beside reads, and Version too.
type Version interface {
	// Restore puts the value back as it was, with its encoding. This version and
	// all others stay valid.
	Restore()
	// Encode writes more of what the value's Encode would have, or bytes that load
	// as the same, in about a millisecond at most, and reports whether there is
	// more. The first call sets the type. The value may change between calls.
	Encode(e *rdb.Encoder) (more bool)
	// Rewind makes the next Encode start over.
	Rewind()
	// Size is the heap that the old parts hold, in O(1).
	Size() int
	// Release stops keeping them.
	Release()
}
