package replica

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/goroutine"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/databases"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/observe"
)

// A Replica is a Store that follows a server. Its writes return inred.ErrReadOnly.
// It is safe for concurrent use, and must be closed.
type Replica struct {
	*inred.Store

	opts      Options
	ks        *keyspace.Keyspace
	gate      gate
	sentinels *sentinels // nil with Options.Addr
	life      context.Context
	stop      context.CancelCauseFunc
	running   sync.WaitGroup
	following goroutine.Task // applies the writes, and calls OnRemove, Progress and Logger

	// Nothing waits for a key's lock while it has mu.
	mu      sync.Mutex
	status  Status
	skipped map[string]error // only the goroutine that follows changes it
	link    *link            // while it streams
	changed chan struct{}    // closed and replaced when link changes
}

// Open connects, and returns once the Store has caught up with the server. It
// waits out a server that is loading or in a failover; any other failure of the
// first link is returned. From then on the replica reconnects by itself, and ctx
// no longer matters.
func Open(ctx context.Context, opts Options) (*Replica, error) {
	r, err := newReplica(opts)
	if err != nil {
		return nil, err
	}
	r.running.Go(r.follow)
	select {
	case <-r.gate.ready:
		return r, nil
	case <-r.life.Done():
		err = context.Cause(r.life)
	case <-ctx.Done():
		err = r.explain(ctx.Err())
	}
	return nil, errors.Join(err, r.Close())
}

func newReplica(opts Options) (*Replica, error) {
	if err := opts.complete(); err != nil {
		return nil, err
	}
	store, err := inred.New(opts.Store)
	if err != nil {
		return nil, err
	}
	ks := bridge.Scope(store).Keyspace()
	r := &Replica{Store: store, opts: opts, ks: ks, changed: make(chan struct{})}
	r.gate = gate{ks: ks, limit: opts.MaxStaleness, ready: make(chan struct{})}
	r.life, r.stop = context.WithCancelCause(context.Background())
	if opts.Addr == "" {
		r.sentinels = newSentinels(r.life, &r.opts, &r.running)
	}
	set, _ := databases.Of(store)
	set.Follow(r.upstream)
	observe.Of(ks).Replica.Store(new(r.observed))
	return r, errors.Join(ks.Follow(), ks.Listen(&keyspace.Listener{Closed: func() { r.stop(inred.ErrClosed) }}))
}

// Close ends the link and closes the Store. It waits for the replica's goroutines,
// unless OnRemove, Progress or Logger is the caller.
func (r *Replica) Close() error {
	r.stop(inred.ErrClosed)
	if err := r.Store.Close(); err != nil {
		return err
	}
	_ = r.following.Wait(r.running.Wait) // if they wait for the caller, they end after it
	return nil
}

// CatchUp waits until the Store shows every write that the primary had answered
// when it was called. That takes a round trip, which concurrent calls share.
// While there is no link it waits for one.
//
// If the writes are waiting for the caller, the error is inred.ErrDeadlock. That can
// happen in OnRemove or Progress, or inside an Atomic whose key the primary writes.
func (r *Replica) CatchUp(ctx context.Context) error {
	// Look for a deadlock now and then. If the whole wait were declared, the goroutine
	// that follows could be the one to close the cycle, and it would get the error.
	var lookAgain <-chan time.Time
	if keyspace.MayHold() {
		lookAgain = time.Tick(10 * time.Millisecond)
	}
	for c, changed := r.requestCheck(); ; {
		if err := r.following.Wait(func() {}); err != nil {
			return err
		}
		select {
		case <-c.done:
			return c.err
		case <-changed:
			c, changed = r.requestCheck()
		case <-lookAgain:
		case <-r.life.Done():
			return r.stopError()
		case <-ctx.Done():
			return r.explain(ctx.Err())
		}
	}
}

// requestCheck returns the link's next check, or one that never ends if there is
// no link, and a channel that is closed when the link changes.
func (r *Replica) requestCheck() (*check, <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.link == nil {
		return new(check), r.changed
	}
	return r.link.requestCheck(), r.changed
}

// Status returns the state of the link and of the copy.
func (r *Replica) Status() Status {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.status
	s.Stale, s.Skipped = r.gate.stale.Load(), len(r.skipped)
	switch l := r.link; {
	case s.Verified.IsZero():
	case l == nil || s.Err != nil:
		s.Lag = time.Since(s.Verified)
	case len(l.checks) > 0:
		s.Lag = max(s.Lag, time.Since(l.checks[0].began))
	}
	return s
}

// Skipped returns the keys that are left out because a Store cannot hold their
// values, each with the reason. To readers they are missing.
func (r *Replica) Skipped() map[string]error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.skipped)
}

func (r *Replica) upstream() databases.Upstream {
	s := r.Status()
	return databases.Upstream{Addr: s.Primary, ID: s.ID, Offset: s.Offset, Up: s.State == Streaming, Copying: s.State == Copying, Lag: s.Lag}
}

func (r *Replica) update(change func(*Status)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.status)
}

// setLink is called with mu held.
func (r *Replica) setLink(l *link) {
	close(r.changed)
	r.link, r.changed = l, make(chan struct{})
}

// explain adds what is wrong with the link to the error of a wait.
func (r *Replica) explain(err error) error {
	s := r.Status()
	if s.Err != nil {
		return fmt.Errorf("%w: %w", err, s.Err)
	}
	return fmt.Errorf("replica: still %s: %w", s.State, err)
}

func (r *Replica) stopError() error {
	cause := context.Cause(r.life)
	if errors.Is(cause, inred.ErrClosed) {
		return inred.ErrClosed
	}
	return fmt.Errorf("%w: %w", ErrStopped, cause)
}

func (r *Replica) isOpen() bool {
	select {
	case <-r.gate.ready:
		return true
	default:
		return false
	}
}

// follow makes one link after another, until the replica stops.
func (r *Replica) follow() {
	const shortestPause, longestPause = 20 * time.Millisecond, 2 * time.Second
	r.following.Start()
	defer r.following.Finish()
	f := newFollower(r)
	for pause := shortestPause; ; pause = min(2*pause, longestPause) {
		began := time.Now()
		err := r.runLink(f)
		if r.isFinal(err) {
			r.stop(err)
		}
		if r.life.Err() != nil {
			break
		}
		if r.lose(err) && time.Since(began) > pause {
			pause = shortestPause
		}
		select {
		case <-time.After(pause/2 + rand.N(pause/2)):
		case <-r.life.Done():
		}
	}
	err := r.stopError()
	r.gate.stop(err)
	r.mu.Lock()
	r.status.State, r.status.Err = Stopped, err
	r.setLink(nil)
	r.mu.Unlock()
	if errors.Is(err, ErrStopped) && r.isOpen() {
		r.opts.Logger.Error("inred: the replica has stopped", "cause", context.Cause(r.life))
	}
}

// isFinal reports whether another link would be of no use. One that fails within
// a full copy would also cost the server a fork.
func (r *Replica) isFinal(err error) bool {
	if r.isOpen() {
		return errors.Is(err, inred.ErrOutOfMemory) || errors.Is(err, inred.ErrUnsupported) || errors.Is(err, inred.ErrTooLarge)
	}
	return !isTemporary(err) && !errors.Is(err, errNeedsCopy)
}

// lose notes the end of a link, and reports whether it had been streaming.
func (r *Replica) lose(err error) bool {
	r.mu.Lock()
	was := r.status
	r.status.State, r.status.Err = Connecting, err
	r.setLink(nil)
	r.mu.Unlock()
	if was.State != Connecting || was.Err == nil || isRefused(err) && !isRefused(was.Err) {
		r.opts.Logger.Warn("inred: the replica has no link", "primary", was.Primary, "cause", err)
	}
	return was.State == Streaming
}
