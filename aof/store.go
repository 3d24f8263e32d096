package aof

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/databases"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/observe"
)

// Store is an inred.Store with a log. Its Close syncs the log, makes the
// directory complete for Redis, and releases it.
//
// Once the disk has failed or filled, writes under way return
// inred.ErrNotDurable and later ones inred.ErrLogFailed, while reads go on. To
// recover, mend the disk, Close and Open.
type Store struct {
	*inred.Store
	set     *databases.Set
	opts    Options
	journal journal
	torn    Tail

	turn chan struct{} // holds a token while a rewrite has the directory
	dir  *directory

	baseSize, rewrites atomic.Int64
	due                chan struct{}
	life               context.Context // ends at Close
	end                context.CancelFunc
	rewriter           sync.WaitGroup
}

// A Tail is the end of a write that a crash cut short.
type Tail struct {
	File          string // its path
	Offset, Bytes int64
}

// Open replays the log in a directory, which it creates if need be, and returns
// the store. If the directory is in use the error is ErrLocked. A torn tail is
// cut, and reported in Status; any other damage is a *DamageError.
//
// A directory may also hold Redis's log under any name, a log in a single file,
// or just a snapshot. Open goes on from that, or fails if the choice is unclear.
//
// Replay calls no OnRemove and ignores the bound, which applies once it is over.
func Open(dir string, opts Options) (*Store, error) {
	return open(context.Background(), dir, opts, osDisk{}, false)
}

// OpenContext is Open that waits for the directory to be free, as a new process
// waits for the old one in a deploy. It stops waiting or replaying when ctx ends.
func OpenContext(ctx context.Context, dir string, opts Options) (*Store, error) {
	return open(ctx, dir, opts, osDisk{}, true)
}

func open(ctx context.Context, dir string, opts Options, on disk, wait bool) (_ *Store, err error) {
	if opts, err = opts.withDefaults(); err != nil {
		return nil, err
	}
	var replayed atomic.Bool
	if onRemove := opts.Store.OnRemove; onRemove != nil {
		opts.Store.OnRemove = func(r inred.Removal) {
			if replayed.Load() {
				onRemove(r)
			}
		}
	}
	s := &Store{opts: opts, turn: make(chan struct{}, 1), due: make(chan struct{}, 1)}
	if s.Store, err = inred.New(opts.Store); err != nil {
		return nil, err
	}
	if s.dir, err = lockDirectory(ctx, dir, on, wait); err != nil {
		return nil, err
	}
	s.set, _ = databases.Of(s.Store)
	err = s.set.Replay(func() (databases.Log, error) {
		last, err := s.recover(ctx)
		if err != nil {
			return nil, err
		}
		replayed.Store(true)
		s.start(last)
		return (*sharedLog)(s), nil
	})
	if err != nil {
		return nil, errors.Join(err, s.Close(), s.dir.release())
	}
	observe.Of(bridge.Scope(s.Store).Keyspace()).Log.Store(new(s.observed))
	s.rewriteIfDue()
	return s, nil
}

// DB returns one of the sixteen databases that share the log and the bound, as
// a server's clients see them. The Store itself is number 0, and closes them all.
func (s *Store) DB(n int) (*inred.Store, error) { return s.set.Store(n) }

// recover replays the log, and only then mends it. It returns the file to go on with.
func (s *Store) recover(ctx context.Context) (last *segment, err error) {
	d := s.dir
	if err := d.findLog(); err != nil {
		return nil, err
	}
	r := replayer{set: s.set, progress: s.opts.Progress}
	extents, err := r.run(ctx, d)
	if err != nil {
		return nil, err
	}
	if r.passedOver {
		s.opts.Logger.Warn("aof: the log has modules' global data, which the next rewrite drops", "dir", d.root)
	}
	if err := d.syncDir(d.root); err != nil { // for invariant 2
		return nil, err
	}
	if last, err = s.mend(extents); err != nil {
		return nil, err
	}
	d.removeRing()
	d.tidy()
	return last, nil
}

// mend makes each file what was replayed of it.
func (s *Store) mend(extents []extent) (last *segment, err error) {
	d, m := s.dir, s.dir.manifest
	var sound extent
	for i, p := range m.parts() {
		if last != nil {
			_ = last.Close() // synced, and not written to again
		}
		sound = extents[i]
		if p != m.base {
			s.journal.size.Add(sound.size)
			last, err = d.resume(p, sound)
		} else {
			s.baseSize.Store(sound.size)
		}
		if len(m.incrs) == 0 {
			err = d.adoptBase(sound)
		}
		if err != nil {
			return nil, err
		}
		if sound.torn > 0 {
			s.torn = Tail{d.path(p.name), sound.size, sound.torn}
			s.opts.Logger.Warn("aof: cut a torn tail", "file", s.torn.File, "offset", sound.size, "bytes", sound.torn)
		}
	}
	if last != nil {
		s.journal.db = int(sound.db)
		return last, nil
	}
	if last, err = d.extend(); err == nil {
		last.prior = sound.sum
	}
	return last, err
}

func (s *Store) start(last *segment) {
	s.life, s.end = context.WithCancel(context.Background())
	j := &s.journal
	j.policy, j.wrote = s.opts.Sync, s.rewriteIfDue
	j.failed = func(err error) {
		s.opts.Logger.Error("aof: the log has failed, so writes are refused", "dir", s.dir.root, "error", err)
	}
	j.ringLost = func(err error) {
		s.opts.Logger.Warn("aof: the ring cannot be used, so each write waits for the file", "dir", s.dir.root, "error", err)
	}
	var r *ring
	if j.policy != SyncAlways {
		var err error
		if r, err = s.dir.openRing(); err != nil {
			j.ringLost(err)
		}
	}
	j.start(last, r)
	s.rewriter.Go(s.rewriteInBackground)
}

// A sharedLog is a Store as a databases.Log.
type sharedLog Store

func (l *sharedLog) Journal(db int) keyspace.Journal { return hooks{&l.journal, (*Store)(l), db} }

func (l *sharedLog) Rewrite(ctx context.Context) error { return (*Store)(l).Rewrite(ctx) }

func (l *sharedLog) Sync() error { return l.journal.syncAll() }

func (l *sharedLog) Rewriting() bool { return len(l.turn) > 0 }

// hooks are how a database reaches the log, whoever closes it.
type hooks struct {
	*journal
	store *Store
	db    int
}

// Append implements keyspace.Journal.
func (h hooks) Append(commands []byte) uint64 { return h.append(h.db, commands) }

// Close implements keyspace.Journal.
func (h hooks) Close() error {
	if h.db != 0 {
		return nil
	}
	s := h.store
	s.end()
	s.rewriter.Wait()
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	err := h.close()
	if err == nil { // otherwise the ring may have writes that the files lack
		s.dir.removeRing()
	}
	return errors.Join(err, s.dir.release())
}

// Sync returns once every write that has returned is on the disk, whatever the policy.
func (s *Store) Sync() error { return s.journal.syncAll() }

// Status describes a store's log.
type Status struct {
	// SnapshotBytes is the size of the log's snapshot, and CommandBytes that of the
	// commands after it.
	SnapshotBytes, CommandBytes int64
	// Rewrites counts those that have succeeded since Open.
	Rewrites  int64
	Rewriting bool
	// Torn is what Open cut from the log. Its Bytes are zero if that was nothing.
	Torn Tail
	// Err is why the log takes no more writes, or nil.
	Err error
}

// Status returns the state of the log.
func (s *Store) Status() Status {
	return Status{
		SnapshotBytes: s.baseSize.Load(), CommandBytes: s.journal.size.Load(),
		Rewrites: s.rewrites.Load(), Rewriting: len(s.turn) > 0,
		Torn: s.torn, Err: s.journal.Err(),
	}
}

// observed is Status for package inspect.
func (s *Store) observed() observe.Log {
	st, j := s.Status(), &s.journal
	synced := j.synced.Load()
	return observe.Log{
		Sync: j.policy.String(), SnapshotBytes: st.SnapshotBytes, CommandBytes: st.CommandBytes,
		UnsyncedBytes: int64(max(j.safe.Load(), synced) - synced),
		Rewrites:      st.Rewrites, Rewriting: st.Rewriting, Err: observe.Text(st.Err),
	}
}
