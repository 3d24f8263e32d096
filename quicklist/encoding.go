package quicklist

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/inred-go/inred/internal/base/jsonform"
	"github.com/inred-go/inred/internal/base/pack"
	"github.com/inred-go/inred/internal/base/sealed"
	"github.com/inred-go/inred/ziplist"
)

// ErrCorrupt reports bytes or JSON that are not a list.
var ErrCorrupt = errors.New("quicklist: corrupt data")

// The body is the nodes, each a ziplist after its length as a uvarint.
var format = sealed.Format{Magic: "IQL", Version: 1, Corrupt: ErrCorrupt}

// AppendBinary appends the byte form of the elements to b, without the Options. Any
// platform and any later version of this package can read it. The error is always nil.
func (l *List) AppendBinary(b []byte) ([]byte, error) {
	out := format.Begin(slices.Grow(b, sealed.Overhead+l.EncodedLen()+l.Nodes()*(binary.MaxVarintLen32+pack.FrameLen)))
	for k, n := range l.nodes() {
		out = l.AppendListpack(binary.AppendUvarint(out, uint64(n.size()+pack.FrameLen)), k)
	}
	return sealed.End(out, len(b)), nil
}

// MarshalBinary returns the byte form of the elements.
func (l *List) MarshalBinary() ([]byte, error) { return l.AppendBinary(nil) }

// UnmarshalBinary replaces the elements with those in data, in nodes that follow
// l's own Options. After [ErrCorrupt], the list is unchanged.
func (l *List) UnmarshalBinary(data []byte) error {
	r, fresh := format.Open(data), List{opts: l.opts}
	for r.Len() > 0 {
		var z ziplist.List
		switch err := z.UnmarshalBinary(r.Blob()); {
		case err != nil:
			r.Fail(err.Error())
		case z.Len() == 1 || fresh.within(z.EncodedLen()-pack.FrameLen, z.Len()):
			fresh.PushBackList(&z)
		default:
			fresh.pushEach(&z)
		}
	}
	return r.Close(func() error {
		l.become(&fresh)
		return nil
	})
}

// become gives l the elements of a list that has no forks.
func (l *List) become(fresh *List) {
	l.Clear()
	fresh.history = l.history
	l.state = fresh.state
}

// MarshalJSON returns an array of the elements. One that is not UTF-8 is {"base64":"..."}.
func (s state) MarshalJSON() ([]byte, error) {
	texts := make([]string, 0, s.length)
	for _, text := range (&List{state: s}).All() {
		texts = append(texts, text)
	}
	return jsonform.Marshal(texts)
}

// UnmarshalJSON replaces the elements with those that MarshalJSON wrote. The
// Options stay. After [ErrCorrupt], the list is unchanged.
func (l *List) UnmarshalJSON(data []byte) error {
	return jsonform.Decode(data, ErrCorrupt, func(texts []string) error {
		fresh := List{opts: l.opts}
		for _, text := range texts {
			if len(text) > maxLen {
				return errors.New("a string is too long")
			}
			fresh.PushBack(text)
		}
		l.become(&fresh)
		return nil
	})
}
