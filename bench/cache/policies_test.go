package cache_test

import (
	"container/list"

	"github.com/Yiling-J/theine-go"
	"github.com/dgraph-io/ristretto/v2"
	"github.com/maypok86/otter/v2"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/engine/evict/evicttest"
)

// policies are the caches whose hit ratios are compared. An exact LRU stands
// for phuslu/lru and freecache, which come near one shard by shard.
var policies = []impl{
	{"inred", openInred},
	{"otter", openOtter},
	{"theine", openTheine},
	{"ristretto", openRistretto},
	{"sieve", openSieve},
	{"LRU", func(c config) cache { return openLRU(c.bound, func(string) int { return 1 }) }},
}

// weight is about what inred counts for an entry.
func weight(value string) int { return len(value) + evicttest.Overhead }

// weighed opens those of the policies that can be bounded in bytes.
var weighed = map[string]func(bytes int) cache{
	"inred": func(bytes int) cache { return wrapStore(must(inred.New(inred.Options{MaxMemory: int64(bytes)})), 0) },
	"otter": func(bytes int) cache {
		o := otter.Must(&otter.Options[string, string]{
			MaximumWeight: uint64(bytes),
			Weigher:       func(_, value string) uint32 { return uint32(weight(value)) },
			Executor:      func(maintain func()) { maintain() },
		})
		return cache{
			get:    func(key string) bool { _, ok := o.GetIfPresent(key); return ok },
			set:    func(key, value string) { o.Set(key, value) },
			settle: nothing,
			close:  func() { o.StopAllGoroutines() },
		}
	},
	"theine": func(bytes int) cache {
		t := must(theine.NewBuilder[string, string](int64(bytes)).Build())
		return cache{
			get:    func(key string) bool { _, ok := t.Get(key); return ok },
			set:    func(key, value string) { t.Set(key, value, int64(weight(value))) },
			settle: t.Wait,
			close:  t.Close,
		}
	},
	"ristretto": func(bytes int) cache {
		r := must(ristretto.NewCache(&ristretto.Config[string, string]{
			NumCounters: 10 * int64(bytes/weight(value)), MaxCost: int64(bytes), BufferItems: 64, IgnoreInternalCost: true,
		}))
		return cache{
			get:    func(key string) bool { _, ok := r.Get(key); return ok },
			set:    func(key, value string) { r.Set(key, value, int64(weight(value))) },
			settle: r.Wait,
			close:  r.Close,
		}
	},
	"LRU": func(bytes int) cache { return openLRU(bytes, weight) },
}

// openLRU returns a cache that may be given only keys which it lacks.
func openLRU(room int, weigh func(value string) int) cache {
	type entry struct{ key, value string }
	order, index := list.New(), map[string]*list.Element{}
	return cache{
		get: func(key string) bool {
			e, ok := index[key]
			if ok {
				order.MoveToFront(e)
			}
			return ok
		},
		set: func(key, value string) {
			index[key] = order.PushFront(entry{key, value})
			for room -= weigh(value); room < 0; {
				last := order.Remove(order.Back()).(entry)
				delete(index, last.key)
				room += weigh(last.value)
			}
		},
		settle: nothing,
		close:  nothing,
	}
}
