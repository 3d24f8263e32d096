// Package object holds Redis's collection types: it decides which structure
// keeps the data, and when to convert to another.
//
// No answer depends on the encoding. Objects take no locks and read no clock.
// They copy the strings that they keep, and the strings that they return stay
// valid for good unless a method says that it yields views.
package object

// Type is what TYPE reports.
type Type uint8

// The types of value that a key can hold.
const (
	TypeString Type = iota + 1
	TypeList
	TypeSet
	TypeSortedSet
	TypeHash
	TypeStream
	TypeBloom
	TypeValue // a Go value, kept as it is
)

var typeNames = [...]string{
	TypeString: "string", TypeList: "list", TypeSet: "set", TypeSortedSet: "zset", TypeHash: "hash",
	TypeStream: "stream", TypeBloom: "MBbloom--", TypeValue: "govalue",
}

// String returns what TYPE answers.
func (t Type) String() string { return typeNames[t] }

// Object is all that the keyspace knows of a value.
type Object interface {
	Type() Type
	// Encoding is what OBJECT ENCODING reports.
	Encoding() string
	// Size is the heap that the object holds, its own struct included, in O(1).
	Size() int
	// Clone returns a copy that shares nothing mutable.
	Clone() Object
}

// Limits says how large a collection may grow and stay compact. The fields
// mean what Redis's settings mean: zero entries is never compact. Objects do
// not keep Limits; the methods that can convert take the current ones.
type Limits struct {
	HashEntries, HashValue           int
	SetIntegers                      int
	SetEntries, SetValue             int
	SortedSetEntries, SortedSetValue int
	// ListSize is list-max-listpack-size: a count of elements if positive,
	// and -1 to -5 for 4 to 64 KiB.
	ListSize          int
	ListCompressDepth int
	// StreamNodeEntries and StreamNodeBytes bound one block of a stream.
	StreamNodeEntries, StreamNodeBytes int
	// HLLSparseBytes bounds a sparse HyperLogLog.
	HLLSparseBytes int
}

// DefaultLimits returns Redis's defaults.
func DefaultLimits() Limits {
	return Limits{
		HashEntries: 512, HashValue: 64,
		SetIntegers: 512, SetEntries: 128, SetValue: 64,
		SortedSetEntries: 128, SortedSetValue: 64,
		ListSize:          -2,
		StreamNodeEntries: 100, StreamNodeBytes: 4096,
		HLLSparseBytes: 3000,
	}
}

// Vanishes reports whether o is a collection that has no elements, and so no
// key. Strings, streams and filters outlive their contents.
func Vanishes(o Object) bool {
	switch o := o.(type) {
	case *List:
		return o.Len() == 0
	case *Set:
		return o.Len() == 0
	case *SortedSet:
		return o.Len() == 0
	case *Hash:
		return o.Len() == 0
	}
	return false
}
