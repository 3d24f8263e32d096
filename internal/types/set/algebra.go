package set

import (
	"cmp"
	"slices"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/types/internal/flat"
	"github.com/inred-go/inred/internal/types/internal/listpack"
	"github.com/inred-go/inred/internal/types/internal/record"
	"github.com/inred-go/inred/intset"
)

// Sets are the operands of set algebra, at least one. Nil stands for a missing
// key. No method changes them, and a result may be empty but is never nil.
type Sets []*Set

// Union returns a new set of the members that are in any set (SUNIONSTORE).
func (sets Sets) Union(lim *value.Limits) *Set {
	if ints := sets.combineInts(unionOfInts); ints != nil {
		return FromInts(ints, lim)
	}
	largest, result := slices.MaxFunc(sets, bySetLen), new(Set)
	if largest.table != nil && largest.Len() > max(lim.SetIntegers, lim.SetEntries) {
		result = largest.clone()
		for _, s := range sets {
			if s != largest {
				for member := range s.each {
					result.table.Put(member, "")
				}
			}
		}
		return result
	}
	members := sets.distinct()
	if len(members) == 0 {
		return result
	}
	// A table's order is chance, which should not decide the form.
	if slices.ContainsFunc(sets, func(s *Set) bool { return s != nil && s.table != nil }) {
		return setOf(members, lim)
	}
	if _, ok := number.ParseInt(members[0]); !ok {
		return packedSet(members, lim)
	}
	for _, member := range members { // the form depends on how far the integers go
		result.Add(member, lim)
	}
	return result
}

// distinct returns each member of any set once.
func (sets Sets) distinct() []string {
	largest, total := 0, 0
	for _, s := range sets {
		largest, total = max(largest, s.Len()), total+s.Len()
	}
	seen := record.NewIndex(min(total, 2*largest))
	for _, s := range sets {
		for member := range s.each {
			seen.Enter(member)
		}
	}
	return seen.Names
}

// UnionMembers returns the members of Union (SUNION).
func (sets Sets) UnionMembers() []string {
	if ints := sets.combineInts(unionOfInts); ints != nil {
		return (&Set{ints: flat.SetOf(ints)}).Members()
	}
	return sets.distinct()
}

// Intersection returns a new set of the members that are in every set
// (SINTERSTORE).
func (sets Sets) Intersection(lim *value.Limits) *Set {
	if ints := sets.combineInts(intersectionOfInts); ints != nil {
		return FromInts(ints, lim)
	}
	return setOf(sets.IntersectionMembers(), lim)
}

// IntersectionMembers returns the members of Intersection (SINTER).
func (sets Sets) IntersectionMembers() []string {
	if ints := sets.combineInts(intersectionOfInts); ints != nil {
		return (&Set{ints: flat.SetOf(ints)}).Members()
	}
	members := make([]string, 0, min(slices.MinFunc(sets, bySetLen).Len(), record.LookupBatch))
	for batch := range sets.common {
		members = append(members, batch...)
	}
	return members
}

// IntersectionLen counts the members of Intersection, and stops at limit if
// that is positive (SINTERCARD).
func (sets Sets) IntersectionLen(limit int) (n int) {
	if ints := sets.combineInts(intersectionOfInts); ints != nil {
		n = ints.Len()
		if limit > 0 {
			return min(n, limit)
		}
		return n
	}
	for batch := range sets.common {
		n += len(batch)
		if limit > 0 && n >= limit {
			return limit
		}
	}
	return n
}

// common yields, in batches, the members of the smallest set that all others have.
func (sets Sets) common(yield func([]string) bool) {
	sorted := slices.Clone(sets)
	slices.SortStableFunc(sorted, bySetLen)
	left := sorted[0].Len()
	others := sorted[1:].forLookups(left)
	batch := make([]string, 0, min(left, record.LookupBatch))
	for member := range sorted[0].each {
		batch = append(batch, member)
		left--
		if left > 0 && len(batch) < record.LookupBatch {
			continue
		}
		for _, s := range others {
			n := 0
			s.findEach(batch, func(i int) { batch[n], n = batch[i], n+1 })
			batch = batch[:n]
		}
		if !yield(batch) {
			return
		}
		batch = batch[:0]
	}
}

// forLookups replaces each ziplist that n searches would walk for too long with
// a table of its members.
func (sets Sets) forLookups(n int) Sets {
	const worthIt = 48
	for i, s := range sets {
		if min(n, s.Len()) >= worthIt && s.isPacked() {
			sets[i] = &Set{packed: s.packed}
			sets[i].enlarge(s.Len())
		}
	}
	return sets
}

// Difference returns a new set of the members of the first set that are in no
// other (SDIFFSTORE).
func (sets Sets) Difference(lim *value.Limits) *Set {
	if ints := sets.combineInts(differenceOfInts); ints != nil {
		return FromInts(ints, lim)
	}
	return setOf(sets.DifferenceMembers(), lim)
}

// DifferenceMembers returns the members of Difference (SDIFF).
func (sets Sets) DifferenceMembers() []string {
	if ints := sets.combineInts(differenceOfInts); ints != nil {
		return (&Set{ints: flat.SetOf(ints)}).Members()
	}
	others, small := sets.subtrahends()
	if len(small) > 1 {
		small = Sets{small.Union(&value.Limits{})}
	}
	members := sets[0].Members()
	for _, s := range append(others, small...).forLookups(len(members)) {
		n, from := 0, 0
		s.findEach(members, func(i int) { n, from = n+copy(members[n:], members[from:i]), i+1 })
		members = slices.Delete(members, n, from)
	}
	return members
}

func bySetLen(a, b *Set) int { return cmp.Compare(a.Len(), b.Len()) }

// combineInts combines the sets into a new one if all are intsets, and returns
// nil otherwise. It calls combine only for two or more.
func (sets Sets) combineInts(combine func(Sets) *intset.Set) *intset.Set {
	if slices.ContainsFunc(sets, func(s *Set) bool { return s != nil && !s.isInts() }) {
		return nil
	}
	if len(sets) == 1 {
		return sets[0].intsOrEmpty().Clone()
	}
	return combine(sets)
}

// unionOfInts merges halves, so that a member is copied once for each doubling
// of the number of sets. The union of one set is that set itself.
func unionOfInts(sets Sets) *intset.Set {
	if len(sets) == 1 {
		return sets[0].intsOrEmpty()
	}
	half := len(sets) / 2
	return unionOfInts(sets[:half]).Union(unionOfInts(sets[half:]))
}

func intersectionOfInts(sets Sets) *intset.Set {
	result := sets[0].intsOrEmpty()
	for _, s := range sets[1:] {
		result = result.Intersect(s.intsOrEmpty())
	}
	return result
}

func differenceOfInts(sets Sets) *intset.Set {
	result := sets[0].intsOrEmpty()
	large, small := sets.subtrahends()
	for _, s := range large {
		result = result.Difference(s.intsOrEmpty())
	}
	switch {
	case len(small) > 0:
		return result.Difference(unionOfInts(small))
	case len(large) == 0:
		return result.Clone()
	}
	return result
}

// subtrahends splits the sets after the first by their size beside it, and
// leaves out empty ones. The small should be merged before they are subtracted,
// or each would cost a pass over the first.
func (sets Sets) subtrahends() (large, small Sets) {
	for _, s := range sets[1:] {
		if s.Len() > sets[0].Len()/4 {
			large = append(large, s)
		} else if s.Len() > 0 {
			small = append(small, s)
		}
	}
	return large, small
}

func (s *Set) intsOrEmpty() *intset.Set {
	if s == nil {
		return new(intset.Set)
	}
	return s.ints.Ints()
}

// setOf returns distinct members in the smallest form that holds them.
func setOf(members []string, lim *value.Limits) *Set {
	if len(members) > lim.SetIntegers {
		return packedSet(members, lim)
	}
	var ints []int64
	for _, member := range members {
		n, ok := number.ParseInt(member)
		if !ok {
			return packedSet(members, lim)
		}
		ints = append(ints, n)
	}
	return &Set{ints: flat.SetOf(intset.Of(ints...))}
}

// packedSet returns distinct members as a ziplist, or as a table if they do not fit.
func packedSet(members []string, lim *value.Limits) *Set {
	if len(members) <= lim.SetEntries {
		if list, ok := listpack.Of(members, lim.SetValue); ok {
			return &Set{packed: listpack.Own(&list)}
		}
	}
	s := new(Set)
	s.enlarge(len(members))
	for _, member := range members {
		s.table.Add(record.Hash(member), record.New(member, ""))
	}
	return s
}
