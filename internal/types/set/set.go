// Package set is the set of strings.
package set

import (
	"fmt"
	"iter"
	"strings"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/arena"
	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types/internal/flat"
	"github.com/inred-go/inred/internal/types/internal/listpack"
	"github.com/inred-go/inred/internal/types/internal/pick"
	"github.com/inred-go/inred/internal/types/internal/record"
	"github.com/inred-go/inred/intset"
	"github.com/inred-go/inred/ziplist"
)

// Kind describes sets to the engine.
var Kind = value.Register(value.Kind{
	Name:   "set",
	Class:  's',
	Events: strings.Fields("sadd srem spop sinterstore sunionstore sdiffstore"),
	Types:  []rdb.Type{rdb.TypeSet, rdb.TypeIntset, rdb.TypeSetPacked},
	Decode: decode,
	New:    func() value.Object { return new(Set) },
})

// Set is a set of strings. The zero value is empty.
//
// A small set is an intset while all its members are integers, and then a
// ziplist. Past its limits it becomes a table of records without values.
//
// Invariants:
//
//  1. Only one of the three forms has members.
//  2. Members are distinct.
type Set struct {
	ints   flat.Set
	packed listpack.List
	table  *record.Table
}

// FromInts returns a set that takes over ints.
func FromInts(ints *intset.Set, lim *value.Limits) *Set {
	s := &Set{ints: flat.SetOf(ints)}
	if s.Len() > lim.SetIntegers {
		s.enlarge(s.Len())
	}
	return s
}

// FromPacked returns a set that takes over a list of members.
func FromPacked(list *ziplist.List, lim *value.Limits) (*Set, error) {
	distinct, short := listpack.Validate(list, 1, lim.SetValue)
	if !distinct {
		return nil, listpack.ErrRepeated
	}
	s := &Set{packed: listpack.Own(list)}
	if s.Len() > lim.SetEntries || !short {
		s.enlarge(s.Len())
	}
	return s, nil
}

// Ints returns the members of a set that is an intset, to be read only, or nil.
func (s *Set) Ints() *intset.Set {
	if !s.isInts() {
		return nil
	}
	return s.ints.Ints()
}

func (s *Set) isPacked() bool { return s.packed.Zip().First() != ziplist.End }

func (s *Set) isInts() bool { return s.table == nil && !s.isPacked() }

// Kind implements [value.Object].
func (s *Set) Kind() *value.Kind { return Kind }

// Empty implements [value.Collection].
func (s *Set) Empty() bool { return s.Len() == 0 }

// Encoding returns "intset", "listpack" or "hashtable".
func (s *Set) Encoding() string {
	switch {
	case s.table != nil:
		return "hashtable"
	case s.isPacked():
		return "listpack"
	}
	return "intset"
}

// Size returns the heap that the set holds.
func (s *Set) Size() int {
	if s.table != nil {
		return alloc.Of[Set]() + alloc.Of[record.Table]() + s.table.Size()
	}
	return alloc.Of[Set]() + s.ints.Ints().Size() + s.packed.Zip().Size()
}

// Clone returns a copy.
func (s *Set) Clone() value.Object { return s.clone() }

func (s *Set) clone() *Set {
	c := &Set{ints: flat.SetOf(s.ints.Ints().Clone()), packed: s.packed.Clone()}
	if s.table != nil {
		c.table = new(record.Table)
		c.table.Share(s.table)
	}
	return c
}

// Len returns the number of members. A nil set has none.
func (s *Set) Len() int {
	switch {
	case s == nil:
		return 0
	case s.table != nil:
		return s.table.Len()
	}
	return s.ints.Ints().Len() + s.packed.Zip().Len()
}

// Contains reports whether member is in the set.
func (s *Set) Contains(member string) bool {
	switch {
	case s.table != nil:
		r, _ := s.table.Find(member)
		return r != nil
	case s.isPacked():
		return s.packed.Zip().Find(ziplist.String(member), 1) != ziplist.End
	}
	n, ok := number.ParseInt(member)
	return ok && s.ints.Ints().Contains(n)
}

// ContainsEach is Contains for many members (SMISMEMBER).
func (s *Set) ContainsEach(members []string) []bool {
	found := make([]bool, len(members))
	s.findEach(members, func(i int) { found[i] = true })
	return found
}

// findEach calls found, in order, with the index of each member that is in s.
func (s *Set) findEach(members []string, found func(int)) {
	if s.table != nil {
		s.table.FindEach(members, func(i int, _ *record.Record) { found(i) })
		return
	}
	for i, member := range members {
		if s.Contains(member) {
			found(i)
		}
	}
}

// Add inserts a member, and reports whether it is new.
func (s *Set) Add(member string, lim *value.Limits) bool { return s.AddAll([]string{member}, lim) == 1 }

// AddAll inserts members, and returns how many are new (SADD). As in Redis, it
// converts first by how many are given, not by how many are new.
func (s *Set) AddAll(members []string, lim *value.Limits) (added int) {
	n := len(members)
	if n == 0 {
		return 0
	}
	asInts := s.isInts() && n <= lim.SetIntegers
	if asInts && s.ints.Ints().Len() == 0 {
		_, asInts = number.ParseInt(members[0])
	}
	switch {
	case s.table != nil || asInts:
	case n > lim.SetEntries || s.ints.Ints().Len() > 0:
		s.enlarge(n)
	case n > 1 && !s.isPacked():
		if list, ok := listpack.Of(members, lim.SetValue); !ok {
			s.enlarge(n)
		} else if !listpack.HasRepeats(&list, 1) {
			s.packed = listpack.Own(&list)
			return n
		}
	}
	for _, member := range members {
		var isNew bool
		switch {
		case s.table != nil:
			isNew = s.table.Put(member, "")
		case asInts && s.isInts():
			isNew = s.addToInts(member, lim)
		default:
			isNew = s.addToPacked(member, lim)
		}
		if isNew {
			added++
		}
	}
	return added
}

func (s *Set) addToInts(member string, lim *value.Limits) bool {
	if n, ok := number.ParseInt(member); ok {
		added := s.ints.Ints().Add(n)
		if added && s.ints.Ints().Len() > lim.SetIntegers {
			s.enlarge(s.ints.Ints().Len())
		}
		return added
	}
	if s.ints.Ints().Len() >= lim.SetEntries || s.longestInt() > lim.SetValue {
		s.enlarge(s.ints.Ints().Len() + 1)
		return s.table.Put(member, "")
	}
	for n := range s.ints.Ints().All() {
		s.packed.Zip().AppendInt(n)
	}
	s.ints.Ints().Clear()
	return s.addToPacked(member, lim)
}

func (s *Set) addToPacked(member string, lim *value.Limits) bool {
	v := ziplist.String(member)
	if s.packed.Zip().Find(v, 1) != ziplist.End {
		return false
	}
	if n := s.packed.Zip().Len(); n >= lim.SetEntries || len(member) > min(lim.SetValue, listpack.MaxBytes-s.packed.Zip().EncodedLen()) {
		s.enlarge(n + 1)
		return s.table.Put(member, "")
	}
	s.packed.Zip().Append(v)
	return true
}

// longestInt returns the length of the longest text in the intset.
func (s *Set) longestInt() int {
	lo, _ := s.ints.Ints().Min()
	hi, _ := s.ints.Ints().Max()
	return max(ziplist.Int(lo).Len(), ziplist.Int(hi).Len())
}

// enlarge moves the members to a table with room for n.
func (s *Set) enlarge(n int) {
	t := new(record.Table)
	t.Init(n)
	for member := range s.All() {
		t.Add(record.Hash(member), record.New(member, ""))
	}
	*s = Set{table: t}
}

// Remove deletes members, and returns how many were there.
func (s *Set) Remove(members ...string) int {
	before := s.Len()
	for _, member := range members {
		if s.table != nil {
			s.table.Take(member)
		} else if c := s.packed.Zip().Find(ziplist.String(member), 1); c != ziplist.End {
			s.packed.Zip().Delete(c, 1)
		} else if n, ok := number.ParseInt(member); ok {
			s.ints.Ints().Remove(n)
		}
	}
	return before - s.Len()
}

// All yields the members, or none if s is nil. The loop must not change the set.
func (s *Set) All() iter.Seq[string] { return s.each }

func (s *Set) each(yield func(string) bool) {
	switch {
	case s == nil:
	case s.table != nil:
		for r := range s.table.All() {
			if !yield(r.Key()) {
				return
			}
		}
	case s.isPacked():
		copies := arena.Arena{BlockSize: s.packed.Zip().EncodedLen()}
		for v := range s.packed.Zip().All() {
			if !yield(s.packed.TextIn(&copies, v)) {
				return
			}
		}
	default:
		digits := arena.Arena{BlockSize: s.ints.Ints().Len()*s.longestInt() + number.MaxIntLen}
		for n := range s.ints.Ints().All() {
			if !yield(digits.Int(n)) {
				return
			}
		}
	}
}

// Members returns all members (SMEMBERS).
func (s *Set) Members() []string {
	if s != nil && s.isPacked() {
		return s.packed.Strings()
	}
	members := make([]string, 0, s.Len())
	for member := range s.each {
		members = append(members, member)
	}
	return members
}

// Scan returns about count members and the next cursor (SSCAN). A scan starts
// and ends at zero, and returns each member that exists throughout. A compact
// set comes whole.
func (s *Set) Scan(cursor uint64, count int) (members []string, next uint64) {
	if s.table != nil {
		records, next := s.table.Scan(cursor, count)
		return record.Keys.OfRecords(records), next
	}
	return s.Members(), 0
}

// Random returns up to count distinct members or, if count is negative, exactly
// -count that may repeat (SRANDMEMBER).
func (s *Set) Random(count int) ([]string, error) {
	if s.table != nil {
		records, err := s.table.Pick(new([1]*record.Record), count)
		return record.Keys.OfRecords(records), err
	}
	picks, err := pick.Ranks(new([1]int), s.Len(), count)
	if s.isPacked() {
		return s.packed.Pick(picks, 1, 1), err
	}
	members := make([]string, len(picks))
	copies := arena.Arena{BlockSize: len(picks) * s.longestInt()}
	for i, rank := range picks {
		members[i] = copies.Int(s.ints.Ints().At(rank))
	}
	return members, err
}

// Pop removes and returns up to count members, chosen at random (SPOP). As in
// Redis, a table that loses five in six or more may become a ziplist again.
func (s *Set) Pop(count int, lim *value.Limits) []string {
	members, _ := s.Random(max(count, 0)) // only repeats can fail
	left := s.Len() - len(members)
	if left > 0 || s.table != nil && s.table.HasVersions() { // a version counts only what is removed
		s.Remove(members...)
	}
	switch {
	case left == 0:
		*s = Set{}
	case s.table != nil && left <= len(members)/5 && left <= lim.SetEntries:
		*s = *packedSet(s.Members(), lim)
	}
	return members
}

// check returns the first broken invariant, or nil.
func (s *Set) check() error {
	ints, packed := s.ints.Ints().Len(), s.packed.Zip().Len()
	if ints > 0 && packed > 0 || s.table != nil && ints+packed > 0 {
		return fmt.Errorf("invariant 1: %d integers and %d packed members in a %s", ints, packed, s.Encoding())
	}
	if listpack.HasRepeats(s.packed.Zip(), 1) {
		return fmt.Errorf("invariant 2: %w", listpack.ErrRepeated)
	}
	if s.table != nil {
		if err := s.table.Check(); err != nil {
			return fmt.Errorf("invariant 2: %w", err)
		}
	}
	return nil
}
