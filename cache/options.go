package cache

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/bloom"
)

// Forever is the TTL of a value that does not expire.
const Forever time.Duration = math.MaxInt64

// Options configure a Cache, whose keys are strings.
type Options[V any] = KeyedOptions[string, V]

// KeyedOptions configure a cache. A zero field means the default.
type KeyedOptions[K comparable, V any] struct {
	// Namespace starts the cache's keys in the store, followed by a colon. It
	// must hold no colon, and a store gives it to one open cache only. The default
	// is a name that no other cache has.
	Namespace string

	// Load fetches a key's value from the source, or returns ErrNotFound, which
	// it may wrap. A bare inred.ErrNotFound means the same; a wrapped one is a
	// failure like any other. Load also returns the TTL: an exact one, zero for the
	// cache's own, or a negative one to hand the value out without keeping it.
	//
	// One call serves many callers, so its context has the first one's values but
	// ends only with LoadTimeout or the store. It may use the store and the cache.
	// A Get of the key that it is loading returns inred.ErrDeadlock.
	Load func(ctx context.Context, key K) (V, time.Duration, error)
	// LoadMany is Load for several keys. Those that it leaves out do not exist.
	// Either loader stands in for the other. With neither, a miss is ErrNotFound.
	LoadMany func(ctx context.Context, keys []K) (map[K]Loaded[V], error)
	// LoadTimeout ends a loader's context. Even if the loader ignores that, those
	// who wait get context.DeadlineExceeded, it stops counting towards MaxLoads,
	// and the next Get starts a new load. It includes any wait for MaxLoads. The
	// default is a minute, and a negative one means never.
	LoadTimeout time.Duration
	// MaxLoads caps how many calls of the loaders run at once. One that waits
	// for another key of the cache, with its own context, does not count meanwhile.
	MaxLoads int

	// TTL is how long a value lives after it was stored. The default is Forever.
	TTL time.Duration
	// Sliding starts a value's TTL again at each hit, to within 1% of it.
	Sliding bool
	// Jitter is the largest share of TTL and NotFoundTTL that is cut off at random.
	// The default is 0.1, and a negative one means none.
	Jitter float64
	// RefreshAhead makes a hit this close to expiry, and in the second half of
	// the TTL, reload the value in the background.
	RefreshAhead time.Duration
	// StaleFor is how long after it expired a value is still served, if its load
	// fails or outlasts the caller's deadline. Meanwhile a source that fails is
	// asked for the key about once a second.
	StaleFor time.Duration

	// NotFoundTTL is how long ErrNotFound is remembered. The default is 5 seconds
	// or TTL, whichever is less, and a negative one means not at all.
	NotFoundTTL time.Duration
	// Filter holds every key that exists, so that others are not loaded. Set and
	// Delete add their keys to it. Once the cache is in use, anyone else must use
	// the filter's Atomic methods. A key is what follows the colon in its name.
	Filter *bloom.Filter

	// Size returns the bytes of heap that a value points to. The default walks
	// the value if there is a MaxMemory, and counts what values share about once.
	// It follows no pointer out of a struct that holds a lock, a context or a
	// channel, so give a function if most of a value lies behind one.
	Size func(V) int
	// Codec lets values be saved and logged. It needs a Namespace.
	Codec Codec[V]

	// MaxKeys and MaxMemory bound this cache alone, within the store's bound. They
	// include the keys that are known to be missing. The default is no bound.
	MaxKeys   int
	MaxMemory int64

	// Tags returns the names by which DeleteTag finds a value. It is called when
	// the value is stored, or first read after a restart.
	Tags func(key K, value V) []string
	// OnRemove hears once of each value that was stored or loaded, when it leaves
	// or is discarded. Its calls come in order, one at a time and under no lock,
	// and may use the cache. Others who got the value may still be using it.
	OnRemove func(key K, value V, cause inred.Cause)
}

// Loaded is one result of Options.LoadMany. TTL is as for Options.Load.
type Loaded[V any] struct {
	Value V
	TTL   time.Duration
}

func invalid(why string) error { return fmt.Errorf("%w: %s", inred.ErrInvalid, why) }

func (o *KeyedOptions[K, V]) hasLoader() bool { return o.Load != nil || o.LoadMany != nil }

func (o *KeyedOptions[K, V]) check() error {
	switch {
	case strings.Contains(o.Namespace, ":"):
		return invalid("a Namespace must hold no colon")
	case o.Codec != nil && o.Namespace == "":
		return invalid("a Codec needs a Namespace, to find its values again")
	case o.TTL < 0 || o.RefreshAhead < 0 || o.StaleFor < 0 || o.MaxLoads < 0:
		return invalid("TTL, RefreshAhead, StaleFor and MaxLoads must not be negative")
	case o.MaxKeys < 0 || o.MaxMemory < 0:
		return invalid("MaxKeys and MaxMemory must not be negative")
	case o.Jitter > 1 || math.IsNaN(o.Jitter):
		return invalid("Jitter must be 1 at most")
	case o.Sliding && o.RefreshAhead > 0:
		return invalid("a Sliding value that is in use never comes due for RefreshAhead")
	case !o.hasLoader() && (o.RefreshAhead > 0 || o.StaleFor > 0):
		return invalid("RefreshAhead and StaleFor need a loader")
	case o.Filter != nil && o.Filter.Bits() == 0:
		return invalid("make the Filter with bloom.New")
	}
	return nil
}

func (o *KeyedOptions[K, V]) fillDefaults() {
	o.TTL = cmp.Or(o.TTL, Forever)
	o.Jitter = max(cmp.Or(o.Jitter, 0.1), 0)
	o.LoadTimeout = cmp.Or(o.LoadTimeout, time.Minute)
	o.NotFoundTTL = cmp.Or(o.NotFoundTTL, min(5*time.Second, o.TTL))
}
