package nearcache

import (
	"cmp"
	"context"
	"time"

	"github.com/inred-go/inred/cache"
)

// Options configure a Cache, whose keys are strings.
type Options[V any] = KeyedOptions[string, V]

// KeyedOptions configure a cache. A zero field means the default, given in brackets.
type KeyedOptions[K comparable, V any] struct {
	// Namespace starts the cache's keys, followed by a colon. It is required, must
	// hold no colon, and is the same in every process.
	Namespace string
	// Codec gives values their form on the server [cache.JSON].
	Codec cache.Codec[V]

	// Load is as in cache.Options. Without it a key that the server lacks is
	// ErrNotFound, and each Get of it asks the server again.
	Load func(ctx context.Context, key K) (V, time.Duration, error)
	// LoadTimeout bounds a miss, with its waits for the server and for another
	// process's loader [a minute].
	LoadTimeout time.Duration
	// Lease is how long others wait for a process that died while loading [3s].
	Lease time.Duration

	// ServerWait is how long a miss waits for the server before it falls back to
	// the loader [a second, and half of LoadTimeout at most]. Later misses do not
	// wait until the server is back.
	ServerWait time.Duration
	// MaxFallbackLoads caps the loads that run at once without the server [64].
	// If it is negative there are none, and a miss waits for the server.
	MaxFallbackLoads int

	// TTL is how long a value lives on the server [cache.Forever].
	TTL time.Duration
	// NotFoundTTL is how long the server keeps a loader's ErrNotFound [5s, or TTL if
	// less].
	// A negative one means not at all.
	NotFoundTTL time.Duration
	// LocalTTL is the longest that a copy is served without asking the server.
	// It bounds what tracking cannot see: a primary that this process can reach,
	// but that the others have replaced [a minute].
	LocalTTL time.Duration

	// Size is as in cache.Options.
	Size func(V) int
}

func (o *KeyedOptions[K, V]) complete() error {
	switch {
	case o.Namespace == "":
		return invalid("a Namespace is required")
	case o.LoadTimeout < 0 || o.ServerWait < 0 || o.TTL < 0 || o.LocalTTL < 0:
		return invalid("LoadTimeout, ServerWait, TTL and LocalTTL must not be negative")
	case o.Lease != 0 && o.Lease < 10*time.Millisecond:
		return invalid("Lease must be 10ms at least")
	}
	if o.Codec == nil {
		o.Codec = cache.JSON[V]{}
	}
	o.LoadTimeout = cmp.Or(o.LoadTimeout, time.Minute)
	o.ServerWait = min(cmp.Or(o.ServerWait, time.Second), o.LoadTimeout/2)
	o.MaxFallbackLoads = cmp.Or(o.MaxFallbackLoads, 64)
	o.Lease = cmp.Or(o.Lease, 3*time.Second)
	o.TTL = cmp.Or(o.TTL, cache.Forever)
	o.NotFoundTTL = cmp.Or(o.NotFoundTTL, min(5*time.Second, o.TTL))
	o.LocalTTL = cmp.Or(o.LocalTTL, time.Minute)
	return nil
}
