package inred

import (
	"cmp"
	"context"

	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/internal/types/list"
)

// Side is an end of a list, or a side of one of its elements.
type Side bool

// Left is the front of a list, and before an element.
const (
	Left  Side = false
	Right Side = true
)

func (s Side) inner() list.Side {
	if s == Right {
		return list.Right
	}
	return list.Left
}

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
	return list.Push(&c.scope, key, side.inner(), create, values)
}

// LPop removes and returns the first element of a list.
func (c *commands) LPop(key string) (string, error) { return list.Left.Pop(c.scope, key) }

// RPop removes and returns the last element of a list.
func (c *commands) RPop(key string) (string, error) { return list.Right.Pop(c.scope, key) }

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
	return list.PopN(&c.scope, key, side.inner(), count)
}

// LMPop pops up to count elements from the first of the lists that exists.
func (c *commands) LMPop(side Side, count int, keys ...string) (key string, values []string, err error) {
	if count <= 0 {
		return "", nil, errPositive
	}
	return list.PopUpTo(side.inner(), count).First(&c.scope, keys)
}

// BLPop is LPop on the first of the lists that exists, and waits until one does
// or ctx ends. Waiters are served in the order in which they came. An element is
// either returned or left in its list, whenever ctx ends. Inside Atomic it does
// not wait, and gives ErrNotFound.
func (c *commands) BLPop(ctx context.Context, keys ...string) (key, value string, err error) {
	return types.Popper[string](list.Left.Pop).Await(ctx, &c.scope, list.Kind, keys)
}

// BRPop is BLPop at the back.
func (c *commands) BRPop(ctx context.Context, keys ...string) (key, value string, err error) {
	return types.Popper[string](list.Right.Pop).Await(ctx, &c.scope, list.Kind, keys)
}

// BLMPop is LMPop that waits as BLPop does.
func (c *commands) BLMPop(ctx context.Context, side Side, count int, keys ...string) (key string, values []string, err error) {
	if count <= 0 {
		return "", nil, errPositive
	}
	return list.PopUpTo(side.inner(), count).Await(ctx, &c.scope, list.Kind, keys)
}

// LMove pops an element from one list, pushes it on another or the same, and returns it.
func (c *commands) LMove(src, dst string, from, to Side) (string, error) {
	return list.LMove(&c.scope, src, dst, from.inner(), to.inner())
}

// BLMove is LMove that waits as BLPop does. Moving a job to a worker's own list
// keeps it safe until it is done.
func (c *commands) BLMove(ctx context.Context, src, dst string, from, to Side) (string, error) {
	return list.BLMove(ctx, &c.scope, src, dst, from.inner(), to.inner())
}

// LLen returns the length of a list.
func (c *commands) LLen(key string) (int, error) {
	return c.scope.ViewObject(key, nil, func(l *list.List) (int, error) { return l.Len(), nil })
}

// LIndex returns an element of a list. Here and in the other list commands a
// negative index counts from the back, where -1 is the last.
func (c *commands) LIndex(key string, index int) (string, error) {
	return c.scope.ViewObject(key, ErrNotFound, func(l *list.List) (string, error) { return types.Found(l.Index(index)) })
}

// LRange returns the elements from start to stop inclusive.
func (c *commands) LRange(key string, start, stop int) ([]string, error) {
	return c.scope.ViewObject(key, nil, func(l *list.List) ([]string, error) { return l.Range(start, stop), nil })
}

// LSet replaces an element. The error is ErrOutOfRange if the list has no such index.
func (c *commands) LSet(key string, index int, value string) error {
	return list.LSet(&c.scope, key, index, value)
}

// LInsert adds a value beside the first element that equals pivot, and returns
// the length: 0 if there is no list, and -1 if there is no such element.
func (c *commands) LInsert(key string, side Side, pivot, value string) (int, error) {
	return list.LInsert(&c.scope, key, side.inner(), pivot, value)
}

// LRem removes elements that equal value, and returns how many: the first count
// of them, the last -count, or all if count is zero.
func (c *commands) LRem(key string, count int, value string) (int, error) {
	return list.LRem(&c.scope, key, count, value)
}

// LTrim keeps only the elements from start to stop inclusive.
func (c *commands) LTrim(key string, start, stop int) error {
	return list.LTrim(&c.scope, key, start, stop)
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
	return c.scope.ViewObject(key, ErrNotFound, func(l *list.List) (int, error) { return types.Found(l.Pos(value, cmp.Or(args.Rank, 1), args.MaxLen)) })
}

// LPosCount is LPos for up to count matches, or for all if count is zero.
func (c *commands) LPosCount(key, value string, count int, args LPosArgs) ([]int, error) {
	if count < 0 || args.MaxLen < 0 {
		return nil, errCount
	}
	return c.scope.ViewObject(key, nil, func(l *list.List) ([]int, error) {
		return l.Positions(value, cmp.Or(args.Rank, 1), count, args.MaxLen), nil
	})
}
