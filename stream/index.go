package stream

import (
	"iter"

	"github.com/google/btree"

	"github.com/inred-go/inred/internal/base/alloc"
)

// An index keeps pending entries in order of ID, or groups or consumers in
// order of name. The zero value is empty.
type index[K, V any] struct {
	tree *btree.BTreeG[item[K, V]]
	peak int // the most items held, up to one full node
}

type item[K, V any] struct {
	key   K
	value *V
}

func byID[V any](a, b item[ID, V]) bool { return a.key.less(b.key) }

func byName[V any](a, b item[string, V]) bool { return a.key < b.key }

const degree = 16

func (x *index[K, V]) len() int {
	if x.tree == nil {
		return 0
	}
	return x.tree.Len()
}

// fork returns a copy that shares the tree's nodes until it changes them.
func (x *index[K, V]) fork() index[K, V] {
	if x.tree == nil {
		return *x
	}
	return index[K, V]{x.tree.Clone(), x.peak}
}

// get returns nil if the key is absent.
func (x *index[K, V]) get(key K) *V {
	if x.tree == nil {
		return nil
	}
	found, _ := x.tree.Get(item[K, V]{key: key})
	return found.value
}

// put returns the value that it replaces, or nil. The first call sets the order.
func (x *index[K, V]) put(key K, value *V, less btree.LessFunc[item[K, V]]) *V {
	if x.tree == nil {
		x.tree = btree.NewWithFreeListG(degree, less, btree.NewFreeListG[item[K, V]](0))
	}
	old, _ := x.tree.ReplaceOrInsert(item[K, V]{key, value})
	x.peak = max(x.peak, min(x.tree.Len(), 2*degree))
	return old.value
}

// remove returns the value that it removed, or nil.
func (x *index[K, V]) remove(key K) *V {
	if x.tree == nil {
		return nil
	}
	old, _ := x.tree.Delete(item[K, V]{key: key})
	return old.value
}

// all is from the zero key, which is the least.
func (x *index[K, V]) all() iter.Seq2[K, *V] {
	var least K
	return x.from(least)
}

// from yields the items from start on. The index must not change meanwhile.
func (x *index[K, V]) from(start K) iter.Seq2[K, *V] {
	return func(yield func(K, *V) bool) {
		if x.tree != nil {
			x.tree.AscendGreaterOrEqual(item[K, V]{key: start}, func(it item[K, V]) bool { return yield(it.key, it.value) })
		}
	}
}

func (x *index[K, V]) size() int {
	if x.tree == nil {
		return 0
	}
	return x.sizeOf(x.tree.Len(), x.peak)
}

// growth returns the most that n more items add to size.
func (x *index[K, V]) growth(n int) int {
	n += x.len()
	return x.sizeOf(n, max(x.peak, min(n, 2*degree))) - x.size()
}

// sizeOf is an estimate, because the tree does not tell its shape. Keys that
// arrive in order leave every node half full, in an array grown for a full one.
func (*index[K, V]) sizeOf(n, peak int) int {
	const tree, node = 10 * alloc.Word, 8 * alloc.Word
	width := alloc.Sizeof[item[K, V]]()
	root := node + alloc.Pointers(peak*width)
	leaf := node + alloc.Pointers(2*degree*width)
	return tree + max(root, n*leaf/(degree-1))
}
