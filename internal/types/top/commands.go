package top

import (
	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/internal/types/internal/sketch"
	"github.com/inred-go/inred/sketch/topk"
)

// MaxIncrement is the most that Redis adds to an item at once.
const MaxIncrement = 100_000

var errIncrement = types.Invalid("an increment must be from 0 to 100,000")

// Defaults returns the shape for a bare k. Redis has 8 by 7 buckets for any k,
// which find some 85 of a top 100. So only a small k gets that.
func Defaults(k int) topk.Options {
	o := topk.Options{K: k, Width: 8, Depth: 7, Decay: 0.9}
	if k > 10 {
		o.Width *= min(k, topk.MaxK)
	}
	return o
}

// Reserve creates an empty sketch. The key must not exist.
func Reserve(s *keyspace.Scope, key string, o topk.Options) error {
	size, err := o.Size()
	if err != nil {
		return sketch.BadOptions(err, topk.ErrTooLarge)
	}
	return sketch.Create(s, key, size, func(k *keyspace.Key) error {
		made, err := topk.New(o)
		if err != nil {
			return err
		}
		k.Convert(Sketch{made})
		o := made.Options()
		k.Changed("topk.reserve").Log("TOPK.RESERVE").Int(int64(o.K)).Int(int64(o.Width)).Int(int64(o.Depth)).Float(o.Decay)
		return nil
	})
}

// growth adds the room that an item takes if it reaches the top.
func growth(sum int, item string) int {
	if sum == keyspace.TooLarge || len(item) > keyspace.MaxString {
		return keyspace.TooLarge
	}
	return types.ClampSize(int64(sum) + int64(alloc.Bytes(len(item))))
}

// Add counts each item once, and fills in which it expelled.
func Add(s *keyspace.Scope, expelled []types.Maybe[string], key string, items []string) ([]types.Maybe[string], error) {
	if len(items) == 0 {
		return nil, sketch.ErrNoItems
	}
	room := 0
	for _, item := range items {
		room = growth(room, item)
	}
	_, err := s.EditValue(key, Kind, room, keyspace.ErrNotFound, func(ed keyspace.Editor, t Sketch) (none types.None, _ error) {
		for i, item := range items {
			expelled[i].Value, expelled[i].Found = t.Add(item)
		}
		ed.Changed("topk.add").Log("TOPK.ADD").Text(items...)
		return none, nil
	})
	return sketch.Filled(expelled, err)
}

// IncrBy is Add with a count for each item.
func IncrBy(s *keyspace.Scope, expelled []types.Maybe[string], key string, items []types.Increment) ([]types.Maybe[string], error) {
	if len(items) == 0 {
		return nil, sketch.ErrNoItems
	}
	room := 0
	for _, item := range items {
		if item.By < 0 || item.By > MaxIncrement {
			return nil, errIncrement
		}
		room = growth(room, item.Item)
	}
	_, err := s.EditValue(key, Kind, room, keyspace.ErrNotFound, func(ed keyspace.Editor, t Sketch) (none types.None, _ error) {
		log := ed.Changed("topk.incrby").Log("TOPK.INCRBY")
		for i, item := range items {
			expelled[i].Value, expelled[i].Found = t.AddN(item.Item, uint64(item.By))
			log.Text(item.Item).Int(item.By)
		}
		return none, nil
	})
	return sketch.Filled(expelled, err)
}

// Query fills in whether each item is in the top.
func Query(s *keyspace.Scope, found []bool, key string, items []string) ([]bool, error) {
	return sketch.Ask(s, found, key, items, Sketch.Contains)
}

// Count fills in each item's estimate.
func Count(s *keyspace.Scope, counts []int64, key string, items []string) ([]int64, error) {
	return sketch.Ask(s, counts, key, items, func(t Sketch, item string) int64 { return int64(t.Count(item)) })
}
