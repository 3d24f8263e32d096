package soak

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/aof"
	"github.com/inred-go/inred/cache"
	"github.com/inred-go/inred/search"
	"github.com/inred-go/inred/test/storetest"
)

// A soak is a store under traffic, and what the traffic has done to it.
type soak struct {
	t     *testing.T
	dir   string
	bound int64
	keys  int // in each family
	store *inred.Store
	log   *aof.Store // nil if the store has none, and no listener of events
	index *search.Index
	cache *cache.Cache[string]
	stop  context.CancelFunc

	versions [][]atomic.Int32 // by family and key: of the last write that returned
	saved    [][]int32        // the same, when the last save began
	rows     []row

	traffic sync.RWMutex // held for writing while the heap is measured

	steps, hits, served atomic.Int64
	owed                atomic.Int64 // the sum of the jobs in the queues, which may wrap
	sent, heard         atomic.Int64
	events, removals    atomic.Int64 // of keys that expired or were evicted
	pause, oversleep    longest

	emptyHeap, peakHeap int64
	rounds              int
	encodings           map[string]bool
}

var policies = []inred.Policy{inred.Adaptive, inred.AllKeysLRU, inred.Adaptive, inred.AllKeysLFU, inred.Adaptive, inred.AllKeysRandom}

// Without a log and events, writes take their short cuts.
func TestSoak(t *testing.T) {
	t.Run("logged", func(t *testing.T) { runSoak(t, true) })
	t.Run("plain", func(t *testing.T) { runSoak(t, false) })
}

// Background work and lock holders must get their share beside goroutines that never block.
func TestSoakOnBusyProcessors(t *testing.T) {
	if *long == 0 {
		t.Skip("needs -long")
	}
	var stopped atomic.Bool
	defer stopped.Store(true)
	for range 4 * runtime.GOMAXPROCS(0) {
		go func() {
			for !stopped.Load() {
			}
		}()
	}
	TestSoak(t)
}

func runSoak(t *testing.T, logged bool) {
	k := &soak{t: t, dir: t.TempDir(), bound: 2 << 20, encodings: map[string]bool{}}
	length, round := 2*time.Second, 200*time.Millisecond
	if *long > 0 {
		k.bound, length, round = int64(min(2+*long/(20*time.Second), 32))<<20, *long, *long/40
	}
	k.keys = int(k.bound >> 9) // far more than fit
	goroutines := runtime.NumGoroutine()
	k.open(logged)
	defer k.store.Close()

	ctx, stop := context.WithCancel(t.Context())
	k.stop = stop
	serving, stopServing := context.WithCancel(t.Context())
	var writing, reading sync.WaitGroup
	finish := func() error {
		stop()
		writing.Wait()
		stopServing()
		err := k.store.Close()
		reading.Wait()
		return err
	}
	defer finish() //nolint:errcheck // only after a failure has it anything to do
	k.startReaders(serving, &reading)
	k.emptyHeap = markedHeap()
	k.startWriters(ctx, &writing)

	// A slow machine takes longer, since a store that never filled proves little.
	for start := time.Now(); ctx.Err() == nil && (time.Since(start) < length || !k.exercised()); k.rounds++ {
		require.Less(t, time.Since(start), length+2*time.Minute, "too little has happened: %+v", k.store.Stats())
		time.Sleep(round)
		require.NoError(t, k.store.SetPolicy(policies[k.rounds%len(policies)]))
		k.scan()
		k.save()
		if logged && k.rounds%2 == 1 {
			require.NoError(t, k.log.Rewrite(t.Context()))
		}
		k.measure()
	}
	stop()
	writing.Wait()
	require.False(t, t.Failed())
	k.drain()

	want, stats := storetest.Logged(k.store), k.store.Stats()
	require.NoError(t, finish())
	if logged {
		t.Logf("%d rewrites, %d keys to reopen", k.log.Status().Rewrites, len(want))
		k.reopen(want)
	}
	if !await(func() bool { return runtime.NumGoroutine() <= goroutines }) {
		stacks := make([]byte, 1<<20)
		t.Fatalf("goroutines are left:\n%s", stacks[:runtime.Stack(stacks, true)])
	}

	t.Logf("seed %d: %d steps, %d checked hits, %d jobs, %d messages, %d loads", *seed, k.steps.Load(), k.hits.Load(), k.served.Load(), k.heard.Load(), k.cache.Stats().Loads)
	t.Logf("%d evicted, %d expired, %d saves", stats.Evicted, stats.Expired, k.rounds)
	t.Logf("encodings: %v", k.encodings)
	t.Logf("live heap: at most %.3f of the bound of %d MiB", float64(k.peakHeap)/float64(k.bound), k.bound>>20)
	t.Logf("longest pause: %v in a step, while a bare sleep overran by up to %v", k.pause.get(), k.oversleep.get())
}

// report fails the test and ends the traffic, from any goroutine.
func (k *soak) report(err error) {
	if err != nil {
		k.t.Error(err)
		k.stop()
	}
}

func (k *soak) open(logged bool) {
	for range families {
		k.versions, k.saved = append(k.versions, make([]atomic.Int32, k.keys)), append(k.saved, make([]int32, k.keys))
	}
	k.rows = make([]row, k.keys)
	opts := inred.Options{
		MaxMemory: k.bound, Policy: inred.Adaptive, Pinned: []string{pinned}, OnRemove: k.onRemove,
		Thresholds: inred.Thresholds{ListCompressDepth: 1},
	}
	if logged {
		k.log = must(aof.Open(filepath.Join(k.dir, "log"), aof.Options{RewriteMinBytes: k.bound, Store: opts}))
		k.store = k.log.Store
	} else {
		k.store = must(inred.New(opts))
	}
	k.index = must(search.Create(k.store, search.Schema{
		Name: indexed, Prefixes: []string{indexed + ":"}, Fields: []search.Field{{Name: "newest", Kind: search.Tag}},
	}))
	k.cache = must(cache.New(k.store, cache.Options[string]{Namespace: "row", Load: k.load, Codec: cache.JSON[string]{}}))
	require.NoError(k.t, k.addPinnedKeys())
}

func (k *soak) startReaders(ctx context.Context, wg *sync.WaitGroup) {
	const backlog = 1 << 16
	news := must(k.store.SubscribeArgs(inred.SubscribeArgs{Patterns: []string{"news:*"}, Backlog: backlog}))
	wg.Go(func() { k.report(k.hear(news)) })
	if k.log != nil {
		events := must(k.store.Events(inred.EventArgs{Kinds: []inred.EventKind{inred.EventExpired, inred.EventEvicted}, Backlog: backlog}))
		wg.Go(func() { k.report(k.countEvents(events)) })
	}
	for _, q := range slices.Repeat(queues, 2) {
		wg.Go(func() {
			var err error
			for err == nil && ctx.Err() == nil {
				err = k.serve(ctx, q)
			}
			k.report(unlessClosed(err))
		})
	}
}

func (k *soak) startWriters(ctx context.Context, wg *sync.WaitGroup) {
	const burst = 64
	for number := range writers {
		w := &writer{soak: k, Rand: rand.New(rand.NewPCG(*seed, uint64(number))), number: number}
		wg.Go(func() {
			for ctx.Err() == nil {
				begun := time.Now()
				k.traffic.RLock()
				for range burst {
					start := time.Now()
					k.report(w.step(ctx))
					k.pause.note(time.Since(start))
				}
				k.traffic.RUnlock()
				k.steps.Add(burst)
				if *rate > 0 {
					time.Sleep(burst*writers*time.Second/time.Duration(*rate) - time.Since(begun))
				}
			}
		})
	}
	// This one calls nothing, so it shows how much of a pause is the machine's.
	wg.Go(func() {
		const nap = 5 * time.Millisecond
		for ctx.Err() == nil {
			start := time.Now()
			time.Sleep(nap)
			k.oversleep.note(time.Since(start) - nap)
		}
	})
}

func (k *soak) exercised() bool {
	st := k.store.Stats()
	return k.rounds >= 2 && min(st.Evicted, st.Expired, k.hits.Load(), k.served.Load(), k.heard.Load()) >= 100
}

// scan checks that a walk finds the keys that are there throughout.
func (k *soak) scan() {
	seen := map[string]bool{}
	for key, err := range k.store.ScanAll(inred.ScanArgs{Count: 50}) {
		require.NoError(k.t, err)
		seen[key] = true
		if encoding, err := k.store.ObjectEncoding(key); err == nil {
			k.encodings[encoding] = true
		}
	}
	for _, key := range accounts {
		require.True(k.t, seen[key], "the scan missed %s", key)
	}
}

// save checks that a snapshot loads, and holds no key older than its start.
func (k *soak) save() {
	for f, oldest := range k.saved {
		for i := range oldest {
			oldest[i] = k.versions[f][i].Load()
		}
	}
	path, ctx := filepath.Join(k.dir, "dump.rdb"), k.t.Context()
	require.NoError(k.t, errorOf(k.store.SaveFile(ctx, path, inred.SaveOptions{})))
	loaded := must(inred.New(inred.Options{}))
	defer loaded.Close()
	require.NoError(k.t, errorOf(loaded.LoadFile(ctx, path, inred.LoadOptions{})))
	require.NoError(k.t, errors.Join(invariantsOf(loaded), checkAccounts(loaded)))
	for _, key := range must(loaded.Keys("*")) {
		name, number, _ := strings.Cut(key, ":")
		require.NotEqual(k.t, "aside", name, "the save caught a transaction midway")
		f := slices.IndexFunc(families, func(f family) bool { return f.name == name })
		if f < 0 {
			continue
		}
		v, err := families[f].read(loaded, key)
		if want := int(k.saved[f][must(strconv.Atoi(number))]); err == nil && v < want {
			err = fmt.Errorf("saved at version %d, after %d", v, want)
		}
		require.NoError(k.t, about(key, unlessMissing(err)))
	}
}

// measure stops the writers, and checks the invariants and the heap.
func (k *soak) measure() {
	k.traffic.Lock()
	defer k.traffic.Unlock()
	require.True(k.t, await(func() bool { return k.owed.Load() == 0 }), "a job was lost, or served twice")
	if k.log != nil {
		require.NoError(k.t, k.log.Sync())
		require.True(k.t, await(func() bool { return !k.log.Status().Rewriting }))
		require.NoError(k.t, k.log.Status().Err)
	}
	require.NoError(k.t, invariantsOf(k.store))
	heap, stats := markedHeap()-k.emptyHeap, k.store.Stats()
	k.peakHeap = max(k.peakHeap, heap)
	if *long > 0 {
		k.t.Logf("round %d: %d steps, %d keys, %d KiB counted, %d KiB live", k.rounds, k.steps.Load(), stats.Keys, stats.Bytes>>10, heap>>10)
	}
	// The log's buffers and the queue of events are outside the bound.
	const buffers = 5 << 20
	require.LessOrEqual(k.t, stats.Bytes, k.bound)
	require.LessOrEqual(k.t, heap, k.bound+k.bound/50+buffers)
}

// drain waits for brief TTLs to pass, and for every reader to have had its due.
func (k *soak) drain() {
	time.Sleep(briefTTL + 10*time.Millisecond)
	require.True(k.t, await(func() bool { return k.owed.Load() == 0 }), "a job was lost, or served twice")
	require.True(k.t, await(func() bool { return k.heard.Load() == k.sent.Load() }), "a message was lost")
	var gone int64
	told := await(func() bool {
		st := k.store.Stats()
		gone = st.Evicted + st.Expired
		return (k.log == nil || k.events.Load() == gone) && k.removals.Load() == gone
	})
	require.True(k.t, told, "%d keys went, with %d events and %d removals", gone, k.events.Load(), k.removals.Load())
}

// reopen sets no bound, because the same keys can take more room in fresh tables.
func (k *soak) reopen(want map[string]string) {
	reopened, err := aof.Open(filepath.Join(k.dir, "log"), aof.Options{})
	require.NoError(k.t, err)
	defer reopened.Close()
	require.Zero(k.t, reopened.Status().Torn)
	require.NoError(k.t, invariantsOf(reopened.Store))
	got := storetest.Logged(reopened.Store)
	for key := range got {
		require.Equal(k.t, want[key], got[key], key)
	}
	require.Equal(k.t, len(want), len(got))
}
