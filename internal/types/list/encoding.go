package list

import (
	"math"

	"github.com/inred-go/inred/internal/base/nocopy"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/ziplist"
)

func decode(d *rdb.Decoder, t rdb.Type, lim *value.Limits) value.Object {
	l, n := new(List), 1
	if t != rdb.TypeListZiplist {
		n = d.Count()
	}
	for d.More(&n) {
		var node ziplist.List
		switch t {
		case rdb.TypeList:
			l.Push(lim, Right, d.Text())
		case rdb.TypeListNodes:
			node = decodeNode(d)
		default:
			node = d.Ziplist()
		}
		l.AppendListpack(lim, &node)
	}
	return l
}

func decodeNode(d *rdb.Decoder) (node ziplist.List) {
	switch container := d.Length(); container {
	case nodePacked:
		return d.Listpack()
	case nodePlain:
		node.AppendString(d.Text())
	default:
		d.Corrupt("a list node is of kind %d", container)
	}
	return nocopy.Move(&node)
}

// The forms of a node.
const (
	nodePlain  = 1
	nodePacked = 2
)

// Encode implements [value.Object].
func (l *List) Encode(e *rdb.Encoder) error {
	e.SetType(rdb.TypeListNodes)
	e.Count(l.Nodes())
	l.encodeNodes(e, 0, math.MaxInt)
	return nil
}

// encodeNodes writes the nodes from k on, until they have taken limit bytes.
// It returns the index of the next one.
func (l *List) encodeNodes(e *rdb.Encoder, k, limit int) int {
	var node []byte
	for start := e.Len(); k < l.Nodes() && e.Len()-start < limit; k++ {
		if l.large != nil {
			node = l.large.AppendListpack(node[:0], k)
		} else {
			node = l.small.Bytes()
		}
		e.Length(nodePacked)
		e.Blob(node)
	}
	return k
}
