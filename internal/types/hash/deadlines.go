package hash

import (
	"container/heap"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/types/internal/record"
)

// A deadlineIndex finds a field's deadline, and the earliest of all. It has a
// record for each field, whose value is 6 bytes of deadline and 4 of its place
// in the heap. A nil index is empty.
type deadlineIndex struct {
	fields record.Table
	order  deadlineHeap
}

const deadlineValueLen = 10

func deadlineOf(r *record.Record) int64 {
	return int64(binary.LittleEndian.Uint64(r.ValueBytes())) << 16 >> 16
}

func placeOf(r *record.Record) int { return int(binary.LittleEndian.Uint32(r.ValueBytes()[6:])) }

func setPlace(r *record.Record, i int) { binary.LittleEndian.PutUint32(r.ValueBytes()[6:], uint32(i)) }

// deadlineHeap is a [heap.Interface] with the earliest deadline first.
type deadlineHeap []*record.Record

func (o deadlineHeap) Len() int { return len(o) }

func (o deadlineHeap) Less(i, j int) bool { return deadlineOf(o[i]) < deadlineOf(o[j]) }

func (o deadlineHeap) Swap(i, j int) {
	o[i], o[j] = o[j], o[i]
	setPlace(o[i], i)
	setPlace(o[j], j)
}

func (o *deadlineHeap) Push(r any) { *o = append(*o, r.(*record.Record)) }

func (o *deadlineHeap) Pop() any {
	last := len(*o) - 1
	r := (*o)[last]
	*o = slices.Delete(*o, last, last+1)
	if last < cap(*o)/4 {
		*o = slices.Clone(*o)
	}
	return r
}

func newDeadlineIndex(n int) *deadlineIndex {
	d := new(deadlineIndex)
	d.fields.Init(n)
	return d
}

func (d *deadlineIndex) size() int {
	if d == nil {
		return 0
	}
	return alloc.Of[deadlineIndex]() + d.fields.Size() + alloc.Slice(d.order)
}

func (d *deadlineIndex) clone() *deadlineIndex {
	if d == nil {
		return nil
	}
	c := newDeadlineIndex(len(d.order))
	for _, r := range d.order {
		c.set(r.Key(), deadlineOf(r))
	}
	return c
}

// get returns a field's deadline, or 0.
func (d *deadlineIndex) get(field string) int64 {
	if d != nil {
		if r, _ := d.fields.Find(field); r != nil {
			return deadlineOf(r)
		}
	}
	return 0
}

func (d *deadlineIndex) set(field string, at int64) {
	r, hash := d.fields.Find(field)
	if r == nil {
		r = record.New(field, view.String(make([]byte, deadlineValueLen)))
		setPlace(r, len(d.order))
		d.fields.Add(hash, r)
		d.order.Push(r)
	}
	place := placeOf(r)
	binary.LittleEndian.PutUint64(r.ValueBytes(), uint64(at))
	setPlace(r, place)
	heap.Fix(&d.order, place)
}

func (d *deadlineIndex) remove(field string) bool {
	r := d.fields.Take(field)
	if r != nil {
		heap.Remove(&d.order, placeOf(r))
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
		if !exists(r.Key()) || placeOf(r) != i || d.order.Less(i, (i-1)/2) {
			return fmt.Errorf("deadline %d, of %q, is stray or out of order", i, r.Key())
		}
	}
	return d.fields.Check()
}
