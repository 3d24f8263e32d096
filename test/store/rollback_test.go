package store_test

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/aof"
	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/stream"
	"github.com/inred-go/inred/test/heaptest"
)

var errAbandon = errors.New("abandoned")

// everyKey lists the keys that callAtRandom can name.
var everyKey = append(slices.Clone(sampleKeys), "", "1", "*", "absent", strings.Repeat("long", 300))

// enlargeSamples makes each sample too large to be copied for a transaction.
func enlargeSamples(s *inred.Store) {
	names := series("member", 700)
	for i, name := range names {
		must(s.HSet("hash", name, name))
		must(s.ZAdd("zset", inred.Z{Member: name, Score: float64(i % 9)}))
		must(s.XAdd("stream", name, name))
		must(s.RPush("list", name, strings.Repeat(name, 3)))
	}
	must(s.HExpire("hash", time.Hour, 0, names[:50]...))
	must(s.SAdd("set", names...))
	must(s.BFMAdd("bloom", series("item", 20_000)...))
	must(s.CFInsert("cuckoo", inred.CFInsertArgs{}, series("item", 3000)...))
	must(s.PFAdd("sketch", series("item", 5000)...))
	must(s.SetBit("raw", 1<<19, true))
}

func TestAFailedTransactionLeavesNoTrace(t *testing.T) {
	for seed := range work(4) {
		t.Run(numbered("seed=", seed), func(t *testing.T) {
			t.Parallel()
			r, clock, dir := seeded(seed), new(manualClock), t.TempDir()
			var removals atomic.Int64
			opts := aof.Options{Sync: aof.SyncNever, Store: inred.Options{
				MaxMemory: 4 << 20, Now: clock.now, OnRemove: func(inred.Removal) { removals.Add(1) },
			}}
			s := must(aof.Open(dir, opts))
			defer func() { s.Close() }()
			names := slices.Concat(stirring, []string{"FlushAll"})
			for round := range 5 {
				addSamples(s.Store)
				if (seed+round)%2 == 0 {
					enlargeSamples(s.Store)
				}
				for range 20 {
					_, _, _ = callAtRandom(r, s.Store, pick(r, stirring...))
				}
				failOften(t, s.Store, r, clock, names, &removals)
				want := timeless(s.Store)
				require.NoError(t, s.Close())
				s = must(aof.Open(dir, opts))
				require.Equal(t, want, timeless(s.Store), "after a replay")
			}
		})
	}
}

func failOften(t *testing.T, s *inred.Store, r *rand.Rand, clock *manualClock, names []string, removals *atomic.Int64) {
	want, removed := contents(s), removals.Load()
	encodings := func() (all []string) {
		for _, key := range everyKey {
			encoding, _ := s.ObjectEncoding(key)
			all = append(all, encoding)
		}
		return all
	}
	wantEncodings := encodings()
	events, messages := must(s.Events(inred.EventArgs{})), must(s.PSubscribe("*"))
	defer events.Close()
	defer messages.Close()
	watch := must(s.Watch(everyKey...))
	defer watch.Close()

	for attempt := range 6 {
		var saved bytes.Buffer
		var calls []string
		all, panics := attempt%3 == 2, attempt%2 == 1
		steps := func(tx *inred.Tx) error {
			for step := range 60 {
				call, _, _ := callAtRandom(r, tx, pick(r, names...))
				calls = append(calls, call())
				if step%20 == 19 && !all {
					saved.Reset()
					must(s.Save(&saved))
					assert.ElementsMatch(t, slices.Collect(maps.Keys(want)), must(s.Keys("*")))
					assert.Len(t, want, must(s.DBSize()))
				}
			}
			if panics {
				panic(errAbandon)
			}
			return errAbandon
		}
		run := func() error { return s.Atomic(everyKey, steps) }
		if all {
			run = func() error { return s.AtomicAll(steps) }
		}
		if panics {
			require.PanicsWithError(t, errAbandon.Error(), func() { _ = run() })
		} else {
			require.ErrorIs(t, run(), errAbandon)
		}
		require.NoError(t, invariantsOf(s), calls)
		require.Equal(t, want, contents(s), calls)
		require.Equal(t, wantEncodings, encodings(), calls)
		if !all {
			require.Equal(t, want, contents(loaded(t, saved.Bytes(), inred.Options{Now: clock.now})), calls)
		}
	}
	require.Empty(t, events.C())
	require.Empty(t, messages.C())
	require.Equal(t, removed, removals.Load())
	require.NoError(t, watch.Atomic(nil, doNothing))
}

func TestASaveThatBeginsInATransactionMissesAllOfIt(t *testing.T) {
	clock, r := new(manualClock), seeded(1)
	s := newStore(t, inred.Options{Now: clock.now})
	for round := range work(8) {
		addSamples(s)
		enlargeSamples(s)
		want := contents(s)
		var saved bytes.Buffer
		started, resume, done := make(chan struct{}), make(chan struct{}), make(chan error)
		stir := func(receiver any) {
			for range 100 {
				_, _, _ = callAtRandom(r, receiver, pick(r, stirring...))
			}
		}
		_ = s.Atomic(everyKey, func(tx *inred.Tx) error {
			stir(tx)
			go func() { done <- errorOf(s.Save(&gatedWriter{&saved, started, resume})) }()
			<-started
			stir(tx)
			return pick(seeded(round), nil, errAbandon)
		})
		stir(s)
		close(resume)
		require.NoError(t, <-done)
		require.Equal(t, want, contents(loaded(t, saved.Bytes(), inred.Options{Now: clock.now})))
	}
}

// A gatedWriter holds up its first write.
type gatedWriter struct {
	to              *bytes.Buffer
	started, resume chan struct{}
}

func (w *gatedWriter) Write(p []byte) (int, error) {
	if w.to.Len() == 0 {
		close(w.started)
		<-w.resume
	}
	return w.to.Write(p)
}

func TestOnlyACommitWakesAReaderOrSendsAMessage(t *testing.T) {
	s := newStore(t, inred.Options{})
	sub, popped := must(s.Subscribe("news")), make(chan string)
	go func() {
		_, value, _ := s.BLPop(context.Background(), "jobs")
		popped <- value
	}()
	for _, outcome := range []error{errAbandon, nil} {
		text := map[error]string{nil: "kept", errAbandon: "undone"}[outcome]
		require.Equal(t, outcome, s.Atomic([]string{"jobs"}, func(tx *inred.Tx) error {
			must(tx.RPush("jobs", text))
			assert.Equal(t, 1, must(tx.Publish("news", text)))
			assert.Empty(t, sub.C())
			return outcome
		}))
	}
	require.Equal(t, "kept", <-popped)
	require.Equal(t, "kept", (<-sub.C()).Payload)
}

func TestUndoAndSavesCopyNoLargeValue(t *testing.T) {
	if invariants.Enabled {
		t.Skip("the checks allocate as much as a copy")
	}
	const n = 100_000
	s, names := newStore(t, inred.Options{}), series("member", n)
	write := func(tx *inred.Tx, name string) {
		must(tx.HSet("hash", name, "v"))
		must(tx.SAdd("set", name))
		must(tx.ZAdd("zset", inred.Z{Member: name, Score: 1}))
		must(tx.RPush("list", name))
		must(tx.XAdd("stream", name, "v"))
		must(tx.XReadGroup(inred.XReadGroupArgs{Group: "g", Consumer: "c", Keys: []string{"stream"}}))
		must(tx.Append("raw", name))
		must(tx.BFAdd("bloom", name))
		must(tx.TopKAdd("topk", name))
		must(tx.CMSIncrBy("cms", inred.Increment{Item: name, By: 1}))
	}
	must(0, errors.Join(s.TopKReserve("topk", 10_000), s.CMSInitByDim("cms", 200_000, 2)))
	must(0, s.XGroupCreateMkStream("stream", "g", stream.Position{}))
	must(0, s.AtomicAll(func(tx *inred.Tx) error {
		for _, name := range names[:min(work(n), n)] {
			write(tx, name)
		}
		return nil
	}))
	var saved bytes.Buffer
	started, resume, done := make(chan struct{}), make(chan struct{}), make(chan error)
	go func() { done <- errorOf(s.Save(&gatedWriter{&saved, started, resume})) }()
	<-started
	before := heaptest.Allocated()
	require.ErrorIs(t, s.AtomicAll(func(tx *inred.Tx) error {
		write(tx, "one more")
		return errAbandon
	}), errAbandon)
	require.Less(t, heaptest.Allocated()-before, s.Stats().Bytes/20)
	close(resume)
	require.NoError(t, <-done)
}

func TestOthersNeitherEvictForNorTakeTheRoomOfWhatMayBeUndone(t *testing.T) {
	large := strings.Repeat("v", 600<<10)
	s := newStore(t, inred.Options{MaxMemory: 1 << 20})
	setAll(t, s, series("key", 5000), 0)
	require.ErrorIs(t, s.Atomic([]string{"a", "b"}, func(tx *inred.Tx) error {
		return errors.Join(tx.MSet("a", large), tx.Set("b", large), s.Set("tiny", "v"), errAbandon)
	}), errAbandon)
	require.Greater(t, must(s.DBSize()), 4990)

	s = newStore(t, inred.Options{MaxMemory: 1 << 20, Policy: inred.NoEviction})
	must(0, s.Set("a", large))
	for _, outcome := range []error{errAbandon, nil} {
		require.Equal(t, outcome, s.Atomic([]string{"a"}, func(tx *inred.Tx) error {
			must(tx.Del("a"))
			require.ErrorIs(t, s.Set("b", large), inred.ErrOutOfMemory)
			return outcome
		}))
	}
	require.NoError(t, s.Set("b", large))
}
