package inred

import (
	"cmp"
	"context"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types/list"
)

// Side is an end of a list, or a side of one of its elements.
type Side bool

// Left is the front of a list, and before an element.
const (
	Left  Side = false
	Right Side = true
)

// sideWords are what differs between the commands of the two ends.
type sideWords struct {
	side              list.Side
	push, pop, insert string
	pushed, popped    EventKind
}

var sides = [...]sideWords{
	{list.Left, "LPUSH", "LPOP", "BEFORE", EventLPush, EventLPop},
	{list.Right, "RPUSH", "RPOP", "AFTER", EventRPush, EventRPop},
}

func (s Side) words() *sideWords { return &sides[oneIf(bool(s))] }

// LPush adds values, one after another, at the front of a list, and returns its length.
func (c *commands) LPush(key string, values ...string) (int, error) {
	return c.push(key, Left, true, values)
}

// RPush is LPush at the back.
func (c *commands) RPush(key string, values ...string) (int, error) {
	return c.push(key, Right, true, values)
}

// LPushX is LPush only if the list exists.
func (c *commands) LPushX(key string, values ...string) (int, error) {
	return c.push(key, Left, false, values)
}

// RPushX is RPush only if the list exists.
func (c *commands) RPushX(key string, values ...string) (int, error) {
	return c.push(key, Right, false, values)
}

func (c *commands) push(key string, side Side, create bool, values []string) (int, error) {
	if len(values) == 0 {
		return 0, errNoElements
	}
	push := func(k *keyspace.Key, l *list.List) (int, error) {
		w := side.words()
		n := l.Push(k.Limits(), w.side, values...)
		k.Changed(w.pushed).Log(w.push).Text(values...)
		return n, nil
	}
	if create {
		return upsert(c, key, roomFor(values...), push)
	}
	return grow(c, key, roomFor(values...), nil, push)
}

// LPop removes and returns the first element of a list.
func (c *commands) LPop(key string) (string, error) { return Left.pop(*c, key) }

// RPop removes and returns the last element of a list.
func (c *commands) RPop(key string) (string, error) { return Right.pop(*c, key) }

func (s Side) pop(c commands, key string) (string, error) {
	return edit(&c, key, ErrNotFound, func(k *keyspace.Key, l *list.List) (string, error) {
		w := s.words()
		value, _ := l.Pop(k.Limits(), w.side)
		k.Changed(w.popped).Log(w.pop)
		return value, nil
	})
}

// LPopCount is LPop for up to count elements.
func (c *commands) LPopCount(key string, count int) ([]string, error) {
	return c.popCount(key, Left, count)
}

// RPopCount is RPop for up to count elements, last one first.
func (c *commands) RPopCount(key string, count int) ([]string, error) {
	return c.popCount(key, Right, count)
}

func (c *commands) popCount(key string, side Side, count int) ([]string, error) {
	if count < 0 {
		return nil, errCount
	}
	return edit(c, key, ErrNotFound, func(k *keyspace.Key, l *list.List) ([]string, error) {
		w := side.words()
		values := l.PopN(k.Limits(), w.side, count)
		if count > 0 {
			k.Changed(w.popped).Log(w.pop).Int(int64(len(values)))
		}
		return values, nil
	})
}

func (s Side) popUpTo(count int) popper[[]string] {
	return func(c commands, key string) ([]string, error) { return c.popCount(key, s, count) }
}

// LMPop pops up to count elements from the first of the lists that exists.
func (c *commands) LMPop(side Side, count int, keys ...string) (key string, values []string, err error) {
	if count <= 0 {
		return "", nil, errPositive
	}
	return popNow(c, keys, side.popUpTo(count))
}

// BLPop is LPop on the first of the lists that exists, and waits until one does
// or ctx ends. Waiters are served in the order in which they came. An element is
// either returned or left in its list, whenever ctx ends. Inside Atomic it does
// not wait, and gives ErrNotFound.
func (c *commands) BLPop(ctx context.Context, keys ...string) (key, value string, err error) {
	return popWaiting(ctx, c, list.Kind, keys, Left.pop)
}

// BRPop is BLPop at the back.
func (c *commands) BRPop(ctx context.Context, keys ...string) (key, value string, err error) {
	return popWaiting(ctx, c, list.Kind, keys, Right.pop)
}

// BLMPop is LMPop that waits as BLPop does.
func (c *commands) BLMPop(ctx context.Context, side Side, count int, keys ...string) (key string, values []string, err error) {
	if count <= 0 {
		return "", nil, errPositive
	}
	return popWaiting(ctx, c, list.Kind, keys, side.popUpTo(count))
}

// LMove pops an element from one list, pushes it on another or the same, and returns it.
func (c *commands) LMove(src, dst string, from, to Side) (string, error) {
	c.scope.Unshare(src, dst)
	return c.move(src, dst, from, to)
}

// BLMove is LMove that waits as BLPop does. Moving a job to a worker's own list
// keeps it safe until it is done.
func (c *commands) BLMove(ctx context.Context, src, dst string, from, to Side) (string, error) {
	c.scope.Unshare(src, dst)
	wait := keyspace.Wait{Keys: []string{src}, Also: []string{dst}, Type: list.Kind, Mode: keyspace.Write}
	return await(ctx, c, wait, func(c commands, _ []string) (string, error) { return c.move(src, dst, from, to) })
}

func (c *commands) move(src, dst string, from, to Side) (string, error) {
	pop, push := from.words(), to.words()
	return pair(c, src, keyspace.Write, dst, func(p keyspace.Pair) (string, error) {
		if p.Source.Entry() == nil {
			return "", ErrNotFound
		}
		return change(p.Source, 0, func(source *keyspace.Key, l *list.List) (string, error) {
			moveTo := func(k *keyspace.Key, target *list.List) (string, error) {
				value, _ := l.Move(k.Limits(), target, pop.side, push.side)
				k.Changed(push.pushed).Log(push.push).Text(value)
				source.Changed(pop.popped).Log(pop.pop)
				return value, nil
			}
			if src == dst {
				return moveTo(source, l)
			}
			room := 0
			if source.Bounded() {
				value, _ := l.Index(-oneIf(from == Right))
				room = roomFor(value)
			}
			return changeOrCreate(p.Target(keyspace.Write), room, moveTo)
		})
	})
}

// LLen returns the length of a list.
func (c *commands) LLen(key string) (int, error) { return length[*list.List](c, key) }

// LIndex returns an element of a list. Here and in the other list commands a
// negative index counts from the back, where -1 is the last.
func (c *commands) LIndex(key string, index int) (string, error) {
	return read(c, key, ErrNotFound, func(l *list.List) (string, error) { return found(l.Index(index)) })
}

// LRange returns the elements from start to stop inclusive.
func (c *commands) LRange(key string, start, stop int) ([]string, error) {
	return read(c, key, nil, func(l *list.List) ([]string, error) { return l.Range(start, stop), nil })
}

// LSet replaces an element. The error is ErrOutOfRange if the list has no such index.
func (c *commands) LSet(key string, index int, value string) error {
	return only(grow(c, key, roomFor(value), ErrNotFound, func(k *keyspace.Key, l *list.List) (none, error) {
		if !l.Set(k.Limits(), index, value) {
			return none{}, ErrOutOfRange
		}
		k.Changed(EventLSet).Log("LSET").Int(int64(index)).Text(value)
		return none{}, nil
	}))
}

// LInsert adds a value beside the first element that equals pivot, and returns
// the length: 0 if there is no list, and -1 if there is no such element.
func (c *commands) LInsert(key string, side Side, pivot, value string) (int, error) {
	return grow(c, key, roomFor(value), nil, func(k *keyspace.Key, l *list.List) (int, error) {
		n := l.Insert(k.Limits(), side.words().side, pivot, value)
		if n > 0 {
			k.Changed(EventLInsert).Log("LINSERT").Text(side.words().insert, pivot, value)
		}
		return n, nil
	})
}

// LRem removes elements that equal value, and returns how many: the first count
// of them, the last -count, or all if count is zero.
func (c *commands) LRem(key string, count int, value string) (int, error) {
	return edit(c, key, nil, func(k *keyspace.Key, l *list.List) (int, error) {
		n := l.Remove(k.Limits(), count, value)
		if n > 0 {
			k.Changed(EventLRem).Log("LREM").Int(int64(max(count, -n))).Text(value) // Redis refuses the least integer
		}
		return n, nil
	})
}

// LTrim keeps only the elements from start to stop inclusive.
func (c *commands) LTrim(key string, start, stop int) error {
	return only(edit(c, key, nil, func(k *keyspace.Key, l *list.List) (int, error) {
		n := l.Trim(k.Limits(), start, stop)
		k.Changed(EventLTrim).Log("LTRIM").Int(int64(start)).Int(int64(stop))
		return n, nil
	}))
}

// LPosArgs are the options of LPOS.
type LPosArgs struct {
	Rank   int // which match to start at, from 1; negative ones count from the back
	MaxLen int // the most elements to compare; all if zero
}

// LPos returns the index of an element that equals value.
func (c *commands) LPos(key, value string, args LPosArgs) (int, error) {
	if args.MaxLen < 0 {
		return 0, errCount
	}
	return read(c, key, ErrNotFound, func(l *list.List) (int, error) { return found(l.Pos(value, cmp.Or(args.Rank, 1), args.MaxLen)) })
}

// LPosCount is LPos for up to count matches, or for all if count is zero.
func (c *commands) LPosCount(key, value string, count int, args LPosArgs) ([]int, error) {
	if count < 0 || args.MaxLen < 0 {
		return nil, errCount
	}
	return read(c, key, nil, func(l *list.List) ([]int, error) {
		return l.Positions(value, cmp.Or(args.Rank, 1), count, args.MaxLen), nil
	})
}
