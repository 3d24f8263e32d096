package stdlib

import (
	"sort"

	"github.com/inred-go/inred/script/internal/lua"
)

var tableFuncs = map[string]lua.Func{
	"concat":   tableConcat,
	"foreach":  forEach,
	"foreachi": forEachIndex,
	"getn":     func(t *lua.Thread) int { return t.Return(lua.Number(t.Table(1).Len())) },
	"insert":   insert,
	"maxn":     maxKey,
	"remove":   remove,
	"setn":     func(t *lua.Thread) int { t.Errorf("'setn' is obsolete"); return 0 },
	"sort":     sortTable,
}

// writable returns the first argument, a table which the script may change.
func writable(t *lua.Thread) *lua.Table {
	tb := t.Table(1)
	t.CheckWritable(tb)
	return tb
}

func tableConcat(t *lua.Thread) int {
	separator, tb := t.StrOr(2, ""), t.Table(1)
	b := t.NewBuffer()
	for i, last := t.IntOr(3, 1), t.IntOr(4, tb.Len()); i <= last; i++ {
		if v := tb.At(i); !b.AddText(v) {
			t.Errorf("invalid value (%s) at index %d in table for 'concat'", v.Kind(), i)
		}
		if i < last {
			b.Add(separator)
		}
	}
	return t.Return(b.Finish())
}

func forEach(t *lua.Thread) int {
	tb, fn := t.Table(1), t.Function(2)
	for key, v := range t.All(tb) {
		if result := t.Apply(fn, key, v); !result.IsNil() {
			return t.Return(result)
		}
	}
	return 0
}

func forEachIndex(t *lua.Thread) int {
	tb, fn := t.Table(1), t.Function(2)
	for i := range tb.Len() {
		if result := t.Apply(fn, lua.Number(i+1), tb.At(i+1)); !result.IsNil() {
			return t.Return(result)
		}
	}
	return 0
}

func insert(t *lua.Thread) int {
	tb := writable(t)
	end := tb.Len() + 1
	place := end
	switch t.Top() {
	case 2:
	case 3:
		place = t.Int(2)
	default:
		t.Errorf("wrong number of arguments to 'insert'")
	}
	for i := end; i > place; i-- {
		t.PutAt(tb, i, tb.At(i-1))
	}
	t.PutAt(tb, place, t.Get(t.Top()))
	return 0
}

func remove(t *lua.Thread) int {
	tb := writable(t)
	length := tb.Len()
	place := t.IntOr(2, length)
	if place < 1 || place > length {
		return 0
	}
	v := tb.At(place)
	t.Remove(tb, place, length)
	return t.Return(v)
}

func maxKey(t *lua.Thread) int {
	var most float64
	for key := range t.All(t.Table(1)) {
		if n, ok := key.Num(); ok {
			most = max(most, n)
		}
	}
	return t.Return(lua.Number(most))
}

// sortTable sorts a copy, because the order function may change the table.
func sortTable(t *lua.Thread) int {
	tb := writable(t)
	s := sorter{t: t, length: tb.Len()}
	if !t.Get(2).IsNil() {
		s.order = t.Function(2)
	}
	s.items = t.NewList(s.length)
	t.Push(s.items.Value()) // where the meter finds it
	for i := 1; i <= s.length; i++ {
		t.PutAt(s.items, i, tb.At(i))
	}
	sort.Sort(&s)
	for i := 1; i <= s.length; i++ {
		t.PutAt(tb, i, s.items.At(i))
	}
	return 0
}

type sorter struct {
	t      *lua.Thread
	items  *lua.Table
	length int
	order  lua.Value // or nil, for <
}

func (s *sorter) Len() int { return s.length }

func (s *sorter) Less(i, j int) bool {
	a, b := s.items.At(i+1), s.items.At(j+1)
	if s.t.Step(1); s.order.IsNil() {
		return s.t.Less(a, b)
	}
	return s.t.Apply(s.order, a, b).IsTrue()
}

func (s *sorter) Swap(i, j int) {
	a, b := s.items.At(i+1), s.items.At(j+1)
	s.t.PutAt(s.items, i+1, b)
	s.t.PutAt(s.items, j+1, a)
}
