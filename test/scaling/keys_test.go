package scaling_test

import (
	"slices"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/bitmap"
	"github.com/inred-go/inred/stream"
)

// A filler gives the i-th key its value.
type filler func(s *inred.Store, key string, i int)

// onKeys is a row whose job is given n keys, each filled first.
func onKeys(name string, fill filler, job func(s *inred.Store, keys []string) int) row {
	return row{name, func(s *inred.Store, n int) func() int {
		keys := series("k", 0, n)
		for i, key := range keys {
			fill(s, key, i)
		}
		return func() int { return job(s, keys) }
	}}
}

func absent(*inred.Store, string, int)         {}
func text(s *inred.Store, key string, _ int)   { must(0, s.Set(key, "v")) }
func sketch(s *inred.Store, key string, _ int) { must(s.PFAdd(key, key)) }

func entry(s *inred.Store, key string, _ int) {
	must(s.XAdd(key, "f", "v"))
	must(0, s.XGroupCreate(key, "g", stream.Position{}))
}

func withValues(keys []string) (pairs []string) {
	for _, key := range keys {
		pairs = append(pairs, key, "v")
	}
	return pairs
}

func fromStart(keys []string) (from []inred.XFrom) {
	for _, key := range keys {
		from = append(from, inred.XFrom{Key: key})
	}
	return from
}

func keyRows() []row {
	return []row{
		onKeys("MGet", text, func(s *inred.Store, keys []string) int { return len(must(s.MGet(keys...))) }),
		onKeys("MSet", text, func(s *inred.Store, keys []string) int { return all(len(keys), s.MSet(withValues(keys)...) == nil) }),
		onKeys("MSetNX", absent, func(s *inred.Store, keys []string) int { return all(len(keys), must(s.MSetNX(withValues(keys)...))) }),
		onKeys("Del", text, func(s *inred.Store, keys []string) int { return must(s.Del(keys...)) }),
		onKeys("Exists", text, func(s *inred.Store, keys []string) int { return must(s.Exists(keys...)) }),
		onKeys("Touch", text, func(s *inred.Store, keys []string) int { return must(s.Touch(keys...)) }),
		onKeys("Keys", text, func(s *inred.Store, _ []string) int { return len(must(s.Keys("k*"))) }),
		onKeys("BitOp", text, func(s *inred.Store, keys []string) int {
			return all(len(keys), must(s.BitOp(bitmap.Or, "dst", keys...)) == 1)
		}),
		onKeys("PFCount", sketch, func(s *inred.Store, keys []string) int { return all(len(keys), must(s.PFCount(keys...)) > 0) }),
		onKeys("PFMerge", sketch, func(s *inred.Store, keys []string) int { return all(len(keys), s.PFMerge("dst", keys...) == nil) }),
		onKeys("LMPop", absent, func(s *inred.Store, keys []string) int {
			must(s.RPush(keys[len(keys)-1], "v"))
			key, _, _ := s.LMPop(inred.Left, 1, keys...)
			return slices.Index(keys, key) + 1
		}),
		onKeys("ZMPop", absent, func(s *inred.Store, keys []string) int {
			must(s.ZAdd(keys[len(keys)-1], inred.Z{Member: "m"}))
			key, _, _ := s.ZMPop(inred.Min, 1, keys...)
			return slices.Index(keys, key) + 1
		}),
		onKeys("XRead", entry, func(s *inred.Store, keys []string) int { return len(must(s.XRead(0, fromStart(keys)...))) }),
		onKeys("XReadGroup", entry, func(s *inred.Store, keys []string) int {
			return len(must(s.XReadGroup(inred.XReadGroupArgs{Group: "g", Consumer: "c", Keys: keys})))
		}),
		onKeys("Sort", text, func(s *inred.Store, keys []string) int {
			must(s.RPush("list", keys...))
			return len(must(s.Sort("list", inred.SortArgs{By: "*", Get: []string{"*"}, Alpha: true})))
		}),
		onKeys("Atomic", absent, func(s *inred.Store, keys []string) (n int) {
			must(0, s.Atomic(keys, func(tx *inred.Tx) error {
				n = count(keys, func(key string) bool { return tx.Set(key, "v") == nil })
				return nil
			}))
			return n
		}),
	}
}

// each is how many members an operand of set algebra has.
const each = 10

func algebraRows() (rows []row) {
	sAdd := func(s *inred.Store, key string, members []string) { must(s.SAdd(key, members...)) }
	zAdd := func(s *inred.Store, key string, members []string) {
		for i, member := range members {
			must(s.ZAdd(key, inred.Z{Member: member, Score: float64(i)}))
		}
	}
	type command func(s *inred.Store, keys []string) int
	family := func(name, prefix string, add func(*inred.Store, string, []string), union, inter, diff command) {
		apart := func(s *inred.Store, key string, i int) { add(s, key, series(prefix, i*each, each)) }
		alike := func(s *inred.Store, key string, _ int) { add(s, key, series(prefix, 0, each)) }
		rows = append(rows,
			onKeys(name+"/union", apart, func(s *inred.Store, keys []string) int { return union(s, keys) / each }),
			onKeys(name+"/intersection", alike, func(s *inred.Store, keys []string) int { return all(len(keys), inter(s, keys) == each) }),
			row{name + "/difference", func(s *inred.Store, n int) func() int {
				keys := series("k", 0, n)
				for i, key := range keys {
					apart(s, key, i)
				}
				add(s, "whole", series(prefix, 0, n*each+n))
				return func() int { return diff(s, append([]string{"whole"}, keys...)) }
			}})
	}
	for _, shape := range []struct{ name, prefix string }{{"integers", ""}, {"words", "m"}} {
		family("Sets/"+shape.name, shape.prefix, sAdd,
			func(s *inred.Store, keys []string) int { return len(must(s.SUnion(keys...))) },
			func(s *inred.Store, keys []string) int { return len(must(s.SInter(keys...))) },
			func(s *inred.Store, keys []string) int { return len(must(s.SDiff(keys...))) })
		family("StoredSets/"+shape.name, shape.prefix, sAdd,
			func(s *inred.Store, keys []string) int { return must(s.SUnionStore("dst", keys...)) },
			func(s *inred.Store, keys []string) int { return must(s.SInterStore("dst", keys...)) },
			func(s *inred.Store, keys []string) int { return must(s.SDiffStore("dst", keys...)) })
	}
	family("SortedSets", "m", zAdd,
		func(s *inred.Store, keys []string) int { return len(must(s.ZUnion(inred.ZCombine{Keys: keys}))) },
		func(s *inred.Store, keys []string) int { return len(must(s.ZInter(inred.ZCombine{Keys: keys}))) },
		func(s *inred.Store, keys []string) int { return len(must(s.ZDiff(keys...))) })
	family("StoredSortedSets", "m", zAdd,
		func(s *inred.Store, keys []string) int { return must(s.ZUnionStore("dst", inred.ZCombine{Keys: keys})) },
		func(s *inred.Store, keys []string) int { return must(s.ZInterStore("dst", inred.ZCombine{Keys: keys})) },
		func(s *inred.Store, keys []string) int { return must(s.ZDiffStore("dst", keys...)) })
	return rows
}
