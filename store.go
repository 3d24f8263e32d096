package inred

import (
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
)

// Store is one Redis database inside your process. It is safe for concurrent use.
type Store struct{ commands }

// commands are the methods that Store and Tx share.
type commands struct {
	scope keyspace.Scope // where they run: alone, or inside a transaction
}

func (c *commands) keyspaceScope() *keyspace.Scope { return &c.scope }

func init() {
	bridge.Scope = func(tx bridge.Tx) *keyspace.Scope {
		return tx.(interface{ keyspaceScope() *keyspace.Scope }).keyspaceScope()
	}
}

// New returns an empty store. The zero Options make one with no bound.
func New(opts Options) (*Store, error) {
	settings, err := opts.settings()
	if err != nil {
		return nil, err
	}
	ks := keyspace.New(settings, opts.Pinned, opts.Now)
	s := &Store{commands{ks.Scope()}}
	if opts.OnRemove != nil {
		err = ks.Listen(removalListener(opts.OnRemove))
	}
	return s, err
}

// Close frees the data, and ends blocked calls and subscriptions. Later calls return
// ErrClosed, but a second Close only waits for the first to finish. A store that is
// dropped without Close is collected like any other value, unless it has a log.
func (s *Store) Close() error {
	return s.scope.Keyspace().Close()
}

// Stats are a store's counters.
type Stats struct {
	// Hits and Misses count reads of keys, if Options.CountHits is set.
	Hits, Misses int64
	// Expired and Evicted count keys removed for those reasons.
	Expired, Evicted int64
	// Keys counts the keys, including expired ones that are not removed yet.
	Keys int64
	// Bytes is the live heap that counts against MaxMemory.
	Bytes int64
}

// HitRatio returns the share of reads that found their key, or 0 before any.
func (st Stats) HitRatio() float64 { return float64(st.Hits) / float64(max(st.Hits+st.Misses, 1)) }

// Stats returns the counters, which are zero once the store is closed.
func (s *Store) Stats() Stats {
	st, _ := s.scope.Stats(false)
	return Stats{Hits: st.Hits, Misses: st.Misses, Expired: st.Expired, Evicted: st.Evicted, Keys: st.Keys, Bytes: st.Bytes}
}

// Maybe is one of several results, any of which may be missing.
type Maybe[T any] struct {
	Value T
	Found bool
}

var _ = types.Maybe[int](Maybe[int]{}) // so that slices of the two can be viewed as each other

func maybes[T any](results []types.Maybe[T], err error) ([]Maybe[T], error) {
	return view.As[Maybe[T]](results), err
}
