package hll

// A register holds its number, counted from one, in the high half, and its rank
// in the lowest byte.
type register uint32

func (r register) index() int  { return int(r>>16-1) & (registers - 1) }
func (r register) rank() uint8 { return uint8(r) }

// A stride is what a byte of a run adds to the register before: a length in
// the place of the number, a rank, and these flags.
const (
	strideRanked  = 1 << 8
	strideLong    = 1 << 9
	strideSeveral = 1 << 10 // ranked, and longer than one
)

var strides = func() (s [256]register) {
	for b, op := range opcodes {
		s[b] = register(op.length)<<16 | register(op.rank)
		switch {
		case op.long != 0:
			s[b] |= strideLong
		case op.rank > 0 && op.length > 1:
			s[b] |= strideRanked | strideSeveral
		case op.rank > 0:
			s[b] |= strideRanked
		}
	}
	return s
}()

// An unpacker reads the registers that are not empty out of runs.
type unpacker struct {
	rest sparse
	last register // of the bytes so far, which may end inside a run
	buf  [256]register
}

// next returns some more registers, in order. They are valid until the next call.
func (u *unpacker) next() []register {
	chunk := u.rest[:min(len(u.rest), len(u.buf)/maxRankedRun-1)]
	u.rest = u.rest[len(chunk):]
	last, stride, n := u.last, u.last, uint8(0)
	for _, b := range chunk {
		next := strides[b]
		if second := register(b) << 16; stride&strideLong != 0 {
			next = second
		}
		stride = next
		last = last&^0xffff + stride
		if stride&strideSeveral != 0 {
			for back := stride>>16 - 1; back > 0; back-- {
				u.buf[n] = last - back<<16
				n++
			}
		}
		u.buf[n] = last
		n += uint8(stride / strideRanked & 1)
	}
	u.last = last
	return u.buf[:n]
}
