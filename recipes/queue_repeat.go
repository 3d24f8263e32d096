package recipes

import (
	"context"
	"errors"
	"time"

	"github.com/inred-go/inred"
)

// A Schedule gives the times of a recurring job. The schedules of
// github.com/robfig/cron are Schedules.
type Schedule interface {
	// Next returns the first time after t, or the zero time if there is none.
	Next(t time.Time) time.Time
}

// Every is a Schedule with a fixed interval.
type Every time.Duration

// Next implements Schedule.
func (e Every) Next(t time.Time) time.Time { return t.Add(time.Duration(e)) }

// Repeat pushes a job with a key at each time of a schedule. It returns nil when
// ctx or the schedule ends, so run it on a goroutine of its own.
//
// A time is skipped while the last job still waits or runs. The store remembers
// the last time, so calls that share a key push once between them, and after a
// restart one job stands for all the times that were missed. If the clock steps
// back by over a minute, the schedule goes on from the new time.
func (q *Queue) Repeat(ctx context.Context, key, payload string, schedule Schedule) error {
	if key == "" || schedule == nil {
		return invalid("Repeat needs a key and a schedule")
	}
	for ctx.Err() == nil {
		noted, err := orZero(q.store.HGet(q.jobs, repeatField(key)))
		if err != nil {
			return err
		}
		now := q.store.Now()
		last, err := time.Parse(time.RFC3339Nano, noted)
		if err != nil || last.Sub(now) > time.Minute {
			if err := q.advance(key, noted, now, nil); err != nil {
				return err
			}
			continue
		}
		next := schedule.Next(last.In(now.Location())) // a schedule may count its hours in the zone of the time
		switch {
		case next.IsZero():
			return nil
		case !next.After(last):
			return invalid("a schedule's next time must be later than the one given")
		case next.After(now):
			select {
			case <-time.After(min(next.Sub(now), longestSleep)):
			case <-ctx.Done():
			}
			continue
		case !schedule.Next(next).After(now):
			next = now
		}
		if err := q.advance(key, noted, next, &payload); err != nil {
			return err
		}
	}
	return nil
}

// advance notes the time that a schedule has reached, and pushes the payload if
// there is one, unless someone else has changed the note. A full store does not
// stop it: a key has one job at most.
func (q *Queue) advance(key, noted string, reached time.Time, payload *string) error {
	return q.store.AtomicAllowOOM(q.Keys(), func(tx *inred.Tx) error {
		current, err := orZero(tx.HGet(q.jobs, repeatField(key)))
		if err != nil || current != noted {
			return err
		}
		if payload != nil {
			if _, err := q.PushTx(tx, *payload, PushArgs{Key: key}); err != nil && !errors.Is(err, ErrDuplicate) {
				return err
			}
		}
		return q.set(tx, repeatField(key), reached.UTC().Format(time.RFC3339Nano))
	})
}
