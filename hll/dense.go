package hll

import "encoding/binary"

const denseLen = registers * 6 / 8

// dense holds every register in six bits.
type dense [denseLen]byte

// place returns two bytes that hold a register, and its first bit in them.
func (d *dense) place(index int) (pair []byte, shift uint) {
	// The last register ends with the array, so its pair starts a byte earlier.
	bit := uint(index) * 6
	at := min(bit/8, denseLen-2)
	return d[at : at+2], (bit - at*8) & 15
}

func (d *dense) get(index int) uint8 {
	pair, shift := d.place(index)
	return uint8(binary.LittleEndian.Uint16(pair) >> shift & 63)
}

// raise lifts a register to rank and reports whether it was lower.
func (d *dense) raise(index int, rank uint8) bool {
	old := d.get(index)
	if rank <= old {
		return false
	}
	pair, shift := d.place(index)
	binary.LittleEndian.PutUint16(pair, binary.LittleEndian.Uint16(pair)^uint16(old^rank)<<shift)
	return true
}

// check holds d to invariant 2.
func (d *dense) check() error {
	var a, b, c uint64
	for i := 0; i <= denseLen-48; i += 48 {
		a0, b0, c0 := words(d[i : i+24])
		a1, b1, c1 := words(d[i+24 : i+48])
		a, b, c = a|a0|a1, b|b0|b1, c|c0|c1
	}
	if a&top0|b&top1|c&top2 == 0 { // no rank is above smallRank
		return nil
	}
	_, err := d.estimate()
	return err
}

func (d *dense) estimate() (uint64, error) {
	// With small ranks no step of the histogram's sum rounds, so a sum in
	// integers gives the same bits. The first larger rank takes about two
	// billion elements.
	if t, ok := tallyOf(d); ok {
		return estimate(float64(t.sum())/(1<<smallRank), t.count()), nil
	}
	var h histogram
	for index := range registers {
		h[d.get(index)]++
	}
	return h.estimate()
}
