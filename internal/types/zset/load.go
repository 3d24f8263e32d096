package zset

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/types/internal/listpack"
	"github.com/inred-go/inred/internal/types/internal/record"
	"github.com/inred-go/inred/ziplist"
)

// A compactness follows elements as they come, to tell whether they suit a listpack.
type compactness struct{ count, longest, bytes int }

func (c *compactness) add(member string) {
	c.count, c.longest = c.count+1, max(c.longest, len(member))
	c.bytes = min(c.bytes+len(member)+scoredOverhead, listpack.MaxBytes+1)
}

func (c *compactness) within(lim *value.Limits) bool {
	return c.count <= lim.SortedSetEntries && c.longest <= lim.SortedSetValue && c.bytes <= listpack.MaxBytes
}

// New returns a set of these elements, in the encoding that suits
// them. It is quickest when they are in order. A NaN score or a repeated member
// is ErrSortedSetCorrupt; the results of Range and of SortedSets have neither.
func New(elements []Scored, lim *value.Limits) (*SortedSet, error) {
	var c compactness
	for _, e := range elements {
		c.add(e.Member)
		if math.IsNaN(e.Score) {
			return nil, ErrSortedSetCorrupt
		}
	}
	if !c.within(lim) {
		records := make([]*record.Record, len(elements))
		for i, e := range elements {
			records[i] = scoredRecord(e.Member, e.Score)
		}
		return indexRecords(records)
	}
	if !slices.IsSortedFunc(elements, compareScored) {
		elements = slices.Clone(elements)
		slices.SortFunc(elements, compareScored)
	}
	z := new(SortedSet)
	z.packed.load(elements)
	if listpack.HasRepeats(z.packed.list.Zip(), 2) {
		return nil, ErrSortedSetCorrupt
	}
	return z, nil
}

// Load is New for about n elements whose members are views.
// It is quickest when they rise or fall.
func Load(n int, elements iter.Seq2[string, float64], lim *value.Limits) (*SortedSet, error) {
	var c compactness
	records := make([]*record.Record, 0, n)
	for member, score := range elements {
		c.add(member)
		if math.IsNaN(score) {
			return nil, ErrSortedSetCorrupt
		}
		records = record.Append(records, scoredRecord(member, score), len(records))
	}
	if c.within(lim) {
		return New(scoredOf(records), lim)
	}
	return indexRecords(records)
}

// indexRecords returns a large set that takes over records.
func indexRecords(records []*record.Record) (*SortedSet, error) {
	x := new(indexedScores)
	if !x.members.Load(records) {
		return nil, ErrSortedSetCorrupt
	}
	sortRecords(records)
	x.order.Load(func(yield func(string, float64) bool) {
		for _, r := range records {
			if !yield(r.Key(), recordScore(r)) {
				return
			}
		}
	})
	return &SortedSet{indexed: x}, nil
}

// sortRecords puts records in the set's order. They come rising from Encode,
// falling from Redis, and in the order of their hashes from a version.
func sortRecords(records []*record.Record) {
	compare := func(a, b *record.Record) int { return compareScored(scored(a), scored(b)) }
	if len(records) > 1 && compare(records[0], records[1]) > 0 {
		slices.Reverse(records)
	}
	if slices.IsSortedFunc(records, compare) {
		return
	}
	// With the scores at hand, only a tie waits for memory.
	type keyed struct {
		score  float64
		record *record.Record
	}
	keys := make([]keyed, len(records))
	for i, r := range records {
		keys[i] = keyed{recordScore(r), r}
	}
	slices.SortFunc(keys, func(a, b keyed) int {
		if a.score != b.score {
			return cmp.Compare(a.score, b.score)
		}
		return strings.Compare(a.record.Key(), b.record.Key())
	})
	for i, k := range keys {
		records[i] = k.record
	}
}

// FromPacked returns the set that a listpack of members and scores
// holds. Half an element, a score that is no number, disorder and a repeated
// member are ErrSortedSetCorrupt. It takes over list.
func FromPacked(list *ziplist.List, lim *value.Limits) (*SortedSet, error) {
	distinct, short := listpack.Validate(list, 2, lim.SortedSetValue)
	if list.Len()%2 != 0 || !distinct {
		return nil, ErrSortedSetCorrupt
	}
	z := &SortedSet{packed: packedScores{listpack.PairsOf(list)}}
	switch ordered, plain := z.packed.inspect(); {
	case !ordered:
		return nil, ErrSortedSetCorrupt
	case plain && short && z.Len() <= lim.SortedSetEntries && list.EncodedLen() <= listpack.MaxBytes:
		return z, nil
	}
	return New(z.collect(rankSpan{To: z.Len()}, false), lim)
}
