package list

import (
	"context"

	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
)

// words are what differs between the commands of the two sides.
var words = [...]struct {
	push, pop, insert string
	pushed, popped    keyspace.Event
}{
	Left:  {"LPUSH", "LPOP", "BEFORE", "lpush", "lpop"},
	Right: {"RPUSH", "RPOP", "AFTER", "rpush", "rpop"},
}

// Push adds values at one side, and returns the length.
func Push(s *keyspace.Scope, key string, side Side, create bool, values []string) (int, error) {
	push := func(ed keyspace.Editor, l *List) (int, error) {
		n := l.Push(ed.Limits(), side, values...)
		ed.Changed(words[side].pushed).Log(words[side].push).Text(values...)
		return n, nil
	}
	if create {
		return s.UpsertValue(key, Kind, types.GrowthFor(values...), push)
	}
	return s.EditValue(key, Kind, types.GrowthFor(values...), nil, push)
}

// Pop removes and returns the element at this side of a list.
func (side Side) Pop(s keyspace.Scope, key string) (string, error) {
	return s.EditValue(key, Kind, 0, keyspace.ErrNotFound, func(ed keyspace.Editor, l *List) (string, error) {
		element, _ := l.Pop(ed.Limits(), side)
		ed.Changed(words[side].popped).Log(words[side].pop)
		return element, nil
	})
}

// PopN removes and returns up to count elements at one side.
func PopN(s *keyspace.Scope, key string, side Side, count int) ([]string, error) {
	return s.EditValue(key, Kind, 0, keyspace.ErrNotFound, func(ed keyspace.Editor, l *List) ([]string, error) {
		elements := l.PopN(ed.Limits(), side, count)
		if count > 0 {
			ed.Changed(words[side].popped).Log(words[side].pop).Int(int64(len(elements)))
		}
		return elements, nil
	})
}

// PopUpTo returns PopN for the commands that take several keys.
func PopUpTo(side Side, count int) types.Popper[[]string] {
	return func(s keyspace.Scope, key string) ([]string, error) { return PopN(&s, key, side, count) }
}

// BLMove is LMove that waits for the source.
func BLMove(ctx context.Context, s *keyspace.Scope, src, dst string, from, to Side) (string, error) {
	wait := keyspace.Wait{Keys: []string{src}, Also: []string{dst}, Kind: Kind, Mode: keyspace.Write}
	return s.Block(ctx, wait, func(batch keyspace.Scope, _ []string) (string, error) { return LMove(&batch, src, dst, from, to) })
}

// LMove pops an element from one list, and pushes it on another or the same.
func LMove(s *keyspace.Scope, src, dst string, from, to Side) (string, error) {
	return s.UpdatePair(src, dst, func(source *keyspace.Key) (string, error) {
		if source.Entry() == nil {
			return "", keyspace.ErrNotFound
		}
		return source.Change(Kind, 0, func(source *keyspace.Key, l *List) (string, error) {
			moveTo := func(k *keyspace.Key, target *List) (string, error) {
				element, _ := l.Move(k.Limits(), target, from, to)
				k.Changed(words[to].pushed).Log(words[to].push).Text(element)
				source.Changed(words[from].popped).Log(words[from].pop)
				return element, nil
			}
			if src == dst {
				return moveTo(source, l)
			}
			room := 0
			if source.Bounded() || invariants.Enabled {
				element, _ := l.Index(-int(from))
				room = types.GrowthFor(element)
			}
			return source.Target(dst, keyspace.Write).Change(Kind, room, moveTo)
		})
	})
}

// LSet replaces an element.
func LSet(s *keyspace.Scope, key string, index int, element string) error {
	return types.Only(s.EditValue(key, Kind, types.GrowthFor(element), keyspace.ErrNotFound, func(ed keyspace.Editor, l *List) (none types.None, _ error) {
		if !l.Set(ed.Limits(), index, element) {
			return none, types.ErrOutOfRange
		}
		ed.Changed("lset").Log("LSET").Int(int64(index)).Text(element)
		return none, nil
	}))
}

// LInsert adds an element beside the first that equals pivot.
func LInsert(s *keyspace.Scope, key string, side Side, pivot, element string) (int, error) {
	return s.EditValue(key, Kind, types.GrowthFor(element), nil, func(ed keyspace.Editor, l *List) (int, error) {
		n := l.Insert(ed.Limits(), side, pivot, element)
		if n > 0 {
			ed.Changed("linsert").Log("LINSERT").Text(words[side].insert, pivot, element)
		}
		return n, nil
	})
}

// LRem removes equal elements, and returns how many.
func LRem(s *keyspace.Scope, key string, count int, element string) (int, error) {
	return s.EditValue(key, Kind, 0, nil, func(ed keyspace.Editor, l *List) (int, error) {
		n := l.Remove(ed.Limits(), count, element)
		if n > 0 {
			ed.Changed("lrem").Log("LREM").Int(int64(max(count, -n))).Text(element) // Redis refuses the least integer
		}
		return n, nil
	})
}

// LTrim keeps only the elements from start to stop inclusive.
func LTrim(s *keyspace.Scope, key string, start, stop int) error {
	return types.Only(s.EditValue(key, Kind, 0, nil, func(ed keyspace.Editor, l *List) (int, error) {
		n := l.Trim(ed.Limits(), start, stop)
		ed.Changed("ltrim").Log("LTRIM").Int(int64(start)).Int(int64(stop))
		return n, nil
	}))
}
