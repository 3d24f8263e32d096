package list

import (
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
	return node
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
	for node := range l.Listpacks() {
		e.Length(nodePacked)
		e.Blob(node)
	}
	return nil
}
