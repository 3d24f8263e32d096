package quicklist

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/test/benchtest"
	"github.com/inred-go/inred/ziplist"
)

func BenchmarkOps(b *testing.B) { ops().Run(b) }

func TestOps(t *testing.T) { require.NoError(t, ops().Check()) }

type step = benchtest.Step

// A fixture is a List and a []string of the same n elements. Like the list,
// the slice copies what it is given. It is pushed at the back only, where a
// slice is quick; bench/list has a ring buffer.
type fixture struct {
	l     List
	plain []string
	texts []string // the elements again, in memory of their own
	n     int
}

func (f *fixture) index(i int) int { return benchtest.Pick(i, f.n) }

// text is one of a few hundred, which stay in the cache.
func (f *fixture) text(i int) string { return f.texts[benchtest.Pick(i, min(f.n, 512))] }

func (f *fixture) stack(i int) int {
	f.plain = append(f.plain, strings.Clone(f.text(i)))
	s := f.plain[f.n]
	f.plain[f.n], f.plain = "", f.plain[:f.n]
	return len(s)
}

func sum(texts []string) (total int) {
	for _, s := range texts {
		total += len(s)
	}
	return total
}

// Results go here, so that they reach the heap on both sides.
var (
	keptText  string
	keptSlice []string
	keptList  *List
)

func ops() benchtest.Table {
	t := benchtest.Table{
		Package: "quicklist",
		Forms:   formRows,
		Types:   []any{new(List)},
		Exempt:  []string{"Len", "Size", "Unshared", "Nodes", "Clear"},
		Sizes:   []int{100, 200_000},
	}
	const one, all = "short", "short long integer compressed"
	add := func(op, shapes string, setup func(f *fixture) (inred, plain step)) {
		for shape := range strings.FieldsSeq(shapes) {
			t.Rows = append(t.Rows, benchtest.Row{Op: op, Shape: shape, Setup: func(n int) (step, step) {
				f, kind := &fixture{n: n}, shape
				if shape == "compressed" {
					f.l.opts.CompressDepth, kind = 1, "short"
				}
				f.texts = benchtest.Texts(kind, n)
				for _, s := range f.texts {
					f.l.PushBack(s)
					f.plain = append(f.plain, strings.Clone(s))
				}
				return setup(f)
			}})
		}
	}
	add("PushBack", all, func(f *fixture) (step, step) {
		return func(int) int {
				f.l.Clear()
				for _, s := range f.texts {
					f.l.PushBack(s)
				}
				return f.l.Len()
			}, func(int) int {
				f.plain = nil
				for _, s := range f.texts {
					f.plain = append(f.plain, strings.Clone(s))
				}
				return len(f.plain)
			}
	})
	add("PushBack+PopFront", all, func(f *fixture) (step, step) {
		return func(i int) int { f.l.PushBack(f.text(i)); s, _ := f.l.PopFront(); return len(s) },
			func(i int) int {
				s := f.plain[0]
				f.plain[0] = ""
				f.plain = append(f.plain[1:], strings.Clone(f.text(i)))
				return len(s)
			}
	})
	add("PushBack+PopBack", one, func(f *fixture) (step, step) {
		return func(i int) int { f.l.PushBack(f.text(i)); s, _ := f.l.PopBack(); return len(s) }, f.stack
	})
	// The first node of a long list is full, so each push opens a node.
	add("PushFront+PopFront", all, func(f *fixture) (step, step) {
		return func(i int) int { f.l.PushFront(f.text(i)); s, _ := f.l.PopFront(); return len(s) }, f.stack
	})
	add("PushFront+Delete", one, func(f *fixture) (step, step) {
		return func(i int) int { f.l.PushFront(f.text(i)); f.l.Delete(f.n, f.n+1); return f.l.Len() },
			func(i int) int {
				f.plain[0] = ""
				f.plain = append(f.plain[1:], strings.Clone(f.text(i)))
				return len(f.plain)
			}
	})
	add("Front+Back", one, func(f *fixture) (step, step) {
		return func(int) int { a, _ := f.l.Front(); b, _ := f.l.Back(); return len(a) + len(b) },
			func(int) int { return len(f.plain[0]) + len(f.plain[f.n-1]) }
	})
	add("At", all, func(f *fixture) (step, step) {
		return func(i int) int { keptText = f.l.At(f.index(i)); return len(keptText) },
			func(i int) int { keptText = f.plain[f.index(i)]; return len(keptText) }
	})
	add("Set", "short compressed", func(f *fixture) (step, step) {
		return func(i int) int { f.l.Set(f.index(i), f.text(i+1)); return f.l.Len() },
			func(i int) int { f.plain[f.index(i)] = strings.Clone(f.text(i + 1)); return len(f.plain) }
	})
	for side, op := range []string{"InsertBefore+Delete", "InsertAfter+Delete"} {
		add(op, one, func(f *fixture) (step, step) {
			insert := []func(int, string){f.l.InsertBefore, f.l.InsertAfter}[side]
			return func(i int) int {
					insert(f.index(i), f.text(i))
					f.l.Delete(f.index(i+1), f.index(i+1)+1)
					return f.l.Len()
				},
				func(i int) int {
					f.plain = slices.Insert(f.plain, f.index(i)+side, strings.Clone(f.text(i)))
					f.plain = slices.Delete(f.plain, f.index(i+1), f.index(i+1)+1)
					return len(f.plain)
				}
		})
	}
	add("Clone", one, func(f *fixture) (step, step) {
		return func(int) int { keptList = f.l.Clone(); return keptList.Len() },
			func(int) int { keptSlice = slices.Clone(f.plain); return len(keptSlice) }
	})
	add("Fork+Set", one, func(f *fixture) (step, step) {
		return func(i int) int {
				keptList = f.l.Fork()
				keptList.Set(f.index(i), f.text(i))
				return keptList.Len()
			}, func(i int) int {
				keptSlice = slices.Clone(f.plain)
				keptSlice[f.index(i)] = strings.Clone(f.text(i))
				return len(keptSlice)
			}
	})
	add("Clone+DeleteFunc", one, func(f *fixture) (step, step) {
		return func(int) int {
				return f.l.Clone().DeleteFunc(0, f.n, func(v ziplist.Value) bool { return v.Len()%3 == 0 })
			},
			func(int) int {
				return f.n - len(slices.DeleteFunc(slices.Clone(f.plain), func(s string) bool { return len(s)%3 == 0 }))
			}
	})
	add("All", all, func(f *fixture) (step, step) {
		return func(int) (total int) {
			for _, s := range f.l.All() {
				keptText, total = s, total+len(s)
			}
			return total
		}, func(int) int { return sum(f.plain) }
	})
	add("Backward", one, func(f *fixture) (step, step) {
		return func(int) (total int) {
			for _, s := range f.l.Backward() {
				keptText, total = s, total+len(s)
			}
			return total
		}, func(int) int { return sum(f.plain) }
	})
	add("Views", one, func(f *fixture) (step, step) {
		return func(int) (total int) {
			for v := range f.l.Views(0, f.n) {
				total += v.Len()
			}
			return total
		}, func(int) int { return sum(f.plain) }
	})
	add("ViewsBackward", one, func(f *fixture) (step, step) {
		return func(int) (total int) {
			for v := range f.l.ViewsBackward(0, f.n) {
				total += v.Len()
			}
			return total
		}, func(int) int { return sum(f.plain) }
	})
	add("Indexes", all, func(f *fixture) (step, step) {
		return func(i int) int {
			for at := range f.l.Indexes(f.texts[f.n/2+i%8], f.n) {
				return at
			}
			return -1
		}, func(i int) int { return slices.Index(f.plain, f.texts[f.n/2+i%8]) }
	})
	add("EncodedLen", one, func(f *fixture) (step, step) {
		return func(int) int { return f.l.EncodedLen() }, func(int) int { return 7 + 2*f.n + sum(f.plain) }
	})
	add("Listpacks+AppendListpack", one, func(f *fixture) (step, step) {
		var buf []byte
		return func(int) (count int) {
				for b := range f.l.Listpacks() {
					count += int(binary.LittleEndian.Uint16(b[4:]))
				}
				return count
			}, func(int) (count int) {
				for run := range slices.Chunk(f.plain, 400) {
					buf, count = buf[:0], count+len(run)
					for _, s := range run {
						buf = append(binary.AppendUvarint(buf, uint64(len(s))), s...)
					}
				}
				return count
			}
	})
	add("PushBackList", one, func(f *fixture) (step, step) {
		var z ziplist.List
		for _, s := range f.texts[:100] {
			z.AppendString(s)
		}
		return func(int) int {
				f.l.Clear()
				for range f.n / 100 {
					f.l.PushBackList(&z)
				}
				return f.l.Len()
			}, func(int) int {
				f.plain = nil
				for range f.n / 100 {
					f.plain = append(f.plain, f.texts[:100]...)
				}
				return len(f.plain)
			}
	})
	return t
}

var formRows = benchtest.Forms("", true, func(n int) (*List, []string) {
	l, texts := new(List), benchtest.Texts("short", n)
	for _, s := range texts {
		l.PushBack(s)
	}
	return l, texts
})
