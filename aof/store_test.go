package aof

import (
	"context"
	"flag"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/cache"
)

func TestCloseSyncsUnderEveryPolicy(t *testing.T) {
	for _, policy := range policies {
		disk, dir := new(testDisk), filepath.Join(t.TempDir(), "new", "log")
		s := openOn(t, disk, dir, Options{Sync: policy})
		must(advance(s, "n"))
		require.NoError(t, s.Close())
		require.NoError(t, s.Close())
		assert.ErrorIs(t, s.Set("k", "v"), inred.ErrClosed)
		assert.ErrorIs(t, s.Sync(), inred.ErrClosed)
		assert.ErrorIs(t, s.Rewrite(t.Context()), inred.ErrClosed)
		disk.losePower()
		assert.EqualValues(t, 1, reached(t, mustOpen(t, dir, Options{}), "n"), policy)
	}
}

func TestWhenEachPolicySyncs(t *testing.T) {
	for policy, want := range map[SyncPolicy][]int{SyncAlways: {1, 1, 2, 2}, SyncEverySecond: {0, 1, 2, 2}, SyncNever: {0, 0, 1, 1}} {
		synctest.Test(t, func(t *testing.T) {
			disk := new(testDisk)
			s := openOn(t, disk, t.TempDir(), Options{Sync: policy})
			must(0, s.Set("k", "1"))
			synctest.Wait()
			assert.Equal(t, 1, disk.count("write"))
			syncs := []int{disk.count("sync")}
			time.Sleep(1001 * time.Millisecond)
			syncs = append(syncs, disk.count("sync"))
			must(0, s.Set("k", "2"))
			require.NoError(t, s.Sync())
			syncs = append(syncs, disk.count("sync"))
			time.Sleep(time.Minute)
			assert.Equal(t, want, append(syncs, disk.count("sync")), policy)
		})
	}
}

func TestWritesThatWaitShareASync(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		disk, release := new(testDisk), make(chan struct{})
		s := openOn(t, disk, t.TempDir(), Options{Sync: SyncAlways})
		disk.before(func(string) error { <-release; return nil })
		done := make(chan int, 20)
		for i := range cap(done) {
			// The second of each pair changes nothing, and still has to wait.
			go func() { done <- must(s.SAdd("set", strconv.Itoa(i/2))) }()
			synctest.Wait()
		}
		assert.Empty(t, done)
		assert.Equal(t, 10, must(s.SCard("set")), "reads do not wait")
		close(release)
		synctest.Wait()
		assert.Len(t, done, cap(done))
		assert.Equal(t, 2, disk.count("sync"))
	})
}

func TestWritersWaitForASlowDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		disk, release := new(testDisk), make(chan struct{})
		s := openOn(t, disk, t.TempDir(), Options{Sync: SyncNever})
		disk.before(func(string) error { <-release; return nil })
		var writer sync.WaitGroup
		writer.Go(func() {
			for value := strings.Repeat("v", testRingBytes/4); must(s.Incr("n")) < 20; {
				must(0, s.Set("k", value))
			}
		})
		synctest.Wait()
		assert.Equal(t, "4", must(s.Get("n")))
		close(release)
		writer.Wait()
	})
}

func TestOneStoreToADirectory(t *testing.T) {
	dir := t.TempDir()
	old := mustOpen(t, dir, Options{})
	_, err := Open(dir, Options{})
	require.ErrorIs(t, err, ErrLocked)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err = OpenContext(ctx, dir, Options{})
	require.ErrorIs(t, err, ErrLocked)
	require.ErrorIs(t, err, context.DeadlineExceeded)

	time.AfterFunc(10*time.Millisecond, func() {
		must(0, old.Set("last", "words"))
		must(0, old.Store.Close()) //nolint:staticcheck // the inner store closes the log too
	})
	next := must(OpenContext(t.Context(), dir, Options{}))
	defer next.Close()
	assert.Equal(t, "words", must(next.Get("last")))
}

func TestReplayReportsProgressAndStops(t *testing.T) {
	dir := t.TempDir()
	s := openOn(t, new(testDisk), dir, Options{})
	for range 2500 {
		must(0, s.Set("k", strings.Repeat("v", 2000)))
	}
	require.NoError(t, s.Close())
	ctx, cancel := context.WithCancel(t.Context())
	must(0, os.WriteFile(filepath.Join(dir, firstIncr), []byte(files(dir)[firstIncr]+strings.Repeat(request("DEL", "x"), 2000)), 0o600))
	_, err := OpenContext(ctx, dir, Options{Progress: func(_, _ int64) { cancel() }})
	require.ErrorIs(t, err, context.Canceled)

	var reports [][2]int64
	s = openOn(t, new(testDisk), dir, Options{Progress: func(done, total int64) { reports = append(reports, [2]int64{done, total}) }})
	size := s.Status().CommandBytes
	require.Len(t, reports, 2)
	assert.Equal(t, [2]int64{size, size}, reports[1])
}

func TestEvictionNeedsANamedPolicy(t *testing.T) {
	s := mustOpen(t, t.TempDir(), Options{})
	require.NoError(t, s.MSet("a", "1", "b", "2", "c", "3"))
	require.NoError(t, s.SetMaxKeys(2))
	require.ErrorIs(t, s.Set("d", "4"), inred.ErrOutOfMemory)
	s.opts.Store = inred.Options{MaxKeys: 1}
	s = reopen(t, s)
	assert.Equal(t, 3, must(s.DBSize()))
	require.ErrorIs(t, s.Set("d", "4"), inred.ErrOutOfMemory)

	s.opts.Store = inred.Options{MaxKeys: 2, Policy: inred.Adaptive}
	s = reopen(t, s)
	require.NoError(t, s.Set("d", "4"))
	kept := must(s.Keys("*"))
	assert.Len(t, kept, 2)
	s.opts.Store = inred.Options{}
	assert.ElementsMatch(t, kept, must(reopen(t, s).Keys("*")), "evicted keys stay away")
}

func TestTimePassesWhileClosed(t *testing.T) {
	for _, rewrite := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			var removed []string
			s := openOn(t, new(testDisk), t.TempDir(), Options{Store: inred.Options{OnRemove: func(r inred.Removal) { removed = append(removed, r.Key) }}})
			for _, key := range []string{"dies", "renewed", "reborn"} {
				must(0, s.SetEx(key, "5", time.Minute))
			}
			must(s.HSetEx("hash", 0, inred.Expiry{TTL: time.Minute}, "renewed", "5", "dies", "5"))
			must(s.Expire("reborn", time.Second))
			if rewrite {
				require.NoError(t, s.Rewrite(t.Context()))
			}
			time.Sleep(2 * time.Second)
			must(s.Incr("dies"))
			must(s.Incr("reborn"))
			must(s.Expire("renewed", time.Hour))
			must(s.HPersist("hash", "renewed"))
			require.NoError(t, s.Close())

			time.Sleep(10 * time.Minute)
			removed = nil
			s = mustOpen(t, s.dir.root, Options{Store: inred.Options{OnRemove: s.opts.Store.OnRemove}})
			synctest.Wait()
			assert.ElementsMatch(t, []string{"renewed", "reborn", "hash"}, must(s.Keys("*")))
			assert.Equal(t, "1", must(s.Get("reborn")))
			assert.InDelta(t, 50*time.Minute, must(s.TTL("renewed")), float64(time.Second))
			assert.Equal(t, []string{"renewed"}, must(s.HKeys("hash")))
			assert.Equal(t, []string{"dies"}, removed, "and none of the past")
		})
	}
}

func TestLoadsAndServedWaitersAreLogged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := mustOpen(t, t.TempDir(), Options{})
		must(s.LoadFile(t.Context(), "../test/store/testdata/store-12.rdb", inred.LoadOptions{}))
		go func() { must(s.BLMove(t.Context(), "jobs", "taken", inred.Left, inred.Left)) }()
		synctest.Wait()
		must(s.RPush("jobs", "1", "2"))
		keys := must(s.Keys("*"))
		s = reopen(t, s)
		assert.ElementsMatch(t, keys, must(s.Keys("*")))
		assert.Equal(t, []string{"2"}, must(s.LRange("jobs", 0, -1)))
		assert.Positive(t, must(s.TTL("bloom")))
	})
}

func TestGoValuesWithoutACodecVanish(t *testing.T) {
	s := mustOpen(t, t.TempDir(), Options{})
	c := must(cache.New(s.Store, cache.Options[int]{Namespace: "c"}))
	require.NoError(t, s.MSet("c:k", "old", "copied", "old", "renamed", "old", "other", "kept"))
	must(0, c.Set("k", 1))
	must(s.Copy("c:k", "copied", true))
	require.NoError(t, s.Rename("c:k", "renamed"))
	assert.Equal(t, []string{"other"}, must(reopen(t, s).Keys("*")))
}

func TestRewriteBesideWriters(t *testing.T) {
	for _, policy := range policies {
		dir, disk := t.TempDir(), new(testDisk)
		s := openOn(t, disk, dir, Options{Sync: policy, RewriteMinBytes: 2000})
		var writers sync.WaitGroup
		counts := make([]int64, 3)
		for i := range counts {
			writers.Go(func() {
				for s.Status().Rewrites < 4 {
					if counts[i] = must(advance(s, strconv.Itoa(i))); counts[i]%20 == 0 {
						must(0, s.Sync())
					}
				}
			})
		}
		require.NoError(t, s.Rewrite(t.Context()))
		must(s.Save(io.Discard))
		writers.Wait()
		require.NoError(t, s.Close())
		disk.losePower()
		s = openOn(t, disk, dir, Options{})
		for i, n := range counts {
			assert.Equal(t, n, reached(t, s, strconv.Itoa(i)))
		}
		require.NoError(t, s.Rewrite(t.Context()))
		seq := s.dir.manifest.base.seq
		assert.Equal(t, []string{basePart(seq).name, incrPart(seq).name, manifestName}, slices.Sorted(maps.Keys(files(dir))))
		assert.Equal(t, Status{SnapshotBytes: int64(len(files(dir)[basePart(seq).name])), Rewrites: 1}, s.Status())
	}
}

func TestWhenRewritesStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		disk := new(testDisk)
		s := openOn(t, disk, t.TempDir(), Options{RewriteMinBytes: 1000, RewritePercent: 200})
		rewritesAfter := func(bytes int, pause time.Duration) int64 {
			must(s.Append("k", strings.Repeat("v", bytes)))
			time.Sleep(pause)
			return s.Status().Rewrites
		}
		assert.EqualValues(t, 0, rewritesAfter(800, time.Second))
		assert.EqualValues(t, 1, rewritesAfter(200, time.Second))
		assert.EqualValues(t, 1, rewritesAfter(1800, time.Second))
		disk.failing("rename")
		assert.EqualValues(t, 1, rewritesAfter(300, time.Minute))
		assert.Equal(t, 1+3+6, disk.count("rename"), "retries slow down")
		disk.before(nil)
		assert.EqualValues(t, 2, rewritesAfter(1, time.Minute))

		require.NoError(t, s.Close())
		s = mustOpen(t, s.dir.root, Options{RewriteMinBytes: 1, RewritePercent: -1})
		assert.EqualValues(t, 0, rewritesAfter(1<<16, time.Minute))
	})
}

func TestRewriteCanBeStopped(t *testing.T) {
	disk := new(testDisk)
	s := openOn(t, disk, t.TempDir(), Options{})
	must(advance(s, "n"))
	ctx, cancel := context.WithCancel(t.Context())
	disk.before(func(string) error { cancel(); return nil })
	require.ErrorIs(t, s.Rewrite(ctx), context.Canceled)
	must(advance(s, "n"))

	closed, once := make(chan error), new(sync.Once)
	disk.before(func(step string) error {
		if step == "fill" {
			once.Do(func() { go func() { closed <- s.Close() }() })
			<-s.life.Done()
		}
		return nil
	})
	require.ErrorIs(t, s.Rewrite(t.Context()), inred.ErrClosed)
	require.NoError(t, <-closed)
	assert.EqualValues(t, 2, reached(t, reopen(t, s), "n"))
}

func TestOptions(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "log")
	for _, opts := range []Options{{Sync: 3}, {RewriteBudget: -1}, {Store: inred.Options{MaxKeys: -1}}} {
		_, err := Open(dir, opts)
		require.ErrorIs(t, err, inred.ErrInvalid)
	}
	assert.NoDirExists(t, dir)

	var policy SyncPolicy
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.TextVar(&policy, "fsync", SyncEverySecond, "")
	for text, want := range map[string]SyncPolicy{"always": SyncAlways, "everysec": SyncEverySecond, "no": SyncNever} {
		require.NoError(t, flags.Set("fsync", text))
		assert.Equal(t, want, policy)
		assert.Equal(t, text, policy.String())
	}
	require.ErrorIs(t, flags.Set("fsync", "often"), inred.ErrInvalid)
}

// A process may exit as soon as any one Close has returned.
func TestEveryCloseWaitsForTheSync(t *testing.T) {
	disk := new(testDisk)
	s := openOn(t, disk, t.TempDir(), Options{Sync: SyncNever})
	require.NoError(t, s.Set("k", "v"))
	var synced atomic.Bool
	disk.before(func(step string) error {
		if step == "sync" {
			time.Sleep(20 * time.Millisecond)
			synced.Store(true)
		}
		return nil
	})
	var closers sync.WaitGroup
	for range 2 {
		closers.Go(func() {
			assert.NoError(t, s.Close())
			assert.True(t, synced.Load())
		})
	}
	closers.Wait()
}

func TestARewriteInsideASaveIsADeadlock(t *testing.T) {
	s := mustOpen(t, t.TempDir(), Options{})
	var inner error
	must(s.SaveContext(t.Context(), io.Discard, inred.SaveOptions{Progress: func(inred.Progress) { inner = s.Rewrite(t.Context()) }}))
	require.ErrorIs(t, inner, inred.ErrDeadlock)
	require.NoError(t, s.Rewrite(t.Context()))
}
