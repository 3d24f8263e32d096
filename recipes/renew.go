package recipes

import (
	"context"
	"errors"
	"time"

	"github.com/inred-go/inred"
)

// A renewal keeps a lease, of a lock or of a job, while the caller's function runs.
type renewal struct {
	renew  func(context.Context) error
	ttl    time.Duration
	cancel context.CancelCauseFunc // ends the function's context

	first    *time.Timer // most functions return before it starts a goroutine
	finished chan struct{}
	lost     chan error // gets the result of run
}

// keepRenewing renews a lease that lasts ttl from a time, every third of ttl. The
// context that it returns ends if the lease is lost. Renewal outlasts ctx, since
// the function may.
func keepRenewing(ctx context.Context, from time.Time, ttl time.Duration, renew func(context.Context) error) (context.Context, *renewal) {
	r := &renewal{renew: renew, ttl: max(ttl, time.Millisecond), finished: make(chan struct{}), lost: make(chan error, 1)}
	ctx, r.cancel = context.WithCancelCause(ctx)
	r.first = time.AfterFunc(r.ttl/3-time.Since(from), func() { r.lost <- r.run(from) })
	return ctx, r
}

// stop ends the renewal and its context, and returns why the lease was lost, if it was.
func (r *renewal) stop() error {
	defer r.cancel(nil)
	if r.first.Stop() {
		return nil
	}
	close(r.finished)
	return <-r.lost
}

// run tries again after an error for as long as the lease surely lasts. That is
// counted from before the request that last succeeded, by this process's clock,
// so a server that stops answering cannot hide the loss.
func (r *renewal) run(from time.Time) error {
	held, lose := context.WithCancelCause(context.Background())
	defer lose(nil)
	lost := func(cause error) {
		r.cancel(cause)
		lose(cause)
	}
	expiry := time.AfterFunc(r.ttl-time.Since(from), func() { lost(ErrLeaseLost) })
	defer expiry.Stop()
	for {
		asked, pause := time.Now(), r.ttl/3
		switch err := r.renew(held); {
		case err == nil:
			expiry.Reset(r.ttl - time.Since(asked))
		case errors.Is(err, ErrLeaseLost) || errors.Is(err, inred.ErrClosed):
			lost(err)
		default:
			pause = r.ttl / 10
		}
		select {
		case <-time.After(pause - time.Since(asked)):
		case <-held.Done():
			return context.Cause(held)
		case <-r.finished:
			return context.Cause(held)
		}
	}
}
