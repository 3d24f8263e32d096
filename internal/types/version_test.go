package types_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types/hash"
	"github.com/inred-go/inred/internal/types/set"
	"github.com/inred-go/inred/internal/types/zset"
)

// A collection is a hash, a set or a sorted set.
type collection interface {
	value.Flat
	value.Versioned
}

// A subject drives one kind of collection.
type subject struct {
	kind *value.Kind
	// add sets an element.
	add func(c collection, r *rand.Rand, name string, lim *value.Limits)
	// change makes any other write.
	change func(c collection, r *rand.Rand, name string, lim *value.Limits)
	view   func(form string) collection
}

var subjects = []subject{{
	kind: hash.Kind,
	add: func(c collection, r *rand.Rand, name string, lim *value.Limits) {
		c.(*hash.Hash).Set(name, []string{"", "1", "-70000", "text"}[r.IntN(4)], lim)
	},
	change: func(c collection, r *rand.Rand, name string, lim *value.Limits) {
		switch h, at := c.(*hash.Hash), 1+r.Int64N(1000); r.IntN(7) {
		case 0:
			h.Delete(name)
		case 1:
			_, _ = h.IncrBy(name, 1, lim) // text is refused
		case 2, 3:
			h.SetDeadline(name, at, 100, 0)
		case 4:
			h.Persist(name)
		case 5:
			h.SetEx([]string{name, "timed"}, 0, hash.ExpireFieldsAt(at, 100), lim)
		case 6:
			h.Expire(at/4, 3)
		}
	},
	view: func(form string) collection { return new(hash.View(form)) },
}, {
	kind: set.Kind,
	add:  func(c collection, _ *rand.Rand, name string, lim *value.Limits) { c.(*set.Set).Add(name, lim) },
	change: func(c collection, r *rand.Rand, name string, lim *value.Limits) {
		if s := c.(*set.Set); r.IntN(400) > 0 {
			s.Remove(name)
		} else {
			s.Pop(s.Len()-r.IntN(3), lim) // changes the encoding
		}
	},
	view: func(form string) collection { return new(set.View(form)) },
}, {
	kind: zset.Kind,
	add: func(c collection, r *rand.Rand, name string, lim *value.Limits) {
		c.(*zset.SortedSet).Add([]zset.Scored{{Member: name, Score: float64(r.IntN(50)) / 2}}, 0, lim)
	},
	change: func(c collection, r *rand.Rand, name string, lim *value.Limits) {
		switch z := c.(*zset.SortedSet); r.IntN(4) {
		case 0:
			z.Remove(name)
		case 1:
			z.Incr(name, -1.25, 0, lim)
		case 2:
			z.Pop(1+r.IntN(2), r.IntN(2) == 0)
		case 3:
			start := r.IntN(z.Len() + 1)
			z.RemoveRange(&zset.Range{Start: start, Stop: start + 2})
		}
	},
	view: func(form string) collection { return new(zset.View(form)) },
}}

func (s subject) filled(r *rand.Rand, format string, n int, lim *value.Limits) collection {
	c := s.kind.New().(collection)
	for i := range n {
		s.add(c, r, fmt.Sprintf(format, i), lim)
	}
	return c
}

// contents lists the elements in one order whatever the encoding, each with its
// value, deadline or score as a lookup finds them.
func contents(o rdb.Object) (lines []string) {
	switch o := o.(type) {
	case *hash.Hash:
		for field, text := range o.All() {
			lines = append(lines, field+" "+text+" "+strconv.FormatInt(o.Deadline(field), 10))
		}
		lines = append(lines, fmt.Sprint("next ", o.NextDeadline()))
	case *set.Set:
		lines = o.Members()
	case *zset.SortedSet:
		for _, e := range o.Range(&zset.Range{Stop: -1}) {
			score, _ := o.Score(e.Member)
			lines = append(lines, e.Member+" "+strconv.FormatFloat(e.Score, 'g', -1, 64)+" "+strconv.FormatFloat(score, 'g', -1, 64))
		}
		return lines
	}
	slices.Sort(lines)
	return lines
}

// A kept version is one beside the copy that it must stay equal to.
type kept struct {
	value.Version
	want    []string
	encoder *rdb.Encoder // nil unless an Encode is under way
}

func TestVersionsKeepTheirState(t *testing.T) {
	lim := new(value.DefaultLimits())
	for _, s := range subjects {
		t.Run(s.kind.Name, func(t *testing.T) {
			var encoded, restored, longest int
			sizes := []int{1500, 600, 4000}
			if testing.Short() {
				sizes = sizes[:1]
			}
			for seed, n := range sizes {
				r := rand.New(rand.NewPCG(uint64(seed), 16))
				c := s.filled(r, "m%d", n, lim)
				var versions [2]*kept
				var steps [2]int
				for round := range 150 {
					adding := round/25%2 == 0 // so that the tables both grow and shrink
					for range r.IntN(n / 10) {
						if name := "m" + strconv.Itoa(r.IntN(2*n)); r.IntN(10) == 0 != adding {
							s.add(c, r, name, lim)
						} else {
							s.change(c, r, name, lim)
						}
					}
					i := r.IntN(2)
					switch v, choice := versions[i], r.IntN(20); {
					case v == nil:
						if version := c.Version(); version != nil && !c.Empty() {
							versions[i] = &kept{Version: version, want: contents(c)}
						} else if version != nil {
							version.Release()
						}
					case choice == 0:
						v.Release()
						versions[i] = nil
					case choice <= 2:
						v.Restore()
						require.True(t, slices.Equal(v.want, contents(c)), "seed %d, round %d", seed, round)
						require.Contains(t, []string{"hashtable", "skiplist"}, c.Encoding())
						require.Zero(t, v.Size())
						restored++
					default:
						if v.encoder == nil {
							v.encoder, steps[i] = rdb.NewEncoder(0), 0
						}
						steps[i]++
						if v.Encode(v.encoder) {
							continue
						}
						got, err := rdb.ParseDump(v.encoder.Dump(), value.Decoder(lim))
						require.NoError(t, err, "seed %d, round %d", seed, round)
						require.True(t, slices.Equal(v.want, contents(got.Object)), "seed %d, round %d", seed, round)
						v.encoder, encoded, longest = nil, encoded+1, max(longest, steps[i])
					}
				}
			}
			assert.True(t, encoded > 3 && restored > 3 && longest > 1, "%d encoded in up to %d steps, %d restored", encoded, longest, restored)
		})
	}
}

func TestAVersionCostsWhatHasChanged(t *testing.T) {
	lim, r := new(value.DefaultLimits()), rand.New(rand.NewPCG(1, 2))
	for _, s := range subjects {
		assert.Nil(t, s.filled(r, "m%d", 10, lim).Version(), "a compact %s", s.kind.Name)
		c := s.filled(r, "m%d", 5000, lim)
		v := c.Version()
		assert.Zero(t, v.Size())
		for i := range 1000 {
			s.add(c, r, fmt.Sprint("new", i%10), lim)
		}
		assert.InDelta(t, 1000, v.Size(), 600, s.kind.Name)
		v.Release()
		s.add(c, r, "later", lim)
		assert.Zero(t, v.Size())
	}
}

// readAll makes every kind of read of a copy of c's struct, and returns the
// answers that do not depend on chance or on the order of a table.
func readAll(c collection, name string, lim *value.Limits) []any {
	e := rdb.NewEncoder(c.Size())
	err := c.Encode(e)
	form, isFlat := c.AppendFlat(nil, math.MaxInt)
	answers := []any{c.Encoding(), c.Empty(), contents(c), contents(c.Clone()), err, e.Dump(), form, isFlat}
	switch c := c.(type) {
	case *hash.Hash:
		h := *c
		text, ok := h.Get(name)
		many, found := h.GetMany([]string{name, "absent"})
		page, _ := h.Scan(0, 10)
		picks, _ := h.Random(-3, true)
		return append(answers, text, ok, many, found, page, len(picks), h.StrLen(name), h.Fields(), h.Values(), h.Pairs())
	case *set.Set:
		s := *c
		page, _ := s.Scan(0, 10)
		picks, _ := s.Random(-3)
		both := set.Sets{&s, c}
		return append(answers, s.ContainsEach(append(picks, name, "absent")), page, both.IntersectionLen(0), contents(both.Union(lim)), both.DifferenceMembers())
	case *zset.SortedSet:
		z := *c
		rank, score, ok := z.Rank(name, true)
		page, _ := z.Scan(0, 10)
		picks, _ := z.Random(-3)
		union, _ := zset.SortedSets{&z, c}.Union(nil, zset.AggregateSum)
		return append(answers, rank, score, ok, page, len(picks), union, z.Members(&zset.Range{By: zset.ByScore, Max: zset.ScoreBound{Score: 9}, Reverse: true}))
	}
	panic("unknown collection")
}

// The race detector finds any read that writes.
func TestReadsRunBesideEachOtherAndAVersion(t *testing.T) {
	lim, r := new(value.DefaultLimits()), rand.New(rand.NewPCG(3, 4))
	for _, s := range subjects {
		for _, format := range []string{"%d", "m%d"} {
			for _, n := range []int{20, 700} {
				c, name := s.filled(r, format, n, lim), fmt.Sprintf(format, 7)
				older := c.Version()
				for i := range 15 {
					s.change(c, r, fmt.Sprintf(format, i), lim)
				}
				want := readAll(c, name, lim)
				var readers sync.WaitGroup
				for range 2 {
					readers.Go(func() { assert.Equal(t, want, readAll(c, name, lim)) })
				}
				for _, v := range []value.Version{older, c.Version()} {
					if v != nil {
						for e := rdb.NewEncoder(0); v.Encode(e); {
						}
						v.Release()
					}
				}
				readers.Wait()
			}
		}
	}
}
