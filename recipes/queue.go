package recipes

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
)

// QueueOptions configure a Queue. A zero field means the default.
type QueueOptions struct {
	// Lease is how long a worker has to acknowledge a job before it is delivered again.
	// The default is 30 seconds.
	Lease time.Duration
	// MaxAttempts is how often a job is delivered before it becomes a dead
	// letter. The default is no limit.
	MaxAttempts int
	// Backoff is how long a job waits after its first Fail, a second by default.
	// That doubles with each attempt up to MaxBackoff, an hour by default. Up to
	// an eighth is added at random, so that jobs that failed together spread out.
	Backoff, MaxBackoff time.Duration
}

// A Queue delivers jobs when they are due, earliest first, until they are
// acknowledged. So each is delivered at least once. A step back of the clock
// lengthens no delay or lease, and makes no job from PushAt early. It is safe for
// concurrent use.
type Queue struct {
	recipe
	due, jobs, clock string
	opts             QueueOptions
}

// A Job is one delivery.
type Job struct {
	ID      string
	Payload string
	// Attempt counts the deliveries, from 1.
	Attempt int
	// Key is the PushArgs.Key that the job was pushed with.
	Key string
	// Resets counts the times that Attempt has been set back: by Retry, or because
	// Work shut down. The two together tell a delivery from every other of the job.
	Resets int
}

// NewQueue returns the queue with a name.
func NewQueue(store *inred.Store, name string, opts QueueOptions) (*Queue, error) {
	if opts.Lease < 0 || opts.MaxAttempts < 0 || opts.Backoff < 0 || opts.MaxBackoff < 0 {
		return nil, invalid("Lease, MaxAttempts, Backoff and MaxBackoff must not be negative")
	}
	r, err := newRecipe(store, name)
	if err != nil {
		return nil, err
	}
	opts.Lease = cmp.Or(opts.Lease, 30*time.Second)
	opts.Backoff = cmp.Or(opts.Backoff, time.Second)
	opts.MaxBackoff = cmp.Or(opts.MaxBackoff, max(time.Hour, opts.Backoff))
	return &Queue{r, name + ":due", name + ":jobs", name + ":clock", opts}, nil
}

// Keys returns the queue's keys in the store, which an Atomic must name for PushTx.
func (q *Queue) Keys() []string { return []string{q.jobs, q.due, q.clock} }

// PushArgs are the options of a push.
type PushArgs struct {
	// The job is due after Delay, or at At if that is not zero.
	Delay time.Duration
	At    time.Time
	// Key is an identity of the caller's choosing, such as "invoice:42". While a
	// job with this key waits or runs, a push returns that job's ID and ErrDuplicate.
	Key string
	// Replace makes the push remove that job instead. The new one has its own ID,
	// so a worker that still runs the old one cannot acknowledge it.
	Replace bool
}

// Push adds a job that is due after a delay, and returns its ID. Jobs that are
// due in the same millisecond keep their order.
func (q *Queue) Push(payload string, delay time.Duration) (id string, err error) {
	return q.push(q.store, payload, &PushArgs{Delay: delay}, false)
}

// PushAt is Push for a job that is due at a time.
func (q *Queue) PushAt(payload string, due time.Time) (id string, err error) {
	return q.push(q.store, payload, &PushArgs{At: due}, true)
}

// PushArgs is Push with options.
func (q *Queue) PushArgs(payload string, args PushArgs) (id string, err error) {
	return q.push(q.store, payload, &args, !args.At.IsZero())
}

// PushTx is PushArgs inside an Atomic that names the queue's Keys. The job exists
// only if the transaction commits.
func (q *Queue) PushTx(tx *inred.Tx, payload string, args PushArgs) (id string, err error) {
	if tx == nil || bridge.Scope(tx).Keyspace() != q.scope.Keyspace() {
		return "", invalid("the transaction is not of the queue's store")
	}
	return q.push(tx, payload, &args, !args.At.IsZero())
}

// A publisher is a Store or a Tx.
type publisher interface {
	bridge.Tx
	Publish(channel, payload string) (int, error)
}

func (q *Queue) push(in publisher, payload string, args *PushArgs, dated bool) (id string, err error) {
	switch {
	case dated && args.Delay != 0:
		return "", invalid("set Delay or At, not both")
	case args.Replace && args.Key == "":
		return "", invalid("Replace needs a Key")
	}
	err = batch(bridge.Scope(in), q.Keys(), roomFor(payload, args.Key), func(tx *inred.Tx) (err error) {
		id, err = q.add(tx, payload, args, dated)
		return err
	})
	if err == nil {
		_, _ = in.Publish(q.due, "") // as wake does, but in a transaction at the commit
	}
	return id, err
}

func roomFor(payload, key string) int {
	room := types.GrowthFor(payload, key, key)
	if room == keyspace.TooLarge || len(key) > keyspace.MaxString-slack {
		return keyspace.TooLarge
	}
	return types.ClampSize(int64(room) + slack)
}

func (q *Queue) add(tx *inred.Tx, payload string, args *PushArgs, dated bool) (id string, err error) {
	holder, err := q.holderOf(tx, args.Key)
	if err != nil || (holder != "" && !args.Replace) {
		return holder, cmp.Or(err, ErrDuplicate)
	}
	text, err := orZero(tx.HGet(q.jobs, lastField))
	if err != nil {
		return "", err
	}
	last, err := strconv.ParseInt(cmp.Or(text, "0"), 10, 64)
	if err != nil {
		return "", err
	}
	now, err := q.now(tx)
	if err != nil {
		return "", err
	}
	if holder != "" {
		if _, err := q.remove(tx, holder); err != nil {
			return "", err
		}
	}
	n, due := nextNumber(last, now), args.At
	id = string(hex.AppendEncode(make([]byte, 0, 16), binary.BigEndian.AppendUint64(make([]byte, 0, 8), uint64(n))))
	if !dated {
		due = now.Add(args.Delay)
	}
	if err := q.schedule(tx, id, now, due); err != nil {
		return "", err
	}
	fields := append(make([]string, 0, 8), lastField, strconv.FormatInt(n, 10), id, payload)
	if s := (status{dated: dated, key: args.Key}); s != (status{}) {
		fields = append(fields, statusField(id), s.String())
	}
	if args.Key != "" {
		fields = append(fields, keyField(args.Key), id)
	}
	return id, q.set(tx, fields...)
}

// TryClaim takes the job that has been due longest, or returns ErrNoJob. Nobody
// else gets it within QueueOptions.Lease.
func (q *Queue) TryClaim() (Job, error) {
	job, wait, err := q.try()
	if wait > 0 {
		return Job{}, ErrNoJob
	}
	return job, err
}

// Claim is TryClaim that waits until a job is due or ctx ends.
func (q *Queue) Claim(ctx context.Context) (job Job, err error) {
	err = q.await(ctx, q.due, func() (wait time.Duration, err error) {
		job, wait, err = q.try()
		return wait, err
	})
	return job, err
}

// try returns a job, or how long to wait for one.
func (q *Queue) try() (job Job, wait time.Duration, err error) {
	for job.ID == "" && wait == 0 {
		err = q.drain(q.Keys(), func(tx *inred.Tx) (err error) {
			job, wait, err = q.claimFirst(tx)
			return err
		})
		if err != nil {
			return Job{}, 0, err
		}
	}
	return job, wait, nil
}

// claimFirst returns neither a job nor a wait if another job has become the first.
func (q *Queue) claimFirst(tx *inred.Tx) (job Job, wait time.Duration, err error) {
	first, err := tx.ZRangeWithScores(q.due, 0, 0)
	if len(first) == 0 || first[0].Score == never {
		return job, longestSleep, err
	}
	now, grain := q.store.Now(), time.Millisecond
	if early := first[0].Score - float64(now.UnixMilli()); early > 0 {
		wait = time.Duration(min(early*float64(time.Millisecond), float64(longestSleep)))
		grain = longestSleep // so that polling seldom writes
	}
	stepped, err := q.noteTime(tx, now, grain)
	if stepped || err != nil {
		return job, 0, err
	}
	if wait > 0 {
		return job, wait, nil
	}
	job, err = q.read(tx, first[0].Member)
	if err != nil {
		return Job{}, 0, err
	}
	if q.exhausted(job) {
		return Job{}, 0, q.bury(tx, job, now, "the last attempt was not acknowledged in time")
	}
	job.Attempt++
	if err := q.schedule(tx, job.ID, now, now.Add(q.opts.Lease)); err != nil {
		return Job{}, 0, err
	}
	return job, 0, q.setDelivery(tx, job)
}

// Ack removes a job for good, and reports whether it was still there. It works
// after the lease has ended too, cancels a job that was never delivered, and
// discards a dead letter.
func (q *Queue) Ack(id string) (removed bool, err error) {
	err = batch(q.scope, []string{q.jobs, q.due}, 0, func(tx *inred.Tx) (err error) {
		removed, err = q.remove(tx, id)
		return err
	})
	return removed, err
}

// Cancel is Ack for the job that has a key. It also forgets when Repeat last
// pushed under that key.
func (q *Queue) Cancel(key string) (removed bool, err error) {
	err = batch(q.scope, []string{q.jobs, q.due}, 0, func(tx *inred.Tx) error {
		id, err := q.holderOf(tx, key)
		if id != "" {
			removed, err = q.remove(tx, id)
		}
		if err == nil {
			_, err = tx.HDel(q.jobs, repeatField(key))
		}
		return err
	})
	return removed, err
}

// Delay makes a claimed job due again after a delay: to retry it, or to gain
// time for it. If the job has been delivered again, acknowledged or given up
// meanwhile, it returns ErrLeaseLost.
func (q *Queue) Delay(job Job, delay time.Duration) error {
	return q.changeClaimed(job, func(tx *inred.Tx, job Job, now time.Time) error {
		return q.schedule(tx, job.ID, now, now.Add(delay))
	})
}

// changeClaimed runs fn on the job as it is stored, if this is its latest delivery.
func (q *Queue) changeClaimed(job Job, fn func(tx *inred.Tx, stored Job, now time.Time) error) error {
	err := q.drain(q.Keys(), func(tx *inred.Tx) error {
		score, err := tx.ZScore(q.due, job.ID)
		if err != nil || score == never {
			_, err = orZero(score, err)
			return cmp.Or(err, ErrLeaseLost)
		}
		stored, err := q.read(tx, job.ID)
		if err != nil || stored.Attempt != job.Attempt || stored.Resets != job.Resets {
			return cmp.Or(err, ErrLeaseLost)
		}
		now, err := q.now(tx)
		if err != nil {
			return err
		}
		return fn(tx, stored, now)
	})
	if err == nil {
		q.wake(q.due)
	}
	return err
}

// Len returns the number of jobs that are not acknowledged, due or not, without
// the dead letters.
func (q *Queue) Len() (int, error) {
	return q.store.ZCount(q.due, inred.ByScore(-never, never).ExcludeMax())
}
