package zset

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/test/redistest"
)

// A scoredScript makes up commands on the keys 0, 1 and 2.
type scoredScript struct {
	*rand.Rand
	members  int
	tied     bool // every score is zero, which is what ranges by member are for
	mixedLex bool // ranges by member even though scores differ
}

// A scoredRun does what a command does, and spells the reply as Redis would.
type scoredRun func(sets *[3]SortedSet, lim *value.Limits) []string

func spellScore(score float64) string { return string(number.AppendFloat(nil, score)) }

func spellScored(elements []Scored) (texts []string) {
	for _, e := range elements {
		texts = append(texts, e.Member, spellScore(e.Score))
	}
	return texts
}

func spellCount(n int) []string { return []string{strconv.Itoa(n)} }

func (s *scoredScript) member() string {
	switch i := s.IntN(s.members); {
	case s.IntN(300) == 0:
		return strings.Repeat("m", []int{0, 63, 64, 65, 254, 255, 256, 4096}[s.IntN(8)])
	case i%2 == 0:
		return strconv.Itoa(i*i - 200)
	default:
		return fmt.Sprint("member:", i)
	}
}

func (s *scoredScript) score() float64 {
	switch {
	case s.tied:
		return 0
	case s.IntN(6) == 0:
		edges := []float64{math.Inf(1), math.Inf(-1), 0, 0.1, 127, 128, 4096, 1 << 53, 1<<53 + 2, 1 << 62, 1 << 63, 1e300}
		return edges[s.IntN(len(edges))]
	}
	return float64(s.IntN(40)-20) / 2
}

func (s *scoredScript) options() (types.Condition, []string) {
	switch i := s.IntN(14); i {
	case 0, 1, 2, 3:
		return 1 << i, []string{"NX", "XX", "GT", "LT"}[i : i+1]
	case 4:
		return types.XX | types.GT, []string{"XX", "GT"}
	case 5:
		return types.XX | types.LT, []string{"XX", "LT"}
	}
	return 0, nil
}

// bounds returns a range and its two ends as arguments, the lower first.
func (s *scoredScript) bounds() (r Range, ends []string) {
	if r.By = RangeBy(s.IntN(3)); r.By == ByLex && !s.tied && !s.mixedLex {
		r.By = ByScore
	}
	for i := range 2 {
		exclusive := s.IntN(2) == 0
		mark := map[bool]string{true: "("}[exclusive]
		switch r.By {
		case ByRank:
			rank := s.IntN(s.members) - s.members/2
			*[]*int{&r.Start, &r.Stop}[i] = rank
			ends = append(ends, strconv.Itoa(rank))
		case ByScore:
			b := ScoreBound{s.score(), exclusive}
			*[]*ScoreBound{&r.Min, &r.Max}[i] = b
			ends = append(ends, mark+spellScore(b.Score))
		case ByLex:
			b := LexBound{s.member(), exclusive, []int{-1, 0, 0, 0, 0, 1}[s.IntN(6)]}
			*[]*LexBound{&r.MinLex, &r.MaxLex}[i] = b
			ends = append(ends, []string{"-", map[bool]string{true: "(", false: "["}[exclusive] + b.Member, "+"}[b.Infinite+1])
		}
	}
	return r, ends
}

func (s *scoredScript) next() ([]string, scoredRun) {
	k := s.IntN(5) % 3
	key, member := strconv.Itoa(k), s.member()
	switch op := s.IntN(40); {
	case op < 14:
		opts, flags := s.options()
		args := append([]string{"ZADD", key, "CH"}, flags...)
		elements := make([]Scored, 1+s.IntN(s.members/8))
		for i := range elements {
			elements[i] = Scored{s.member(), s.score()}
			args = append(args, spellScore(elements[i].Score), elements[i].Member)
		}
		return args, func(z *[3]SortedSet, lim *value.Limits) []string {
			added, updated := z[k].Add(elements, opts, lim)
			return spellCount(added + updated)
		}
	case op < 18:
		opts, flags := s.options()
		delta := s.score()
		return append(append([]string{"ZADD", key, "INCR"}, flags...), spellScore(delta), member), func(z *[3]SortedSet, lim *value.Limits) []string {
			score, outcome := z[k].Incr(member, delta, opts, lim)
			if math.IsNaN(score) {
				return []string{"ERR resulting score is not a number (NaN)"}
			} else if outcome == ScoreRefused {
				return nil
			}
			return []string{spellScore(score)}
		}
	case op < 21:
		reverse := op == 18
		return []string{map[bool]string{false: "ZRANK", true: "ZREVRANK"}[reverse], key, member, "WITHSCORE"}, func(z *[3]SortedSet, _ *value.Limits) []string {
			if rank, score, ok := z[k].Rank(member, reverse); ok {
				return append(spellCount(rank), spellScore(score))
			}
			return nil
		}
	case op < 23:
		return []string{"ZREM", key, member, member}, func(z *[3]SortedSet, _ *value.Limits) []string { return spellCount(z[k].Remove(member, member)) }
	case op < 25:
		count, highest := s.IntN(6), op == 23
		return []string{map[bool]string{false: "ZPOPMIN", true: "ZPOPMAX"}[highest], key, strconv.Itoa(count)},
			func(z *[3]SortedSet, _ *value.Limits) []string { return spellScored(z[k].Pop(count, highest)) }
	case op < 36:
		return s.ranged(k)
	}
	return s.combined()
}

func (s *scoredScript) ranged(k int) ([]string, scoredRun) {
	r, ends := s.bounds()
	key := strconv.Itoa(k)
	switch op := s.IntN(10); {
	case op == 0:
		return append([]string{"ZREMRANGEBY" + []string{"RANK", "SCORE", "LEX"}[r.By], key}, ends...),
			func(z *[3]SortedSet, _ *value.Limits) []string { return spellCount(z[k].RemoveRange(&r)) }
	case op < 3 && r.By != ByRank:
		return append([]string{[]string{"", "ZCOUNT", "ZLEXCOUNT"}[r.By], key}, ends...),
			func(z *[3]SortedSet, _ *value.Limits) []string { return spellCount(z[k].Count(&r)) }
	}
	args := append([]string{"ZRANGE", key}, ends...)
	if r.Reverse = s.IntN(2) == 0; r.Reverse {
		if args = append(args, "REV"); r.By != ByRank {
			args[2], args[3] = args[3], args[2]
		}
	}
	if r.By != ByRank {
		args = append(args, []string{"", "BYSCORE", "BYLEX"}[r.By])
		if r.Limited = s.IntN(2) == 0; r.Limited {
			r.Offset, r.Count = s.IntN(6), s.IntN(8)-1
			args = append(args, "LIMIT", strconv.Itoa(r.Offset), strconv.Itoa(r.Count))
		}
	}
	if r.By == ByLex {
		return args, func(z *[3]SortedSet, _ *value.Limits) []string { return z[k].Members(&r) }
	}
	return append(args, "WITHSCORES"), func(z *[3]SortedSet, _ *value.Limits) []string { return spellScored(z[k].Range(&r)) }
}

func (s *scoredScript) combined() ([]string, scoredRun) {
	keys, weights, op, a := make([]int, 1+s.IntN(4)), []float64(nil), s.IntN(5), Aggregate(s.IntN(4))
	args := []string{[]string{"ZUNION", "ZINTER", "ZDIFFSTORE", "ZDIFF", "ZINTERCARD"}[op]}
	if op == 2 {
		args = append(args, "2")
	}
	args = append(args, strconv.Itoa(len(keys)))
	for i := range keys {
		keys[i] = s.IntN(3)
		args = append(args, strconv.Itoa(keys[i]))
	}
	if op < 2 {
		args = append(args, "AGGREGATE", []string{"SUM", "MIN", "MAX", "COUNT"}[a], "WEIGHTS")
		for i := range keys {
			weights = append(weights, []float64{1, 0, -1, 0.3, math.Inf(1)}[s.IntN(5)])
			args = append(args, spellScore(weights[i]))
		}
	}
	args = append(args, [][]string{{"WITHSCORES"}, {"WITHSCORES"}, nil, {"WITHSCORES"}, {"LIMIT", "9"}}[op]...)
	return args, func(z *[3]SortedSet, lim *value.Limits) []string {
		var sets SortedSets
		for _, k := range keys {
			sets = append(sets, &z[k])
		}
		var result []Scored
		var err error
		switch op {
		case 0:
			result, err = sets.Union(weights, a)
		case 1:
			result, err = sets.Intersection(weights, a)
		case 2:
			var stored *SortedSet
			if stored, err = New(sets.Difference(), lim); err == nil {
				z[2] = *stored
				return spellCount(stored.Len())
			}
		case 3:
			result = sets.Difference()
		case 4:
			return spellCount(sets.IntersectionLen(9))
		}
		if err != nil {
			return []string{err.Error()}
		}
		return spellScored(result)
	}
}

func TestSortedSetAgainstRedis(t *testing.T) {
	server := redistest.Start(t)
	for seed, entries := range []int{0, 0, 6, 20, 20, 128, 128} {
		lim, sets := sortedSetLimits(entries, 64), new([3]SortedSet)
		script := scoredScript{Rand: rand.New(rand.NewPCG(uint64(seed), 2)), members: 60, tied: seed%3 == 1}
		server.Do("FLUSHALL")
		server.Do("CONFIG", "SET", "zset-max-listpack-entries", strconv.Itoa(entries))
		var commands, answers [][]string
		for range 1000 {
			args, run := script.next()
			commands, answers = append(commands, args), append(answers, run(sets, lim))
			for k := range sets {
				var encoding []string
				if sets[k].Len() > 0 {
					encoding = []string{sets[k].Encoding()}
				} else {
					sets[k] = SortedSet{} // the key is gone
				}
				commands, answers = append(commands, []string{"OBJECT", "ENCODING", strconv.Itoa(k)}), append(answers, encoding)
			}
		}
		for i, reply := range server.Pipeline(commands) {
			var want []string
			if len(reply.Items) > 0 {
				want = reply.Strings()
			} else if reply.Kind != redistest.Array && reply.Kind != redistest.Nil {
				want = []string{reply.Text}
			}
			require.Equal(t, want, answers[i], "seed %d: %q after %q", seed, commands[i], commands[i/4*4])
		}
	}
}
