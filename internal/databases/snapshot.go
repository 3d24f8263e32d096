package databases

import (
	"context"
	"io"
	"maps"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/snapshot"
)

// Save writes every database as it is at one instant. It must run under no lock.
func (s *Set) Save(ctx context.Context, w io.Writer, opts snapshot.WriteOptions) (snapshot.Progress, error) {
	snaps := make([]*keyspace.Snapshot, Count)
	defer func() {
		for _, snap := range snaps {
			if snap != nil {
				snap.Close()
			}
		}
	}()
	var libraries *Libraries
	started := opts.Started
	opts.Started = func() {
		libraries = s.Libraries()
		if started != nil {
			started()
		}
	}
	if err := s.begin(ctx, snaps, opts); err != nil {
		return snapshot.Progress{}, err
	}
	return snapshot.WriteAll(ctx, snaps, libraries.Sources(), w, opts.Progress)
}

// begin starts each snapshot under the locks of those before it.
func (s *Set) begin(ctx context.Context, snaps []*keyspace.Snapshot, opts snapshot.WriteOptions) error {
	for _, store := range s.All() { // so that no script waits for an earlier save
		if err := keyspaceOf(store).AwaitSave(ctx); err != nil {
			return err
		}
	}
	if err := s.takeTurn(); err != nil {
		return err
	}
	defer s.turn.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	var failed error
	var from func(n int)
	from = func(n int) {
		for n < Count && s.stores[n].Load() == nil {
			n++
		}
		if n < Count {
			var err error
			if snaps[n], err = snapshot.Begin(ctx, keyspaceOf(s.stores[n].Load()), opts.Budget, func() { from(n + 1) }); err != nil {
				failed = err
			}
		} else {
			opts.Started()
		}
	}
	from(0)
	return failed
}

// Load reads a file of any number of databases into an empty set.
func (s *Set) Load(ctx context.Context, r io.Reader, opts snapshot.ReadOptions) (snapshot.Progress, error) {
	for _, store := range s.All() {
		if n, _ := store.DBSize(); n > 0 { // the load reports a closed store
			return snapshot.Progress{}, inred.ErrNotEmpty
		}
	}
	opts.Databases = Count
	opts.Sibling = func(n int) (*keyspace.Keyspace, error) {
		store, err := s.Store(n)
		if err != nil {
			return nil, err
		}
		return keyspaceOf(store), nil
	}
	found := Libraries{}
	opts.Library = func(code string) { found.Add(code) } // Redis writes none without a name
	p, err := snapshot.Read(ctx, keyspaceOf(s.stores[0].Load()), r, opts)
	if err == nil && len(found) > 0 {
		err = (&Session{Set: s}).ChangeLibraries(func(all Libraries) error {
			maps.Copy(all, found)
			return nil
		})
	}
	return p, err
}
