// Package observe is where the parts of a store meet those who watch it. Saves,
// the log and a replica post their state on the store's [Board], so that a watcher
// need not link them, and all watchers share its one [Sampler].
package observe

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/snapshot"
)

// A Board belongs to one keyspace. Its functions take no lock that a writer waits for.
type Board struct {
	Log     atomic.Pointer[func() Log]
	Replica atomic.Pointer[func() Replica]
	Tracer  atomic.Pointer[Tracer]
	sampler atomic.Pointer[Sampler]

	mu    sync.Mutex
	saves Saves
}

// Of returns a keyspace's board.
func Of(ks *keyspace.Keyspace) *Board {
	if ks.Inspector.Load() == nil {
		ks.Inspector.CompareAndSwap(nil, new(Board))
	}
	return ks.Inspector.Load().(*Board)
}

// Tracer is inspect.Tracer.
type Tracer func(ctx context.Context, cache string, keys int) (context.Context, func(error))

// Log is inspect.Log.
type Log struct {
	Sync                        string
	SnapshotBytes, CommandBytes int64
	UnsyncedBytes               int64
	Rewrites                    int64
	Rewriting                   bool
	Err                         string
}

// Replica is inspect.Replica.
type Replica struct {
	State           string
	Primary         string
	Lag             time.Duration
	LagBytes        int64
	Stale           bool
	Copies, Resumes int64
	Skipped         int
	Err             string
}

// Saves is inspect.Saves.
type Saves struct {
	Running           int
	Succeeded, Failed int64
	Last              time.Time
	Took              time.Duration
	Keys, Bytes       int64
	Err               string
}

// Save runs a save, which fills in p, and records how it went.
func (b *Board) Save(p *snapshot.Progress, save func() error) error {
	start := time.Now()
	b.note(func(s *Saves) { s.Running++ })
	defer b.note(func(s *Saves) { s.Running-- })
	err := save()
	b.note(func(s *Saves) {
		s.Err = Text(err)
		if err != nil {
			s.Failed++
			return
		}
		s.Succeeded++
		s.Last, s.Took, s.Keys, s.Bytes = time.Now(), time.Since(start), p.Keys, p.Bytes
	})
	return err
}

func (b *Board) note(change func(*Saves)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change(&b.saves)
}

// Saves returns what Save has recorded.
func (b *Board) Saves() Saves {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.saves
}

// Text returns an error's message, or "" for nil.
func Text(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
