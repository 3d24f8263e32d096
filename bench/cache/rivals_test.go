package cache_test

import (
	"slices"
	"time"
	"unsafe"

	"github.com/Yiling-J/theine-go"
	"github.com/coocood/freecache"
	"github.com/dgraph-io/ristretto/v2"
	"github.com/maypok86/otter/v2"
	"github.com/maypok86/otter/v2/stats"
	"github.com/opencoff/go-sieve"
	"github.com/phuslu/lru"
	"github.com/puzpuzpuz/xsync/v4"

	"github.com/inred-go/inred"
)

type config struct {
	bound  int           // in entries
	ttl    time.Duration // or zero
	entry  int           // bytes of key and value, for a cache bounded in bytes
	roomy  bool          // nothing is ever evicted
	listen bool          // count hits, and tell a listener of each removal
	inline bool          // otter evicts on the caller's goroutine, which gives its best hit ratio
}

// cache puts one indirect call before each library.
type cache struct {
	get    func(key string) bool
	set    func(key, value string)
	copyIn func(key string, value []byte) // nil if the library keeps only strings
	settle func()                         // waits for buffered writes and evictions
	close  func()
}

func (c *cache) setBytes(key string, value []byte) {
	if c.copyIn != nil {
		c.copyIn(key, value)
	} else {
		c.set(key, string(value))
	}
}

type impl struct {
	name string
	open func(config) cache
}

var impls = []impl{
	{"inred", openInred},
	{"otter", openOtter},
	{"theine", openTheine},
	{"ristretto", openRistretto},
	{"phuslu", openPhuslu},
	{"freecache", openFreecache},
}

var withFloor = append(slices.Clip(impls), impl{"sieve", openSieve}, impl{"xsync", openXsync})

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func nothing() {}

func openInred(c config) cache {
	opts := inred.Options{MaxKeys: c.bound, CountHits: c.listen}
	if c.listen {
		opts.OnRemove = func(inred.Removal) {}
	}
	return wrapStore(must(inred.New(opts)), c.ttl)
}

func wrapStore(s *inred.Store, ttl time.Duration) cache {
	set := func(key, value string) { check(s.Set(key, value)) }
	if ttl != 0 {
		set = func(key, value string) { check(s.SetEx(key, value, ttl)) }
	}
	return cache{
		get:    func(key string) bool { _, err := s.Get(key); return err == nil },
		set:    set,
		copyIn: func(key string, value []byte) { check(s.SetBytes(key, value, ttl)) },
		settle: nothing,
		close:  func() { check(s.Close()) },
	}
}

func openOtter(c config) cache {
	opts := &otter.Options[string, string]{MaximumSize: c.bound}
	if c.ttl != 0 {
		opts.ExpiryCalculator = otter.ExpiryWriting[string, string](c.ttl)
	}
	if c.listen {
		opts.StatsRecorder, opts.OnDeletion = stats.NewCounter(), func(otter.DeletionEvent[string, string]) {}
	}
	if c.inline {
		opts.Executor = func(maintain func()) { maintain() }
	}
	o := otter.Must(opts)
	settle := o.CleanUp
	if c.inline {
		settle = nothing
	}
	return cache{
		get:    func(key string) bool { _, ok := o.GetIfPresent(key); return ok },
		set:    func(key, value string) { o.Set(key, value) },
		settle: settle,
		close:  func() { o.StopAllGoroutines() },
	}
}

func openTheine(c config) cache {
	t := must(theine.NewBuilder[string, string](int64(c.bound)).Build())
	return cache{
		get:    func(key string) bool { _, ok := t.Get(key); return ok },
		set:    func(key, value string) { t.SetWithTTL(key, value, 1, c.ttl) },
		settle: t.Wait,
		close:  t.Close,
	}
}

func openRistretto(c config) cache {
	r := must(ristretto.NewCache(&ristretto.Config[string, string]{
		NumCounters: 10 * int64(c.bound), MaxCost: int64(c.bound), BufferItems: 64, IgnoreInternalCost: true,
	}))
	return cache{
		get:    func(key string) bool { _, ok := r.Get(key); return ok },
		set:    func(key, value string) { r.SetWithTTL(key, value, 1, c.ttl) },
		settle: r.Wait,
		close:  r.Close,
	}
}

func openPhuslu(c config) cache {
	// Each shard gets an equal share, so a small cache needs few.
	shards := lru.WithShards[string, string](uint32(min(c.bound/256+1, 64)))
	p := cache{settle: nothing, close: nothing}
	if c.ttl == 0 {
		l := lru.NewLRUCache(c.bound, shards)
		p.get = func(key string) bool { _, ok := l.Get(key); return ok }
		p.set = func(key, value string) { l.Set(key, value) }
	} else {
		l := lru.NewTTLCache(c.bound, shards)
		p.get = func(key string) bool { _, ok := l.Get(key); return ok }
		p.set = func(key, value string) { l.Set(key, value, c.ttl) }
	}
	return p
}

// openXsync is the floor: a concurrent map with no bound and no TTL.
func openSieve(c config) cache {
	s := sieve.New[string, string](c.bound)
	return cache{
		get:    func(key string) bool { _, ok := s.Get(key); return ok },
		set:    func(key, value string) { s.Add(key, value) },
		settle: nothing,
		close:  nothing,
	}
}

func openXsync(config) cache {
	m := xsync.NewMap[string, string]()
	return cache{get: func(key string) bool { _, ok := m.Load(key); return ok }, set: m.Store, settle: nothing, close: nothing}
}

// freecacheFloor is the size to which freecache raises a smaller one.
const freecacheFloor = 512 << 10

func freecacheSize(c config) int { return c.bound * (freecache.ENTRY_HDR_SIZE + c.entry) }

func openFreecache(c config) cache {
	f, seconds := freecache.NewCache(freecacheSize(c)), int(c.ttl.Seconds())
	bytes := func(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
	return cache{
		// GetFn is its read that copies nothing.
		get:    func(key string) bool { return f.GetFn(bytes(key), func([]byte) error { return nil }) == nil },
		set:    func(key, value string) { check(f.Set(bytes(key), bytes(value), seconds)) },
		copyIn: func(key string, value []byte) { check(f.Set(bytes(key), value, seconds)) },
		settle: nothing,
		close:  nothing,
	}
}

// fits reports whether a library can be set up as asked.
func (im impl) fits(c config) bool {
	if c.listen || im.name == "xsync" {
		return im.name == "inred" || im.name == "otter" || (im.name == "xsync" && c.roomy && c.ttl == 0)
	}
	if im.name == "sieve" {
		return c.ttl == 0
	}
	// It refuses an entry of more than 1/1024 of its size.
	return im.name != "freecache" || (freecacheSize(c) >= freecacheFloor && c.bound > 1024)
}
