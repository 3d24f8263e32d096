package ziplist

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/test/benchtest"
)

func BenchmarkOps(b *testing.B) { ops().Run(b) }

func TestOps(t *testing.T) { require.NoError(t, ops().Check()) }

type step = benchtest.Step

// A fixture is a List and a []string of the same n elements. Like the list,
// the slice copies what it is given.
type fixture struct {
	l     List
	plain []string
	texts []string // the elements again, in memory of their own
	n     int
}

func (f *fixture) index(i int) int { return benchtest.Pick(i, f.n) }

func (f *fixture) text(i int) string { return f.texts[f.index(i)] }

// field is the text of an element with an even index.
func (f *fixture) field(i int) string { return f.texts[f.index(i)&^1] }

func (f *fixture) sum(int) (total int) {
	for _, s := range f.plain {
		total += len(s)
	}
	return total
}

// encode is the obvious byte form: each string after its length.
func (f *fixture) encode(dst []byte) []byte {
	for _, s := range f.plain {
		dst = append(binary.AppendUvarint(dst, uint64(len(s))), s...)
	}
	return dst
}

func (f *fixture) decode(data []byte) int {
	f.plain = make([]string, 0, f.n)
	for text := string(data); len(data) > 0; {
		n, width := binary.Uvarint(data)
		end := width + int(n)
		f.plain, data, text = append(f.plain, text[width:end]), data[end:], text[end:]
	}
	return len(f.plain)
}

func (f *fixture) findField(want string) int {
	at := 0
	for f.plain[at] != want {
		at += 2
	}
	return at
}

// Results go here, so that they reach the heap on both sides.
var (
	keptBytes []byte
	keptText  string
	keptSlice []string
	keptList  List
)

func ops() benchtest.Table {
	t := benchtest.Table{
		Package: "ziplist",
		Forms:   formRows,
		Types:   []any{new(List), new(Value)},
		Exempt: []string{"Len", "Size", "EncodedLen", "Bytes", "First", "Clear",
			"Value.Int", "Value.EncodedLen"},
		Sizes: []int{16, 256},
	}
	const one, two, all = "short", "short integer", "short long integer"
	add := func(op, shapes string, setup func(f *fixture) (inred, plain step)) {
		for shape := range strings.FieldsSeq(shapes) {
			t.Rows = append(t.Rows, benchtest.Row{Op: op, Shape: shape, Setup: func(n int) (step, step) {
				texts := benchtest.Texts(shape, n)
				return setup(&fixture{*listOf(texts...).Clone(), benchtest.Texts(shape, n), texts, n})
			}})
		}
	}
	fill := func(f *fixture, room int) step {
		return func(int) int {
			keptSlice = make([]string, 0, room)
			for _, s := range f.texts {
				keptSlice = append(keptSlice, strings.Clone(s))
			}
			return len(keptSlice)
		}
	}
	add("AppendString", all, func(f *fixture) (step, step) {
		return func(int) int {
			f.l.Clear()
			for _, s := range f.texts {
				f.l.AppendString(s)
			}
			return f.l.Len()
		}, fill(f, 0)
	})
	add("Grow+Append", two, func(f *fixture) (step, step) {
		size := f.l.EncodedLen()
		return func(int) int {
			f.l.Clear()
			f.l.Grow(size)
			for i := 0; i < f.n; i += 2 {
				f.l.Append(String(f.texts[i]), String(f.texts[i+1]))
			}
			return f.l.Len()
		}, fill(f, f.n)
	})
	add("AppendInt", "integer", func(f *fixture) (step, step) {
		return func(int) int {
				f.l.Clear()
				for i := range int64(f.n) {
					f.l.AppendInt(i * 7919)
				}
				return f.l.Len()
			}, func(int) int {
				keptSlice = nil
				for i := range int64(f.n) {
					keptSlice = append(keptSlice, strconv.FormatInt(i*7919, 10))
				}
				return len(keptSlice)
			}
	})
	add("Find+Next+At", all, func(f *fixture) (step, step) {
		return func(i int) int { return f.l.At(f.l.Next(f.l.Find(String(f.field(i)), 2))).Len() },
			func(i int) int { return len(f.plain[f.findField(f.field(i))+1]) }
	})
	add("Locate", all, func(f *fixture) (step, step) {
		return func(i int) int { _, at := f.l.Locate(f.l.First(), String(f.text(i)), 1); return at },
			func(i int) int { return slices.Index(f.plain, f.text(i)) }
	})
	add("Find", one, func(f *fixture) (step, step) {
		absent := f.texts[f.n/2] + "?"
		return func(int) int { return benchtest.Bit(f.l.Find(String(absent), 1) != End) },
			func(int) int { return benchtest.Bit(slices.Contains(f.plain, absent)) }
	})
	add("Seek+At", all, func(f *fixture) (step, step) {
		return func(i int) int { return f.l.At(f.l.Seek(f.index(i))).Len() },
			func(i int) int { return len(f.plain[f.index(i)]) }
	})
	add("Skip+At", one, func(f *fixture) (step, step) {
		return func(i int) int { return f.l.At(f.l.Skip(f.l.First(), f.index(i))).Len() },
			func(i int) int { return len(f.plain[f.index(i)]) }
	})
	add("Seek+Replace", two, func(f *fixture) (step, step) {
		return func(i int) int { f.l.Replace(f.l.Seek(f.index(i)), String(f.text(i+1))); return f.l.Len() },
			func(i int) int { f.plain[f.index(i)] = strings.Clone(f.text(i + 1)); return len(f.plain) }
	})
	add("Seek+Insert+Delete", one, func(f *fixture) (step, step) {
		return func(i int) int {
				f.l.Delete(f.l.Insert(f.l.Seek(f.index(i)), String(f.text(i+1))), 1)
				return f.l.Len()
			},
			func(i int) int {
				at := f.index(i)
				f.plain = slices.Delete(slices.Insert(f.plain, at, strings.Clone(f.text(i+1))), at, at+1)
				return len(f.plain)
			}
	})
	add("Find+Splice", one, func(f *fixture) (step, step) {
		return func(i int) int {
				field := String(f.field(i))
				f.l.Splice(f.l.Find(field, 2), 2, field, String(f.text(i+1)))
				return f.l.Len()
			}, func(i int) int {
				at := f.findField(f.field(i))
				f.plain = slices.Replace(f.plain, at, at+2, strings.Clone(f.field(i)), strings.Clone(f.text(i+1)))
				return len(f.plain)
			}
	})
	add("Clone+DeleteFunc+Clip", one, func(f *fixture) (step, step) {
		return func(int) int {
				keptList = *f.l.Clone()
				keptList.DeleteFunc(1, func(c Cursor) bool { return keptList.At(c).Len()%3 == 0 })
				keptList.Clip()
				return keptList.Len()
			}, func(int) int {
				keptSlice = slices.Clone(slices.DeleteFunc(slices.Clone(f.plain), func(s string) bool { return len(s)%3 == 0 }))
				return len(keptSlice)
			}
	})
	add("Clone", one, func(f *fixture) (step, step) {
		return func(int) int { keptList = *f.l.Clone(); return keptList.Len() },
			func(int) int { keptSlice = slices.Clone(f.plain); return len(keptSlice) }
	})
	add("All+Value.Len", all, func(f *fixture) (step, step) {
		return func(int) (total int) {
			for v := range f.l.All() {
				total += v.Len()
			}
			return total
		}, f.sum
	})
	add("Backward", one, func(f *fixture) (step, step) {
		return func(int) (total int) {
			for v := range f.l.Backward() {
				total += v.Len()
			}
			return total
		}, f.sum
	})
	add("Pairs", one, func(f *fixture) (step, step) {
		return func(int) (total int) {
			for field, value := range f.l.Pairs() {
				total += field.Len() + value.Len()
			}
			return total
		}, f.sum
	})
	add("Read+Value.View", two, func(f *fixture) (step, step) {
		return func(int) (total int) {
			for c := f.l.First(); c != End; {
				var v Value
				v, c = f.l.Read(c)
				total += len(v.View())
			}
			return total
		}, f.sum
	})
	add("Last+Prev+Value.String", one, func(f *fixture) (step, step) {
		return func(int) int { keptText = f.l.At(f.l.Prev(f.l.Last())).String(); return len(keptText) },
			func(int) int { keptText = strings.Clone(f.plain[len(f.plain)-2]); return len(keptText) }
	})
	add("Range+Value.AppendTo", two, func(f *fixture) (step, step) {
		var dst []byte
		return func(int) int {
				dst = dst[:0]
				for v := range f.l.Range(f.n-10, f.n) {
					dst = v.AppendTo(dst)
				}
				return len(dst)
			}, func(int) int {
				dst = dst[:0]
				for _, s := range f.plain[f.n-10:] {
					dst = append(dst, s...)
				}
				return len(dst)
			}
	})
	add("AppendBinary", one, func(f *fixture) (step, step) {
		var dst []byte
		return func(int) int { dst, _ = f.l.AppendBinary(dst[:0]); return benchtest.Bit(len(dst) > f.n) },
			func(int) int { dst = f.encode(dst[:0]); return benchtest.Bit(len(dst) > f.n) }
	})
	add("AppendClassic", one, func(f *fixture) (step, step) {
		var dst []byte
		return func(int) int { dst = f.l.AppendClassic(dst[:0]); return benchtest.Bit(len(dst) > f.n) },
			func(int) int { dst = f.encode(dst[:0]); return benchtest.Bit(len(dst) > f.n) }
	})
	add("MarshalBinary", one, func(f *fixture) (step, step) {
		size := len(f.encode(nil))
		return func(int) int { keptBytes, _ = f.l.MarshalBinary(); return benchtest.Bit(len(keptBytes) > f.n) },
			func(int) int { keptBytes = f.encode(make([]byte, 0, size)); return benchtest.Bit(len(keptBytes) > f.n) }
	})
	add("UnmarshalBinary", all, func(f *fixture) (step, step) {
		packed, plain := slices.Clone(f.l.Bytes()), f.encode(nil)
		return func(int) int { _ = f.l.UnmarshalBinary(packed); return f.l.Len() }, func(int) int { return f.decode(plain) }
	})
	add("UnmarshalClassic", one, func(f *fixture) (step, step) {
		packed, plain := f.l.AppendClassic(nil), f.encode(nil)
		return func(int) int { _ = f.l.UnmarshalClassic(packed); return f.l.Len() }, func(int) int { return f.decode(plain) }
	})
	return t
}

var formRows = slices.Concat(
	benchtest.Forms("", false, func(n int) (*List, []string) {
		texts := benchtest.Texts("short", n)
		return listOf(texts...), texts
	}),
	benchtest.Forms("Value.", false, func(int) (*Value, string) { return new(String("hello")), "hello" }))
