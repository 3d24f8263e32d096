package collections_test

import (
	"sync"

	"github.com/gammazero/deque"
	"github.com/puzpuzpuz/xsync/v4"
	"github.com/tidwall/btree"

	"github.com/inred-go/inred"
)

// A database puts one indirect call before each side.
type database interface {
	HGet(key, field string) (string, error)
	HSet(key string, pairs ...string) (int, error)
	SIsMember(key, member string) (bool, error)
	SAdd(key string, members ...string) (int, error)
	ZAdd(key string, members ...inred.Z) (int, error)
	ZRevRangeWithScores(key string, start, stop int) ([]inred.Z, error)
	RPush(key string, values ...string) (int, error)
	LPop(key string) (string, error)
}

type locked[T any] struct {
	sync.RWMutex
	value T
}

type board struct {
	scores map[string]float64
	order  *btree.BTreeG[inred.Z]
}

// lockedMaps keeps the caller's strings, and has no TTLs, bound or types to check.
type lockedMaps struct {
	hashes *xsync.Map[string, *locked[map[string]string]]
	sets   *xsync.Map[string, *locked[map[string]struct{}]]
	boards *xsync.Map[string, *locked[board]]
	lists  *xsync.Map[string, *locked[deque.Deque[string]]]
}

func newLockedMaps() database {
	return &lockedMaps{
		xsync.NewMap[string, *locked[map[string]string]](), xsync.NewMap[string, *locked[map[string]struct{}]](),
		xsync.NewMap[string, *locked[board]](), xsync.NewMap[string, *locked[deque.Deque[string]]](),
	}
}

func forWriting[T any](m *xsync.Map[string, *locked[T]], key string, create func() T) *locked[T] {
	l, ok := m.Load(key)
	if !ok {
		l, _ = m.LoadOrStore(key, &locked[T]{value: create()})
	}
	l.Lock()
	return l
}

func (m *lockedMaps) HGet(key, field string) (string, error) {
	h, ok := m.hashes.Load(key)
	if !ok {
		return "", inred.ErrNotFound
	}
	h.RLock()
	value, ok := h.value[field]
	h.RUnlock()
	if !ok {
		return "", inred.ErrNotFound
	}
	return value, nil
}

func (m *lockedMaps) HSet(key string, pairs ...string) (int, error) {
	h := forWriting(m.hashes, key, func() map[string]string { return map[string]string{} })
	defer h.Unlock()
	before := len(h.value)
	for i := 0; i < len(pairs); i += 2 {
		h.value[pairs[i]] = pairs[i+1]
	}
	return len(h.value) - before, nil
}

func (m *lockedMaps) SIsMember(key, member string) (bool, error) {
	s, ok := m.sets.Load(key)
	if ok {
		s.RLock()
		_, ok = s.value[member]
		s.RUnlock()
	}
	return ok, nil
}

func (m *lockedMaps) SAdd(key string, members ...string) (int, error) {
	s := forWriting(m.sets, key, func() map[string]struct{} { return map[string]struct{}{} })
	defer s.Unlock()
	before := len(s.value)
	for _, member := range members {
		s.value[member] = struct{}{}
	}
	return len(s.value) - before, nil
}

func (m *lockedMaps) ZAdd(key string, members ...inred.Z) (int, error) {
	z := forWriting(m.boards, key, func() board {
		less := func(a, b inred.Z) bool { return a.Score < b.Score || (a.Score == b.Score && a.Member < b.Member) }
		return board{map[string]float64{}, btree.NewBTreeGOptions(less, btree.Options{NoLocks: true})}
	})
	defer z.Unlock()
	before := len(z.value.scores)
	for _, e := range members {
		if old, ok := z.value.scores[e.Member]; ok {
			z.value.order.Delete(inred.Z{Member: e.Member, Score: old})
		}
		z.value.scores[e.Member] = e.Score
		z.value.order.Set(e)
	}
	return len(z.value.scores) - before, nil
}

// ZRevRangeWithScores serves only ranges from the top.
func (m *lockedMaps) ZRevRangeWithScores(key string, _, stop int) ([]inred.Z, error) {
	z, ok := m.boards.Load(key)
	if !ok {
		return nil, nil
	}
	top := make([]inred.Z, 0, stop+1)
	z.RLock()
	defer z.RUnlock()
	z.value.order.Reverse(func(e inred.Z) bool {
		top = append(top, e)
		return len(top) <= stop
	})
	return top, nil
}

func (m *lockedMaps) RPush(key string, values ...string) (int, error) {
	l := forWriting(m.lists, key, func() (empty deque.Deque[string]) { return empty })
	defer l.Unlock()
	for _, value := range values {
		l.value.PushBack(value)
	}
	return l.value.Len(), nil
}

func (m *lockedMaps) LPop(key string) (string, error) {
	l := forWriting(m.lists, key, func() (empty deque.Deque[string]) { return empty })
	defer l.Unlock()
	if l.value.Len() == 0 {
		return "", inred.ErrNotFound
	}
	return l.value.PopFront(), nil
}
