package evict

import (
	"cmp"
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/inred-go/inred/dict"
	"github.com/inred-go/inred/internal/engine/evict/evicttest"
)

type entry struct {
	Word
	hash     uint64
	deadline int64
	pinned   bool
	size     int
}

func entryOf(w *Word) *entry { return (*entry)(unsafe.Pointer(w)) }

// cache is the least keyspace that a policy can run in. Keys are numbers.
type cache struct {
	*Policy
	mu    sync.Mutex // for writers of table
	table dict.Table[entry]
	len   atomic.Int64
	bytes atomic.Int64
	bound int
	room  int // in bytes, or 0
	now   int64
}

func newCache(kind Kind, bound int) *cache {
	c := &cache{bound: bound, now: 1_800_000_000_000}
	c.table.Init(func(e *entry) uint64 { return e.hash })
	c.Policy = New(kind, c)
	return c
}

// hashOf is a bijection, so the hash can stand for the key.
func hashOf(key int) uint64 {
	x := (uint64(key) + 1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	return x ^ x>>27
}

func (c *cache) Len() int               { return int(c.len.Load()) }
func (c *cache) Size(w *Word) int       { return entryOf(w).size }
func (c *cache) Now() int64             { return c.now }
func (c *cache) Hash(w *Word) uint64    { return entryOf(w).hash }
func (c *cache) Deadline(w *Word) int64 { return entryOf(w).deadline }

func (c *cache) Bytes() int64 {
	if c.room == 0 {
		return 0
	}
	return c.bytes.Load()
}

func (c *cache) evictable(e *entry) bool {
	return e != nil && !e.pinned && (e.deadline != 0 || !c.kind.Volatile())
}

func (c *cache) lookup(hash uint64) *entry {
	return c.table.Find(hash, func(e *entry) bool { return e.hash == hash })
}

func (c *cache) Find(hash uint64) *Word {
	if e := c.lookup(hash); c.evictable(e) {
		return &e.Word
	}
	return nil
}

func (c *cache) Sample(dst []*Word) []*Word {
	var buf [16]*entry
	for _, e := range c.table.Bucket(buf[:0], rand.Uint64()) {
		if c.evictable(e) {
			dst = append(dst, &e.Word)
		}
	}
	return dst
}

func (c *cache) add(key int) *entry { return c.addSized(key, 0) }

func (c *cache) addSized(key, size int) *entry {
	e := &entry{hash: hashOf(key), size: size}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.Insert(&e.Word, e.hash)
	c.table.Insert(e.hash, e)
	c.len.Add(1)
	c.bytes.Add(int64(size))
	c.Resize(e.hash, 0, int64(size))
	return e
}

func (c *cache) remove(e *entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.table.Delete(e.hash, e) {
		c.len.Add(-1)
		c.bytes.Add(-int64(e.size))
	}
}

// shrink evicts down to the bound, or until the policy finds no victim.
func (c *cache) shrink(spare func(*Word) bool) {
	for c.Len() > c.bound || c.Bytes() > int64(c.room) {
		w, _ := c.Victim(spare)
		if w == nil {
			return
		}
		c.remove(entryOf(w))
	}
}

func (c *cache) get(key int) bool {
	e := c.lookup(hashOf(key))
	if e == nil {
		c.Miss(hashOf(key))
		return false
	}
	c.Touch(&e.Word)
	return true
}

// set takes a key that is not resident.
func (c *cache) set(key, valueSize int) {
	e := c.addSized(key, valueSize+evicttest.Overhead)
	c.shrink(func(w *Word) bool { return w == &e.Word })
}

// request is get-or-fill, and reports a hit.
func (c *cache) request(key int) bool {
	hit := c.get(key)
	if !hit {
		c.set(key, evicttest.SmallValue)
	}
	return hit
}

// run returns the default policy's hit ratio on a load.
func run(load evicttest.Load) float64 {
	c := newCache(Default, cmp.Or(load.Keys, math.MaxInt))
	c.room = load.Bytes
	return load.Run(evicttest.Cache{Get: c.get, Set: c.set})
}

// ratio returns the hits of n requests in percent.
func (c *cache) ratio(n int, key func(i int) int) float64 {
	hits := 0
	for i := range n {
		if c.request(key(i)) {
			hits++
		}
	}
	return 100 * float64(hits) / float64(n)
}

func (c *cache) Prefetch(hashes [LookAhead]uint64) { c.table.Home(hashes[0]).Load() }
