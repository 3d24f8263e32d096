package replica

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/test/redistest"
)

var everyType = script(`
	SET s v EX 1000; INCR n; RPUSH l a b c; SADD t a b; SADD i 1 2; ZADD z 1 a 2.5 b; PFADD p a b; GEOADD g 13 38 a
	HSET h a 1 b 2; HEXPIRE h 1000 FIELDS 1 a
	XADD x * a 1; XADD x * b 2; XGROUP CREATE x g 0; XREADGROUP GROUP g ann COUNT 1 STREAMS x >`)

func TestCopyThenStream(t *testing.T) {
	onEach(t, func(t *testing.T, program redistest.Program) {
		for _, diskless := range []string{"yes", "no"} {
			primary := startPrimary(t, program, "--repl-diskless-sync", diskless)
			write(t, primary, everyType...)
			write(t, primary, script("DEBUG POPULATE 20000; SELECT 1; SET other v; SELECT 0")...)
			var reports []inred.Progress
			r := open(t, Options{Addr: primary.Addr, Progress: func(p inred.Progress) { reports = append(reports, p) }})

			status := r.Status()
			assert.Equal(t, Status{
				State: Streaming, Primary: primary.Addr, ID: primary.Info("master_replid"), Copies: 1, Copy: reports[len(reports)-1],
				Offset: status.Offset, PrimaryOffset: status.Offset, Verified: status.Verified, Lag: status.Lag,
			}, status)
			assert.Greater(t, len(reports), 1)
			assert.EqualValues(t, 20010, status.Copy.Keys)
			assert.Equal(t, "value:19999", get(t, r, "key:19999"))
			for _, key := range primary.Do("KEYS", "key:*").Strings() {
				_, err := r.Get(key)
				require.NoError(t, err)
			}
			write(t, primary, append([]string{"DEL"}, primary.Do("KEYS", "key:*").Strings()...))
			requireEqual(t, primary, r)

			write(t, primary, script("FLUSHDB")...)
			write(t, primary, everyType...)
			requireEqual(t, primary, r)
			assert.Zero(t, r.Status().Repairs)
		}
	})
}

func TestLocalWritesAreRefused(t *testing.T) {
	t.Parallel()
	primary := startPrimary(t, redistest.Redis)
	write(t, primary, everyType...)
	r := open(t, Options{Addr: primary.Addr})
	require.ErrorIs(t, r.Set("s", "w"), inred.ErrReadOnly)
	require.ErrorIs(t, r.FlushAll(), inred.ErrReadOnly)

	reader := serve(t, r)
	for _, cmd := range script("SET s w; DEL none; FLUSHALL; BLPOP l 0; SWAPDB 0 1") {
		assert.Regexp(t, "^READONLY ", reader.Do(cmd...).Text)
	}
	assert.Contains(t, reader.Do("SELECT", "1").Text, "only database 0")
	assert.Equal(t, "2", reader.Do("PFCOUNT", "p").Text)
	assert.Equal(t, []string{"slave", "127.0.0.1", primary.Port(), "connected"}, reader.Do("ROLE").Strings()[:4])
	assert.Equal(t, "up", reader.Info("master_link_status"))
	assert.Equal(t, primary.Info("master_replid"), reader.Info("master_replid"))
	requireEqual(t, primary, r)

	primary.Kill()
	await(t, "the link to go down", func() bool { return reader.Info("master_link_status") == "down" })
	assert.Equal(t, "v", reader.Do("GET", "s").Text)
}

func TestCatchUpShowsOwnWrites(t *testing.T) {
	onEach(t, func(t *testing.T, program redistest.Program) {
		primary := startPrimary(t, program)
		r, ctx := open(t, Options{Addr: primary.Addr}), soon(t)
		var writers sync.WaitGroup
		for w := range 4 {
			conn, key := primary.Another(), strconv.Itoa(w)
			writers.Go(func() {
				for range 50 {
					want := conn.Do("INCR", key).Text
					assert.NoError(t, r.CatchUp(ctx))
					got, _ := r.Get(key)
					assert.Equal(t, want, got)
				}
			})
		}
		writers.Wait()
	})
}

func TestCatchUpWaitsForTheStream(t *testing.T) {
	t.Parallel()
	primary := startPrimary(t, redistest.Redis)
	r := open(t, Options{Addr: primary.Addr})
	require.NoError(t, r.Atomic([]string{"k"}, func(*inred.Tx) error { // which holds the stream up
		write(t, primary, script("SET k v")...)
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		var other sync.WaitGroup
		other.Go(func() { assert.ErrorIs(t, r.CatchUp(ctx), context.DeadlineExceeded) })
		other.Wait()
		await(t, "the lag to show", func() bool {
			s := r.Status()
			return s.PrimaryOffset > s.Offset && s.Lag > 50*time.Millisecond
		})
		return nil
	}))
	requireEqual(t, primary, r)
}

// watchBalance reads two keys at once until it is stopped, and fails unless they add up to zero.
func watchBalance(t *testing.T, r *Replica, a, b string) (stop func()) {
	var done atomic.Bool
	var reader sync.WaitGroup
	reader.Go(func() {
		for ; !done.Load(); time.Sleep(20 * time.Microsecond) {
			values, err := r.MGet(a, b)
			if !assert.NoError(t, err) {
				return
			}
			x, _ := strconv.Atoi(values[0].Value)
			y, _ := strconv.Atoi(values[1].Value)
			if !assert.True(t, values[0].Found && x+y == 0, "%v", values) {
				return
			}
		}
	})
	return func() {
		done.Store(true)
		reader.Wait()
	}
}

func TestTransactionsStayWholeThroughCuts(t *testing.T) {
	onEach(t, func(t *testing.T, program redistest.Program) {
		primary, net := startPrimary(t, program), new(network)
		write(t, primary, script("MSET a 0 b 0")...)
		r := open(t, Options{Addr: primary.Addr, Dial: net.dial})
		defer watchBalance(t, r, "a", "b")()
		for round := range int64(8) {
			net.budget.Store(2000 + 37*round)
			write(t, primary, slices.Repeat(append(script("MULTI; INCR a; RPUSH l x; DECR b; EXEC"),
				[]string{"EVAL", "redis.call('incr', 'a') redis.call('decr', 'b')", "0"}), 100)...)
			require.NoError(t, r.CatchUp(soon(t)))
		}
		requireEqual(t, primary, r)
		assert.EqualValues(t, 1, r.Status().Copies)
		assert.Positive(t, r.Status().Resumes)
	})
}

func TestALinkResumesInTheSameDatabase(t *testing.T) {
	onEach(t, func(t *testing.T, program redistest.Program) {
		primary, net := startPrimary(t, program), new(network)
		r := open(t, Options{Addr: primary.Addr, DB: 3, Dial: net.dial})
		write(t, primary, script("SELECT 3; INCR n")...)
		requireEqual(t, primary, r)
		net.cut()
		await(t, "the link to go down", func() bool { return errors.Is(r.Status().Err, errDown) })
		write(t, primary, script("INCR n; SELECT 0; SET n 9; SELECT 3")...)
		assert.Equal(t, "1", get(t, r, "n"))
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		require.ErrorIs(t, r.CatchUp(ctx), errDown)
		net.mend()
		requireEqual(t, primary, r)
		assert.Equal(t, [2]int64{1, 1}, [2]int64{r.Status().Copies, r.Status().Resumes})
	})
}

func TestANewCopyReplacesTheOldAtOnce(t *testing.T) {
	onEach(t, func(t *testing.T, program redistest.Program) {
		primary, net := startPrimary(t, program, "--repl-backlog-size", "16kb"), new(network)
		write(t, primary, script("MSET a 1 b -1 gone 1")...)
		var gone atomic.Bool
		r := open(t, Options{Addr: primary.Addr, Dial: net.dial, Store: inred.Options{OnRemove: func(removal inred.Removal) {
			gone.CompareAndSwap(false, removal.Key == "gone" && removal.Cause == inred.Deleted)
		}}})
		defer watchBalance(t, r, "a", "b")()
		net.cut()
		write(t, primary, script("MSET a 2 b -2; DEL gone; DEBUG POPULATE 3000")...)
		write(t, primary, slices.Repeat([][]string{{"SET", "long", fmt.Sprintf("%9000d", 1)}}, 100)...)
		net.budget.Store(30_000) // the first try ends within the snapshot
		net.mend()
		require.NoError(t, r.CatchUp(soon(t)))
		assert.LessOrEqual(t, net.budget.Load(), int64(0))
		assert.Equal(t, "2", get(t, r, "a"))
		keys, err := r.DBSize()
		require.NoError(t, err)
		assert.Equal(t, 3003, keys)
		await(t, "OnRemove", gone.Load)
		assert.EqualValues(t, 2, r.Status().Copies)
	})
}

func TestARestartedPrimaryIsAnotherHistory(t *testing.T) {
	t.Parallel()
	old := startPrimary(t, redistest.Redis)
	r := open(t, Options{Addr: old.Addr})
	write(t, old, everyType...)
	requireEqual(t, old, r)
	old.Kill()
	primary := redistest.Redis.ListenAt(t, old.Port(), quick...)
	write(t, primary, script("SET new v")...) // at a lower offset than the replica's
	requireEqual(t, primary, r)
}

func TestOnlyThePrimaryDeletes(t *testing.T) {
	onEach(t, func(t *testing.T, program redistest.Program) {
		var skew atomic.Int64
		now := func() time.Time { return time.Now().Add(time.Duration(skew.Load())) }
		primary := startPrimary(t, program)
		write(t, primary, script("SET s v EX 1000; HSET h a 1 b 2; HEXPIRE h 1000 FIELDS 1 a")...)
		skew.Store(int64(time.Hour))
		r := open(t, Options{Addr: primary.Addr, Store: inred.Options{Now: now}})
		_, err := r.Get("s")
		require.ErrorIs(t, err, inred.ErrNotFound)
		fields, err := r.HGetAll("h")
		require.NoError(t, err)
		assert.Equal(t, map[string]string{"b": "2"}, fields)

		write(t, primary, script("APPEND s w; PERSIST s; HINCRBY h a 1; HPERSIST h FIELDS 1 a")...)
		requireEqual(t, primary, r)
	})
}

func TestReadsFailPastTheGreatestStaleness(t *testing.T) {
	t.Parallel()
	const limit = 200 * time.Millisecond
	primary, net := startPrimary(t, redistest.Redis), new(network)
	write(t, primary, script("SET k v")...)
	r := open(t, Options{Addr: primary.Addr, MaxStaleness: limit, Dial: net.dial})
	reader, opened := serve(t, r), time.Now()
	await(t, "an idle link to be verified", func() bool { return r.Status().Verified.Sub(opened) > limit })

	net.frozen.Lock()
	await(t, "reads to fail", func() bool { return r.Status().Stale && reader.Do("GET", "k").Kind == redistest.Error })
	_, err := r.Get("k")
	assert.ErrorIs(t, err, ErrStale)
	assert.GreaterOrEqual(t, time.Since(r.Status().Verified), limit)
	assert.Regexp(t, "^MASTERDOWN ", reader.Do("GET", "k").Text)
	assert.Equal(t, "slave", reader.Info("role"))
	net.frozen.Unlock()
	await(t, "reads to work", func() bool { return reader.Do("GET", "k").Text == "v" })
}

func TestASilentLinkIsReplacedButAnIdleOneIsNot(t *testing.T) {
	t.Parallel()
	const timeout = 500 * time.Millisecond
	primary := startPrimary(t, redistest.Redis, "--repl-ping-replica-period", "3600", "--repl-timeout", "7200")
	r := open(t, Options{Addr: primary.Addr, Timeout: timeout})
	for began := time.Now(); time.Since(began) < 2*timeout; time.Sleep(20 * time.Millisecond) {
		require.NoError(t, r.CatchUp(soon(t)))
	}
	assert.Zero(t, r.Status().Resumes)
	primary.Do("DEBUG", "SLEEP", "1.2")
	await(t, "a new link", func() bool { return r.Status().Resumes > 0 })
}

func TestTheBoundStopsTheReplica(t *testing.T) {
	t.Parallel()
	primary := startPrimary(t, redistest.Redis)
	write(t, primary, script("MSET a 1 b 2")...)
	_, err := tryOpen(t, Options{Addr: primary.Addr, Store: inred.Options{MaxKeys: 1}})
	require.ErrorIs(t, err, inred.ErrOutOfMemory)

	r := open(t, Options{Addr: primary.Addr, Store: inred.Options{MaxKeys: 2}})
	write(t, primary, script("SET c 3")...)
	require.ErrorIs(t, r.CatchUp(soon(t)), inred.ErrOutOfMemory)
	await(t, "the replica to stop", func() bool { return r.Status().State == Stopped })
	_, err = r.Get("a")
	require.ErrorIs(t, err, ErrStopped)
	require.ErrorIs(t, err, inred.ErrOutOfMemory)
	await(t, "the primary to be rid of it", func() bool { return primary.Info("connected_slaves") == "0" })
}

func TestMessagesAndEventsReachSubscribers(t *testing.T) {
	t.Parallel()
	primary := startPrimary(t, redistest.Redis)
	r := open(t, Options{Addr: primary.Addr})
	reader := serve(t, r)
	write(t, reader, script("CONFIG SET notify-keyspace-events E$; PSUBSCRIBE *")...)
	write(t, primary, script("MULTI; SET k v; EXEC; PUBLISH news hello")...)
	require.NoError(t, r.CatchUp(soon(t)))
	got := reader.Pipeline(script("PING; PING"))
	assert.Equal(t, []string{"__keyevent@0__:set", "k"}, got[0].Strings()[2:])
	assert.Equal(t, []string{"news", "hello"}, got[1].Strings()[2:])
}

func TestABlockedReaderWakes(t *testing.T) {
	t.Parallel()
	primary := startPrimary(t, redistest.Redis)
	r := open(t, Options{Addr: primary.Addr})
	reader, woken := serve(t, r), make(chan redistest.Reply, 1)
	go func() { woken <- reader.Do("XREAD", "BLOCK", "30000", "STREAMS", "x", "0") }()
	time.Sleep(20 * time.Millisecond) // it passes either way, and usually blocks first
	write(t, primary, script("XADD x 1 a b")...)
	assert.Len(t, (<-woken).Items, 1)
}

func TestClosingTheStoreEndsTheLink(t *testing.T) {
	t.Parallel()
	primary := startPrimary(t, redistest.Redis)
	r := open(t, Options{Addr: primary.Addr})
	require.NoError(t, r.Store.Close())
	await(t, "its connections to close", func() bool {
		return primary.Info("connected_slaves") == "0" && primary.Info("connected_clients") == "1" && r.Status().State == Stopped
	})
	require.ErrorIs(t, r.CatchUp(t.Context()), inred.ErrClosed)
}
