package recipes

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/inred-go/inred"
)

// A renewal keeps a lease, of a lock or of a job, while the caller's function runs.
// Most functions return before the first one is due, and then it starts no goroutine.
type renewal struct {
	renew  func(context.Context) error
	ttl    time.Duration
	cancel context.CancelCauseFunc // ends the function's context
	first  *time.Timer
	ran    sync.WaitGroup

	mu      sync.Mutex
	stopped bool
	endRun  context.CancelFunc // once run has begun
	lost    error
}

// keepRenewing renews a lease that lasts ttl from a time, every third of ttl. The
// context that it returns ends if the lease is lost. Renewal outlasts ctx, since
// the function may.
func keepRenewing(ctx context.Context, from time.Time, ttl time.Duration, renew func(context.Context) error) (context.Context, *renewal) {
	r := &renewal{renew: renew, ttl: max(ttl, time.Millisecond)}
	ctx, r.cancel = context.WithCancelCause(ctx)
	r.ran.Add(1)
	r.first = time.AfterFunc(r.ttl/3-time.Since(from), func() {
		defer r.ran.Done()
		r.run(from)
	})
	return ctx, r
}

// stop ends the renewal and its context, and returns why the lease was lost, if it was.
func (r *renewal) stop() error {
	if r.first.Stop() {
		r.cancel(nil)
		return nil
	}
	r.end(nil)
	r.ran.Wait()
	return r.lost
}

// end takes effect once: for a loss, or with nil because the function has returned.
func (r *renewal) end(lost error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped {
		return
	}
	r.stopped, r.lost = true, lost
	r.cancel(lost)
	if r.endRun != nil {
		r.endRun()
	}
}

// run tries again after an error for as long as the lease surely lasts. That is
// counted from before the request that last succeeded, by this process's clock,
// so a server that stops answering cannot hide the loss.
func (r *renewal) run(from time.Time) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	r.mu.Lock()
	stopped := r.stopped
	r.endRun = cancel
	r.mu.Unlock()
	if stopped {
		return
	}
	expiry := time.AfterFunc(r.ttl-time.Since(from), func() { r.end(ErrLeaseLost) })
	defer expiry.Stop()
	for ctx.Err() == nil {
		asked, pause := time.Now(), r.ttl/3
		switch err := r.renew(ctx); {
		case err == nil:
			expiry.Reset(r.ttl - time.Since(asked))
		case errors.Is(err, ErrLeaseLost) || errors.Is(err, inred.ErrClosed):
			r.end(err)
		default:
			pause = r.ttl / 10
		}
		select {
		case <-time.After(pause - time.Since(asked)):
		case <-ctx.Done():
		}
	}
}
