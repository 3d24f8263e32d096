package evict

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/test/heaptest"
)

var evicting = []Kind{Default, AllKeysLRU, AllKeysLFU, AllKeysRandom, VolatileLRU, VolatileLFU, VolatileRandom, VolatileTTL}

// fill adds the keys 0 to n-1, each with a deadline.
func (c *cache) fill(n int) []*entry {
	entries := make([]*entry, n)
	for key := range entries {
		entries[key] = c.add(key)
		entries[key].deadline = c.now + 1e6 + int64(key)
	}
	return entries
}

// survivors counts the keys from lo up to hi that are resident.
func (c *cache) survivors(lo, hi int) (n int) {
	for key := lo; key < hi; key++ {
		if c.lookup(hashOf(key)) != nil {
			n++
		}
	}
	return n
}

func TestKindNames(t *testing.T) {
	for k := Default; k.Valid(); k++ {
		got, ok := Parse(strings.ToUpper(k.String()))
		assert.True(t, ok)
		assert.Equal(t, k, got)
		assert.Equal(t, strings.HasPrefix(k.String(), "volatile"), k.Volatile(), k)
		assert.Equal(t, strings.HasSuffix(k.String(), "lru"), k.LRU(), k)
		assert.Equal(t, strings.HasSuffix(k.String(), "lfu"), k.LFU(), k)
	}
	_, ok := Parse("lru")
	assert.False(t, ok)
	assert.Equal(t, "policy(200)", Kind(200).String())
}

// The clock is frozen, so every rank ties, and the words start as noise.
func TestVictimIsEvictable(t *testing.T) {
	for _, kind := range evicting {
		c := newCache(kind, 100)
		for key, e := range c.fill(100) {
			e.Store(uint32(hashOf(-key)))
			e.pinned = key < 30
		}
		for key := 100; key < 1100; key++ {
			own := c.add(key)
			own.deadline = c.now + 1
			w, hash := c.Victim(func(w *Word) bool { return w == &own.Word })
			require.NotNil(t, w, kind)
			require.Same(t, w, c.Find(hash), kind)
			require.NotSame(t, own, entryOf(w), kind)
			c.remove(entryOf(w))
		}
		require.NoError(t, c.check())
	}
}

func TestNoVictim(t *testing.T) {
	for _, kind := range evicting {
		c := newCache(kind, 0)
		w, _ := c.Victim(nil)
		assert.Nil(t, w, "%s, empty", kind)
		c.fill(100)
		w, _ = c.Victim(func(*Word) bool { return true })
		assert.Nil(t, w, "%s, all spared", kind)
	}
	c := newCache(NoEviction, 0)
	c.fill(100)
	w, _ := c.Victim(nil)
	assert.Nil(t, w)
}

func TestPoliciesKeepWhatTheyValue(t *testing.T) {
	for _, kind := range evicting {
		c := newCache(kind, 500)
		entries := c.fill(1000)
		c.now += 1000
		// The oldest keys become the last used, the most used and the last to expire.
		for _, e := range entries[:200] {
			c.Touch(&e.Word)
			e.deadline += 1e6
		}
		c.shrink(nil)
		if kind == AllKeysRandom || kind == VolatileRandom {
			assert.InDelta(t, 100, c.survivors(0, 200), 40, kind)
		} else {
			assert.Greater(t, c.survivors(0, 200), 190, kind)
		}
	}
}

func TestDefaultTakesOverFromAnotherPolicy(t *testing.T) {
	for _, was := range evicting {
		c := newCache(was, 200)
		c.ratio(5000, func(i int) int { return i % 300 })
		c.Policy = New(Default, c)
		fresh := func(i int) int { return 1e6 + i%150 }
		c.ratio(3000, fresh)
		assert.Greater(t, c.ratio(1500, fresh), 97.0, was)
	}
}

func TestHotKeyIsWrittenOncePerEpoch(t *testing.T) {
	c := newCache(Default, 1000)
	e := c.fill(1000)[0]
	c.Touch(&e.Word)
	word := e.Load()
	c.Touch(&e.Word)
	assert.Equal(t, word, e.Load())

	for key := 1000; key < 9000; key++ {
		c.request(key)
		c.Touch(&e.Word)
	}
	uses := func(w *Word) float64 { return math.Round(math.Exp(float64(score(w.Load(), c.current.Load())) / fade)) }
	assert.Greater(t, uses(&e.Word), 30.0)
	assert.Equal(t, 1.0, uses(&c.add(-5).Word))
}

func TestEpochWraps(t *testing.T) {
	c := newCache(Default, 100)
	c.current.Store(epochMask - 200)
	got := c.ratio(6000, func(i int) int { return i % 200 })
	assert.Less(t, c.current.Load(), uint32(1000))
	assert.Greater(t, got, 40.0)
}

func TestGhosts(t *testing.T) {
	h := newHistory(1000, 0)
	for i := range h.chunks {
		h.chunks[i].Store(new(chunk))
	}
	for _, epoch := range []uint32{0, 511, epochMask} {
		for score := -300; score <= 300; score += 7 {
			hash := hashOf(score)
			h.bury(hash, newGhost(score, epoch, old, 63))
			g, ok := h.revive(hash)
			require.True(t, ok)
			assert.InDelta(t, min(max(score, minGhostScore), maxGhostScore)-100, g.score((epoch+100)&epochMask), 3)
			assert.Equal(t, old, g.cause())
			assert.Equal(t, 2, g.ticks(65))
			assert.Greater(t, g.silenced(65).ticks(65), reach)
			_, ok = h.revive(hash)
			require.False(t, ok)
		}
	}
}

func TestSlotIsTheRemainder(t *testing.T) {
	for _, keys := range []int{16, 48, 1000, 1 << 20} {
		h := newHistory(keys, 5)
		for i := range 1000 {
			arrival := hashOf(i)
			require.Equal(t, uint32(arrival-5)%h.ring, h.slot(arrival))
		}
	}
}

func TestIdle(t *testing.T) {
	const day = 86_400_000
	c := newCache(AllKeysLRU, 10)
	w := &c.add(1).Word
	idle := func() int64 {
		ms, ok := c.Idle(w)
		require.True(t, ok)
		return ms
	}
	for _, ms := range []int64{0, 10_000, 60 * day, -5000} {
		c.Touch(w)
		c.now += ms
		assert.Equal(t, max(ms, 0), idle())
	}
	for set, want := range map[int64]int64{7000: 7000, math.MinInt64: 0, math.MaxInt64: 90 * day} {
		c.SetIdle(w, set)
		assert.Equal(t, want, idle())
	}
	_, ok := New(AllKeysLFU, c).Idle(w)
	assert.False(t, ok)
}

func TestFrequency(t *testing.T) {
	c := newCache(AllKeysLFU, 10)
	w := &c.add(1).Word
	assert.Equal(t, 5, c.Frequency(w))
	c.Touch(w)
	assert.Equal(t, 6, c.Frequency(w))
	for range 1000 {
		c.Touch(w)
	}
	assert.InDelta(t, 19, c.Frequency(w), 11, "redis.conf tabulates 18")

	c.SetFrequency(w, math.MaxInt)
	c.Touch(w)
	assert.Equal(t, 255, c.Frequency(w))
	c.now += 55 * 60_000
	assert.Equal(t, 200, c.Frequency(w))
	c.now += 300 * 60_000
	assert.Equal(t, 0, c.Frequency(w))
}

func TestSize(t *testing.T) {
	const n = 40_000
	c := newCache(Default, n)
	c.fill(n)
	assert.Zero(t, c.Policy.Size(), "before the first eviction")
	for key := n; key < n+n/4; key++ {
		before := c.Policy.Size()
		c.request(key)
		require.Less(t, c.Policy.Size()-before, n/5, "one write pays for little")
	}
	size := c.Policy.Size()
	assert.InDelta(t, 5.6*n, size, n/5)

	with := int(heaptest.Live())
	h := c.history.Swap(nil)
	chunks := len(h.chunks)
	assert.InEpsilon(t, size, with-int(heaptest.Live()), 0.03)
	assert.Equal(t, chunks, c.chunks)
	runtime.KeepAlive(c)
}

func TestFit(t *testing.T) {
	c := newCache(Default, 20_000)
	c.ratio(30_000, func(i int) int { return i })
	for _, e := range slices.Collect(c.table.All()) {
		c.remove(e)
		c.Fit()
		require.LessOrEqual(t, c.Policy.Size(), 7*c.Len()+3*alloc.Sizeof[chunk]())
	}
	assert.Zero(t, c.Policy.Size())
	assert.NoError(t, c.check())
}

func TestConcurrentUse(t *testing.T) {
	for _, kind := range []Kind{Default, AllKeysLRU, AllKeysLFU} {
		c := newCache(kind, 200)
		var wg sync.WaitGroup
		for g := range 4 {
			wg.Go(func() {
				r := rand.New(rand.NewPCG(5, uint64(g)))
				for i := range 5000 {
					c.request(r.IntN(200)*4 + g)
					if i%100 == 0 {
						c.Fit()
					}
				}
			})
		}
		wg.Wait()
		assert.InDelta(t, 200, c.Len(), 4, kind)
		assert.NoError(t, c.check())
	}
}
