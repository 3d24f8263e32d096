package set

import (
	"cmp"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/types"
)

// Reader is for the commands that only read one set.
var Reader = types.Reader[Set]{Kind: Kind, View: View}

// SAdd adds members, and returns how many are new.
func SAdd(s *keyspace.Scope, key string, members []string) (int, error) {
	return s.UpsertValue(key, Kind, types.GrowthFor(members...), func(ed keyspace.Editor, set *Set) (int, error) { return add(ed, set, members...) })
}

func add(ed keyspace.Editor, set *Set, members ...string) (int, error) {
	added := set.AddAll(members, ed.Limits())
	if added > 0 {
		ed.Changed("sadd").Log("SADD").Text(members...)
	}
	return added, nil
}

// SRem removes members, and returns how many were there.
func SRem(s *keyspace.Scope, key string, members []string) (int, error) {
	return s.EditValue(key, Kind, 0, nil, func(ed keyspace.Editor, set *Set) (int, error) {
		return types.Removed(ed, set.Remove(members...), "srem", "SREM", members...)
	})
}

// SPop removes and returns up to count members at random.
func SPop(s *keyspace.Scope, key string, count int) ([]string, error) {
	return s.EditValue(key, Kind, 0, nil, func(ed keyspace.Editor, set *Set) ([]string, error) {
		members := set.Pop(count, ed.Limits())
		return members, types.Only(types.Removed(ed, count, "spop", "SREM", members...))
	})
}

// SMove moves a member to another set, and reports whether it was in the first.
func SMove(s *keyspace.Scope, src, dst, member string) (bool, error) {
	return s.UpdatePair(src, dst, func(source *keyspace.Key) (bool, error) {
		if source.Entry() == nil {
			return false, nil
		}
		from, err := Reader.Of(source.Entry())
		if err != nil || src == dst {
			return err == nil && from.Contains(member), err
		}
		target := source.Target(dst, keyspace.Write)
		if e := target.Entry(); e != nil && e.Kind() != Kind {
			return false, keyspace.ErrWrongType
		}
		if !from.Contains(member) {
			return false, nil
		}
		if err := target.Reserve(types.GrowthFor(member)); err != nil {
			return false, err
		}
		_, removing := source.Change(Kind, 0, func(k *keyspace.Key, set *Set) (int, error) {
			return types.Removed(k.Editor(), set.Remove(member), "srem", "SREM", member)
		})
		_, adding := target.Change(Kind, types.GrowthFor(member), func(k *keyspace.Key, set *Set) (int, error) { return add(k.Editor(), set, member) })
		return true, cmp.Or(removing, adding)
	})
}

// Combine runs fn on the sets of keys.
func Combine[R any](s *keyspace.Scope, keys []string, fn func(Sets) R) (R, error) {
	return s.Gather(keys, func(batch keyspace.Scope) (r R, err error) {
		sets, err := types.Lookup[*Set](&batch, keys)
		if err != nil {
			return r, err
		}
		return fn(sets), nil
	})
}

// CombineInto stores the set that fn makes of others in dst, and returns its size.
func CombineInto(s *keyspace.Scope, dst string, keys []string, fn func(Sets, *value.Limits) *Set, event keyspace.Event) (int, error) {
	return s.GatherInto(dst, keys, func(batch keyspace.Scope) (int, error) {
		sets, err := types.Lookup[*Set](&batch, keys)
		if err != nil {
			return 0, err
		}
		result := fn(sets, batch.Limits())
		return types.Store(&batch, dst, result, result.Len(), event)
	})
}
