package cache_test

import (
	"maps"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/aof"
	"github.com/inred-go/inred/cache"
)

// A process is a logged store that restarts, on a clock that the test moves.
type process struct {
	*aof.Store
	t       *testing.T
	dir     string
	rewrite bool // before each restart
	now     atomic.Int64
}

// restarting runs a test that restarts from commands, and again from snapshots.
func restarting(t *testing.T, test func(*testing.T, *process)) {
	for name, rewrite := range map[string]bool{"commands": false, "snapshot": true} {
		t.Run(name, func(t *testing.T) {
			p := &process{t: t, dir: t.TempDir(), rewrite: rewrite}
			p.now.Store(time.Now().UnixNano())
			p.start()
			defer func() { assert.NoError(t, p.Close()) }()
			test(t, p)
		})
	}
}

func (p *process) start() {
	var err error
	p.Store, err = aof.Open(p.dir, aof.Options{Store: inred.Options{Now: func() time.Time { return time.Unix(0, p.now.Load()) }}})
	require.NoError(p.t, err)
}

func (p *process) restart() {
	if p.rewrite {
		require.NoError(p.t, p.Rewrite(p.t.Context()))
	}
	require.NoError(p.t, p.Close())
	p.start()
}

func (p *process) pass(d time.Duration) { p.now.Add(int64(d)) }

// coded returns the process's cache with a codec.
func (p *process) coded(opts cache.Options[int]) *cache.Cache[int] {
	opts.Namespace, opts.Codec, opts.Jitter = "c", cache.JSON[int]{}, -1
	return newCache(p.t, p.Store.Store, opts)
}

func TestRestartKeepsCodedValuesAndRevivesNothing(t *testing.T) {
	restarting(t, func(t *testing.T, p *process) {
		s := new(source)
		coded, bare := p.coded(cache.Options[int]{Load: s.load}), newCache(t, p.Store.Store, cache.Options[int]{Namespace: "b"})
		gets(t, coded, "loaded", 1)
		for i, key := range []string{"kept", "deleted", "from", "covered"} {
			require.NoError(t, coded.Set(key, i))
			require.NoError(t, bare.Set(key, i))
		}
		require.NoError(t, coded.SetEx("brief", 1, time.Minute))
		require.NoError(t, coded.Delete("deleted"))
		require.NoError(t, p.Rename("c:from", "c:to"))
		require.NoError(t, p.Rename("b:from", "c:covered"))
		_, err := p.Copy("c:kept", "c:copy", false)
		require.NoError(t, err)
		s.fail(cache.ErrNotFound)
		fails(t, coded, "absent", cache.ErrNotFound)

		p.pass(2 * time.Minute)
		for range 2 { // the second time from values that have been decoded
			p.restart()
			assert.Equal(t, map[string]int{"loaded": 1, "kept": 0, "copy": 0, "to": 2}, maps.Collect(p.coded(cache.Options[int]{}).All()))
			assert.EqualValues(t, 4, p.Stats().Keys)
		}
	})
}

func TestSlidingOutlastsARestart(t *testing.T) {
	for name, ttl := range map[string]time.Duration{"same": time.Hour, "longer": 24 * time.Hour, "forever": 0} {
		t.Run(name, func(t *testing.T) {
			restarting(t, func(t *testing.T, p *process) {
				opts := cache.Options[int]{TTL: ttl, Sliding: true}
				c := p.coded(opts)
				require.NoError(t, c.SetEx("login", 7, time.Hour))
				for range 3 {
					p.pass(50 * time.Minute)
					gets(t, c, "login", 7)
					p.restart()
					c = p.coded(opts)
					left, err := p.TTL("c:login")
					require.NoError(t, err)
					require.Equal(t, time.Hour, left)
				}
			})
		})
	}
}

func TestShorterStaleForMakesNoOldValueFresh(t *testing.T) {
	restarting(t, func(t *testing.T, p *process) {
		s := new(source)
		gets(t, p.coded(cache.Options[int]{Load: s.load, TTL: time.Minute, StaleFor: time.Hour}), "k", 1)
		p.pass(2 * time.Minute)
		p.restart()
		gets(t, p.coded(cache.Options[int]{Load: s.load, TTL: time.Minute}), "k", 2)
	})
}

func TestReadingLosesNothingInAFullStore(t *testing.T) {
	restarting(t, func(t *testing.T, p *process) {
		const keys = 20
		opts := cache.Options[int]{TTL: time.Hour, Sliding: true, Size: func(int) int { return 1000 }}
		c := p.coded(opts)
		for i := range keys {
			require.NoError(t, c.Set(strconv.Itoa(i), i))
		}
		p.restart()
		require.NoError(t, p.SetMaxMemory(1))
		c = p.coded(opts)
		used := p.Stats().Bytes
		for range 2 {
			p.pass(50 * time.Minute)
			for i := range keys {
				gets(t, c, strconv.Itoa(i), i)
			}
			assert.Len(t, maps.Collect(c.All()), keys)
		}
		assert.LessOrEqual(t, p.Stats().Bytes, used)
	})
}
