package sandbox

import (
	"sort"

	lua "github.com/yuin/gopher-lua"
)

var tableFuncs = map[string]Func{
	"concat":   tableConcat,
	"foreach":  forEach,
	"foreachi": forEachIndex,
	"getn":     func(t *Thread) int { return t.Return(Integer(t.table().Len())) },
	"insert":   insert,
	"maxn":     maxKey,
	"remove":   remove,
	"setn":     func(t *Thread) int { t.Errorf("'setn' is obsolete"); return 0 },
	"sort":     sortTable,
}

func tableConcat(t *Thread) int {
	separator, tb := t.strOr(2, ""), t.table()
	b := t.NewBuffer()
	for i, last := t.IntOr(3, 1), t.IntOr(4, tb.Len()); i <= last; i++ {
		if v := At(tb, i); !b.addText(v) {
			t.Errorf("invalid value (%s) at index %d in table for 'concat'", v.Type(), i)
		}
		if i < last {
			b.Add(separator)
		}
	}
	return t.Return(b.Finish())
}

func forEach(t *Thread) int {
	tb, fn := t.table(), t.function(2)
	for key, v := range t.All(tb) {
		if result := t.call(fn, key, v); result != lua.LNil {
			return t.Return(result)
		}
	}
	return 0
}

func forEachIndex(t *Thread) int {
	tb, fn := t.table(), t.function(2)
	for i := range tb.Len() {
		if result := t.call(fn, Integer(i+1), At(tb, i+1)); result != lua.LNil {
			return t.Return(result)
		}
	}
	return 0
}

func insert(t *Thread) int {
	tb := t.writable()
	end := tb.Len() + 1
	place := end
	switch t.GetTop() {
	case 2:
	case 3:
		place = t.Int(2)
	default:
		t.Errorf("wrong number of arguments to 'insert'")
	}
	for i := end; i > place; i-- {
		t.PutAt(tb, i, At(tb, i-1))
	}
	t.PutAt(tb, place, t.Get(-1))
	return 0
}

func remove(t *Thread) int {
	tb := t.writable()
	length := tb.Len()
	place := t.IntOr(2, length)
	if place < 1 || place > length {
		return 0
	}
	t.Scan((length - place) * slotSize)
	v := tb.Remove(place)
	Trimmed(tb, length-1)
	return t.Return(v)
}

func maxKey(t *Thread) int {
	var most lua.LNumber
	for key := range t.All(t.table()) {
		if n, ok := key.(lua.LNumber); ok {
			most = max(most, n)
		}
	}
	return t.Return(most)
}

// sortTable sorts a copy, because the order function may change the table.
func sortTable(t *Thread) int {
	tb := t.writable()
	less := t.less
	if t.Get(2) != lua.LNil {
		fn := t.function(2)
		less = func(a, b lua.LValue) bool { return lua.LVAsBool(t.call(fn, a, b)) }
	}
	t.Reserve(int64(tb.Len()) * slotSize)
	values := make([]lua.LValue, tb.Len())
	for i := range values {
		values[i] = tb.RawGetInt(i + 1)
	}
	sort.Slice(values, func(i, j int) bool { return less(values[i], values[j]) })
	for i, v := range values {
		t.PutAt(tb, i+1, v)
	}
	return 0
}

func (t *Thread) less(a, b lua.LValue) bool {
	x, _ := a.(lua.LString)
	t.Scan(len(x))
	return t.LessThan(a, b)
}
