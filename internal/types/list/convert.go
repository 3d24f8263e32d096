package list

import (
	"math"

	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/base/nocopy"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/quicklist"
	"github.com/inred-go/inred/ziplist"
)

// listSafeBytes bounds a ziplist whose limit is a count.
const listSafeBytes = 8 << 10

// listBounds returns the bytes and the elements that one ziplist may hold.
func listBounds(lim *value.Limits) (size, count int) {
	if lim.ListSize >= 0 {
		return listSafeBytes, max(lim.ListSize, 1)
	}
	return 2 << 10 << -max(lim.ListSize, -5), math.MaxInt
}

// New returns a list of the values, in the encoding that SORT's STORE gives.
func New(lim *value.Limits, values []string) *List {
	l := new(List)
	l.expand(lim)
	l.Push(lim, Right, values...)
	l.compact(lim, 1)
	return l
}

// growFor converts to a quicklist if the values would not fit. Like Redis, it
// counts their text and not their encoding.
func (l *List) growFor(lim *value.Limits, values ...string) {
	if l.large != nil {
		return
	}
	size, count := listBounds(lim)
	size -= l.small.EncodedLen()
	for i := 0; i < len(values) && size >= 0; i++ {
		size -= len(values[i])
	}
	if size < 0 || l.small.Len()+len(values) > count {
		l.expand(lim)
	}
}

// expand converts to a quicklist, which keeps the limits that it starts with.
func (l *List) expand(lim *value.Limits) {
	size, count := listBounds(lim)
	large, err := quicklist.New(quicklist.Options{
		NodeBytes: size, NodeEntries: count, CompressDepth: max(lim.ListCompressDepth, 0),
	})
	invariants.Must(err)
	large.PushBackList(&l.small)
	l.detachVersions()
	l.small, l.large = ziplist.List{}, large
}

// shrink follows a deletion. Waiting for half the limit keeps a list that
// hovers around it from converting back and forth.
func (l *List) shrink(lim *value.Limits) {
	if l.large != nil && l.large.Nodes() <= 1 {
		l.compact(lim, 2)
	}
}

// compact converts a quicklist of one node that is within 1/part of the limit.
func (l *List) compact(lim *value.Limits, part int) {
	size, count := listBounds(lim)
	if l.large.Nodes() > 1 || l.large.Len() > count/part || lim.ListSize < 0 && l.large.EncodedLen() > size/part {
		return
	}
	if l.large.Len() == 1 {
		for v := range l.large.Views(0, 1) {
			if v.Len() > size {
				return // Redis keeps such an element outside any listpack
			}
		}
	}
	l.detachVersions()
	for b := range l.large.Listpacks() {
		invariants.Must(l.small.UnmarshalBinary(b))
	}
	l.large = nil
}

// Nodes returns how many listpacks hold the elements. None of them is empty.
func (l *List) Nodes() int {
	if l.large != nil {
		return l.large.Nodes()
	}
	return min(l.small.Len(), 1)
}

// AppendListpack takes over z as a node at the back. Appending the nodes of
// a snapshot to an empty list gives the encoding that Redis loads it in. For a
// plain node, pass a list of its one element.
func (l *List) AppendListpack(lim *value.Limits, z *ziplist.List) {
	if z.First() == ziplist.End {
		return
	}
	l.detachVersions()
	if size, count := listBounds(lim); l.Len() == 0 && z.EncodedLen() <= size && z.Len() <= count {
		l.small, l.large = nocopy.Move(z), nil
		return
	}
	if l.large == nil {
		l.expand(lim)
	}
	l.large.PushBackList(z)
}
