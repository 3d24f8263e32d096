package databases

import (
	"strconv"

	"github.com/inred-go/inred/internal/engine/keyspace"
)

// pair runs fn with two different databases locked for writing.
func (s *Session) pair(m, n int, fn func(a, b *keyspace.Scope) error) error {
	return s.Together(keyspace.Write, func() error {
		a, err := s.Scope(m)
		if err != nil {
			return err
		}
		b, err := s.Scope(n)
		if err != nil {
			return err
		}
		return fn(&a, &b)
	})
}

// open runs fn on a key in each of two databases.
func (s *Session) open(from int, src string, mode keyspace.Mode, to int, dst string, fn func(src, dst *keyspace.Key) error) error {
	return s.pair(from, to, func(a, b *keyspace.Scope) error {
		source, err := a.Open(src, mode)
		if err != nil {
			return err
		}
		target, err := b.Open(dst, keyspace.Write)
		if err == nil {
			err = target.Close(fn(source, target))
		}
		return source.Close(err)
	})
}

// Move moves a key to another database, unless that has it already.
func (s *Session) Move(from, to int, key string) (moved bool, err error) {
	err = s.open(from, key, keyspace.Write, to, key, func(src, dst *keyspace.Key) error {
		moved = src.Entry() != nil && dst.Entry() == nil
		if moved {
			e, deadline := src.Depart("move_from")
			dst.Arrive(e, deadline, "move_to")
			s.record(from, "MOVE", key, strconv.Itoa(to))
		}
		return nil
	})
	return moved, err
}

// Copy copies a key to another database, and reports whether it did.
func (s *Session) Copy(from int, key string, to int, newKey string, replace bool) (copied bool, err error) {
	err = s.open(from, key, keyspace.Read, to, newKey, func(src, dst *keyspace.Key) error {
		e := src.Entry()
		if e == nil || (dst.Entry() != nil && !replace) {
			return nil
		}
		twin, err := dst.NewCopy(e)
		if err == nil {
			err = dst.Supplant(twin, e.Deadline(), "copy_to")
		}
		if err != nil {
			return err
		}
		copied = true
		if e.Kind().Immutable {
			dst.Log("DEL") // without a codec, the source is missing in a replay
		}
		s.record(from, "COPY", key, newKey, "DB", strconv.Itoa(to), "REPLACE")
		return nil
	})
	return copied, err
}

// Swap exchanges the keys of two databases. Each stays the Store that it was,
// with its watches, listeners and blocked readers.
func (s *Session) Swap(m, n int) error {
	if m == n {
		return nil
	}
	return s.pair(m, n, func(a, b *keyspace.Scope) error {
		// Once this has passed no step can fail, since the batches have their locks.
		if _, err := a.BatchAll(keyspace.Write, func(keyspace.Scope) (bool, error) { return true, nil }); err != nil {
			return err
		}
		fromA, fromB := takeAll(a), takeAll(b)
		putAll(a, fromB)
		putAll(b, fromA)
		s.record(0, "SWAPDB", strconv.Itoa(m), strconv.Itoa(n))
		return nil
	})
}

func takeAll(batch *keyspace.Scope) (keys []keyspace.Arrival) {
	var names []string
	_ = batch.Each(func(e *keyspace.Entry) { names = append(names, e.Name()) })
	for _, name := range names {
		k, _ := batch.Open(name, keyspace.Inspect)
		if k.Entry() != nil {
			e, deadline := k.Depart("")
			keys = append(keys, keyspace.Arrival{Entry: e, Deadline: deadline})
		}
		_ = k.Close(nil)
	}
	return keys
}

func putAll(batch *keyspace.Scope, keys []keyspace.Arrival) {
	for _, key := range keys {
		k, _ := batch.Open(key.Entry.Name(), keyspace.Inspect)
		k.Arrive(key.Entry, key.Deadline, "")
		_ = k.Close(nil)
	}
}

// FlushAll empties every database.
func (s *Session) FlushAll() error {
	return s.Together(keyspace.Write, func() error {
		return s.Each(func(_ int, scope *keyspace.Scope) error { return scope.Flush() })
	})
}

// Configure changes the settings of every database.
func (s *Session) Configure(change func(*keyspace.Settings) error) error {
	return s.Together(keyspace.Inspect, func() error {
		return s.Each(func(_ int, scope *keyspace.Scope) error { return scope.Configure(change) })
	})
}

// Stats returns the counters of each database, and their sum.
func (s *Session) Stats(reset bool) (each [Count]keyspace.Stats, sum keyspace.Stats, err error) {
	err = s.Each(func(n int, scope *keyspace.Scope) error {
		st, err := scope.Stats(reset)
		each[n] = st
		sum.Hits, sum.Misses = sum.Hits+st.Hits, sum.Misses+st.Misses
		sum.Expired, sum.Evicted = sum.Expired+st.Expired, sum.Evicted+st.Evicted
		sum.Keys, sum.Bytes, sum.Expiring = sum.Keys+st.Keys, sum.Bytes+st.Bytes, sum.Expiring+st.Expiring
		return err
	})
	return each, sum, err
}
