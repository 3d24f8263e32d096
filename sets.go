package inred

import (
	"cmp"
	"iter"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/types/set"
)

// SAdd adds members to a set, and returns how many are new.
func (c *commands) SAdd(key string, members ...string) (int, error) {
	if len(members) == 0 {
		return 0, errNoElements
	}
	return upsert(c, key, roomFor(members...), func(k *keyspace.Key, s *set.Set) (int, error) {
		return addMembers(k, s, members...), nil
	})
}

func addMembers(k *keyspace.Key, s *set.Set, members ...string) int {
	added := s.AddAll(members, k.Limits())
	if added > 0 {
		k.Changed(EventSAdd).Log("SADD").Text(members...)
	}
	return added
}

// SRem removes members from a set, and returns how many were there.
func (c *commands) SRem(key string, members ...string) (int, error) {
	return removeFrom(c, key, members, (*set.Set).Remove, EventSRem, "SREM")
}

// SCard returns the number of members.
func (c *commands) SCard(key string) (int, error) { return length[*set.Set](c, key) }

// SIsMember reports whether a member is in a set.
func (c *commands) SIsMember(key, member string) (bool, error) {
	return read(c, key, nil, func(s *set.Set) (bool, error) { return s.Contains(member), nil })
}

// SMIsMember is SIsMember for several members.
func (c *commands) SMIsMember(key string, members ...string) ([]bool, error) {
	each, err := read(c, key, nil, func(s *set.Set) ([]bool, error) { return s.ContainsEach(members), nil })
	if each == nil {
		each = make([]bool, len(members))
	}
	return each, err
}

// SMembers returns all members.
func (c *commands) SMembers(key string) ([]string, error) {
	return read(c, key, nil, func(s *set.Set) ([]string, error) { return s.Members(), nil })
}

// SPop removes and returns a member at random.
func (c *commands) SPop(key string) (string, error) { return one(c.SPopN(key, 1)) }

// SPopN is SPop for up to count members.
func (c *commands) SPopN(key string, count int) ([]string, error) {
	if count < 0 {
		return nil, errCount
	}
	return edit(c, key, nil, func(k *keyspace.Key, s *set.Set) ([]string, error) {
		members := s.Pop(count, k.Limits())
		if count > 0 {
			k.Changed(EventSPop).Log("SREM").Text(members...)
		}
		return members, nil
	})
}

// SRandMember returns a member at random.
func (c *commands) SRandMember(key string) (string, error) { return one(c.SRandMemberN(key, 1)) }

// SRandMemberN returns members at random, with count as in HRandField.
func (c *commands) SRandMemberN(key string, count int) ([]string, error) {
	return read(c, key, nil, func(s *set.Set) ([]string, error) { return picked(s.Random(count)) })
}

// one returns the only element of a result, or ErrNotFound.
func one[T any](all []T, err error) (v T, _ error) {
	if len(all) == 0 {
		return v, cmp.Or(err, ErrNotFound)
	}
	return all[0], err
}

// SMove moves a member from one set to another, and reports whether it was in the first.
func (c *commands) SMove(src, dst, member string) (bool, error) {
	c.scope.Unshare(src, dst)
	return pair(c, src, keyspace.Write, dst, func(p keyspace.Pair) (bool, error) {
		from, err := as[*set.Set](p.Source.Entry())
		if from == nil || src == dst {
			return from != nil && from.Contains(member), err
		}
		k := p.Target(keyspace.Write)
		if _, err := as[*set.Set](k.Entry()); err != nil {
			return false, err
		}
		if err := k.Reserve(roomFor(member)); err != nil {
			if !from.Contains(member) {
				err = nil // nothing would have been stored
			}
			return false, err
		}
		moved, _ := change(p.Source, 0, func(source *keyspace.Key, s *set.Set) (bool, error) {
			return removed(source, s.Remove(member), EventSRem, "SREM", member) > 0, nil
		})
		if !moved {
			return false, nil
		}
		return changeOrCreate(k, 0, func(k *keyspace.Key, s *set.Set) (bool, error) {
			addMembers(k, s, member)
			return true, nil
		})
	})
}

// SScan is Scan for the members of a set. A compact set comes in one step.
func (c *commands) SScan(key string, cursor uint64, args ScanArgs) ([]string, uint64, error) {
	return scanObject(c, key, args, func(member string) string { return member },
		func(s *set.Set, count int) ([]string, uint64) { return s.Scan(cursor, count) })
}

// SScanAll is ScanAll for the members of a set.
func (c *commands) SScanAll(key string, args ScanArgs) iter.Seq2[string, error] {
	return scanAll(args, func(cursor uint64, args ScanArgs) ([]string, uint64, error) { return c.SScan(key, cursor, args) })
}

func combineSets[R any](c *commands, keys []string, combine func(set.Sets) R) (R, error) {
	return batch(c, keyspace.Read, keys, func(c commands) (r R, err error) {
		sets, err := lookup[*set.Set](&c, keys)
		if err != nil {
			return r, err
		}
		return combine(sets), nil
	})
}

func (c *commands) storeSets(dst string, keys []string, combine func(set.Sets, *value.Limits) *set.Set, event EventKind) (int, error) {
	return batchTo(c, dst, keys, func(c commands) (int, error) {
		sets, err := lookup[*set.Set](&c, keys)
		if err != nil {
			return 0, err
		}
		return store(&c, dst, combine(sets, c.scope.Op().Limits()), event)
	})
}

// SInter returns the members that are in every set.
func (c *commands) SInter(keys ...string) ([]string, error) {
	return combineSets(c, keys, set.Sets.IntersectionMembers)
}

// SUnion returns the members that are in any of the sets.
func (c *commands) SUnion(keys ...string) ([]string, error) {
	return combineSets(c, keys, set.Sets.UnionMembers)
}

// SDiff returns the members of the first set that are in no other.
func (c *commands) SDiff(keys ...string) ([]string, error) {
	return combineSets(c, keys, set.Sets.DifferenceMembers)
}

// SInterCard counts the members of SInter, and stops at limit unless that is zero.
func (c *commands) SInterCard(limit int, keys ...string) (int, error) {
	if limit < 0 {
		return 0, errCount
	}
	return combineSets(c, keys, func(sets set.Sets) int { return sets.IntersectionLen(limit) })
}

// SInterStore stores the result of SInter in dst, and returns its size.
func (c *commands) SInterStore(dst string, keys ...string) (int, error) {
	return c.storeSets(dst, keys, set.Sets.Intersection, EventSInterStore)
}

// SUnionStore stores the result of SUnion in dst, and returns its size.
func (c *commands) SUnionStore(dst string, keys ...string) (int, error) {
	return c.storeSets(dst, keys, set.Sets.Union, EventSUnionStore)
}

// SDiffStore stores the result of SDiff in dst, and returns its size.
func (c *commands) SDiffStore(dst string, keys ...string) (int, error) {
	return c.storeSets(dst, keys, set.Sets.Difference, EventSDiffStore)
}
