// Package zset is the sorted set.
package zset

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/internal/types/internal/pick"
	"github.com/inred-go/inred/internal/types/internal/record"
	"github.com/inred-go/inred/ziplist"
)

// Kind describes sorted sets to the engine.
var Kind = value.Register(value.Kind{
	Name:  "zset",
	Class: 'z',
	Events: strings.Fields("zadd zincr zrem zremrangebyrank zremrangebyscore zremrangebylex " +
		"zpopmin zpopmax zrangestore zinterstore zunionstore zdiffstore geosearchstore"),
	Types:  []rdb.Type{rdb.TypeSortedSet, rdb.TypeSortedSetText, rdb.TypeSortedSetZiplist, rdb.TypeSortedSetPacked},
	Decode: decode,
	New:    func() value.Object { return new(SortedSet) },
})

// Errors of sorted sets, in Redis's words.
var (
	// ErrSortedSetCorrupt means that loaded data is not a sorted set.
	ErrSortedSetCorrupt = errors.New("corrupt sorted set")
)

// Scored is a member of a sorted set and its score.
type Scored struct {
	Member string
	Score  float64
}

func compareScored(a, b Scored) int {
	switch {
	case a.Score < b.Score:
		return -1
	case a.Score > b.Score:
		return 1
	}
	return strings.Compare(a.Member, b.Member)
}

// SortedSet is Redis's sorted set: a listpack while it is small, and from then
// on a skip list. The zero value is empty.
//
// Invariants:
//
//  1. Members are distinct, and in order of score, then member.
//  2. A member has one score, which is neither NaN nor -0. Redis turns -0 into
//     0 in a listpack only.
//  3. Only one form has members, and the large form's table and list agree.
type SortedSet struct {
	packed  packedScores
	indexed *indexedScores // nil while the set is compact
}

// Packed returns the listpack of members and scores, for reading only, or nil
// if the set is not compact.
func (z *SortedSet) Packed() *ziplist.List {
	if z.indexed != nil {
		return nil
	}
	return z.packed.list.Zip()
}

// Kind implements [value.Object].
func (z *SortedSet) Kind() *value.Kind { return Kind }

// Empty implements [value.Collection].
func (z *SortedSet) Empty() bool { return z.Len() == 0 }

// Encoding returns "listpack" or "skiplist".
func (z *SortedSet) Encoding() string {
	if z.indexed != nil {
		return "skiplist"
	}
	return "listpack"
}

// Size returns the heap that the set holds.
func (z *SortedSet) Size() int {
	if z.indexed != nil {
		return alloc.Of[SortedSet]() + z.indexed.size()
	}
	return alloc.Of[SortedSet]() + z.packed.list.Size()
}

// Clone returns a copy in the same encoding.
func (z *SortedSet) Clone() value.Object {
	if z.indexed != nil {
		return &SortedSet{indexed: newIndexedScores(z.Len(), z.All())}
	}
	return &SortedSet{packed: packedScores{z.packed.list.Clone()}}
}

// Len returns the number of members.
func (z *SortedSet) Len() int {
	if z.indexed != nil {
		return z.indexed.order.Len()
	}
	return z.packed.len()
}

// Score returns a member's score, or false if it is absent.
func (z *SortedSet) Score(member string) (float64, bool) {
	if z.indexed != nil {
		return z.indexed.score(member)
	}
	at, _, score := z.packed.find(member)
	return score, at != ziplist.End
}

// Rank returns a member's score and its rank from the bottom, or from the top
// if reverse is set. It returns false if the member is absent.
func (z *SortedSet) Rank(member string, reverse bool) (rank int, score float64, ok bool) {
	if z.indexed != nil {
		rank, score, ok = z.indexed.rank(member)
	} else {
		rank, score, ok = z.packed.rank(member)
	}
	if ok && reverse {
		rank = z.Len() - 1 - rank
	}
	return rank, score, ok
}

// AddOutcome is what became of one member in Incr.
type AddOutcome uint8

// The outcomes. Only the last two are writes.
const (
	ScoreRefused AddOutcome = iota // by the options; Redis replies nil
	ScoreUnchanged
	ScoreUpdated
	ScoreAdded
)

// A scoreChange is one element of a ZADD.
type scoreChange struct {
	condition types.Condition
	score     float64
	increment bool
}

// decide returns the new score of a member that has old, if found. The score
// is NaN for the sum of opposite infinities.
func (c scoreChange) decide(old float64, found bool) (float64, AddOutcome) {
	if found && c.increment && c.condition != types.NX {
		c.score += old
	}
	switch {
	case math.IsNaN(c.score):
		return c.score, ScoreRefused
	case c.condition != 0 && !c.condition.Allows(found, cmp.Compare(c.score, old)):
		return 0, ScoreRefused
	case !found:
		return c.score, ScoreAdded
	case c.score == old:
		return c.score, ScoreUnchanged
	}
	return c.score, ScoreUpdated
}

// Add is ZADD. It counts the members that are new and those whose score
// changed; CH is their sum. No score may be NaN.
func (z *SortedSet) Add(elements []Scored, condition types.Condition, lim *value.Limits) (added, updated int) {
	// As in Redis, the number of arguments alone can convert the set.
	if z.indexed == nil && len(elements) > lim.SortedSetEntries {
		z.expand()
	}
	for _, e := range elements {
		switch _, outcome := z.change(lim, e.Member, scoreChange{condition: condition, score: e.Score}); outcome {
		case ScoreAdded:
			added++
		case ScoreUpdated:
			updated++
		}
	}
	return added, updated
}

// Incr is ZINCRBY, and ZADD with INCR. It returns the new score unless the
// condition refuses it. If that would be NaN, it returns NaN and changes nothing.
func (z *SortedSet) Incr(member string, delta float64, condition types.Condition, lim *value.Limits) (float64, AddOutcome) {
	return z.change(lim, member, scoreChange{condition, delta, true})
}

func (z *SortedSet) change(lim *value.Limits, member string, c scoreChange) (float64, AddOutcome) {
	if z.indexed != nil {
		return z.indexed.change(member, c)
	}
	at, rank, old := z.packed.find(member)
	score, outcome := c.decide(old, at != ziplist.End)
	switch {
	case outcome == ScoreUpdated:
		z.packed.list.Delete(at, rank, 1)
		z.packed.insert(Scored{member, score})
	case outcome == ScoreAdded && z.packed.fits(lim, member):
		z.packed.insert(Scored{member, score})
	case outcome == ScoreAdded:
		z.expand()
		z.indexed.change(member, c)
	}
	return score, outcome
}

func (z *SortedSet) expand() { *z = SortedSet{indexed: newIndexedScores(z.Len(), z.All())} }

// Remove is ZREM. It returns how many of the members were there.
func (z *SortedSet) Remove(members ...string) (removed int) {
	for _, member := range members {
		if z.indexed != nil && z.indexed.remove(member) || z.indexed == nil && z.packed.remove(member) {
			removed++
		}
	}
	return removed
}

// All yields views of the members, lowest first. The loop must not write.
func (z *SortedSet) All() iter.Seq2[string, float64] { return z.walk(rankSpan{To: z.Len()}, false) }

// Between yields views of the members with scores from low to high, both
// included, lowest first. The loop must not write.
func (z *SortedSet) Between(low, high float64) iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		if z.indexed != nil {
			z.indexed.order.Between(low, high)(yield)
		} else {
			z.packed.walk(z.byScore(ScoreBound{Score: low}, ScoreBound{Score: high}), false, yield)
		}
	}
}

// Random is ZRANDMEMBER: up to count distinct members, or, if count is
// negative, exactly -count that may repeat. Its error is pick.ErrCount.
func (z *SortedSet) Random(count int) ([]Scored, error) {
	whole := rankSpan{To: z.Len()}
	if count >= whole.To {
		return z.collect(whole, true), nil
	}
	picks, err := pick.Ranks(new([1]int), whole.To, count)
	if len(picks) == 0 {
		return nil, err
	}
	at := z.at
	// Seeking in a listpack is a walk, so read it once for all but a few picks.
	if z.indexed == nil && len(picks) > 4 {
		all := z.collect(whole, false)
		at = func(rank int) Scored { return all[rank] }
	}
	elements := make([]Scored, len(picks))
	for i, rank := range picks {
		elements[i] = at(rank)
	}
	return elements, nil
}

// Scan is ZSCAN. It returns about count elements and the next cursor. A scan
// starts and ends at zero, and returns each member that exists throughout. A
// compact set comes whole.
func (z *SortedSet) Scan(cursor uint64, count int) (elements []Scored, next uint64) {
	if z.indexed != nil {
		return z.indexed.scan(cursor, count)
	}
	return z.collect(rankSpan{To: z.Len()}, false), 0
}

func repeatsMember(elements []Scored) bool {
	seen := record.NewIndex(len(elements))
	for _, e := range elements {
		seen.Enter(e.Member)
	}
	return len(seen.Names) != len(elements)
}

// check returns the first broken invariant, or nil.
func (z *SortedSet) check() error {
	elements := z.collect(rankSpan{To: z.Len()}, false)
	if !slices.IsSortedFunc(elements, compareScored) || repeatsMember(elements) {
		return errors.New("invariant 1: members are out of order or repeated")
	}
	for _, e := range elements {
		if score, ok := z.Score(e.Member); !ok || score != e.Score || score == 0 && math.Signbit(score) {
			return fmt.Errorf("invariant 2: %q is listed at %v, and found at %v", e.Member, e.Score, score)
		}
	}
	if z.indexed == nil {
		return nil
	}
	if z.packed.len() != 0 || z.indexed.members.Len() != z.Len() {
		return fmt.Errorf("invariant 3: %d packed, %d in the table, %d listed", z.packed.len(), z.indexed.members.Len(), z.Len())
	}
	return z.indexed.members.Check()
}
