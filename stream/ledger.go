package stream

import (
	"iter"

	"github.com/google/btree"

	"github.com/inred-go/inred/internal/alloc"
)

// A delivery is an entry that a consumer has received and not acknowledged.
type delivery struct {
	owner *consumer
	time  int64 // of the latest delivery, in Unix milliseconds
	count int64
}

type ledgerItem struct {
	id ID
	*delivery
}

// A ledger keeps deliveries in order of ID. The zero value is empty.
type ledger struct {
	tree *btree.BTreeG[ledgerItem]
	peak int // the most items held, up to one full node
}

const degree = 16

func (l *ledger) len() int {
	if l.tree == nil {
		return 0
	}
	return l.tree.Len()
}

func (l *ledger) get(id ID) *delivery {
	if l.tree == nil {
		return nil
	}
	item, _ := l.tree.Get(ledgerItem{id: id})
	return item.delivery
}

// put returns the delivery that d replaces, or nil.
func (l *ledger) put(id ID, d *delivery) *delivery {
	if l.tree == nil {
		less := func(a, b ledgerItem) bool { return a.id.less(b.id) }
		l.tree = btree.NewWithFreeListG(degree, less, btree.NewFreeListG[ledgerItem](0))
	}
	old, _ := l.tree.ReplaceOrInsert(ledgerItem{id, d})
	l.peak = max(l.peak, min(l.tree.Len(), 2*degree))
	return old.delivery
}

// remove returns the delivery that it removed, or nil.
func (l *ledger) remove(id ID) *delivery {
	if l.tree == nil {
		return nil
	}
	old, _ := l.tree.Delete(ledgerItem{id: id})
	return old.delivery
}

// from yields the deliveries from start on. The ledger must not change meanwhile.
func (l *ledger) from(start ID) iter.Seq2[ID, *delivery] {
	return func(yield func(ID, *delivery) bool) {
		if l.tree != nil {
			l.tree.AscendGreaterOrEqual(ledgerItem{id: start}, func(item ledgerItem) bool {
				return yield(item.id, item.delivery)
			})
		}
	}
}

// size is an estimate, because the tree does not tell its shape. Keys that
// arrive in order leave every node half full, in an array grown for a full one.
func (l *ledger) size() int {
	if l.tree == nil {
		return 0
	}
	const tree, node = 10 * alloc.Word, 8 * alloc.Word
	item := alloc.Sizeof[ledgerItem]()
	root := node + alloc.Pointers(l.peak*item)
	leaf := node + alloc.Pointers(2*degree*item)
	return tree + max(root, l.tree.Len()*leaf/(degree-1))
}
