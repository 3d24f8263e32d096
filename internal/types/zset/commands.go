package zset

import (
	"math"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/internal/types/set"
)

// Reader is for the commands that only read one sorted set.
var Reader = types.Reader[SortedSet]{Kind: Kind, View: View}

func roomFor(elements ...Scored) int {
	const perScore = 40
	var room int64
	for _, e := range elements {
		size := types.GrowthFor(e.Member)
		if size == keyspace.TooLarge {
			return size
		}
		room += int64(size + perScore)
	}
	return types.ClampSize(room)
}

// ZAdd adds members or changes their scores, which must be numbers, and counts both.
func ZAdd(s *keyspace.Scope, key string, condition types.Condition, elements []Scored) (added, updated int, err error) {
	added, err = s.UpsertValue(key, Kind, roomFor(elements...), func(ed keyspace.Editor, z *SortedSet) (added int, _ error) {
		added, updated = z.Add(elements, condition, ed.Limits())
		if added+updated == 0 {
			return 0, nil
		}
		if log := ed.Changed("zadd").Log("ZADD"); log != nil {
			for bit, word := range [...]string{"NX", "XX", "GT", "LT"} {
				if condition&(1<<bit) != 0 {
					log.Text(word)
				}
			}
			for _, e := range elements {
				log.Float(e.Score).Text(e.Member)
			}
		}
		return added, nil
	})
	return added, updated, err
}

// ZIncrBy adds to a member's score. If the condition does not hold, the error is ErrNotFound.
func ZIncrBy(s *keyspace.Scope, key string, condition types.Condition, e Scored) (float64, error) {
	return s.UpsertValue(key, Kind, roomFor(e), func(ed keyspace.Editor, z *SortedSet) (float64, error) {
		score, outcome := z.Incr(e.Member, e.Score, condition, ed.Limits())
		if math.IsNaN(score) {
			return 0, types.ErrNaN
		}
		if outcome >= ScoreUpdated {
			ed.Changed("zincr").Log("ZADD").Float(score).Text(e.Member)
		}
		return types.Found(score, outcome != ScoreRefused)
	})
}

// ZRem removes members, and returns how many were there.
func ZRem(s *keyspace.Scope, key string, members []string) (int, error) {
	return s.EditValue(key, Kind, 0, nil, func(ed keyspace.Editor, z *SortedSet) (int, error) {
		return types.Removed(ed, z.Remove(members...), "zrem", "ZREM", members...)
	})
}

// ZRemRange removes the elements in a range, and returns how many.
func ZRemRange(s *keyspace.Scope, key string, r *Range) (int, error) {
	event := [...]keyspace.Event{ByRank: "zremrangebyrank", ByScore: "zremrangebyscore", ByLex: "zremrangebylex"}[r.By]
	return s.EditValue(key, Kind, 0, nil, func(ed keyspace.Editor, z *SortedSet) (int, error) {
		var members []string
		if ed.Logged() {
			members = z.Members(r)
		}
		return types.Removed(ed, z.RemoveRange(r), event, "ZREM", members...)
	})
}

// ZMScore converts the score of each member.
func ZMScore[T any](s *keyspace.Scope, key string, members []string, convert func(score float64) T) ([]types.Maybe[T], error) {
	results := make([]types.Maybe[T], len(members))
	return results, types.Only(Reader.Read(s, key, nil, func(z SortedSet) (none types.None, _ error) {
		for i, member := range members {
			if score, ok := z.Score(member); ok {
				results[i].Value, results[i].Found = convert(score), true
			}
		}
		return none, nil
	}))
}

// ZRank returns a member's place and score.
func ZRank(s *keyspace.Scope, key, member string, reverse bool) (rank int, score float64, err error) {
	rank, err = Reader.Read(s, key, keyspace.ErrNotFound, func(z SortedSet) (rank int, _ error) {
		var ok bool
		rank, score, ok = z.Rank(member, reverse)
		return types.Found(rank, ok)
	})
	return rank, score, err
}

// ZPop removes and returns up to count of the lowest or the highest elements.
func ZPop(s *keyspace.Scope, key string, highest bool, count int, missing error) ([]Scored, error) {
	event, command := keyspace.Event("zpopmin"), "ZPOPMIN"
	if highest {
		event, command = "zpopmax", "ZPOPMAX"
	}
	return s.EditValue(key, Kind, 0, missing, func(ed keyspace.Editor, z *SortedSet) ([]Scored, error) {
		elements := z.Pop(count, highest)
		if count > 0 {
			ed.Changed(event).Log(command).Int(int64(len(elements)))
		}
		return elements, nil
	})
}

// PopUpTo returns ZPop for the commands that take several keys.
func PopUpTo(highest bool, count int) types.Popper[[]Scored] {
	return func(s keyspace.Scope, key string) ([]Scored, error) {
		return ZPop(&s, key, highest, count, keyspace.ErrNotFound)
	}
}

// Combine runs fn on the sorted sets and sets of keys.
func Combine[R any](s *keyspace.Scope, keys []string, fn func(SortedSets) (R, error)) (R, error) {
	return s.Gather(keys, func(batch keyspace.Scope) (r R, err error) {
		inputs := make(SortedSets, len(keys))
		for i, key := range keys {
			if e := batch.Lookup(key, keyspace.Read); e != nil {
				if kind := e.Kind(); kind != Kind && kind != set.Kind {
					return r, keyspace.ErrWrongType
				}
				inputs[i] = e.Object()
			}
		}
		return fn(inputs)
	})
}

// Store puts in dst the elements that find reads from keys, and returns how many.
func Store(s *keyspace.Scope, dst string, keys []string, event keyspace.Event, find func(keyspace.Scope) ([]Scored, error)) (int, error) {
	return s.GatherInto(dst, keys, func(batch keyspace.Scope) (int, error) {
		elements, err := find(batch)
		if err != nil {
			return 0, err
		}
		z, err := New(elements, batch.Limits())
		if err != nil {
			return 0, err
		}
		return types.Store(&batch, dst, z, z.Len(), event)
	})
}
