package codec

import (
	"math"

	"github.com/inred-go/inred/script/internal/cmath"
	"github.com/inred-go/inred/script/internal/lua"
	"github.com/inred-go/inred/script/internal/stdlib"
)

const (
	maxPackDepth   = 16 // deeper tables are packed as nil
	maxUnpackDepth = 4000
)

// The first bytes of MessagePack's values. A wider form follows each narrower one.
const (
	mpFixMap   = 0x80
	mpFixArray = 0x90
	mpFixStr   = 0xa0
	mpNil      = 0xc0
	mpFalse    = 0xc2
	mpTrue     = 0xc3
	mpFloat32  = 0xca
	mpFloat64  = 0xcb
	mpUint8    = 0xcc
	mpInt8     = 0xd0
	mpStr8     = 0xd9
	mpArray16  = 0xdc
	mpMap16    = 0xde
	mpFixNeg   = 0xe0
)

func msgpackLibrary() stdlib.Library {
	return stdlib.Library{
		Values: map[string]lua.Value{"_NAME": lua.String("cmsgpack"), "_VERSION": lua.String("lua-cmsgpack 0.4.0")},
		Funcs: map[string]lua.Func{
			"pack":         packMessages,
			"unpack":       func(t *lua.Thread) int { return unpackMessages(t, 0, 0) },
			"unpack_one":   func(t *lua.Thread) int { return unpackMessages(t, 1, t.IntOr(2, 0)) },
			"unpack_limit": func(t *lua.Thread) int { return unpackMessages(t, t.Int(2), t.IntOr(3, 0)) },
		},
	}
}

type packer struct {
	lua.Buffer
	t *lua.Thread
}

func packMessages(t *lua.Thread) int {
	if t.Top() == 0 {
		t.BadArg(0, "MessagePack pack needs input.")
	}
	p := packer{t.NewBuffer(), t}
	for i := 1; i <= t.Top(); i++ {
		p.value(t.Get(i), 0)
	}
	return t.Return(p.Finish())
}

// put appends a first byte and the low bytes of n.
func (p *packer) put(first byte, n uint64, bytes int) {
	p.Grow(1 + bytes)
	p.B = append(p.B, first)
	for i := bytes - 1; i >= 0; i-- {
		p.B = append(p.B, byte(n>>(8*i)))
	}
}

// narrowest puts n in the first form, from the one given on, that holds magnitude.
func (p *packer) narrowest(first byte, bytes int, n, magnitude uint64) {
	for magnitude>>(8*bytes) != 0 {
		first, bytes = first+1, 2*bytes
	}
	p.put(first, n, bytes)
}

// length puts n within the first byte if it is below fixed.
func (p *packer) length(n, fixed int, short, long byte, bytes int) {
	if n < fixed {
		p.put(short|byte(n), 0, 0)
	} else {
		p.narrowest(long, bytes, uint64(n), uint64(n))
	}
}

func (p *packer) value(v lua.Value, depth int) {
	first := byte(mpNil)
	switch v.Kind() {
	case lua.KindString:
		s, _ := v.Str()
		p.length(len(s), 32, mpFixStr, mpStr8, 1)
		p.Add(s)
		return
	case lua.KindNumber:
		f, _ := v.Num()
		p.number(f)
		return
	case lua.KindBoolean:
		if first = mpFalse; v.IsTrue() {
			first = mpTrue
		}
	case lua.KindTable:
		if depth < maxPackDepth {
			p.table(v.Table(), depth+1)
			return
		}
	}
	p.put(first, 0, 0)
}

func (p *packer) number(f float64) {
	switch n := cmath.Truncate(f); {
	case float64(n) != f && float64(float32(f)) == f:
		p.put(mpFloat32, uint64(math.Float32bits(float32(f))), 4)
	case float64(n) != f:
		p.put(mpFloat64, math.Float64bits(f), 8)
	case n >= -32 && n < 128:
		p.put(byte(n), 0, 0)
	case n > 0:
		p.narrowest(mpUint8, 1, uint64(n), uint64(n))
	default:
		p.narrowest(mpInt8, 1, uint64(n), uint64(^n)<<1)
	}
}

func (p *packer) table(tb *lua.Table, depth int) {
	count, last, isList := shape(p.t, tb)
	if isList && float64(count) == last {
		p.length(count, 16, mpFixArray, mpArray16, 2)
		for i := range count {
			p.value(tb.At(i+1), depth)
		}
		return
	}
	p.length(p.t.Count(tb), 16, mpFixMap, mpMap16, 2)
	for key, v := range p.t.All(tb) {
		p.value(key, depth)
		p.value(v, depth)
	}
}

// shape reports whether all keys are positive whole numbers, and if so how many
// there are and which is the greatest.
func shape(t *lua.Thread, tb *lua.Table) (count int, last float64, isList bool) {
	for key := range t.All(tb) {
		n, _ := key.Num()
		if n < 1 || n != math.Floor(n) {
			return 0, 0, false
		}
		count, last = count+1, max(last, n)
	}
	return count, last, true
}

type unpacker struct {
	t    *lua.Thread
	rest string
}

// unpackMessages returns values from an offset on. Unless both the limit and the
// offset are zero, the offset at which to go on comes first: -1 at the end.
func unpackMessages(t *lua.Thread, limit, offset int) int {
	data := t.Str(1)
	switch {
	case offset < 0 || limit < 0:
		t.Errorf("Invalid request to unpack with offset of %d and limit of %d.", offset, len(data))
	case offset > len(data):
		t.Errorf("Start offset %d greater than input length %d.", offset, len(data))
	}
	u, all := unpacker{t, data[offset:]}, limit == 0 && offset == 0
	t.SetTop(1)
	for n := 0; u.rest != "" && (all || n < limit); n++ {
		t.Room(1, "stack overflow (too many return values at once; use unpack_one or unpack_limit instead.)")
		t.Push(u.value(0))
	}
	if all {
		return t.Top() - 1
	}
	if offset = len(data) - len(u.rest); u.rest == "" {
		offset = -1
	}
	t.Replace(1, lua.Number(offset))
	return t.Top()
}

func (u *unpacker) take(n uint64) (s string) {
	if n > uint64(len(u.rest)) {
		u.t.Errorf("Missing bytes in input.")
	}
	s, u.rest = u.rest[:n], u.rest[n:]
	return s
}

func (u *unpacker) uint(bytes uint64) (n uint64) {
	for _, c := range []byte(u.take(bytes)) {
		n = n<<8 | uint64(c)
	}
	return n
}

func (u *unpacker) value(depth int) lua.Value {
	if u.t.Step(1); depth > maxUnpackDepth {
		u.t.Errorf("stack overflow (too many return values at once; use unpack_one or unpack_limit instead.)")
	}
	switch first := u.uint(1); {
	case first < mpFixMap || first >= mpFixNeg:
		return lua.Number(int(int8(first)))
	case first < mpFixArray:
		return u.pairs(first-mpFixMap, depth+1)
	case first < mpFixStr:
		return u.list(first-mpFixArray, depth+1)
	case first < mpNil:
		return u.t.NewString(u.take(first - mpFixStr))
	case first == mpNil:
		return lua.Nil
	case first == mpFalse || first == mpTrue:
		return lua.Bool(first == mpTrue)
	case first == mpFloat32:
		return lua.Number(float64(math.Float32frombits(uint32(u.uint(4)))))
	case first == mpFloat64:
		return lua.Number(math.Float64frombits(u.uint(8)))
	case first-mpUint8 < 4:
		return lua.Number(u.uint(1 << (first - mpUint8)))
	case first-mpInt8 < 4:
		bytes := uint64(1) << (first - mpInt8)
		unused := 64 - 8*bytes
		return lua.Number(int64(u.uint(bytes)<<unused) >> unused)
	case first-mpStr8 < 3:
		return u.t.NewString(u.take(u.uint(1 << (first - mpStr8))))
	case first-mpArray16 < 2:
		return u.list(u.uint(2<<(first-mpArray16)), depth+1)
	case first-mpMap16 < 2:
		return u.pairs(u.uint(2<<(first-mpMap16)), depth+1)
	}
	u.t.Errorf("Bad data format in input.")
	return lua.Nil
}

func (u *unpacker) list(n uint64, depth int) lua.Value {
	const trusted = 64
	tb := u.t.NewTable(int(min(n, trusted)), 0)
	for i := range n {
		u.t.PutAt(tb, int(i+1), u.value(depth))
	}
	return tb.Value()
}

func (u *unpacker) pairs(n uint64, depth int) lua.Value {
	const trusted = 8
	tb := u.t.NewTable(0, int(min(n, trusted)))
	for range n {
		u.t.Put(tb, u.value(depth), u.value(depth))
	}
	return tb.Value()
}
