package rdb

import (
	"fmt"
	"math"
	"time"

	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/object"
)

var extensionPrefix = appendString([]byte{opAux}, auxExtension)

// appendRecord appends rec as it stands in a file.
func appendRecord(dst []byte, rec *Record) []byte {
	if rec.Extension != 0 {
		return appendExtension(dst, rec)
	}
	if rec.Deadline != 0 {
		dst = le.AppendUint64(append(dst, opDeadline), uint64(rec.Deadline))
	}
	if rec.HasIdle {
		dst = appendLength(append(dst, opIdle), uint64(max(rec.Idle/time.Second, 0)))
	}
	if rec.HasFreq {
		dst = append(dst, opFreq, rec.Freq)
	}
	at := len(dst)
	dst = appendString(append(dst, typeString), rec.Key)
	if rec.Object == nil {
		return appendString(dst, rec.Data)
	}
	dst, kind := appendObject(dst, rec.Object)
	dst[at] = kind
	return dst
}

func appendExtension(dst []byte, rec *Record) []byte {
	head := le.AppendUint64([]byte{byte(rec.Extension)}, uint64(rec.Deadline))
	head = appendString(head, rec.Key)
	dst = appendCount(append(dst, extensionPrefix...), len(head)+len(rec.Data))
	return append(append(dst, head...), rec.Data...)
}

// appendObject also returns the type that it chose. Packed forms go out as they
// are, except that version 10 has none for a set of strings.
func appendObject(dst []byte, o object.Object) ([]byte, byte) {
	switch o := o.(type) {
	case *object.List:
		dst = appendCount(dst, o.Nodes())
		for node := range o.Listpacks() {
			dst = appendBytes(append(dst, nodePacked), node)
		}
		return dst, typeListNodes
	case *object.Set:
		return appendSet(dst, o)
	case *object.SortedSet:
		if packed := o.Packed(); packed != nil {
			return appendBytes(dst, packed.Bytes()), typeSortedSetPacked
		}
		dst = appendCount(dst, o.Len())
		for member, score := range o.All() {
			dst = le.AppendUint64(appendString(dst, member), math.Float64bits(score))
		}
		return dst, typeSortedSet
	case *object.Hash:
		if o.NextDeadline() != 0 {
			return appendHash(dst, o), typeHashTTL
		}
		if packed := o.Packed(); packed != nil {
			return appendBytes(dst, packed.Bytes()), typeHashPacked
		}
		return appendHash(dst, o), typeHash
	case *object.Stream:
		return appendStream(dst, o.Snapshot()), typeStream2
	}
	panic(fmt.Sprintf("rdb: a %T must be written as an extension", o))
}

func appendSet(dst []byte, s *object.Set) ([]byte, byte) {
	if ints := s.Ints(); ints != nil {
		const header = 8
		dst, _ = ints.AppendBinary(appendCount(dst, header+ints.Len()*ints.Width())) // never fails
		return dst, typeIntset
	}
	dst = appendCount(dst, s.Len())
	for member := range s.All() {
		dst = appendString(dst, member)
	}
	return dst, typeSet
}

func appendLength(dst []byte, n uint64) []byte {
	switch {
	case n < len14:
		return append(dst, byte(n))
	case n < 1<<14:
		return append(dst, len14|byte(n>>8), byte(n))
	case n <= math.MaxUint32:
		return be.AppendUint32(append(dst, len32), uint32(n))
	}
	return be.AppendUint64(append(dst, len64), n)
}

func appendCount(dst []byte, n int) []byte { return appendLength(dst, uint64(n)) }

func appendString(dst []byte, s string) []byte { return append(appendCount(dst, len(s)), s...) }

func appendBytes(dst, b []byte) []byte { return appendString(dst, view.String(b)) }
