package keyspace

import (
	"math/rand/v2"
	"sync"
	"time"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/pace"
)

// Go keeps objects of one size together in spans, and never moves them. So when
// the sizes of values drift, a few survivors of the old size keep all its spans
// in use. A compactor copies such survivors afresh, which packs them together.
// Nobody can tell, because the bytes of those entries never change.
type compactor struct {
	mu   sync.Mutex    // held while one runs
	next time.Time     // none starts before this
	peak map[int]int64 // for each size, the most bytes since it was last packed
}

// movableSize returns the size of the allocation that moving e would renew, or zero.
func (e *Entry) movableSize() int {
	const largest = 32 << 10 // larger objects have a span each
	switch {
	case !e.shape.has(boxed):
		return e.Size()
	case e.shape.form() == formLong && len(*payload[string](e)) <= largest:
		return alloc.Bytes(len(*payload[string](e)))
	}
	return 0
}

// countEviction also starts a compactor now and then, since a drift in a full
// keyspace always comes with evictions.
func (ks *Keyspace) countEviction(c *config, sh *shard) {
	const every, leastBound = 64, 16 << 20
	count(&sh.evicted, 1)
	if sh.evicted.Load()%every != 0 || c.MaxMemory < leastBound || !ks.compactor.mu.TryLock() {
		return
	}
	if time.Now().Before(ks.compactor.next) {
		ks.compactor.mu.Unlock()
		return
	}
	go ks.compact(c.MaxMemory)
}

func (ks *Keyspace) compact(bound int64) {
	const rest = 50 * time.Millisecond
	p := &ks.compactor
	defer p.mu.Unlock()
	if sizes := p.shrunk(ks.bytesBySize(), bound); len(sizes) > 0 {
		ks.move(sizes)
	}
	p.next = time.Now().Add(rest)
}

// bytesBySize estimates from a sample how many bytes there are of each movable size.
func (ks *Keyspace) bytesBySize() map[int]int64 {
	const buckets = 512
	var sample []*Entry
	for range buckets {
		hash := rand.Uint64()
		sample = ks.shardOf(hash).table.Bucket(sample, hash)
	}
	bytes, keys := map[int]int64{}, ks.totals.used.keys.Load()
	for _, e := range sample {
		size := e.movableSize()
		bytes[size] += int64(size) * keys / int64(len(sample))
	}
	return bytes
}

// shrunk returns the sizes that have left enough room in their spans to be worth
// a walk, and takes them as packed.
func (p *compactor) shrunk(live map[int]int64, bound int64) map[int]bool {
	if p.peak == nil {
		p.peak = map[int]int64{}
	}
	for size, bytes := range live {
		p.peak[size] = max(p.peak[size], bytes)
	}
	var freed int64
	sizes := map[int]bool{}
	for size, peak := range p.peak {
		if live[size] < peak*3/4 {
			sizes[size], freed = true, freed+peak-live[size]
		}
	}
	if freed < bound/8 {
		return nil
	}
	for size := range sizes {
		p.peak[size] = live[size]
	}
	return sizes
}

// move replaces the entries of some sizes with copies, a few under each lock.
func (ks *Keyspace) move(sizes map[int]bool) {
	var pacer pace.Pacer
	var entries []*Entry
	var cursors [shardCount]uint64
	for left := uint64(allShards); left != 0; pacer.Step() {
		for i := range cursors {
			if left&(1<<i) == 0 {
				continue
			}
			op, err := ks.begin(1<<i, Inspect)
			if err != nil {
				return
			}
			sh := &ks.shards[i]
			entries, cursors[i] = sh.scan(entries[:0], cursors[i], keysPerLock/4)
			for _, e := range entries {
				prefetchEntry(e)
			}
			for _, e := range entries {
				if sizes[e.movableSize()] && sh.save == nil && !op.config.indexed(e.Name()) && !op.heldByOther(sh, e) {
					sh.table.Replace(ks.hash(e.Name()), e, e.moved())
				}
			}
			if cursors[i] == 0 {
				left &^= 1 << i
			}
			_ = op.end(nil) // nothing was logged
		}
	}
}

// moved returns a copy of a movable entry.
func (e *Entry) moved() (fresh *Entry) {
	if e.shape.form() == formLong {
		fresh = newString(e.Name(), *payload[string](e), e.shape&(pinned|text))
	} else {
		fresh = e.cloneInline()
	}
	fresh.prepare(e.Deadline(), e)
	return fresh
}
