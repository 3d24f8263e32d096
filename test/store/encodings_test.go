package store_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/stream"
)

func thresholdsAt(n int) inred.Thresholds {
	return inred.Thresholds{
		HashEntries: n, HashValue: n, SetIntegers: n, SetEntries: n, SetValue: n, SortedSetEntries: n, SortedSetValue: n,
		ListNodeEntries: n, StreamNodeEntries: n, StreamNodeBytes: n, HLLSparseBytes: n,
	}
}

var neverCompact, alwaysCompact = thresholdsAt(-1), thresholdsAt(math.MaxInt)

// A script makes calls that depend only on its seed.
type script struct {
	*rand.Rand
	s     *inred.Store
	clock *manualClock
}

func answer(results ...any) string { return fmt.Sprintln(results...) }

func unordered(all []string, err error) string { return answer(sorted(all), err) }

func (c script) key(family string) string { return numbered(family, c.IntN(3)) }

// element returns an integer, a word or, seldom, a string too long to be compact.
func (c script) element() string {
	switch n := c.IntN(700); {
	case n == 0:
		return strings.Repeat("x", 60+c.IntN(200))
	case n%4 == 0:
		return numbered("word", n)
	default:
		return strconv.Itoa((n - 300) * pick(c.Rand, 1, 1, 1, 1000))
	}
}

func (c script) elements(per int) []string {
	all := make([]string, per*pick(c.Rand, 1, 1, 2, 5, 100))
	for i := range all {
		all[i] = c.element()
	}
	return all
}

func (c script) index() int { return c.IntN(60) - 30 }

func (c script) scoreRange() inred.Range {
	r := pick(c.Rand, inred.ByRank(c.index(), c.index()), inred.ByScore(float64(c.index()), float64(c.index())))
	return pick(c.Rand, r, r.Reverse(), r.ExcludeMin(), r.Limit(c.IntN(5), c.index()), r.After(inred.Z{Member: c.element()}))
}

func (c script) hash() string {
	switch s, key := c.s, c.key("hash"); c.IntN(9) {
	case 0, 1:
		return answer(s.HSet(key, c.elements(2)...))
	case 2:
		return answer(s.HDel(key, c.elements(1)...))
	case 3:
		return answer(s.HMGet(key, c.elements(1)...))
	case 4:
		return answer(s.HIncrBy(key, c.element(), 5)) + answer(s.HIncrByFloat(key, c.element(), 0.1))
	case 5:
		return answer(s.HExpire(key, time.Duration(c.IntN(4))*time.Second, pick(c.Rand, 0, inred.NX, inred.GT), c.elements(1)...))
	case 6:
		return answer(s.HGetEx(key, pick(c.Rand, inred.Expiry{Persist: true}, inred.Expiry{TTL: time.Second}), c.elements(1)...))
	case 7:
		return answer(s.HSetEx(key, 0, pick(c.Rand, inred.Expiry{Keep: true}, inred.Expiry{TTL: time.Second}), c.elements(2)...))
	default:
		return answer(s.HLen(key)) + answer(s.HStrLen(key, c.element())) + answer(s.HGetDel(key, c.element()))
	}
}

func (c script) list() string {
	switch s, key, side := c.s, c.key("list"), pick(c.Rand, inred.Left, inred.Right); c.IntN(9) {
	case 0, 1, 2:
		return answer(pick(c.Rand, s.LPush, s.RPush)(key, c.elements(3)...))
	case 3:
		return answer(s.LMPop(side, 1+c.IntN(50), key))
	case 4:
		return answer(s.LSet(key, c.index(), c.element())) + answer(s.LInsert(key, side, c.element(), c.element()))
	case 5:
		return answer(s.LRem(key, c.index()/10, c.element())) + answer(s.LTrim(key, c.IntN(3), -1-c.IntN(3)))
	case 6:
		return answer(s.LMove(key, c.key("list"), side, inred.Left))
	case 7:
		return answer(s.LPosCount(key, c.element(), 0, inred.LPosArgs{Rank: c.index() / 10}))
	default:
		return answer(s.LRange(key, c.index(), c.index())) + answer(s.LIndex(key, c.index()))
	}
}

func (c script) set() string {
	switch s, key, other := c.s, c.key("set"), c.key("set"); c.IntN(9) {
	case 0, 1:
		return answer(s.SAdd(key, c.elements(1)...))
	case 2:
		return answer(s.SAdd(key, series("", c.IntN(600)+1)...))
	case 3:
		return answer(s.SRem(key, c.elements(1)...)) + answer(s.SMove(key, other, c.element()))
	case 4:
		return answer(s.SMIsMember(key, c.elements(1)...)) + answer(s.SInterCard(c.IntN(9), key, other))
	case 5:
		return unordered(pick(c.Rand, s.SInter, s.SUnion, s.SDiff)(key, other))
	case 6:
		return answer(s.Sort(key, inred.SortArgs{Alpha: true, Limit: true, Count: 9}))
	default:
		return answer(pick(c.Rand, s.SInterStore, s.SUnionStore, s.SDiffStore)(c.key("set"), key, other))
	}
}

func (c script) sortedSet() string {
	switch s, key := c.s, c.key("zset"); c.IntN(9) {
	case 0, 1, 2:
		var members []inred.Z
		for _, member := range c.elements(1) {
			members = append(members, inred.Z{Member: member, Score: float64(c.index()) / 2})
		}
		return answer(s.ZAddIf(key, pick(c.Rand, 0, inred.NX, inred.GT), members...))
	case 3:
		return answer(s.ZIncrBy(key, 0.1, c.element())) + answer(s.ZRem(key, c.elements(1)...))
	case 4:
		return answer(s.ZRangeByWithScores(key, c.scoreRange())) + answer(s.ZCount(key, c.scoreRange()))
	case 5:
		return answer(s.ZRevRankWithScore(key, c.element())) + answer(pick(c.Rand, s.ZPopMin, s.ZPopMax)(key, 3))
	case 6:
		return answer(s.ZRemRange(key, c.scoreRange()))
	case 7:
		return answer(s.ZRangeStore(c.key("zset"), key, c.scoreRange()))
	default:
		inputs := inred.ZCombine{Keys: []string{key, c.key(pick(c.Rand, "set", "zset"))}, Weights: []float64{0.5, -2}}
		return answer(pick(c.Rand, s.ZUnionStore, s.ZInterStore)(c.key("zset"), inputs))
	}
}

func (c script) other() string {
	switch s, family := c.s, pick(c.Rand, "hash", "list", "set", "zset"); c.IntN(9) {
	case 0:
		return answer(s.Copy(c.key(family), c.key(family), true))
	case 1:
		return answer(s.Rename(c.key(family), c.key(family)))
	case 2:
		c.clock.advance(300 * time.Millisecond)
		return answer(s.DBSize())
	case 3, 4:
		return answer(s.XAdd("log", c.elements(2)...)) + answer(s.XTrim("log", stream.Trim{MaxLen: 20}))
	case 5:
		return answer(s.XRevRange("log", stream.MaxID(), stream.ID{}, 2))
	default:
		must(s.PFAdd(c.key("sketch"), c.elements(1)...))
		return answer(s.PFCount(c.key("sketch"), c.key("sketch")))
	}
}

func TestNoAnswerDependsOnTheEncoding(t *testing.T) {
	tiny := thresholdsAt(4)
	tiny.ListCompressDepth = 1
	settings := []inred.Thresholds{{}, neverCompact, alwaysCompact, tiny}
	scripts := make([]script, len(settings)+1)
	for i := range scripts {
		clock := new(manualClock)
		scripts[i] = script{seeded(1), newStore(t, inred.Options{Now: clock.now, Thresholds: settings[i%len(settings)]}), clock}
	}
	for step := range work(3000) {
		// The last store has its thresholds changed under it.
		require.NoError(t, scripts[len(settings)].s.SetThresholds(settings[step/50%len(settings)]))
		var want string
		for i, c := range scripts {
			if got := pick(c.Rand, c.hash, c.list, c.set, c.sortedSet, c.other)(); i == 0 {
				want = got
			} else {
				require.Equal(t, want, got, "step %d, store %d", step, i)
			}
		}
	}
	for _, c := range scripts {
		must(c.s.DelPrefix("sketch")) // its bytes are its encoding
		require.Equal(t, contents(scripts[0].s), contents(c.s))
	}
}

func TestCollectionsConvertAtTheirThresholds(t *testing.T) {
	for _, c := range []struct {
		add          func(s *inred.Store, element string) (int, error)
		prefix       string
		most         int
		small, large string
	}{
		{func(s *inred.Store, e string) (int, error) { return s.HSet("k", e, "v") }, "f", 512, "listpack", "hashtable"},
		{func(s *inred.Store, e string) (int, error) { return s.SAdd("k", e) }, "", 512, "intset", "hashtable"},
		{func(s *inred.Store, e string) (int, error) { return s.SAdd("k", e) }, "m", 128, "listpack", "hashtable"},
		{func(s *inred.Store, e string) (int, error) { return s.ZAdd("k", inred.Z{Member: e}) }, "m", 128, "listpack", "skiplist"},
	} {
		encodingAt := func(thresholds inred.Thresholds, n int) string {
			s := newStore(t, inred.Options{Thresholds: thresholds})
			for _, element := range series(c.prefix, n) {
				must(c.add(s, element))
			}
			return must(s.ObjectEncoding("k"))
		}
		require.Equal(t, c.small, encodingAt(inred.Thresholds{}, c.most))
		require.Equal(t, c.large, encodingAt(inred.Thresholds{}, c.most+1))
		require.Equal(t, c.large, encodingAt(neverCompact, 1))
		require.Equal(t, c.small, encodingAt(alwaysCompact, c.most+1))
	}
}

func TestTheFormOfAUnionDoesNotDependOnATablesOrder(t *testing.T) {
	s := newStore(t, inred.Options{Thresholds: inred.Thresholds{SetIntegers: 1, SetEntries: 6}})
	for _, key := range series("set", 50) {
		must(s.SAdd(key, "1", "2", "3", "4", key+"a", key+"b", "extra"))
		must(s.SRem(key, "extra"))
		must(s.SUnionStore("union", key))
		require.Equal(t, "listpack", must(s.ObjectEncoding("union")))
	}
}
