package evict

import (
	"slices"
	"strconv"
	"strings"
)

// Kind names a policy.
type Kind uint8

// Our policy, unnamed and named, and Redis's eight.
const (
	Default Kind = iota
	Adaptive
	NoEviction
	AllKeysLRU
	AllKeysLFU
	AllKeysRandom
	VolatileLRU
	VolatileLFU
	VolatileRandom
	VolatileTTL
)

var names = [...]string{
	Default:        "default",
	Adaptive:       "adaptive",
	NoEviction:     "noeviction",
	AllKeysLRU:     "allkeys-lru",
	AllKeysLFU:     "allkeys-lfu",
	AllKeysRandom:  "allkeys-random",
	VolatileLRU:    "volatile-lru",
	VolatileLFU:    "volatile-lfu",
	VolatileRandom: "volatile-random",
	VolatileTTL:    "volatile-ttl",
}

// Parse returns the kind with this maxmemory-policy name, in any case.
func Parse(name string) (Kind, bool) {
	i := slices.Index(names[:], strings.ToLower(name))
	return Kind(max(i, 0)), i >= 0
}

// String returns the kind's name as a maxmemory-policy.
func (k Kind) String() string {
	if !k.Valid() {
		return "policy(" + strconv.Itoa(int(k)) + ")"
	}
	return names[k]
}

// Valid reports whether k is one of the constants.
func (k Kind) Valid() bool { return int(k) < len(names) }

// Volatile reports whether only keys with a deadline may be evicted.
func (k Kind) Volatile() bool { return k >= VolatileLRU }

// LRU reports whether the policy keeps idle times.
func (k Kind) LRU() bool { return k == AllKeysLRU || k == VolatileLRU }

// LFU reports whether the policy keeps Redis's logarithmic counter.
func (k Kind) LFU() bool { return k == AllKeysLFU || k == VolatileLFU }
