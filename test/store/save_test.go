package store_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/format/rdb"
)

func saved(t testing.TB, s *inred.Store) []byte {
	t.Helper()
	var file bytes.Buffer
	p, err := s.Save(&file)
	require.NoError(t, err)
	require.EqualValues(t, file.Len(), p.Bytes)
	return file.Bytes()
}

func loaded(t testing.TB, file []byte, opts inred.Options) *inred.Store {
	t.Helper()
	s := newStore(t, opts)
	p, err := s.Load(bytes.NewReader(file))
	require.NoError(t, err)
	require.Equal(t, s.Stats().Keys, p.Keys)
	require.NoError(t, invariantsOf(s))
	return s
}

// fileOf returns a file in which each key holds its own name.
func fileOf(t testing.TB, claimed int, deadline int64, keys ...string) []byte {
	var file bytes.Buffer
	w := rdb.NewWriter(&file, rdb.Header{Keys: claimed})
	for _, key := range keys {
		require.NoError(t, w.Write(&rdb.Record{Key: key, Value: rdb.Value{Data: key}, Deadline: deadline}))
	}
	require.NoError(t, w.Close())
	return file.Bytes()
}

// A watchedWriter calls a function before each write.
type watchedWriter struct {
	bytes.Buffer
	before func() error
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	if err := w.before(); err != nil {
		return 0, err
	}
	return w.Buffer.Write(p)
}

// addBallast makes a save take many writes.
func addBallast(s *inred.Store, n int) {
	for _, key := range series("ballast", n) {
		must(0, s.Set(key, strings.Repeat("b", 1000)))
	}
}

// The writer changes the store between the save's writes, so some changes come
// before the cursor and some after. That it can shows that no lock is held.
func TestSaveIsOneInstant(t *testing.T) {
	for seed := range work(6) {
		clock := new(manualClock)
		opts := inred.Options{MaxMemory: 4 << 20, Now: clock.now}
		s, r := newStore(t, opts), seeded(seed)
		addSamples(s)
		stir(s, r, 200)
		addBallast(s, 600)
		for i := range 200 {
			must(s.Copy(pick(r, sampleKeys...), numbered("copy", i), true))
		}
		want, writes := contents(s), 0
		w := &watchedWriter{before: func() error {
			for range 40 {
				// Each copy takes a turn at being the one that commands aim at.
				key := numbered("copy", r.IntN(200))
				if kind, err := s.Type(key); err == nil {
					sample := sampleOfType[kind]
					_, _ = s.IncrBy(key, 1)
					_ = s.Rename(key, sample)
					stir(s, r, 5)
					_ = s.Rename(sample, numbered("copy", r.IntN(200)))
				}
			}
			if writes++; seed%3 == 0 && writes == 3 {
				addSamples(s) // which flushes
				clock.advance(2 * time.Hour)
			}
			return nil
		}}
		must(s.Save(w))
		require.Greater(t, writes, 4)
		require.NotEqual(t, want, contents(s))
		opts.Now = new(manualClock).now
		require.Equal(t, want, contents(loaded(t, w.Bytes(), opts)), "seed %d", seed)
	}
}

var sampleOfType = map[inred.Type]string{
	inred.TypeTopK: "topk", inred.TypeCountMin: "cms",
	inred.TypeString: "raw", inred.TypeList: "list", inred.TypeSet: "set", inred.TypeSortedSet: "zset",
	inred.TypeHash: "hash", inred.TypeStream: "stream", inred.TypeBloom: "bloom",
	inred.TypeTDigest: "tdigest", inred.TypeCuckoo: "cuckoo",
}

// Each round adds one to a value of every type in one step, and moves a key.
func TestSaveBesideWriters(t *testing.T) {
	s := newStore(t, inred.Options{})
	setAll(t, s, series("k", 500), 0)
	must(0, s.Set("at0", ""))
	stop := meanwhile(func(round int) {
		if round > 100 {
			time.Sleep(time.Microsecond) // or the store outgrows the test
		}
		must(0, s.AtomicAll(func(tx *inred.Tx) error {
			n := strconv.Itoa(round)
			must(tx.Incr("counter"))
			must(tx.Append("raw", "x"))
			must(tx.RPush("list", n))
			must(tx.SAdd("set", "m"+n))
			must(tx.ZAdd("zset", inred.Z{Member: n}))
			must(tx.HSetEx("hash", 0, inred.Expiry{TTL: time.Hour}, n, n))
			must(tx.XAdd("stream", "f", n))
			must(tx.Del(numbered("k", round)))
			return tx.Rename("at"+n, numbered("at", round+1))
		}))
	})
	defer stop()
	for last, pictures := 0, 0; pictures < work(10); {
		c := loaded(t, saved(t, s), inred.Options{})
		n := int(must(c.IncrBy("counter", 0)))
		require.Equal(t, []int{n, n, n, n, n, n, 1, max(500-n, 0)}, []int{
			must(c.StrLen("raw")), must(c.LLen("list")), must(c.SCard("set")), must(c.ZCard("zset")), must(c.HLen("hash")),
			must(c.XLen("stream")), must(c.Exists(numbered("at", n))), len(must(c.Keys("k*"))),
		})
		require.Len(t, must(c.Keys("at*")), 1)
		if n > last {
			last, pictures = n, pictures+1
		}
	}
}

func TestSaveFailsPastItsBudget(t *testing.T) {
	for name, change := range map[string]func(*inred.Store){
		"overwrite": func(s *inred.Store) { setAll(t, s, series("ballast", 1000), 0) },
		"flush":     func(s *inred.Store) { must(0, s.FlushAll()) },
		"new keys":  func(s *inred.Store) { setAll(t, s, series("new", 5000), 0) },
	} {
		s := newStore(t, inred.Options{})
		save := func(budget int64) error {
			must(0, s.FlushAll())
			addBallast(s, 1000)
			w := new(watchedWriter)
			w.before = func() error {
				if w.Len() == 0 {
					change(s)
				}
				return nil
			}
			_, err := s.SaveContext(t.Context(), w, inred.SaveOptions{Budget: budget})
			return err
		}
		require.ErrorIs(t, save(100<<10), inred.ErrSaveBudget, name)
		require.NoError(t, save(2<<20), name)
		require.ErrorIs(t, save(-1), inred.ErrInvalid)
	}
}

func TestDefaultBudgetCoversAllOldValues(t *testing.T) {
	s, broken := newStore(t, inred.Options{}), errors.New("far enough")
	value := strings.Repeat("v", 1<<20)
	must(0, s.Set("v", value))
	for _, key := range series("v", 100) {
		must(s.Copy("v", key, false)) // which counts in full, and shares its bytes
	}
	writes := 0
	_, err := s.Save(&watchedWriter{before: func() error {
		if writes++; writes == 20 {
			return broken
		}
		return s.FlushAll()
	}})
	require.ErrorIs(t, err, broken)
}

func TestSaveEndsEarly(t *testing.T) {
	s := newStore(t, inred.Options{})
	addBallast(s, 500)
	broken := errors.New("broken")
	_, err := s.Save(&watchedWriter{before: func() error { return broken }})
	require.ErrorIs(t, err, broken)

	ctx, cancel := context.WithCancel(t.Context())
	p, err := s.SaveContext(ctx, &watchedWriter{before: func() error { cancel(); return nil }}, inred.SaveOptions{})
	require.ErrorIs(t, err, context.Canceled)
	assert.Less(t, p.Keys, int64(250))

	require.Panics(t, func() { _, _ = s.Save(&watchedWriter{before: func() error { panic("writer") }}) })

	_, err = s.Save(&watchedWriter{before: func() error {
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		var err error
		together(1, func(int) { _, err = s.SaveContext(ctx, io.Discard, inred.SaveOptions{}) })
		assert.ErrorIs(t, err, context.DeadlineExceeded, "a second save waits")
		return s.Close()
	}})
	require.ErrorIs(t, err, inred.ErrClosed)
}

func TestSaveFileReplacesWholeOrNotAtAll(t *testing.T) {
	s, dir := newStore(t, inred.Options{}), t.TempDir()
	path := filepath.Join(dir, "dump.rdb")
	must(0, s.Set("k", "old"))
	must(s.SaveFile(t.Context(), path, inred.SaveOptions{}))
	must(0, s.Set("k", "new"))
	ctx, cancel := context.WithCancel(t.Context())
	_, err := s.SaveFile(ctx, path, inred.SaveOptions{Progress: func(inred.Progress) { cancel() }})
	require.ErrorIs(t, err, context.Canceled)
	assert.Len(t, must(os.ReadDir(dir)), 1)

	c := newStore(t, inred.Options{})
	_, err = c.LoadFile(t.Context(), path+"x", inred.LoadOptions{})
	require.ErrorIs(t, err, os.ErrNotExist)
	must(c.LoadFile(t.Context(), path, inred.LoadOptions{}))
	assert.Equal(t, "old", must(c.Get("k")))
}

func TestSaveAndLoadReportProgress(t *testing.T) {
	const keys = 40_000
	var reports []inred.Progress
	record := func(p inred.Progress) { reports = append(reports, p) }
	check := func(last inred.Progress, err error) {
		require.NoError(t, err)
		require.Len(t, reports, 3)
		assert.Less(t, reports[0].Keys, reports[1].Keys)
		assert.Less(t, reports[0].Bytes, reports[1].Bytes)
		assert.Equal(t, last, reports[2])
		assert.Equal(t, inred.Progress{Keys: keys, Total: keys, Bytes: last.Bytes}, last)
		reports = nil
	}
	s, file := newStore(t, inred.Options{}), fileOf(t, keys, 0, series("k", keys)...)
	ctx, cancel := context.WithCancel(t.Context())
	p, err := s.LoadContext(ctx, bytes.NewReader(file), inred.LoadOptions{Progress: func(inred.Progress) { cancel() }})
	require.ErrorIs(t, err, context.Canceled)
	assert.Less(t, p.Keys, int64(keys))
	assert.Zero(t, s.Stats())

	check(s.LoadContext(t.Context(), bytes.NewReader(file), inred.LoadOptions{Progress: record}))
	check(s.SaveContext(t.Context(), io.Discard, inred.SaveOptions{Progress: record}))
}

func TestLoadNeverCountsExpiredKeys(t *testing.T) {
	var clock manualClock
	s := newStore(t, inred.Options{Now: clock.now})
	for _, key := range series("hash", 20_000) {
		must(s.HSet(key, "field", "value"))
		must(s.Expire(key, time.Second))
	}
	file := saved(t, s)
	clock.advance(time.Hour)
	var most int64
	opts := inred.LoadOptions{Progress: func(p inred.Progress) { most = max(most, p.Keys) }}
	must(newStore(t, inred.Options{Now: clock.now}).LoadContext(t.Context(), bytes.NewReader(file), opts))
	assert.Zero(t, most)
}

func TestDeadFieldsAreNeitherSavedNorLoaded(t *testing.T) {
	clock := new(manualClock)
	s := newStore(t, inred.Options{Now: clock.now})
	must(s.HSetEx("gone", 0, inred.Expiry{TTL: time.Second}, series("f", 600)...))
	must(s.HSetEx("partly", 0, inred.Expiry{TTL: time.Second}, "dead", "1"))
	must(s.HSet("partly", "live", "1"))
	must(0, s.SetEx("string", "", time.Second))
	early := saved(t, s)
	assert.Equal(t, "REDIS0012", string(early[:9]))
	clock.advance(time.Second)
	assert.Len(t, contents(loaded(t, early, inred.Options{Now: clock.now})), 3, "in their last millisecond")

	clock.advance(time.Millisecond)
	for _, file := range [][]byte{saved(t, s), early, saved(t, loaded(t, early, inred.Options{Now: clock.now}))} {
		c := loaded(t, file, inred.Options{Now: clock.now})
		assert.EqualValues(t, 1, c.Stats().Keys)
		assert.Equal(t, map[string]string{"live": "1"}, must(c.HGetAll("partly")))
		assert.True(t, bytes.Equal(file, early) || string(file[:9]) == "REDIS0010")
	}
}

func TestFailedLoadChangesNothing(t *testing.T) {
	events := 0
	s := newStore(t, inred.Options{OnRemove: func(inred.Removal) { events++ }})
	source := newStore(t, inred.Options{})
	addSamples(source)
	file := saved(t, source)
	for n := 0; n < len(file); n += 7 {
		_, err := s.Load(bytes.NewReader(file[:n]))
		require.ErrorIs(t, err, inred.ErrCorrupt, n)
		damaged := bytes.Clone(file)
		damaged[n] ^= 0x10
		_, err = s.Load(bytes.NewReader(damaged))
		require.Error(t, err, n)
	}
	_, err := s.Load(bytes.NewReader(fileOf(t, 3, 0, "a", "twice", "twice")))
	require.ErrorIs(t, err, inred.ErrCorrupt)
	assert.ErrorContains(t, err, `"twice"`)
	_, err = s.Load(io.MultiReader(bytes.NewReader(file[:50]), iotest.ErrReader(os.ErrPermission)))
	require.ErrorIs(t, err, os.ErrPermission)
	assert.Zero(t, s.Stats())
	assert.Zero(t, events)

	// A key that comes during the load is kept, as is one that was there.
	for range 2 {
		_, err = s.LoadContext(t.Context(), bytes.NewReader(file), inred.LoadOptions{
			Progress: func(inred.Progress) { must(0, s.Set("mine", "1")) },
		})
		require.ErrorIs(t, err, inred.ErrNotEmpty)
		assert.Equal(t, []string{"mine"}, must(s.Keys("*")))
	}
}

func TestLoadRespectsTheBound(t *testing.T) {
	file := fileOf(t, 2010, 0, append(series("pin", 10), series("k", 2000)...)...)
	for _, policy := range allPolicies {
		for _, opts := range []inred.Options{{MaxKeys: 500}, {MaxMemory: 32 << 10}} {
			opts.Policy, opts.Pinned = policy, []string{"pin"}
			s := newStore(t, opts)
			_, err := s.Load(bytes.NewReader(file))
			require.ErrorIs(t, err, inred.ErrOutOfMemory)
			require.Zero(t, s.Stats())

			p, err := s.LoadContext(t.Context(), bytes.NewReader(file), inred.LoadOptions{Evict: true})
			if name := policy.String(); name == "noeviction" || strings.HasPrefix(name, "volatile") {
				require.ErrorIs(t, err, inred.ErrOutOfMemory)
				continue
			}
			require.NoError(t, err)
			st, about := s.Stats(), fmt.Sprint(opts)
			assert.Equal(t, []int64{st.Keys, 2010 - st.Keys}, []int64{p.Keys, st.Evicted}, about)
			assert.True(t, st.Keys == 500 || (st.Bytes <= opts.MaxMemory && st.Keys > 400), "%s: %+v", about, st)
			assert.Equal(t, 10, must(s.Exists(series("pin", 10)...)), about)
		}
	}
}

func TestLoadLeavesOutOnlyTheValueThatCanNeverFit(t *testing.T) {
	s := newStore(t, inred.Options{MaxMemory: 8 << 10})
	file := fileOf(t, 3, 0, "a", "b", strings.Repeat("x", 8<<10))
	must(s.LoadContext(t.Context(), bytes.NewReader(file), inred.LoadOptions{Evict: true}))
	assert.Equal(t, []string{"a", "b"}, sorted(must(s.Keys("*"))))
}

func TestLoadKeepsNoRoomForKeysThatAreNotThere(t *testing.T) {
	keys := series("k", 5000)
	honest := loaded(t, fileOf(t, 0, 0, keys...), inred.Options{}).Stats().Bytes
	for _, bound := range []int64{0, honest * 11 / 10} {
		s := loaded(t, fileOf(t, 1<<30, 0, keys...), inred.Options{MaxMemory: bound})
		assert.InEpsilon(t, honest, s.Stats().Bytes, 0.1)
	}
	assert.Zero(t, loaded(t, fileOf(t, 5000, 1, keys...), inred.Options{}).Stats())
}

func TestLoadedKeysExpireAndServeWaiters(t *testing.T) {
	source := newStore(t, inred.Options{})
	must(source.RPush("jobs", "first"))
	must(0, source.SetEx("brief", "", time.Second))
	clock, removed := new(manualClock), make(chan string, 2)
	clock.advance(time.Until(clock.now()) * -1)
	s := newStore(t, inred.Options{Now: clock.now, OnRemove: func(r inred.Removal) { removed <- r.Key }})
	watch := must(s.Watch("brief"))
	together(2, func(i int) {
		if i == 0 {
			_, value, err := s.BLPop(t.Context(), "jobs")
			assert.Equal(t, "first", value, err)
		} else {
			time.Sleep(time.Millisecond)
			must(s.Load(bytes.NewReader(saved(t, source))))
		}
	})
	assert.ErrorIs(t, watch.Atomic(nil, func(*inred.Tx) error { return nil }), inred.ErrChanged)
	clock.advance(time.Minute)
	assert.ElementsMatch(t, []string{"jobs", "brief"}, []string{<-removed, <-removed})
}

func TestFilesOfEarlierReleasesLoad(t *testing.T) {
	for name, version := range map[string]string{"testdata/store-10.rdb": "REDIS0010", "testdata/store-12.rdb": "REDIS0012"} {
		opts := inred.Options{Now: new(manualClock).now}
		want := newStore(t, opts)
		addFixture(want, version == "REDIS0012")
		file := must(os.ReadFile(name))
		assert.Equal(t, version, string(file[:9]))
		assert.Equal(t, exactly(want), exactly(loaded(t, file, opts)), name)
	}
}

func FuzzLoad(f *testing.F) {
	for _, name := range must(filepath.Glob("testdata/*.rdb")) {
		f.Add(must(os.ReadFile(name)))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if len(file) > 8 {
			file = append(file[:len(file)-8:len(file)-8], make([]byte, 8)...) // no checksum
		}
		opts := inred.Options{MaxMemory: 1 << 20, Now: new(manualClock).now}
		s := newStore(t, opts)
		var err error
		spent := bytesAllocatedBy(func() { _, err = s.Load(bytes.NewReader(file)) })
		require.Less(t, spent, 16<<20+1000*uint64(len(file)))
		if opts.MaxMemory = 0; err != nil {
			require.Zero(t, s.Stats())
		} else {
			require.Equal(t, contents(s), contents(loaded(t, saved(t, s), opts)))
		}
	})
}

func TestAFullCacheLoadsUnderItsOwnBound(t *testing.T) {
	for _, policy := range []inred.Policy{inred.Adaptive, inred.AllKeysLRU, inred.NoEviction} {
		for bound := int64(256 << 10); bound < 3<<20; bound = bound * 3 / 2 {
			opts := inred.Options{MaxMemory: bound, Policy: policy}
			s := newStore(t, opts)
			for i := range int(bound / 40) {
				_ = s.Set(numbered("key", i), "a value of some length") // NoEviction refuses the last
			}
			require.InEpsilon(t, s.Stats().Keys, loaded(t, saved(t, s), opts).Stats().Keys, max(0.04, min(0.14, 72e3/float64(bound))), opts)
		}
	}
}

func TestASaveInsideASaveIsADeadlock(t *testing.T) {
	s := newStore(t, inred.Options{})
	var inner error
	must(s.SaveContext(t.Context(), io.Discard, inred.SaveOptions{Progress: func(inred.Progress) { _, inner = s.Save(io.Discard) }}))
	require.ErrorIs(t, inner, inred.ErrDeadlock)
	must(s.Save(io.Discard))
}
