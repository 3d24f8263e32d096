package object

import "math/bits"

// A roll numbers distinct strings in the order in which they come. It serves
// one operation, so it neither copies nor removes them.
type roll struct {
	names []string
	// A slot is zero, or the top of a name's hash and the name's number plus one.
	slots []uint64
}

const rollNumber = 1<<40 - 1

// newRoll returns a roll with room for n names, which grows past that.
func newRoll(n int) roll { return roll{make([]string, 0, n), rollSlots(n)} }

func rollSlots(n int) []uint64 { return make([]uint64, 2<<bits.Len(uint(n+n/2)/2)) }

// slot returns the slot that has name or would get it, and the top of its hash.
func (r *roll) slot(name string) (slot *uint64, top uint64) {
	hash, mask := hashKey(name), uint64(len(r.slots)-1)
	for top = hash &^ rollNumber; ; hash++ {
		slot = &r.slots[hash&mask]
		if *slot == 0 || *slot&^rollNumber == top && r.names[*slot&rollNumber-1] == name {
			return slot, top
		}
	}
}

// find returns the number of name, or -1.
func (r *roll) find(name string) int {
	slot, _ := r.slot(name)
	return int(*slot&rollNumber) - 1
}

// enter returns the number of name, and whether it is new.
func (r *roll) enter(name string) (number int, isNew bool) {
	slot, top := r.slot(name)
	if *slot != 0 {
		return int(*slot&rollNumber) - 1, false
	}
	r.names = append(r.names, name)
	*slot = top | uint64(len(r.names))
	if len(r.names) > len(r.slots)-len(r.slots)/4-1 {
		r.slots = rollSlots(2 * len(r.names))
		for i, name := range r.names {
			slot, top := r.slot(name)
			*slot = top | uint64(i+1)
		}
	}
	return len(r.names) - 1, true
}
