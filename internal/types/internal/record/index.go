package record

import "math/bits"

// An Index numbers distinct strings in the order in which they come. It serves
// one operation, so it neither copies nor removes them. BenchmarkIndex compares
// it with a dict.
type Index struct {
	Names []string
	// A slot is zero, or the top of a name's hash and the name's number plus one.
	slots []uint64
}

const numberMask = 1<<40 - 1

// NewIndex returns an index with room for n names, which grows past that.
func NewIndex(n int) Index { return Index{make([]string, 0, n), newSlots(n)} }

func newSlots(n int) []uint64 { return make([]uint64, 2<<bits.Len(uint(n+n/2)/2)) }

// slot returns the slot that has name or would get it, and the top of its hash.
func (r *Index) slot(name string) (slot *uint64, top uint64) {
	hash, mask := Hash(name), uint64(len(r.slots)-1)
	for top = hash &^ numberMask; ; hash++ {
		slot = &r.slots[hash&mask]
		if *slot == 0 || *slot&^numberMask == top && r.Names[*slot&numberMask-1] == name {
			return slot, top
		}
	}
}

// Find returns the number of name, or -1.
func (r *Index) Find(name string) int {
	slot, _ := r.slot(name)
	return int(*slot&numberMask) - 1
}

// Enter returns the number of name, and whether it is new.
func (r *Index) Enter(name string) (number int, isNew bool) {
	slot, top := r.slot(name)
	if *slot != 0 {
		return int(*slot&numberMask) - 1, false
	}
	r.Names = append(r.Names, name)
	*slot = top | uint64(len(r.Names))
	if len(r.Names) > len(r.slots)-len(r.slots)/4-1 {
		r.slots = newSlots(2 * len(r.Names))
		for i, name := range r.Names {
			slot, top := r.slot(name)
			*slot = top | uint64(i+1)
		}
	}
	return len(r.Names) - 1, true
}
