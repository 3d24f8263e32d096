package codec

import (
	"fmt"
	"iter"
	"math"
	"strings"

	"github.com/inred-go/inred/script/internal/cmath"
	"github.com/inred-go/inred/script/internal/lua"
)

var structFuncs = map[string]lua.Func{"pack": packStruct, "unpack": unpackStruct, "size": structSize}

// A member is one value of a struct's format, as on a 64-bit little-endian machine.
type member struct {
	code      byte
	size      int // zero if the data decides
	alignment int
	bigEndian bool
}

// padding returns the bytes to skip before the member, at an offset.
func (m member) padding(offset int) int {
	if m.size == 0 || m.code == 'c' {
		return 0
	}
	mask := min(m.size, m.alignment) - 1
	return (mask + 1 - offset&mask) & mask
}

// members reads the format, which is the first argument.
func members(t *lua.Thread) iter.Seq[member] {
	const maxInteger = 32
	format, _, _ := strings.Cut(t.Str(1), "\x00")
	count := func(absent int) int {
		var n int64
		digits := len(format) - len(strings.TrimLeft(format, "0123456789"))
		for _, c := range format[:digits] {
			if n = n*10 + int64(c-'0'); n > math.MaxInt32 {
				t.Errorf("integral size overflow")
			}
		}
		if format = format[digits:]; digits == 0 {
			return absent
		}
		return int(n)
	}
	return func(yield func(member) bool) {
		for m := (member{alignment: 1}); format != ""; {
			t.Step(1)
			m.code, format = format[0], format[1:]
			switch m.code {
			case ' ':
				continue
			case '<', '>':
				m.bigEndian = m.code == '>'
				continue
			case '!':
				if m.alignment = count(8); m.alignment == 0 || m.alignment&(m.alignment-1) != 0 {
					t.Errorf("alignment %d is not a power of 2", m.alignment)
				}
				continue
			case 's':
				m.size = 0
			case 'b', 'B', 'x':
				m.size = 1
			case 'h', 'H':
				m.size = 2
			case 'f':
				m.size = 4
			case 'l', 'L', 'T', 'd':
				m.size = 8
			case 'c':
				m.size = count(1)
			case 'i', 'I':
				if m.size = count(4); m.size > maxInteger {
					t.Errorf("integral size %d is larger than limit of %d", m.size, maxInteger)
				}
			default:
				t.BadArg(1, fmt.Sprintf("invalid format option '%s'", []byte{m.code}))
			}
			if !yield(m) {
				return
			}
		}
	}
}

// shift returns the place in a number of the member's byte i.
func (m member) shift(i int) int {
	if m.bigEndian {
		i = m.size - 1 - i
	}
	return 8 * i
}

func packStruct(t *lua.Thread) int {
	b, arg := t.NewBuffer(), 1
	t.Push(lua.Nil) // a missing argument is reported as nil
	for m := range members(t) {
		b.Add(strings.Repeat("\x00", m.padding(len(b.B))))
		if m.code == 'x' {
			b.Add("\x00")
			continue
		}
		if arg++; m.code == 'c' || m.code == 's' {
			m.packString(t, &b, arg)
			continue
		}
		var bits uint64
		switch f := t.Num(arg); m.code {
		case 'f':
			bits = uint64(math.Float32bits(float32(f)))
		case 'd':
			bits = math.Float64bits(f)
		default:
			bits = cmath.Unsigned(f)
		}
		b.Grow(m.size)
		for i := range m.size {
			b.B = append(b.B, byte(bits>>m.shift(i)))
		}
	}
	return t.Return(b.Finish())
}

func (m member) packString(t *lua.Thread, b *lua.Buffer, arg int) {
	s := t.Str(arg)
	if len(s) < m.size {
		t.BadArg(arg+1, "string too short") // Redis counts one too far
	}
	if m.size > 0 {
		s = s[:m.size]
	}
	if b.Add(s); m.code == 's' {
		b.Add("\x00")
	}
}

func unpackStruct(t *lua.Thread) int {
	format, data, offset := members(t), t.Str(2), t.IntOr(3, 1)-1
	if offset < 0 {
		t.BadArg(3, "offset must be 1 or greater")
	}
	base := t.Top()
	take := func(n int) string {
		if n < 0 || n > len(data)-offset {
			t.BadArg(2, "data string too short")
		}
		offset += n
		return data[offset-n : offset]
	}
	for m := range format {
		t.Room(2, "stack overflow (too many results)")
		take(m.padding(offset))
		switch {
		case m.code == 'x':
			take(1)
		case m.code == 's':
			n := strings.IndexByte(data[offset:], 0)
			if n < 0 {
				t.Errorf("unfinished string in data")
			}
			t.Push(t.NewString(take(n + 1)[:n]))
		case m.code != 'c':
			t.Push(lua.Number(m.number(take(m.size))))
		case m.size > 0:
			t.Push(t.NewString(take(m.size)))
		default: // the value before it is its length
			n, ok := t.ToFloat(t.Get(t.Top()))
			if !ok || t.Top() == base {
				t.Errorf("format 'c0' needs a previous size")
			}
			t.Replace(t.Top(), t.NewString(take(int(min(max(cmath.Truncate(n), -1), math.MaxInt32)))))
		}
	}
	t.Push(lua.Number(offset + 1))
	return t.Top() - base
}

func (m member) number(data string) float64 {
	var bits uint64
	for i := range m.size {
		bits |= uint64(data[i]) << m.shift(i)
	}
	switch unused := 64 - 8*min(m.size, 8); {
	case m.code == 'f':
		return float64(math.Float32frombits(uint32(bits)))
	case m.code == 'd':
		return math.Float64frombits(bits)
	case m.code >= 'a':
		return float64(int64(bits<<unused) >> unused)
	}
	return float64(bits)
}

func structSize(t *lua.Thread) int {
	var size int64
	for m := range members(t) {
		switch {
		case m.code == 's':
			t.BadArg(1, "option 's' has no fixed size")
		case m.code == 'c' && m.size == 0:
			t.BadArg(1, "option 'c0' has no fixed size")
		}
		size += int64(m.padding(int(size))) + int64(m.size)
	}
	return t.Return(lua.Number(size))
}
