package search

import "github.com/inred-go/inred/internal/base/alloc"

// An idTable finds ids by a hash code. It stores no keys, so the caller checks
// each candidate against its hash. It has many parts, so that growing one is brief.
type idTable struct {
	parts [64]tablePart
	len   int
	size  int
}

// A tablePart uses linear probing. A slot is the low half of a code, then the id
// plus one; zero is empty.
type tablePart struct {
	slots []uint64
	len   int
}

func slotOf(code uint64, id uint32) uint64 { return code<<32 | uint64(id+1) }

func (t *idTable) part(code uint64) *tablePart { return &t.parts[code>>58] }

func (p *tablePart) home(slot uint64) int { return int(slot >> 32 * uint64(len(p.slots)) >> 32) }

func (p *tablePart) next(i int) int {
	if i+1 == len(p.slots) {
		return 0
	}
	return i + 1
}

// find returns the id with this code that is wanted.
func (t *idTable) find(code uint64, wanted func(id uint32) bool) (uint32, bool) {
	p := t.part(code)
	if p.len == 0 {
		return 0, false
	}
	for i := p.home(code << 32); p.slots[i] != 0; i = p.next(i) {
		if slot := p.slots[i]; uint32(slot>>32) == uint32(code) && wanted(uint32(slot)-1) {
			return uint32(slot) - 1, true
		}
	}
	return 0, false
}

func (t *idTable) add(code uint64, id uint32) {
	p := t.part(code)
	p.len++
	t.len++
	if p.len*5 > len(p.slots)*4 {
		t.resize(p)
	}
	p.place(slotOf(code, id))
}

func (p *tablePart) place(slot uint64) {
	i := p.home(slot)
	for p.slots[i] != 0 {
		i = p.next(i)
	}
	p.slots[i] = slot
}

// resize leaves a part 60% full.
func (t *idTable) resize(p *tablePart) {
	old := p.slots
	p.slots = make([]uint64, alloc.Bytes(8*((p.len*5+2)/3))/8)
	t.size += 8 * (len(p.slots) - len(old))
	for _, slot := range old {
		if slot != 0 {
			p.place(slot)
		}
	}
}

// remove reports whether the id was there under this code.
func (t *idTable) remove(code uint64, id uint32) bool {
	p, slot := t.part(code), slotOf(code, id)
	if p.len == 0 {
		return false
	}
	gap := p.home(slot)
	for ; p.slots[gap] != slot; gap = p.next(gap) {
		if p.slots[gap] == 0 {
			return false
		}
	}
	// Each later slot of the run moves into the gap, unless its home lies past that.
	for i := p.next(gap); p.slots[i] != 0; i = p.next(i) {
		home := p.home(p.slots[i])
		if stays := (gap < home) != (i < home) != (i < gap); !stays {
			p.slots[gap], gap = p.slots[i], i
		}
	}
	p.slots[gap] = 0
	p.len--
	t.len--
	if p.len*4 < len(p.slots) {
		t.resize(p)
	}
	return true
}

func (t *idTable) each(visit func(id uint32)) {
	for i := range t.parts {
		for _, slot := range t.parts[i].slots {
			if slot != 0 {
				visit(uint32(slot) - 1)
			}
		}
	}
}
