package recipes

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/inred-go/inred"
)

// QueueOptions configure a Queue. A zero field means the default.
type QueueOptions struct {
	// Lease is how long a worker has to acknowledge a job before it is
	// delivered again. The default is 30 seconds.
	Lease time.Duration
}

// A Queue delivers jobs when they are due, earliest first, until they are
// acknowledged: so at least once. A step back of the clock lengthens no delay or
// lease, and makes no job from PushAt early. It is safe for concurrent use.
type Queue struct {
	store            *inred.Store
	due, jobs, clock string
	lease            time.Duration
}

// A Job is one delivery.
type Job struct {
	ID      string
	Payload string
	// Attempt counts the deliveries, from 1.
	Attempt int
}

// NewQueue returns the queue with a name.
func NewQueue(store *inred.Store, name string, opts QueueOptions) (*Queue, error) {
	if opts.Lease < 0 {
		return nil, invalid("Lease must not be negative")
	}
	if err := checkPinned(store, name); err != nil {
		return nil, err
	}
	return &Queue{store, name + ":due", name + ":jobs", name + ":clock", cmp.Or(opts.Lease, 30*time.Second)}, nil
}

func attempts(id string) string { return id + "#" }

// dated names the field that marks a job as due at a time, not after a delay.
func dated(id string) string { return id + "@" }

// Push adds a job that is due after a delay, and returns its ID. Jobs that are
// due in the same millisecond keep their order.
func (q *Queue) Push(payload string, delay time.Duration) (id string, err error) {
	return q.push(payload, false, func(now time.Time) time.Time { return now.Add(delay) })
}

// PushAt is Push for a job that is due at a time.
func (q *Queue) PushAt(payload string, due time.Time) (id string, err error) {
	return q.push(payload, true, func(time.Time) time.Time { return due })
}

func (q *Queue) push(payload string, isDated bool, dueFrom func(now time.Time) time.Time) (id string, err error) {
	err = q.store.Atomic([]string{q.due, q.jobs, q.clock}, func(tx *inred.Tx) error {
		now, err := q.now(tx, time.Millisecond)
		if err != nil {
			return err
		}
		last, err := orZero(tx.HGet(q.jobs, "last"))
		if err != nil {
			return err
		}
		n, err := nextNumber(q.store, last)
		if err != nil {
			return err
		}
		id = fmt.Sprintf("%016x", n)
		fields := []string{"last", strconv.FormatInt(n, 10), id, payload, attempts(id), "0", dated(id), ""}
		if !isDated {
			fields = fields[:len(fields)-2]
		}
		if _, err := tx.HSet(q.jobs, fields...); err != nil {
			return err
		}
		if err := q.schedule(tx, id, now, dueFrom(now)); err != nil {
			_, undo := tx.HDel(q.jobs, id, attempts(id), dated(id))
			return cmp.Or(undo, err)
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	wake(q.store, q.due)
	return id, nil
}

// schedule rounds a time in the future up, so that no job comes early.
func (q *Queue) schedule(tx *inred.Tx, id string, now, due time.Time) error {
	score := float64(due.Unix())*1000 + float64(due.Nanosecond()/1e6)
	if due.Nanosecond()%1e6 != 0 && due.After(now) {
		score++
	}
	_, err := tx.ZAdd(q.due, inred.Z{Member: id, Score: score})
	return err
}

// now reads the clock, and notes the time if the last note is older than grain.
// If the clock is behind that note, it has stepped back, and the jobs follow it.
func (q *Queue) now(tx *inred.Tx, grain time.Duration) (time.Time, error) {
	now := q.store.Now()
	ms := now.UnixMilli()
	text, err := orZero(tx.Get(q.clock))
	if err != nil {
		return now, err
	}
	if text != "" {
		noted, err := strconv.ParseInt(text, 10, 64)
		if err != nil || (noted <= ms && ms-noted < grain.Milliseconds()) {
			return now, err
		}
		if noted > ms {
			if err := q.stepBack(tx, noted, ms); err != nil {
				return now, err
			}
		}
	}
	return now, tx.Set(q.clock, strconv.FormatInt(ms, 10))
}

// stepBack moves the jobs back with the clock, except those that still wait for
// the time given to PushAt.
func (q *Queue) stepBack(tx *inred.Tx, from, to int64) error {
	jobs, err := tx.ZRangeWithScores(q.due, 0, -1)
	if len(jobs) == 0 {
		return err
	}
	for i, job := range jobs {
		fields, err := tx.HMGet(q.jobs, dated(job.Member), attempts(job.Member))
		if err != nil {
			return err
		}
		if waits := fields[0].Found && fields[1].Value == "0" && job.Score > float64(from); !waits {
			jobs[i].Score -= float64(from - to)
		}
	}
	_, err = tx.ZAdd(q.due, jobs...)
	return err
}

// TryClaim takes the job that has been due longest, or returns ErrNoJob. Nobody
// else gets it within QueueOptions.Lease.
func (q *Queue) TryClaim() (Job, error) {
	job, _, err := q.try()
	return job, err
}

// Claim is TryClaim that waits until a job is due or ctx ends.
func (q *Queue) Claim(ctx context.Context) (Job, error) {
	return retry(ctx, q.store, q.due, ErrNoJob, q.try)
}

func (q *Queue) try() (job Job, wait time.Duration, err error) {
	wait = longestSleep
	err = q.store.AtomicAllowOOM([]string{q.due, q.jobs, q.clock}, func(tx *inred.Tx) error {
		if n, err := tx.ZCard(q.due); n == 0 {
			return cmp.Or(err, ErrNoJob)
		}
		now, err := q.now(tx, longestSleep) // so that polling seldom writes
		if err != nil {
			return err
		}
		first, err := tx.ZRangeWithScores(q.due, 0, 0)
		if len(first) == 0 {
			return cmp.Or(err, ErrNoJob)
		}
		if early := first[0].Score - float64(now.UnixMilli()); early > 0 {
			wait = time.Duration(min(early*float64(time.Millisecond), float64(wait)))
			return ErrNoJob
		}
		id := first[0].Member
		if now, err = q.now(tx, time.Millisecond); err != nil {
			return err
		}
		if err := q.schedule(tx, id, now, now.Add(q.lease)); err != nil {
			return err
		}
		payload, err := tx.HGet(q.jobs, id)
		if err != nil {
			return fmt.Errorf("recipes: the payload of job %s: %w", id, err)
		}
		attempt, err := tx.HIncrBy(q.jobs, attempts(id), 1)
		job = Job{id, payload, int(attempt)}
		return err
	})
	if err != nil {
		return Job{}, wait, err
	}
	return job, 0, nil
}

// Ack removes a job for good, and reports whether it was still there. It works
// after the lease has ended too, and cancels a job that was never delivered.
func (q *Queue) Ack(id string) (removed bool, err error) {
	err = q.store.AtomicAllowOOM([]string{q.due, q.jobs}, func(tx *inred.Tx) error {
		n, err := tx.ZRem(q.due, id)
		if removed = n > 0; removed {
			_, err = tx.HDel(q.jobs, id, attempts(id), dated(id))
		}
		return err
	})
	return removed, err
}

// Delay makes a claimed job due again after a delay: to retry it, or to gain
// time for it. If the job has been delivered again or acknowledged meanwhile,
// it returns ErrLeaseLost.
func (q *Queue) Delay(job Job, delay time.Duration) error {
	err := q.store.AtomicAllowOOM([]string{q.due, q.jobs, q.clock}, func(tx *inred.Tx) error {
		attempt, err := orZero(tx.HGet(q.jobs, attempts(job.ID)))
		if attempt != strconv.Itoa(job.Attempt) {
			return cmp.Or(err, ErrLeaseLost)
		}
		now, err := q.now(tx, time.Millisecond)
		if err != nil {
			return err
		}
		return q.schedule(tx, job.ID, now, now.Add(delay))
	})
	if err == nil {
		wake(q.store, q.due)
	}
	return err
}

// Len returns the number of jobs that are not acknowledged, due or not.
func (q *Queue) Len() (int, error) { return q.store.ZCard(q.due) }
