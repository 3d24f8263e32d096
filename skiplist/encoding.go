package skiplist

import (
	"cmp"
	"encoding/binary"
	"errors"
	"iter"
	"math"

	"github.com/inred-go/inred/internal/base/codec"
	"github.com/inred-go/inred/internal/base/jsonform"
	"github.com/inred-go/inred/internal/base/nocopy"
	"github.com/inred-go/inred/internal/base/sealed"
)

// ErrCorrupt reports bytes or JSON that are not a list or set of the type asked for.
var ErrCorrupt = errors.New("skiplist: corrupt data")

var errRefused = errors.New("an element repeats or is NaN")

// The body is a byte for the kind of member, and then each element, lowest first:
// its score as a float64, and its member.
var format = sealed.Format{Magic: "ISL", Version: 1, Corrupt: ErrCorrupt}

// AppendBinary appends l's byte form to b. Any platform and any later version of
// this package can read it. The error is always nil.
func (l *List[M]) AppendBinary(b []byte) ([]byte, error) {
	var e scored[M]
	members := codec.For(&e.Member)
	out := members.AppendKind(format.Begin(b))
	for e.Member, e.Score = range l.All() {
		out, _ = members.Append(binary.LittleEndian.AppendUint64(out, math.Float64bits(e.Score))) // numbers and strings cannot fail
	}
	return sealed.End(out, len(b)), nil
}

// MarshalBinary returns l's byte form.
func (l *List[M]) MarshalBinary() ([]byte, error) { return l.AppendBinary(nil) }

// UnmarshalBinary replaces l's elements with those in data. After [ErrCorrupt], l
// is unchanged.
func (l *List[M]) UnmarshalBinary(data []byte) error { return readBinary(data, l.replace) }

// AppendBinary appends z's byte form, which is that of a [List], to b.
func (z *SortedSet[M]) AppendBinary(b []byte) ([]byte, error) { return z.order().AppendBinary(b) }

// MarshalBinary returns z's byte form.
func (z *SortedSet[M]) MarshalBinary() ([]byte, error) { return z.AppendBinary(nil) }

// UnmarshalBinary replaces z's members with those in data. After [ErrCorrupt], z
// is unchanged.
func (z *SortedSet[M]) UnmarshalBinary(data []byte) error { return readBinary(data, z.replace) }

func readBinary[M cmp.Ordered](data []byte, replace func([]scored[M]) error) error {
	var e scored[M]
	var elements []scored[M]
	r, members := format.Open(data), codec.For(&e.Member)
	for members.ReadKind(&r); r.Len() > 0; {
		e.Score = r.Float()
		members.Read(&r)
		elements = append(elements, e)
	}
	return r.Close(func() error { return replace(elements) })
}

type scored[M cmp.Ordered] struct {
	Member M       `json:"member"`
	Score  float64 `json:"score"`
}

// MarshalJSON returns an array of {"member":...,"score":...}, lowest first. A
// member that is not UTF-8 is {"base64":"..."}, and an infinite score is
// "Infinity" or "-Infinity".
func (s state[M]) MarshalJSON() ([]byte, error) {
	elements := make([]scored[M], 0, s.len)
	for member, score := range (&List[M]{state: s}).All() {
		elements = append(elements, scored[M]{member, score})
	}
	return jsonform.Marshal(elements)
}

// UnmarshalJSON replaces l's elements with those that MarshalJSON wrote, which
// may be in any order. After [ErrCorrupt], l is unchanged.
func (l *List[M]) UnmarshalJSON(data []byte) error {
	return jsonform.Decode(data, ErrCorrupt, l.replace)
}

// UnmarshalJSON replaces z's members with those that MarshalJSON wrote, which
// may be in any order. After [ErrCorrupt], z is unchanged.
func (z *SortedSet[M]) UnmarshalJSON(data []byte) error {
	return jsonform.Decode(data, ErrCorrupt, z.replace)
}

// replace makes elements the contents of l, unless it would refuse any.
func (l *List[M]) replace(elements []scored[M]) error {
	fresh := List[M]{version: l.version + 1}
	if fresh.Load(sequence(elements)); fresh.len != len(elements) {
		return errRefused
	}
	l.state = fresh.state
	return nil
}

func (z *SortedSet[M]) replace(elements []scored[M]) error {
	fresh := SortedSet[M]{version: z.version + 1}
	fresh.keys.Grow(len(elements))
	if fresh.Load(sequence(elements)); fresh.len != len(elements) {
		return errRefused
	}
	*z = nocopy.Move(&fresh)
	return nil
}

func sequence[M cmp.Ordered](elements []scored[M]) iter.Seq2[M, float64] {
	return func(yield func(M, float64) bool) {
		for _, e := range elements {
			if !yield(e.Member, e.Score) {
				return
			}
		}
	}
}
