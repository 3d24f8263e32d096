package inred

import (
	"cmp"
	"math/bits"
	"time"

	"github.com/inred-go/inred/internal/engine/evict"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/value"
)

// Options configure a Store. A zero field means the default.
type Options struct {
	// MaxMemory bounds the live heap of keys, values, tables and eviction
	// state, in bytes. Go's collector needs room on top: set GOMEMLIMIT.
	MaxMemory int64
	// MaxKeys bounds the number of keys.
	MaxKeys int
	// Policy chooses what to evict at a bound. The default acts as Adaptive.
	Policy Policy
	// Pinned lists prefixes of keys that are never evicted. They still expire.
	Pinned []string

	// CountHits makes Stats count hits and misses, at a few nanoseconds a read.
	CountHits bool
	// OnRemove hears of each value that leaves the store: in order, one call at
	// a time, and under no lock. It usually runs on the goroutine that removed
	// the value, so it should be quick. It may use the store.
	OnRemove func(Removal)

	// Thresholds say when a collection leaves its compact encoding.
	Thresholds Thresholds
	// Now replaces the clock, for tests. It must be safe for concurrent use, and
	// must not use the store. It may tell a time before 1970, such as time.Time{}.
	Now func() time.Time
}

// Policy is a way of choosing keys to evict. Its String is Redis's name for it.
type Policy uint8

// The default policy, and Redis's eight. The Volatile ones evict only keys that
// have a TTL.
const (
	// Adaptive weighs how often and how lately keys were used.
	Adaptive       = Policy(evict.Adaptive)
	NoEviction     = Policy(evict.NoEviction)
	AllKeysLRU     = Policy(evict.AllKeysLRU)
	AllKeysLFU     = Policy(evict.AllKeysLFU)
	AllKeysRandom  = Policy(evict.AllKeysRandom)
	VolatileLRU    = Policy(evict.VolatileLRU)
	VolatileLFU    = Policy(evict.VolatileLFU)
	VolatileRandom = Policy(evict.VolatileRandom)
	VolatileTTL    = Policy(evict.VolatileTTL)
)

// String returns Redis's name for the policy, such as "allkeys-lru".
func (p Policy) String() string { return evict.Kind(p).String() }

// Thresholds are the largest sizes at which collections stay compact. Zero
// means Redis's default, given in brackets, and a negative one keeps a hash, a set, a
// sorted set or a HyperLogLog from ever being compact.
// A collection meets a new threshold at its next write.
type Thresholds struct {
	HashEntries, HashValue           int // fields [512], and bytes in a field or value [64]
	SetIntegers                      int // members of a set of integers [512]
	SetEntries, SetValue             int // members [128], and bytes in one [64]
	SortedSetEntries, SortedSetValue int // members [128], and bytes in one [64]

	// ListNodeBytes is the size of a list's node: 4, 8, 16, 32 or 64 KiB [8 KiB].
	// ListNodeEntries counts elements instead. A list of one node is compact.
	ListNodeBytes, ListNodeEntries int
	// ListCompressDepth, if set, is how many nodes at each end of a list stay
	// uncompressed; at times one more does. The rest are compressed.
	ListCompressDepth int

	StreamNodeEntries, StreamNodeBytes int // in a block of a stream [100, 4096]
	HLLSparseBytes                     int // of a sparse HyperLogLog [3000]
}

func (t Thresholds) limits() (value.Limits, error) {
	l := value.DefaultLimits()
	for limit, given := range map[*int]int{
		&l.HashEntries: t.HashEntries, &l.HashValue: t.HashValue,
		&l.SetIntegers: t.SetIntegers, &l.SetEntries: t.SetEntries, &l.SetValue: t.SetValue,
		&l.SortedSetEntries: t.SortedSetEntries, &l.SortedSetValue: t.SortedSetValue,
		&l.ListCompressDepth: t.ListCompressDepth, &l.HLLSparseBytes: t.HLLSparseBytes,
	} {
		*limit = max(cmp.Or(given, *limit), 0)
	}
	l.StreamNodeEntries = max(cmp.Or(t.StreamNodeEntries, l.StreamNodeEntries), 1)
	l.StreamNodeBytes = max(cmp.Or(t.StreamNodeBytes, l.StreamNodeBytes), 1)
	// A limit of zero bytes would still admit empty strings.
	if t.HashValue < 0 {
		l.HashEntries = 0
	}
	if t.SetValue < 0 {
		l.SetEntries = 0
	}
	if t.SortedSetValue < 0 {
		l.SortedSetEntries = 0
	}
	switch size := t.ListNodeBytes; {
	case size < 0 || t.ListNodeEntries < 0:
		l.ListSize = 0
	case size > 0 && t.ListNodeEntries > 0:
		return l, invalid("set ListNodeBytes or ListNodeEntries, not both")
	case t.ListNodeEntries > 0:
		l.ListSize = t.ListNodeEntries
	case size >= 4<<10 && size <= 64<<10 && size&(size-1) == 0:
		l.ListSize = -bits.Len(uint(size >> 12))
	case size != 0:
		return l, invalid("ListNodeBytes must be 4, 8, 16, 32 or 64 KiB")
	}
	return l, nil
}

func (o *Options) settings() (keyspace.Settings, error) {
	limits, err := o.Thresholds.limits()
	settings := keyspace.Settings{
		MaxMemory: o.MaxMemory, MaxKeys: int64(o.MaxKeys), Policy: evict.Kind(o.Policy),
		Limits: limits, CountHits: o.CountHits,
	}
	return settings, cmp.Or(err, checkSettings(&settings))
}

func checkSettings(s *keyspace.Settings) error {
	switch {
	case s.MaxMemory < 0 || s.MaxKeys < 0:
		return invalid("MaxMemory and MaxKeys must not be negative")
	case !s.Policy.Valid():
		return invalid("unknown Policy")
	}
	return nil
}

func (s *Store) configure(change func(*keyspace.Settings)) error {
	return s.scope.Configure(func(settings *keyspace.Settings) error {
		change(settings)
		return checkSettings(settings)
	})
}

// Pinned reports whether a key starts with one of Options.Pinned.
func (s *Store) Pinned(key string) bool { return s.scope.Keyspace().Pinned(key) }

// Now returns the time by the store's clock. It may be called inside Atomic.
func (s *Store) Now() time.Time { return s.scope.Keyspace().Time() }

// MaxMemory returns the bound in bytes, or zero if there is none.
func (s *Store) MaxMemory() int64 { return s.scope.Keyspace().Settings().MaxMemory }

// SetMaxMemory changes the bound, and evicts down to it before it returns.
// Zero removes it.
func (s *Store) SetMaxMemory(bytes int64) error {
	return s.configure(func(settings *keyspace.Settings) { settings.MaxMemory = bytes })
}

// SetMaxKeys is SetMaxMemory for the number of keys.
func (s *Store) SetMaxKeys(n int) error {
	return s.configure(func(settings *keyspace.Settings) { settings.MaxKeys = int64(n) })
}

// SetPolicy changes the eviction policy. The new one starts with no history.
func (s *Store) SetPolicy(p Policy) error {
	return s.configure(func(settings *keyspace.Settings) { settings.Policy, settings.EvictCopies = evict.Kind(p), false })
}

// SetThresholds replaces all the thresholds.
func (s *Store) SetThresholds(t Thresholds) error {
	limits, err := t.limits()
	if err != nil {
		return err
	}
	return s.configure(func(settings *keyspace.Settings) { settings.Limits = limits })
}
