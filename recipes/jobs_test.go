package recipes_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/recipes"
)

func deadOf(t *testing.T, queue *recipes.Queue) (all []recipes.DeadJob) {
	t.Helper()
	for dead, err := range queue.Dead() {
		require.NoError(t, err)
		all = append(all, dead)
	}
	return all
}

func TestQueueRefusesNonsense(t *testing.T) {
	store := newStore(t, 0)
	for _, opts := range []recipes.QueueOptions{{Lease: -1}, {MaxAttempts: -1}, {Backoff: -1}, {MaxBackoff: -1}} {
		_, err := recipes.NewQueue(store, "r", opts)
		require.ErrorIs(t, err, inred.ErrInvalid)
	}
	queue := newQueue(t, store, 0)
	for _, args := range []recipes.PushArgs{{Replace: true}, {Delay: 1, At: time.Now()}} {
		_, err := queue.PushArgs("job", args)
		require.ErrorIs(t, err, inred.ErrInvalid)
	}
	require.ErrorIs(t, queue.Work(t.Context(), recipes.WorkOptions{}, nil), inred.ErrInvalid)
	require.ErrorIs(t, queue.Repeat(t.Context(), "", "job", recipes.Every(1)), inred.ErrInvalid)
	require.ErrorIs(t, queue.Repeat(t.Context(), "k!", "job", recipes.Every(0)), inred.ErrInvalid)
	must(queue.PushArgs("job", recipes.PushArgs{Key: "k!"}))
	for _, id := range []string{"", "last", "=k", "*k", "=k!"} {
		assert.False(t, must(queue.Ack(id)) || must(queue.Retry(id)))
		require.ErrorIs(t, queue.Fail(recipes.Job{ID: id}, nil), recipes.ErrLeaseLost)
	}
}

func TestFailuresBackOffAndEndAsDeadLetters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := must(recipes.NewQueue(newStore(t, 0), "r", recipes.QueueOptions{MaxAttempts: 5, MaxBackoff: 5 * time.Second}))
		id := must(queue.Push("job", 0))
		var job recipes.Job
		for _, seconds := range []time.Duration{0, 1, 2, 4, 5} {
			failed, least := time.Now(), seconds*time.Second
			job = must(queue.Claim(t.Context()))
			assert.WithinRange(t, time.Now(), failed.Add(least), failed.Add(least+least/8+time.Millisecond))
			require.NoError(t, queue.Fail(job, errors.New("no "+strings.Repeat("é", 4000))))
		}
		dead := deadOf(t, queue)
		require.Len(t, dead, 1)
		assert.Equal(t, recipes.Job{ID: id, Payload: "job", Attempt: 5}, dead[0].Job)
		assert.Equal(t, "no "+strings.Repeat("é", 2046), dead[0].Reason)
		assert.True(t, dead[0].Died.Equal(time.Now()))
		require.ErrorIs(t, queue.Delay(job, 0), recipes.ErrLeaseLost)

		for dead, err := range queue.Dead() {
			require.NoError(t, err)
			assert.True(t, must(queue.Retry(dead.ID)))
		}
		assert.Equal(t, recipes.Job{ID: id, Payload: "job", Attempt: 1, Resets: 1}, must(queue.TryClaim()))
	})
}

func TestAStaleWorkerCannotTouchARetriedJob(t *testing.T) {
	store, move := storeWithClock(t)
	queue := must(recipes.NewQueue(store, "r", recipes.QueueOptions{MaxAttempts: 1}))
	id := must(queue.Push("job", 0))
	stale := must(queue.TryClaim())
	move(time.Minute)
	_, err := queue.TryClaim() // finds the lease ended, and makes the job a dead letter
	require.ErrorIs(t, err, recipes.ErrNoJob)
	require.True(t, must(queue.Retry(id)))
	current := must(queue.TryClaim())
	require.Equal(t, stale.Attempt, current.Attempt)

	require.ErrorIs(t, queue.Fail(stale, nil), recipes.ErrLeaseLost)
	require.ErrorIs(t, queue.Delay(stale, 0), recipes.ErrLeaseLost)
	assert.Empty(t, deadOf(t, queue))
	require.NoError(t, queue.Fail(current, nil))
	assert.Len(t, deadOf(t, queue), 1)
}

func TestAStaleWorkerCannotTouchAJobThatWorkGaveBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := newQueue(t, newStore(t, 0), time.Second)
		must(queue.Push("job", 0))
		stale := must(queue.TryClaim())
		ctx, shutDown := context.WithCancel(t.Context())
		require.NoError(t, queue.Work(ctx, recipes.WorkOptions{}, func(ctx context.Context, _ recipes.Job) error {
			shutDown()
			<-ctx.Done()
			return ctx.Err()
		}))
		require.ErrorIs(t, queue.Delay(stale, time.Hour), recipes.ErrLeaseLost)
		assert.Equal(t, 2, must(queue.TryClaim()).Attempt)
	})
}

func TestBackoffNeverOverflows(t *testing.T) {
	store, move := storeWithClock(t)
	queue := must(recipes.NewQueue(store, "r", recipes.QueueOptions{MaxBackoff: math.MaxInt64}))
	must(queue.Push("job", 0))
	for range 70 {
		move(time.Second)
		require.NoError(t, queue.Delay(must(queue.TryClaim()), 0))
	}
	require.NoError(t, queue.Fail(must(queue.TryClaim()), nil))
	move(24 * time.Hour)
	_, err := queue.TryClaim()
	require.ErrorIs(t, err, recipes.ErrNoJob)
}

func TestPushTxCommitsWithTheCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, undo := newStore(t, bound), errors.New("undo")
		queue, start := newQueue(t, store, 0), time.Now()
		order := func(payload string, result error) error {
			return store.Atomic(append(queue.Keys(), "order"), func(tx *inred.Tx) error {
				must(queue.PushTx(tx, payload, recipes.PushArgs{Key: "k"}))
				time.Sleep(time.Millisecond)
				return errors.Join(tx.Set("order", payload), result)
			})
		}
		require.ErrorIs(t, order("undone", undo), undo)
		assert.Zero(t, store.Stats().Keys)
		time.AfterFunc(time.Millisecond, func() { assert.NoError(t, order("kept", nil)) })
		assert.Equal(t, "kept", must(queue.Claim(t.Context())).Payload)
		assert.Equal(t, 3*time.Millisecond, time.Since(start))

		var old *inred.Tx
		push := func(tx *inred.Tx) error {
			old = tx
			_, err := queue.PushTx(tx, "job", recipes.PushArgs{})
			return err
		}
		require.ErrorIs(t, newStore(t, 0).AtomicAll(push), inred.ErrInvalid)
		require.ErrorIs(t, store.Atomic(queue.Keys()[1:], push), inred.ErrKeyNotNamed)
		require.NoError(t, store.AtomicAll(push))
		require.ErrorIs(t, push(old), inred.ErrTxDone)
		require.ErrorIs(t, store.Atomic(queue.Keys(), func(*inred.Tx) error {
			_, err := queue.Push("job", 0)
			return err
		}), inred.ErrDeadlock)
		assert.Equal(t, 2, must(queue.Len()))
	})
}

type modelJob struct {
	recipes.Job
	due  time.Time
	dead bool
}

// The store is full half of the time, so both ways of draining are compared.
func TestQueueAgainstASlice(t *testing.T) {
	const maxAttempts, lease = 3, 20 * time.Millisecond
	store, move := storeWithClock(t)
	queue := must(recipes.NewQueue(store, "r", recipes.QueueOptions{MaxAttempts: maxAttempts, Lease: lease, Backoff: 1, MaxBackoff: 1}))
	r, keys := rand.New(rand.NewPCG(3, 4)), []string{"", "", "last", "a b", "a#", "@", "=a", "\x00"}
	var jobs []*modelJob // in the order of their pushes
	var deliveries []recipes.Job
	find := func(match func(*modelJob) bool) *modelJob {
		if i := slices.IndexFunc(jobs, match); i >= 0 {
			return jobs[i]
		}
		return nil
	}
	holder := func(key string) *modelJob {
		return find(func(j *modelJob) bool { return key != "" && j.Key == key && !j.dead })
	}
	remove := func(job *modelJob) { jobs = slices.DeleteFunc(jobs, func(j *modelJob) bool { return j == job }) }
	seen := map[string]int{}
	for step := range 4000 {
		full := step/50%2 == 1
		if step%50 == 0 {
			require.NoError(t, store.SetMaxMemory(map[bool]int64{true: 1, false: bound}[full]))
		}
		move(time.Duration(r.IntN(3)) * time.Millisecond)
		now, key := store.Now(), keys[r.IntN(len(keys))]
		var delivery recipes.Job
		if len(deliveries) > 0 {
			delivery = deliveries[max(len(deliveries)-1-r.IntN(1+r.IntN(30)), 0)]
		}
		stored := find(func(j *modelJob) bool { return j.ID == delivery.ID })
		switch r.IntN(12) {
		case 0, 1:
			args := recipes.PushArgs{Delay: time.Duration(r.IntN(9)) * time.Millisecond, Key: key, Replace: key != "" && r.IntN(2) == 0}
			id, err := queue.PushArgs(strconv.Itoa(step), args)
			switch old := holder(key); {
			case full:
				require.ErrorIs(t, err, inred.ErrOutOfMemory)
			case old != nil && !args.Replace:
				require.ErrorIs(t, err, recipes.ErrDuplicate)
				require.Equal(t, old.ID, id)
				seen["duplicate"]++
			default:
				require.NoError(t, err)
				remove(old)
				jobs = append(jobs, &modelJob{Job: recipes.Job{ID: id, Payload: strconv.Itoa(step), Key: key}, due: now.Add(args.Delay)})
			}
		case 2:
			require.Equal(t, stored != nil, must(queue.Ack(delivery.ID)))
			remove(stored)
		case 3:
			require.Equal(t, holder(key) != nil, must(queue.Cancel(key)))
			remove(holder(key))
		case 4, 5:
			err := queue.Fail(delivery, nil)
			if stored == nil || stored.dead || stored.Job != delivery {
				require.ErrorIs(t, err, recipes.ErrLeaseLost)
				continue
			}
			require.NoError(t, err)
			stored.due, stored.dead = now.Add(time.Millisecond), stored.Attempt == maxAttempts
		case 6:
			retried, err := queue.Retry(delivery.ID)
			if stored != nil && stored.dead && holder(stored.Key) != nil {
				require.ErrorIs(t, err, recipes.ErrDuplicate)
				seen["taken key"]++
				continue
			}
			require.NoError(t, err)
			require.Equal(t, stored != nil && stored.dead, retried)
			if retried {
				stored.due, stored.dead, stored.Attempt = now, false, 0
				stored.Resets++
				seen["retry"]++
			}
		default:
			var first *modelJob
			for _, j := range slices.SortedStableFunc(slices.Values(jobs), func(a, b *modelJob) int { return a.due.Compare(b.due) }) {
				if first == nil && !j.dead && !j.due.After(now) {
					j.dead = j.Attempt == maxAttempts
					if !j.dead {
						first = j
					}
				}
			}
			got, err := queue.TryClaim()
			if first == nil {
				require.ErrorIs(t, err, recipes.ErrNoJob)
				continue
			}
			first.due = now.Add(lease)
			first.Attempt++
			require.Equal(t, first.Job, got)
			deliveries = append(deliveries, got)
		}
		if step%20 == 0 {
			var want, got []recipes.Job
			for _, j := range jobs {
				if j.dead {
					want = append(want, j.Job)
				}
			}
			for _, dead := range deadOf(t, queue) {
				got = append(got, dead.Job)
			}
			require.Equal(t, want, got)
			require.Equal(t, len(jobs)-len(want), must(queue.Len()))
		}
	}
	assert.Len(t, seen, 3)
	for _, j := range jobs {
		require.True(t, must(queue.Ack(j.ID)))
	}
	assert.Equal(t, []string{"last"}, must(store.HKeys("r:jobs")))
}
