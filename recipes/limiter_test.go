package recipes_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/recipes"
)

func newLimiter(t testing.TB, store *inred.Store, opts recipes.LimiterOptions) *recipes.Limiter {
	t.Helper()
	limiter, err := recipes.NewLimiter(store, "r", opts)
	require.NoError(t, err)
	return limiter
}

func TestLimiterRefusesNonsense(t *testing.T) {
	store := newStore(t, 0)
	for _, opts := range []recipes.LimiterOptions{
		{}, {Rate: -1}, {Rate: 1, Per: -1}, {Rate: 1, Burst: -1}, {Rate: 1, MaxMemory: -1},
		{Rate: 1, Per: math.MaxInt64}, {Rate: 1, Per: time.Hour, Burst: math.MaxInt},
	} {
		_, err := recipes.NewLimiter(store, "r", opts)
		require.ErrorIs(t, err, inred.ErrInvalid, "%+v", opts)
	}
	limiter := newLimiter(t, store, recipes.LimiterOptions{Rate: 2})
	for _, n := range []int{-1, 0, 3} {
		_, err := limiter.AllowN("a", n)
		require.ErrorIs(t, err, inred.ErrInvalid)
	}
	overfill(t, store)
	d, err := limiter.Allow("a")
	require.ErrorIs(t, err, inred.ErrOutOfMemory)
	assert.False(t, d.Allowed)
}

// A bucket holds the time that a key has earned, as a token bucket holds tokens.
type bucket struct {
	earned time.Duration
	at     time.Time
}

func TestLimiterAgainstTokenBuckets(t *testing.T) {
	const burst, interval = 4, 2500 * time.Microsecond
	for name, maxMemory := range map[string]int64{"roomy": 0, "cramped": 600} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				store := newStore(t, 0)
				limiter := newLimiter(t, store, recipes.LimiterOptions{Rate: 400, Burst: burst, MaxMemory: maxMemory})
				r, buckets, allowed, tooStrict := rand.New(rand.NewPCG(1, 2)), make([]bucket, 20), 0, 0
				for range 10_000 {
					time.Sleep(time.Duration(r.IntN(400)) * time.Microsecond)
					key, n := r.IntN(len(buckets)), 1+r.IntN(burst)
					b, cost := &buckets[key], time.Duration(n)*interval
					b.earned, b.at = min(b.earned+min(time.Since(b.at), time.Hour), burst*interval), time.Now()
					want := recipes.Decision{Allowed: cost <= b.earned, RetryAfter: max(cost-b.earned, 0)}

					if peeked := must(limiter.Peek(strconv.Itoa(key))); maxMemory == 0 {
						require.Equal(t, recipes.Decision{
							Allowed: interval <= b.earned, Remaining: int(b.earned / interval), RetryAfter: max(interval-b.earned, 0),
						}, peeked)
					}
					if r.IntN(50) == 0 {
						require.NoError(t, limiter.Reset(strconv.Itoa(key)))
						require.Equal(t, recipes.Decision{Allowed: true, Remaining: burst}, must(limiter.Peek(strconv.Itoa(key))))
						b.earned = burst * interval
						continue
					}

					got, err := limiter.AllowN(strconv.Itoa(key), n)
					require.NoError(t, err)
					if got.Allowed {
						require.True(t, want.Allowed)
						b.earned -= cost
						allowed++
					} else if want.Allowed {
						tooStrict++
					}
					if want.Remaining = int(b.earned / interval); maxMemory == 0 {
						require.Equal(t, want, got)
					}
				}
				assert.Greater(t, allowed, 2000)
				assert.Equal(t, maxMemory != 0, tooStrict > 0)

				time.Sleep(2 * time.Second)
				assert.Zero(t, store.Stats().Keys, "idle keys expire")
			})
		})
	}
}

func TestFloodOfKeysCrowdsNothingOut(t *testing.T) {
	const maxMemory, copies = 1 << 20, 800
	store := newStore(t, maxMemory)
	for i := range copies {
		require.NoError(t, store.Set(strconv.Itoa(i), strings.Repeat("x", 1000)))
	}
	before := store.Stats().Bytes
	limiter := newLimiter(t, store, recipes.LimiterOptions{Rate: 3, Per: time.Hour})
	var early, late atomic.Int64
	ask := func(key string, allowed *atomic.Int64) {
		if d, err := limiter.Allow(key); assert.NoError(t, err) && d.Allowed {
			allowed.Add(1)
		}
	}
	together(4, func(worker int) {
		for i := range 5000 {
			ask("early", &early)
			ask(strconv.Itoa(worker<<20+i), new(atomic.Int64))
			if i > 1000 {
				ask("late", &late)
			}
		}
	})
	ask(strings.Repeat("long", maxMemory/8), new(atomic.Int64))
	assert.EqualValues(t, 3, early.Load())
	assert.LessOrEqual(t, late.Load(), int64(3))
	assert.Zero(t, store.Stats().Evicted)
	assert.LessOrEqual(t, store.Stats().Bytes-before, int64(maxMemory/16))
}

func TestLimiterHoldsWhileTheStoreEvicts(t *testing.T) {
	const rate, burst = 1000, 10
	store := newStore(t, bound)
	limiter := newLimiter(t, store, recipes.LimiterOptions{Rate: rate, Burst: burst})
	var allowed atomic.Int64
	start := time.Now()
	together(8, func(worker int) {
		write := churn(t, store, worker)
		for range 500 {
			write()
			if d, err := limiter.Allow("a"); assert.NoError(t, err) && d.Allowed {
				allowed.Add(1)
			}
		}
	})
	assert.LessOrEqual(t, float64(allowed.Load()), burst+rate*time.Since(start).Seconds())
	assert.GreaterOrEqual(t, allowed.Load(), int64(burst))
	assert.Greater(t, store.Stats().Evicted, int64(1000))
}

func TestResetLeavesASharedCellToTheOthers(t *testing.T) {
	store, _ := storeWithClock(t)
	limiter := newLimiter(t, store, recipes.LimiterOptions{Rate: 2, MaxMemory: 1})
	require.True(t, must(limiter.AllowN("a", 2)).Allowed)
	require.NoError(t, limiter.Reset("b"))
	assert.True(t, must(limiter.AllowN("b", 2)).Allowed)
	assert.False(t, must(limiter.Allow("b")).Allowed)
	assert.False(t, must(limiter.Allow("a")).Allowed)
}

func TestPeekStoresNothingAndOutlastsAStepBack(t *testing.T) {
	store, move := storeWithClock(t)
	limiter := newLimiter(t, store, recipes.LimiterOptions{Rate: 1})
	assert.Equal(t, recipes.Decision{Allowed: true, Remaining: 1}, must(limiter.Peek("a")))
	require.NoError(t, limiter.Reset("a"))
	assert.Zero(t, store.Stats().Keys)
	must(limiter.Allow("a"))
	move(-time.Hour)
	assert.Equal(t, recipes.Decision{RetryAfter: time.Second}, must(limiter.Peek("a")))
	move(time.Second)
	assert.True(t, must(limiter.Peek("a")).Allowed)
}
