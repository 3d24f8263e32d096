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
	dated      bool // it is due at a time, not after a delay, and was never delivered
	key        string
}

func (s status) String() string {
	text := strconv.Itoa(s.deliveries)
	if s.dated {
		text = "@"
	}
	if s.key != "" {
		text += " " + s.key
	}
	return text
}

func (q *Queue) statusOf(tx *inred.Tx, id string) (s status, err error) {
	text, err := orZero(tx.HGet(q.jobs, statusField(id)))
	if text == "" {
		return s, err
	}
	text, s.key, _ = strings.Cut(text, " ")
	s.dated = text == "@"
	if !s.dated {
		s.deliveries, err = strconv.Atoi(text)
	}
	return s, err
}

func (q *Queue) setDeliveries(tx *inred.Tx, job Job, n int) error {
	return q.set(tx, statusField(job.ID), status{deliveries: n, key: job.Key}.String())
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
	payload, err := tx.HGet(q.jobs, id)
	if err != nil {
		return Job{}, fmt.Errorf("recipes: the payload of job %s: %w", id, err)
	}
	s, err := q.statusOf(tx, id)
	return Job{id, payload, s.deliveries, s.key}, err
}

// holderOf returns the ID of the live job that has a key, if any.
func (q *Queue) holderOf(tx *inred.Tx, key string) (string, error) {
	if key == "" {
		return "", nil
	}
	return orZero(tx.HGet(q.jobs, keyField(key)))
}

func (q *Queue) remove(tx *inred.Tx, id string) (bool, error) {
	score, err := tx.ZScore(q.due, id)
	if err != nil {
		return orZero(false, err)
	}
	s, err := q.statusOf(tx, id)
	if err != nil {
		return false, err
	}
	fields := append(make([]string, 0, 3), id, statusField(id))
	if score == never {
		fields = append(fields, deathField(id))
	} else if s.key != "" {
		fields = append(fields, keyField(s.key))
	}
	if _, err := tx.ZRem(q.due, id); err != nil {
		return false, err
	}
	_, err = tx.HDel(q.jobs, fields...)
	return true, err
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
		s, err := q.statusOf(tx, job.Member)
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
