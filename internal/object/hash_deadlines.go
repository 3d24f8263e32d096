package object

import (
	"container/heap"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/view"
)

// A deadlineIndex finds a field's deadline, and the earliest of all. It has a
// record for each field, whose value is 6 bytes of deadline and 4 of its place
// in the heap. A nil index is empty.
type deadlineIndex struct {
	fields recordTable
	order  deadlineHeap
}

const deadlineValueLen = 10

func (r *record) deadline() int64 {
	return int64(binary.LittleEndian.Uint64(r.valueBytes())) << 16 >> 16
}

func (r *record) place() int { return int(binary.LittleEndian.Uint32(r.valueBytes()[6:])) }

func (r *record) setPlace(i int) { binary.LittleEndian.PutUint32(r.valueBytes()[6:], uint32(i)) }

// deadlineHeap is a [heap.Interface] with the earliest deadline first.
type deadlineHeap []*record

func (o deadlineHeap) Len() int { return len(o) }

func (o deadlineHeap) Less(i, j int) bool { return o[i].deadline() < o[j].deadline() }

func (o deadlineHeap) Swap(i, j int) {
	o[i], o[j] = o[j], o[i]
	o[i].setPlace(i)
	o[j].setPlace(j)
}

func (o *deadlineHeap) Push(r any) { *o = append(*o, r.(*record)) }

func (o *deadlineHeap) Pop() any {
	last := len(*o) - 1
	r := (*o)[last]
	if *o = slices.Delete(*o, last, last+1); last < cap(*o)/4 {
		*o = slices.Clone(*o)
	}
	return r
}

func newDeadlineIndex(n int) *deadlineIndex {
	d := new(deadlineIndex)
	d.fields.init(n)
	return d
}

func (d *deadlineIndex) size() int {
	if d == nil {
		return 0
	}
	return alloc.Of[deadlineIndex]() + d.fields.size() + alloc.Slice(d.order)
}

func (d *deadlineIndex) clone() *deadlineIndex {
	if d == nil {
		return nil
	}
	c := newDeadlineIndex(len(d.order))
	for _, r := range d.order {
		c.set(r.key(), r.deadline())
	}
	return c
}

// get returns a field's deadline, or 0.
func (d *deadlineIndex) get(field string) int64 {
	if d != nil {
		if r, _ := d.fields.find(field); r != nil {
			return r.deadline()
		}
	}
	return 0
}

func (d *deadlineIndex) set(field string, at int64) {
	r, hash := d.fields.find(field)
	if r == nil {
		r = newRecord(field, view.String(make([]byte, deadlineValueLen)))
		r.setPlace(len(d.order))
		d.fields.add(hash, r)
		d.order.Push(r)
	}
	place := r.place()
	binary.LittleEndian.PutUint64(r.valueBytes(), uint64(at))
	r.setPlace(place)
	heap.Fix(&d.order, place)
}

func (d *deadlineIndex) remove(field string) bool {
	r := d.fields.take(field)
	if r != nil {
		heap.Remove(&d.order, r.place())
	}
	return r != nil
}

func (d *deadlineIndex) check(exists func(field string) bool) error {
	if d == nil {
		return nil
	}
	if len(d.order) == 0 || len(d.order) != d.fields.Len() {
		return fmt.Errorf("%d deadlines for %d fields", len(d.order), d.fields.Len())
	}
	for i, r := range d.order {
		if !exists(r.key()) || r.place() != i || d.order.Less(i, (i-1)/2) {
			return fmt.Errorf("deadline %d, of %q, is stray or out of order", i, r.key())
		}
	}
	return d.fields.check()
}
