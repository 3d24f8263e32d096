package inspect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/aof"
	"github.com/inred-go/inred/cache"
	"github.com/inred-go/inred/internal/observe"
	"github.com/inred-go/inred/resp"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newStore(t testing.TB, opts inred.Options) *inred.Store {
	s := must(inred.New(opts))
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

func fill(s *inred.Store, prefix string, n int, ttl time.Duration) {
	for i := range n {
		key := prefix + strconv.Itoa(i)
		if ttl == 0 {
			must(0, s.Set(key, "a value"))
		} else {
			must(0, s.SetEx(key, "a value", ttl))
		}
	}
}

func use(s *inred.Store, key string) { _, _ = s.Get(key) } // a miss is a use too

func keysOf(groups []Group) map[Name]int64 {
	keys := map[Name]int64{}
	for _, g := range groups {
		keys[g.Name] = g.Keys
	}
	return keys
}

func TestContentsAreExactOnASmallStore(t *testing.T) {
	s := newStore(t, inred.Options{})
	in := New(s, Options{})
	fill(s, "user:name:", 300, 0)
	fill(s, "user:mail:", 200, 30*time.Minute)
	fill(s, "img/", 50, 30*time.Second)
	fill(s, "job", 20, 100*24*time.Hour)
	must(s.RPush("queue", strings.Repeat("x", 50_000)))
	must(s.HSet("user:ada", "born", "1815"))

	c := must(in.Report(t.Context())).Contents
	assert.False(t, c.Sampled)
	assert.Equal(t, map[Name]int64{"user:": 501, "img/": 50, "job": 20, "": 1}, keysOf(c.Prefixes))
	assert.Equal(t, map[Name]int64{"string": 570, "list": 1, "hash": 1}, keysOf(c.Types))
	assert.Subset(t, keysOf(c.TTLs), map[Name]int64{"under 1 min": 50, "under 1 hour": 200, "longer": 20, "no TTL": 302})
	assert.Equal(t, Name("queue"), c.Biggest[0].Name)
	assert.InEpsilon(t, must(s.MemoryUsage("queue")), c.Biggest[0].Bytes, 0.01)
	assert.IsNonIncreasing(t, sizes(c.Biggest))
	assert.Len(t, c.Biggest, listed)
	for _, groups := range [][]Group{c.Types, c.Prefixes, c.TTLs} {
		var sum Group
		for _, g := range groups {
			sum.add(g.Keys, g.Bytes)
		}
		assert.Equal(t, Group{Keys: 572, Bytes: c.Bytes}, sum)
	}

	users := must(in.Find(t.Context(), "user:*"))
	assert.Equal(t, map[Name]int64{"user:name:": 300, "user:mail:": 200, "": 1}, keysOf(users.Prefixes))
	must(s.Del("user:ada"))
	assert.EqualValues(t, 500, must(in.Find(t.Context(), "user:*")).Keys)
}

func sizes(keys []Key) (all []int64) {
	for _, k := range keys {
		all = append(all, k.Bytes)
	}
	return all
}

func TestALargeStoreIsSampledAndThenCounted(t *testing.T) {
	s := newStore(t, inred.Options{})
	in := New(s, Options{})
	in.overview.stint = 0 // one step for each request
	fill(s, "a:", 7500, 0)
	fill(s, "b:", 2499, 0)
	require.NoError(t, s.Set("b:large", strings.Repeat("x", 8<<20)))
	report := func() Contents { return must(in.Report(t.Context())).Contents }

	c, requests := report(), 1
	for ; c.Sampled; c, requests = report(), requests+1 {
		assert.EqualValues(t, 10_000, c.Total)
		assert.InDelta(t, 7500, keysOf(c.Prefixes)["a:"], 1500)
		assert.Less(t, c.Bytes, int64(9<<20), "the large key counts once")
	}
	assert.Greater(t, requests, 20)
	assert.Equal(t, map[Name]int64{"a:": 7500, "b:": 2500}, keysOf(c.Prefixes))
	assert.Equal(t, Name("b:large"), c.Biggest[0].Name)
	assert.Equal(t, c, report(), "the count stands while the next is made")

	fill(s, "c:", 5000, 0)
	assert.Contains(t, serve(in, "/").Body.String(), "Estimated from a sample")
}

func TestPrefixesAreBounded(t *testing.T) {
	s := newStore(t, inred.Options{})
	for i := range 2 * maxPrefixes {
		require.NoError(t, s.Set(fmt.Sprintf("%d:x", i), ""))
	}
	fill(s, "common:", 500, 0)
	in := New(s, Options{})
	in.overview.stint = time.Hour
	prefixes := must(in.Report(t.Context())).Contents.Prefixes
	assert.Len(t, prefixes, listed)
	assert.Subset(t, keysOf(prefixes), map[Name]int64{"common:": 500, "": 2*maxPrefixes - (listed - 2)})
}

func TestValuesShowOnlyIfAllowedAndLeaveNoTrace(t *testing.T) {
	s := newStore(t, inred.Options{CountHits: true, Policy: inred.AllKeysLFU})
	require.NoError(t, s.SetEx("string", "secret\n", time.Hour))
	must(s.HSet("hash", "field", "secret"))
	must(s.SAdd("set", "secret"))
	must(s.ZAdd("zset", inred.Z{Member: "secret", Score: 1.5}))
	must(s.RPush("list", "secret", "second"))
	id := must(s.XAdd("stream", "field", "secret"))
	coded := must(cache.New(s, cache.Options[string]{Namespace: "coded", Codec: cache.JSON[string]{}}))
	require.NoError(t, coded.Set("k", "secret"))
	hiding, showing := New(s, Options{}), New(s, Options{ShowValues: true})
	before := s.Stats()

	for name, want := range map[string]Key{
		"string":  {Type: "string", Encoding: "embstr", Len: 7, Value: []Element{{"", `secret\x0a`}}},
		"hash":    {Type: "hash", Encoding: "listpack", Len: 1, Value: []Element{{"field", "secret"}}},
		"set":     {Type: "set", Encoding: "listpack", Len: 1, Value: []Element{{"", "secret"}}},
		"zset":    {Type: "zset", Encoding: "listpack", Len: 1, Value: []Element{{"1.5", "secret"}}},
		"list":    {Type: "list", Encoding: "listpack", Len: 2, Value: []Element{{"0", "secret"}, {"1", "second"}}},
		"stream":  {Type: "stream", Encoding: "stream", Len: 1, Value: []Element{{id.String(), "field secret"}}},
		"coded:k": {Type: "govalue", Encoding: "native", Value: []Element{{"", `"secret"`}}},
	} {
		got := must(showing.Find(t.Context(), name)).Biggest[0]
		assert.Equal(t, name == "string", got.TTL > 59*time.Minute, name)
		want.Name, want.Bytes, want.TTL = Name(name), got.Bytes, got.TTL
		assert.Equal(t, want, got)
		assert.Contains(t, serve(showing, "/?match="+name).Body.String(), "secret")
		assert.Equal(t, 5, must(s.ObjectFreq(name)), name)
		for _, query := range []string{"", "match=*", "match=" + name} {
			assert.NotContains(t, serve(hiding, "/?"+query).Body.String(), "secret")
			assert.NotContains(t, serve(hiding, "/?format=json&"+query).Body.String(), "secret")
		}
	}
	assert.Equal(t, before, s.Stats())
	assert.Empty(t, must(showing.Report(t.Context())).Hot)
}

func TestAKeyWithOnePercentIsFoundInTwoSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStore(t, inred.Options{})
		in, random := New(s, Options{}), rand.New(rand.NewPCG(1, 2))
		popular := rand.NewZipf(random, 1.1, 1, 1e6)
		run := func(d time.Duration, perTick int, share float64) {
			for range d / (10 * time.Millisecond) {
				for range perTick {
					if random.Float64() < share {
						must(s.Incr("newcomer"))
					} else {
						use(s, strconv.FormatUint(popular.Uint64(), 10))
					}
				}
				time.Sleep(10 * time.Millisecond)
			}
		}
		run(30*time.Second, 50, 0)
		run(2*time.Second, 1000, 0.01)
		hot := must(in.Report(t.Context())).Hot
		assert.Equal(t, Name("0"), hot[0].Name)
		assert.Zero(t, hot[0].Writes)
		newcomer := hotKey(hot[:25], "newcomer")
		assert.InDelta(t, 0.01, newcomer.Now, 0.006)
		assert.InDelta(t, 1000, newcomer.PerSecond, 700)
		assert.InDelta(t, 1, newcomer.Writes, 0.2)

		time.Sleep(61 * time.Second)
		assert.Empty(t, must(in.Report(t.Context())).Hot)
	})
}

func hotKey(hot []HotKey, name Name) HotKey {
	for _, k := range hot {
		if k.Name == name {
			return k
		}
	}
	return HotKey{}
}

func TestBurstsAreWeighedRightly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStore(t, inred.Options{})
		in := New(s, Options{})
		long := strings.Repeat("k", 1000)
		for range 30 {
			use(s, long+"a")
			use(s, long+"b")
		}
		time.Sleep(2 * time.Second)
		for range 100_000 {
			use(s, "burst")
		}
		time.Sleep(5 * time.Second)
		use(s, "latest")
		r := must(in.Report(t.Context()))
		assert.InEpsilon(t, 100_000, r.History[len(r.History)-1].Uses, 0.2)
		require.Len(t, r.Hot, 4, "long keys stay apart")
		assert.Equal(t, Name("burst"), r.Hot[0].Name)
	})
}

func TestEvenTrafficHasNoHotKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStore(t, inred.Options{})
		in := New(s, Options{})
		for i := range 200_000 {
			use(s, strconv.Itoa(i%50_000))
			if i%1000 == 999 {
				time.Sleep(10 * time.Millisecond)
			}
		}
		assert.Empty(t, must(in.Report(t.Context())).Hot)
	})
}

func TestSlowCallsNameTheirCommandAndCaller(t *testing.T) {
	s := newStore(t, inred.Options{})
	in, lenient := New(s, Options{SlowerThan: 2 * time.Millisecond}), New(s, Options{SlowerThan: time.Minute})
	for range 2 {
		require.NoError(t, s.Atomic([]string{"account"}, func(*inred.Tx) error {
			time.Sleep(3 * time.Millisecond)
			return nil
		}))
	}
	server := must(resp.NewServer(s, resp.Options{Debug: true}))
	defer server.Close()
	conn := must(server.Dial(t.Context(), "", ""))
	must(io.WriteString(conn, "multi\r\ndebug sleep 0.003\r\nexec\r\nquit\r\n"))
	must(io.ReadAll(conn))

	calls := map[string]SlowCall{}
	for _, call := range must(in.Report(t.Context())).Slow {
		calls[call.Command] = call
		assert.GreaterOrEqual(t, call.Took, 2*time.Millisecond)
	}
	atomic := calls["Atomic"]
	assert.Equal(t, []any{Name("account"), int64(2), "inspect." + t.Name()}, []any{atomic.Key, atomic.Count, atomic.Caller})
	assert.Regexp(t, `/inspect_test.go:\d+$`, atomic.Source)
	assert.Equal(t, "a client", calls["exec"].Caller, calls)
	assert.Empty(t, must(lenient.Report(t.Context())).Slow)

	strict := New(s, Options{SlowerThan: time.Nanosecond})
	require.NoError(t, must(cache.New(s, cache.Options[int]{Namespace: "n"})).Delete("k"))
	var commands []string
	for _, call := range must(strict.Report(t.Context())).Slow {
		commands = append(commands, call.Command+" "+string(call.Key))
	}
	assert.Contains(t, commands, "cache.Delete n:k")
}

func TestPartsShowUpByThemselves(t *testing.T) {
	logged := must(aof.Open(t.TempDir(), aof.Options{Store: inred.Options{MaxMemory: 1 << 20}}))
	defer logged.Close()
	s := logged.Store
	in := New(s, Options{})
	users := must(cache.New(s, cache.Options[int]{Namespace: "user", MaxKeys: 5}))
	require.NoError(t, users.Set("ada", 1))
	must(users.Get(t.Context(), "ada"))
	require.NoError(t, errors.Join(s.Set("k", "v"), must(logged.DB(1)).Set("k", "v"), logged.Sync()))
	saved := must(s.Save(io.Discard))

	r := must(in.Report(t.Context()))
	assert.Empty(t, r.Problems)
	assert.Equal(t, []Cache{{Name: "user", Keys: 1, Bytes: users.Bytes(), MaxKeys: 5, Stats: users.Stats()}}, r.Caches)
	assert.Equal(t, &Log{Sync: "everysec", CommandBytes: logged.Status().CommandBytes, SnapshotBytes: logged.Status().SnapshotBytes}, r.Log)
	assert.Equal(t, []int64{1, saved.Bytes}, []int64{r.Saves.Succeeded, r.Saves.Bytes})
	assert.Equal(t, must(logged.DB(1)).Stats().Bytes, r.SiblingBytes)

	require.NoError(t, users.Close())
	require.ErrorIs(t, s.Set("large", strings.Repeat("v", 2<<20)), inred.ErrOutOfMemory)
	_, err := s.SaveFile(t.Context(), filepath.Join(t.TempDir(), "missing", "dump.rdb"), inred.SaveOptions{})
	r = must(in.Report(t.Context()))
	assert.Empty(t, r.Caches)
	assert.Equal(t, []string{"The last save failed: " + err.Error(), "The store is full, and refused 1 write in the last minute."}, r.Problems)
}

func TestHistoryCoversFiveMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStore(t, inred.Options{MaxKeys: 10, Policy: inred.AllKeysLRU})
		in := New(s, Options{})
		for i := range 800 {
			require.NoError(t, s.Set(strconv.Itoa(i), ""))
			time.Sleep(time.Second / 2)
		}
		r := must(in.Report(t.Context()))
		assert.InDelta(t, memory.Seconds(), r.span().Seconds(), 2)
		evictions := r.tiles()[5]
		assert.Equal(t, "790 in all", evictions.Note)
		assert.InDelta(t, 2, must(strconv.ParseFloat(evictions.Value, 64)), 0.2)
	})
}

func TestAHeldStoreStillReports(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStore(t, inred.Options{})
		in := New(s, Options{})
		fill(s, "k", 3, 0)
		release := make(chan struct{})
		go func() { assert.NoError(t, s.AtomicAll(func(*inred.Tx) error { <-release; return nil })) }()
		synctest.Wait()
		for range 2 {
			start, page := time.Now(), serve(in, "/")
			assert.Less(t, time.Since(start), time.Second)
			assert.Contains(t, page.Body.String(), "could not be read in time")
			assert.Contains(t, page.Body.String(), "Hit ratio")
		}
		close(release)
		synctest.Wait()
		assert.EqualValues(t, 3, must(in.Report(t.Context())).Contents.Keys)

		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := in.Find(ctx, "*")
		assert.ErrorIs(t, err, context.Canceled)
	})
}

func TestLookingFromInsideATransactionDoesNotHang(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStore(t, inred.Options{})
		in := New(s, Options{})
		require.NoError(t, s.Set("k", "v"))
		require.NoError(t, s.AtomicAll(func(*inred.Tx) error {
			_, err := in.Find(t.Context(), "k")
			require.ErrorIs(t, err, inred.ErrDeadlock)

			serve(in, "/") // gives up, and leaves a walk that has the turn and waits for us
			assert.Equal(t, inred.ErrDeadlock.Error(), must(in.Report(t.Context())).ContentsErr)
			return nil
		}))
		assert.EqualValues(t, 1, must(in.Find(t.Context(), "k")).Keys)
	})
}

func collected[T any](t *testing.T, p weak.Pointer[T]) {
	t.Helper()
	assert.Eventually(t, func() bool {
		runtime.GC()
		return p.Value() == nil
	}, 10*time.Second, 10*time.Millisecond)
}

func TestNothingIsKeptAlive(t *testing.T) {
	for _, closed := range []bool{false, true} {
		s := must(inred.New(inred.Options{}))
		in := New(s, Options{ShowValues: true})
		must(cache.New(s, cache.Options[int]{}))
		fill(s, "k", 1000, time.Hour)
		in.searches.stint = 0 // so that a walk is left part done
		must(in.Report(t.Context()))
		must(in.Find(t.Context(), "k*"))
		if closed {
			require.NoError(t, s.Close())
			assert.Equal(t, 503, serve(in, "/").Code)
		}
		collected(t, weak.Make(keyspaceOf(s)))
		_, err := in.Report(t.Context())
		assert.ErrorIs(t, err, inred.ErrClosed)
	}

	s := newStore(t, inred.Options{})
	dropped := weak.Make(New(s, Options{}).hot)
	assert.Eventually(t, func() bool {
		use(s, "k")
		runtime.GC()
		return dropped.Value() == nil
	}, 10*time.Second, 10*time.Millisecond)
	assert.Zero(t, testing.AllocsPerRun(100, func() { use(s, "k") }), "a sample would copy the name")
}

func TestInspectorsShareAStore(t *testing.T) {
	s := newStore(t, inred.Options{MaxKeys: 500})
	kept := New(s, Options{ShowValues: true})
	var done atomic.Bool
	var wg sync.WaitGroup
	wg.Go(func() {
		for i := 0; !done.Load(); i++ {
			use(s, "hot")
			must(s.HSet("h"+strconv.Itoa(i%1000), "f", strconv.Itoa(i)))
		}
	})
	var viewers sync.WaitGroup
	for range 3 {
		viewers.Go(func() {
			for range 3 {
				in := New(s, Options{})
				must(kept.Find(t.Context(), "h*"))
				must(in.Report(t.Context()))
				in.Close()
				assert.Equal(t, 503, serve(in, "/").Code)
			}
		})
	}
	viewers.Wait()
	done.Store(true)
	wg.Wait()
	for range 10_000 {
		use(s, "hot")
	}
	assert.Equal(t, Name("hot"), must(kept.Report(t.Context())).Hot[0].Name)
	assert.Same(t, kept.sampler, observe.SamplerOf(keyspaceOf(s)))
}
