package recipes

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types/hash"
)

// A DeadJob is a job that has used up its attempts. It stays in the store until
// it is given to Retry or Ack.
type DeadJob struct {
	Job // the last delivery
	// Reason is the text of the last error, up to 4 KiB of it.
	Reason string
	Died   time.Time
}

// Fail ends a delivery that went wrong. The job is due again after its backoff,
// or becomes a dead letter if that was its last attempt. Like Delay, Fail may
// return ErrLeaseLost.
func (q *Queue) Fail(job Job, cause error) error {
	const longestReason = 4 << 10
	reason := fmt.Sprint(cmp.Or(cause, errors.New("failed"))) // the caller's code, so under no lock
	if len(reason) > longestReason {
		reason = strings.ToValidUTF8(reason[:longestReason], "")
	}
	return q.changeClaimed(job, func(tx *inred.Tx, job Job, now time.Time) error {
		if q.exhausted(job) {
			return q.bury(tx, job, now, reason)
		}
		wait := q.backoff(job.Attempt)
		return q.schedule(tx, job.ID, now, now.Add(wait).Add(rand.N(wait/8+1)))
	})
}

func (q *Queue) backoff(attempt int) time.Duration {
	doublings := max(attempt-1, 0)
	if q.opts.Backoff > math.MaxInt64>>doublings {
		return q.opts.MaxBackoff
	}
	return min(q.opts.Backoff<<doublings, q.opts.MaxBackoff)
}

func (q *Queue) exhausted(job Job) bool {
	return q.opts.MaxAttempts > 0 && job.Attempt >= q.opts.MaxAttempts
}

// bury makes a job a dead letter, and frees its key. The largest write comes
// first, because it alone may be refused.
func (q *Queue) bury(tx *inred.Tx, job Job, now time.Time, reason string) error {
	if err := q.set(tx, deathField(job.ID), strconv.FormatInt(now.UnixMilli(), 10)+" "+reason); err != nil {
		return err
	}
	if _, err := tx.ZAdd(q.due, inred.Z{Member: job.ID, Score: never}); err != nil || job.Key == "" {
		return err
	}
	_, err := tx.HDel(q.jobs, keyField(job.Key))
	return err
}

// Dead yields the dead letters that there are now, in the order of their pushes.
// The loop may use the queue. An error is the last thing yielded.
func (q *Queue) Dead() iter.Seq2[DeadJob, error] {
	return func(yield func(DeadJob, error) bool) {
		ids, err := q.store.ZRangeBy(q.due, inred.ByScore(never, never))
		if err != nil {
			yield(DeadJob{}, err)
		}
		for _, id := range ids {
			dead, err := q.readDead(q.scope, id)
			if err != nil {
				yield(DeadJob{}, err)
				return
			}
			if dead.ID != "" && !yield(dead, nil) {
				return
			}
		}
	}
}

// readDead returns the zero value unless the job is a dead letter.
func (q *Queue) readDead(s *keyspace.Scope, id string) (DeadJob, error) {
	if strings.HasPrefix(id, keyField("")) || strings.HasPrefix(id, repeatField("")) {
		return DeadJob{}, nil
	}
	return hash.Reader.Read(s, q.jobs, nil, func(h hash.Hash) (DeadJob, error) {
		death, ok := h.Get(deathField(id))
		if !ok {
			return DeadJob{}, nil
		}
		died, reason, _ := strings.Cut(death, " ")
		ms, timeErr := strconv.ParseInt(died, 10, 64)
		job, err := jobIn(&h, id)
		return DeadJob{job, reason, time.UnixMilli(ms)}, cmp.Or(err, timeErr)
	})
}

// Retry makes a dead letter due now, with all its attempts, and reports whether
// it was one. If another job has taken its key, it returns ErrDuplicate.
func (q *Queue) Retry(id string) (retried bool, err error) {
	err = q.store.AtomicAllowOOM(q.Keys(), func(tx *inred.Tx) error {
		dead, err := q.readDead(bridge.Scope(tx), id)
		if err != nil || dead.ID == "" {
			return err
		}
		holder, err := q.holderOf(tx, dead.Key)
		if err != nil || holder != "" {
			return cmp.Or(err, ErrDuplicate)
		}
		now, err := q.now(tx)
		if err != nil {
			return err
		}
		if dead.Key != "" {
			if err := q.set(tx, keyField(dead.Key), id); err != nil {
				return err
			}
		}
		_, err = tx.HDel(q.jobs, deathField(id))
		retried = true
		return errors.Join(err, q.resetAttempts(tx, dead.Job, 0), q.schedule(tx, id, now, now))
	})
	if retried {
		q.wake(q.due)
	}
	return retried && err == nil, err
}
