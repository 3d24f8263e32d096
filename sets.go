package inred

import (
	"cmp"
	"iter"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/internal/types/set"
)

// SAdd adds members to a set, and returns how many are new.
func (c *commands) SAdd(key string, members ...string) (int, error) {
	if len(members) == 0 {
		return 0, errNoElements
	}
	return set.SAdd(&c.scope, key, members)
}

// SRem removes members from a set, and returns how many were there.
func (c *commands) SRem(key string, members ...string) (int, error) {
	return set.SRem(&c.scope, key, members)
}

// SCard returns the number of members.
func (c *commands) SCard(key string) (int, error) {
	return set.Reader.Read(&c.scope, key, nil, func(s set.Set) (int, error) { return s.Len(), nil })
}

// SIsMember reports whether a member is in a set.
func (c *commands) SIsMember(key, member string) (bool, error) {
	return set.Reader.Read(&c.scope, key, nil, func(s set.Set) (bool, error) { return s.Contains(member), nil })
}

// SMIsMember is SIsMember for several members.
func (c *commands) SMIsMember(key string, members ...string) ([]bool, error) {
	each, err := set.Reader.Read(&c.scope, key, nil, func(s set.Set) ([]bool, error) { return s.ContainsEach(members), nil })
	if each == nil {
		each = make([]bool, len(members))
	}
	return each, err
}

// SMembers returns all members.
func (c *commands) SMembers(key string) ([]string, error) {
	return set.Reader.Read(&c.scope, key, nil, func(s set.Set) ([]string, error) { return s.Members(), nil })
}

// SPop removes and returns a member at random.
func (c *commands) SPop(key string) (string, error) { return one(c.SPopN(key, 1)) }

// SPopN is SPop for up to count members.
func (c *commands) SPopN(key string, count int) ([]string, error) {
	if count < 0 {
		return nil, errCount
	}
	return set.SPop(&c.scope, key, count)
}

// SRandMember returns a member at random.
func (c *commands) SRandMember(key string) (string, error) { return one(c.SRandMemberN(key, 1)) }

// SRandMemberN returns members at random, with count as in HRandField.
func (c *commands) SRandMemberN(key string, count int) ([]string, error) {
	return set.Reader.Read(&c.scope, key, nil, func(s set.Set) ([]string, error) { return types.Picked(s.Random(count)) })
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
	return set.SMove(&c.scope, src, dst, member)
}

// SScan is Scan for the members of a set. A compact set comes in one step.
func (c *commands) SScan(key string, cursor uint64, args ScanArgs) ([]string, uint64, error) {
	return scanCollection(c, &set.Reader, key, args, func(member string) string { return member },
		func(s set.Set, count int) ([]string, uint64) { return s.Scan(cursor, count) })
}

// SScanAll is ScanAll for the members of a set.
func (c *commands) SScanAll(key string, args ScanArgs) iter.Seq2[string, error] {
	return scanAll(args, func(cursor uint64, args ScanArgs) ([]string, uint64, error) { return c.SScan(key, cursor, args) })
}

// SInter returns the members that are in every set.
func (c *commands) SInter(keys ...string) ([]string, error) {
	return set.Combine(&c.scope, keys, set.Sets.IntersectionMembers)
}

// SUnion returns the members that are in any of the sets.
func (c *commands) SUnion(keys ...string) ([]string, error) {
	return set.Combine(&c.scope, keys, set.Sets.UnionMembers)
}

// SDiff returns the members of the first set that are in no other.
func (c *commands) SDiff(keys ...string) ([]string, error) {
	return set.Combine(&c.scope, keys, set.Sets.DifferenceMembers)
}

// SInterCard counts the members of SInter, and stops at limit unless that is zero.
func (c *commands) SInterCard(limit int, keys ...string) (int, error) {
	if limit < 0 {
		return 0, errCount
	}
	return set.Combine(&c.scope, keys, func(sets set.Sets) int { return sets.IntersectionLen(limit) })
}

// SInterStore stores the result of SInter in dst, and returns its size.
func (c *commands) SInterStore(dst string, keys ...string) (int, error) {
	return set.CombineInto(&c.scope, dst, keys, set.Sets.Intersection, keyspace.Event(EventSInterStore))
}

// SUnionStore stores the result of SUnion in dst, and returns its size.
func (c *commands) SUnionStore(dst string, keys ...string) (int, error) {
	return set.CombineInto(&c.scope, dst, keys, set.Sets.Union, keyspace.Event(EventSUnionStore))
}

// SDiffStore stores the result of SDiff in dst, and returns its size.
func (c *commands) SDiffStore(dst string, keys ...string) (int, error) {
	return set.CombineInto(&c.scope, dst, keys, set.Sets.Difference, keyspace.Event(EventSDiffStore))
}
