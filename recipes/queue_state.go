package recipes

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/internal/types/hash"
)

// never is when a dead letter is due.
var never = math.Inf(1)

// The fields of a queue's hash, beside each job's payload under its ID. An ID is
// hexadecimal, so no two kinds can collide.
const lastField = "last"

func statusField(id string) string  { return id + "#" }
func deathField(id string) string   { return id + "!" }
func keyField(key string) string    { return "=" + key }
func repeatField(key string) string { return "*" + key }

// A status is what is known of a job beside its payload. A job with the zero
// status needs no field for it.
type status struct {
	deliveries int
	resets     int
	dated      bool // it is due at a time, not after a delay, and was never delivered
	key        string
}

func (s status) String() string {
	text := strconv.Itoa(s.deliveries)
	if s.dated {
		text = "@"
	}
	if s.resets > 0 {
		text += "/" + strconv.Itoa(s.resets)
	}
	if s.key != "" {
		text += " " + s.key
	}
	return text
}

func statusIn(h *hash.Hash, id string) (s status, err error) {
	text, ok := h.Get(statusField(id))
	if !ok {
		return s, nil
	}
	text, s.key, _ = strings.Cut(text, " ")
	s.dated = text == "@"
	if s.dated {
		return s, nil
	}
	deliveries, resets, wasReset := strings.Cut(text, "/")
	s.deliveries, err = strconv.Atoi(deliveries)
	if wasReset && err == nil {
		s.resets, err = strconv.Atoi(resets)
	}
	return s, err
}

// setDelivery records a job's latest delivery.
func (q *Queue) setDelivery(tx *inred.Tx, job Job) error {
	return q.set(tx, statusField(job.ID), status{deliveries: job.Attempt, resets: job.Resets, key: job.Key}.String())
}

// resetAttempts lowers a job's count of deliveries. It counts the reset, so that
// a worker that still has an earlier delivery is not mistaken for the latest.
func (q *Queue) resetAttempts(tx *inred.Tx, job Job, attempts int) error {
	job.Attempt, job.Resets = attempts, job.Resets+1
	return q.setDelivery(tx, job)
}

// set is HSet on the queue's hash, as a table.
func (q *Queue) set(tx *inred.Tx, pairs ...string) error {
	return types.Only(bridge.Scope(tx).Upsert(q.jobs, hash.Kind, types.GrowthFor(pairs...), func(k *keyspace.Key, h *hash.Hash) (int, error) {
		added := h.SetPairs(pairs, neverCompact)
		k.Changed("hset").Log("HSET").Text(pairs...)
		return added, nil
	}))
}

// read returns the latest delivery of a job that is in the queue.
func (q *Queue) read(tx *inred.Tx, id string) (Job, error) {
	return hash.Reader.Read(bridge.Scope(tx), q.jobs, errNoPayload, func(h hash.Hash) (Job, error) { return jobIn(&h, id) })
}

var errNoPayload = fmt.Errorf("recipes: the payload of a job: %w", inred.ErrNotFound)

func jobIn(h *hash.Hash, id string) (Job, error) {
	payload, ok := h.Get(id)
	if !ok {
		return Job{}, fmt.Errorf("%w: %s", errNoPayload, id)
	}
	s, err := statusIn(h, id)
	return Job{ID: id, Payload: payload, Attempt: s.deliveries, Key: s.key, Resets: s.resets}, err
}

// holderOf returns the ID of the live job that has a key, if any.
func (q *Queue) holderOf(tx *inred.Tx, key string) (string, error) {
	if key == "" {
		return "", nil
	}
	return orZero(tx.HGet(q.jobs, keyField(key)))
}

func (q *Queue) remove(tx *inred.Tx, id string) (bool, error) {
	n, err := tx.ZRem(q.due, id)
	if n == 0 {
		return false, err
	}
	return true, types.Only(bridge.Scope(tx).Edit(q.jobs, hash.Kind, 0, nil, func(k *keyspace.Key, h *hash.Hash) (int, error) {
		fields := append(make([]string, 0, 3), id, statusField(id))
		s, _ := statusIn(h, id) // a job whose count is damaged can still go
		if s.deliveries > 0 && h.Contains(deathField(id)) {
			fields = append(fields, deathField(id))
		} else if s.key != "" {
			fields = append(fields, keyField(s.key))
		}
		return types.Removed(k.Editor(), h.Delete(fields...), "hdel", "HDEL", fields...)
	}))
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

// now reads the clock, and notes the time.
func (q *Queue) now(tx *inred.Tx) (time.Time, error) {
	now := q.store.Now()
	_, err := q.noteTime(tx, now, time.Millisecond)
	return now, err
}

// noteTime notes the time if the last note is older than grain. If the clock is
// behind that note, it has stepped back, and the jobs follow it.
func (q *Queue) noteTime(tx *inred.Tx, now time.Time, grain time.Duration) (stepped bool, err error) {
	ms, entry := now.UnixMilli(), bridge.Scope(tx).Lookup(q.clock, keyspace.Inspect)
	if entry != nil {
		noted, err := integerOf(entry)
		if err != nil || (noted <= ms && ms-noted < grain.Milliseconds()) {
			return false, err
		}
		stepped = noted > ms
		if stepped {
			if err := q.stepBack(tx, noted, ms); err != nil {
				return false, err
			}
		}
	}
	return stepped, types.Only(bridge.Scope(tx).Update(q.clock, func(k *keyspace.Key) (types.None, error) {
		return types.None{}, setInteger(k, ms)
	}))
}

// stepBack moves the jobs back with the clock, except those that still wait for
// the time given to PushAt.
func (q *Queue) stepBack(tx *inred.Tx, from, to int64) error {
	jobs, err := tx.ZRangeWithScores(q.due, 0, -1)
	if len(jobs) == 0 {
		return err
	}
	for i, job := range jobs {
		s, err := hash.Reader.Read(bridge.Scope(tx), q.jobs, nil, func(h hash.Hash) (status, error) { return statusIn(&h, job.Member) })
		if err != nil {
			return err
		}
		if !s.dated || job.Score <= float64(from) {
			jobs[i].Score -= float64(from - to)
		}
	}
	_, err = tx.ZAdd(q.due, jobs...)
	return err
}
