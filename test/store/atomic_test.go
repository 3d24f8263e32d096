package store_test

import (
	"errors"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
)

func doNothing(*inred.Tx) error { return nil }

func TestNobodySeesATransferHalfDone(t *testing.T) {
	s, accounts := newStore(t, inred.Options{}), series("account", 40)
	for _, account := range accounts {
		must(s.IncrBy(account, 10))
	}
	defer meanwhile(func(int) {
		total := 0
		for _, balance := range must(s.MGet(accounts...)) {
			total += must(strconv.Atoi(balance.Value))
		}
		assert.Equal(t, 10*len(accounts), total)
		assert.NotEqual(t, "unfinished", must(s.Get(accounts[0])))
		assert.Equal(t, 1, must(s.Exists(accounts[0])))
	})()
	together(3, func(w int) {
		r := seeded(w)
		for range work(4000) {
			from, to := pick(r, accounts[:5]...), pick(r, accounts...)
			assert.NoError(t, s.Atomic([]string{from, to}, func(tx *inred.Tx) error {
				balance := must(tx.GetDel(from))
				return errors.Join(tx.Set(from, "unfinished"), tx.Set(from, balance), errorOf(tx.Decr(from)), errorOf(tx.Incr(to)))
			}))
		}
	})
}

func TestAtomicUndoesItsStepsAndFreesItsKeys(t *testing.T) {
	s, failure := newStore(t, inred.Options{}), errors.New("failure")
	require.ErrorIs(t, s.Atomic(nil, doNothing), inred.ErrNoKeys)
	require.ErrorIs(t, s.Atomic([]string{"k"}, func(tx *inred.Tx) error {
		must(tx.Incr("k"))
		require.ErrorIs(t, tx.Set("other", "v"), inred.ErrKeyNotNamed)
		return failure
	}), failure)
	require.PanicsWithError(t, "failure", func() {
		_ = s.AtomicAll(func(tx *inred.Tx) error {
			must(tx.Incr("k"))
			panic(failure)
		})
	})
	require.Zero(t, must(s.Exists("k")))
	require.Zero(t, must(s.DBSize()))
}

func TestTimeStandsStillInAtomic(t *testing.T) {
	clock := new(manualClock)
	s := newStore(t, inred.Options{Now: clock.now})
	require.NoError(t, s.SetEx("k", "v", time.Second))
	require.NoError(t, s.Atomic([]string{"k"}, func(tx *inred.Tx) error {
		must(tx.Get("k"))
		clock.advance(time.Hour)
		require.Equal(t, time.Second, must(tx.TTL("k")))
		return nil
	}))
	require.Zero(t, must(s.Exists("k")))
}

func TestAtomicChecksMemoryOnEntry(t *testing.T) {
	s, keys := newStore(t, inred.Options{MaxKeys: 5, MaxMemory: 10_000}), series("key", 5)
	setAll(t, s, series("old", 5), 0)
	write := func(tx *inred.Tx) error {
		for _, key := range keys {
			require.NoError(t, tx.Set(key, "v"))
		}
		require.ErrorIs(t, tx.Set(keys[0], strings.Repeat("v", 10_001)), inred.ErrOutOfMemory)
		return nil
	}
	require.NoError(t, s.Atomic(keys, write))
	require.ElementsMatch(t, keys, must(s.Keys("*")), "eviction spares what it wrote")

	require.NoError(t, s.SetPolicy(inred.NoEviction))
	keys = series("new", 5)
	require.NoError(t, s.Atomic(keys, write))
	require.ErrorIs(t, s.Atomic(keys, write), inred.ErrOutOfMemory)
}

func TestWatchNoticesChangesAndOnlyThose(t *testing.T) {
	var clock *manualClock
	for name, c := range map[string]struct {
		changes bool
		act     func(s *inred.Store) error
	}{
		"the same value":   {true, func(s *inred.Store) error { return s.Set("k", "v") }},
		"made and deleted": {true, func(s *inred.Store) error { return errors.Join(s.Set("absent", "v"), errorOf(s.Del("absent"))) }},
		"expiry":           {true, func(*inred.Store) error { clock.advance(2 * time.Hour); return nil }},
		"a field's expiry": {true, func(*inred.Store) error { clock.advance(2 * time.Minute); return nil }},
		"eviction":         {true, func(s *inred.Store) error { return errors.Join(s.SetMaxMemory(1), s.SetMaxMemory(0)) }},
		"a flush":          {true, (*inred.Store).FlushAll},
		"a read":           {false, func(s *inred.Store) error { return errorOf(s.MGet("k", "absent")) }},
		"another key":      {false, func(s *inred.Store) error { return s.Set("other", "v") }},
		"a refused write":  {false, func(s *inred.Store) error { return errorOf(s.SetNX("k", "w", 0)) }},
		"a vain delete": {false, func(s *inred.Store) error {
			return errors.Join(errorOf(s.Del("absent", "dead")), errorOf(s.HDel("h", "x")))
		}},
	} {
		clock = new(manualClock)
		s := newStore(t, inred.Options{Now: clock.now})
		must(0, errors.Join(s.SetEx("k", "v", time.Hour), s.SetEx("dead", "v", time.Millisecond)))
		must(s.HSetEx("h", 0, inred.Expiry{TTL: time.Minute}, "f", "v"))
		clock.advance(time.Second)
		watch, ran := must(s.Watch("k", "k", "h", "absent", "dead")), false
		require.NoError(t, c.act(s), name)
		err := watch.Atomic([]string{"result"}, func(tx *inred.Tx) error { ran = true; return tx.Set("result", "v") })
		require.Equal(t, c.changes, errors.Is(err, inred.ErrChanged), name)
		require.Equal(t, !c.changes, ran, name)
		require.ErrorIs(t, watch.Atomic(nil, doNothing), inred.ErrTxDone)
	}
}

func TestAWatchedSaleNeverOversells(t *testing.T) {
	s, stock := newStore(t, inred.Options{}), work(2000)
	must(s.IncrBy("stock", int64(stock)))
	var sold atomic.Int64
	together(8, func(int) {
		for {
			watch := must(s.Watch("stock"))
			left := must(strconv.Atoi(must(s.Get("stock"))))
			if left == 0 {
				watch.Close()
				return
			}
			if watch.Atomic(nil, func(tx *inred.Tx) error { return tx.Set("stock", strconv.Itoa(left-1)) }) == nil {
				sold.Add(1)
			}
		}
	})
	require.EqualValues(t, stock, sold.Load())
}
