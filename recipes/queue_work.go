package recipes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/inred-go/inred"
)

// WorkOptions configure Queue.Work. A zero field means the default.
type WorkOptions struct {
	// Workers is how many jobs may run at once. The default is 1.
	Workers int
	// Grace is how long running jobs may go on at shutdown before their contexts
	// end. The default is 10 seconds, and a negative one is none.
	Grace time.Duration
}

// Work runs handle on each job that is due, until ctx ends. It renews a job's lease
// while the job runs, and ends the handler's context if that is lost all the same.
// A nil result is an Ack. An error is a Fail, and so is a panic, which is also
// logged with log/slog.
//
// When ctx ends, Work claims no more jobs, waits for the handlers and returns nil.
// A job that fails after Grace has ended its context is due again at once, and the
// attempt does not count. An error of the store shuts Work down likewise, and is returned.
func (q *Queue) Work(ctx context.Context, opts WorkOptions, handle func(ctx context.Context, job Job) error) error {
	if opts.Workers < 0 || handle == nil {
		return invalid("Work needs a handler, and Workers must not be negative")
	}
	claiming, stop := context.WithCancel(ctx)
	defer stop()
	running, interrupt := context.WithCancel(context.WithoutCancel(ctx))
	defer interrupt()

	var once sync.Once
	var failure error
	fail := func(err error) {
		once.Do(func() { failure = err })
		stop()
	}
	// Only one goroutine waits for jobs, so that a push does not wake every worker.
	var handlers sync.WaitGroup
	busy := make(chan struct{}, cmp.Or(opts.Workers, 1))
	for claiming.Err() == nil {
		select {
		case busy <- struct{}{}:
		case <-claiming.Done():
			continue
		}
		job, err := q.Claim(claiming)
		if err != nil {
			if !errors.Is(err, claiming.Err()) {
				fail(err)
			}
			break
		}
		handlers.Go(func() {
			q.run(running, job, handle, func(err error) {
				if err != nil && !errors.Is(err, ErrLeaseLost) {
					fail(err)
				}
				<-busy
			})
		})
	}
	grace := time.AfterFunc(cmp.Or(opts.Grace, 10*time.Second), interrupt)
	defer grace.Stop()
	handlers.Wait()
	return failure
}

var errExited = errors.New("the handler ended its goroutine")

// run handles a job, records the outcome, and tells done whether that worked. It
// does so even if the handler calls runtime.Goexit.
func (q *Queue) run(running context.Context, job Job, handle func(context.Context, Job) error, done func(error)) {
	ctx, renewal := keepRenewing(running, time.Now(), q.opts.Lease, func(context.Context) error {
		return q.Delay(job, q.opts.Lease)
	})
	outcome := errExited
	defer func() {
		if cause := recover(); cause != nil {
			outcome = fmt.Errorf("panic: %v\n\n%s", cause, debug.Stack())
			slog.ErrorContext(ctx, "recipes: a job's handler panicked", "queue", q.jobs, "job", job.ID, "error", outcome)
		}
		_ = renewal.stop() // the next call finds out whether the job is still ours
		var err error
		switch {
		case outcome == nil:
			_, err = q.Ack(job.ID)
		case running.Err() != nil:
			err = q.giveBack(job)
		default:
			err = q.Fail(job, outcome)
		}
		done(err)
	}()
	outcome = handle(ctx, job)
}

// giveBack undoes a delivery.
func (q *Queue) giveBack(job Job) error {
	return q.changeClaimed(job, func(tx *inred.Tx, job Job, now time.Time) error {
		if err := q.schedule(tx, job.ID, now, now); err != nil {
			return err
		}
		return q.resetAttempts(tx, job, job.Attempt-1)
	})
}
