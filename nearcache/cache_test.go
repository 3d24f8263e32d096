package nearcache_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/rueidis"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/cache"
	"github.com/inred-go/inred/nearcache"
)

type options = nearcache.Options[string]

var notFound = nearcache.ErrNotFound.Error()

func loader(load func(key string) (string, error)) options {
	return options{Load: func(_ context.Context, key string) (string, time.Duration, error) {
		v, err := load(key)
		return v, 0, err
	}}
}

// shareValues holds for every kind of deployment.
func shareValues(t *testing.T, server rueidis.ClientOption) {
	var loads atomic.Int64
	opts := loader(func(key string) (string, error) {
		loads.Add(1)
		return "loaded " + key, nil
	})
	all := []process{startProcess(t, server, opts), startProcess(t, server, opts), startProcess(t, server, opts)}
	const rounds = 30
	var keys []string
	for i := range rounds {
		key := strconv.Itoa(i)
		keys = append(keys, key)
		var wg sync.WaitGroup
		for j := range 9 {
			wg.Go(func() { assert.Equal(t, "loaded "+key, all[j%3].get(key)) })
		}
		wg.Wait()
		all[1].holds(key, "loaded "+key)
		all[0].set(key, "new")
		require.Equal(t, "new", all[0].get(key), "a process reads its own write")
		all[1].holds(key, "new")
	}
	require.EqualValues(t, rounds, loads.Load(), "one load a key, across all processes")

	require.NoError(t, all[0].Delete(t.Context(), keys...))
	values, err := all[0].GetMany(t.Context(), keys)
	require.NoError(t, err)
	for _, key := range keys {
		require.Equal(t, "loaded "+key, values[key])
		all[1].holds(key, "loaded "+key)
	}
}

func TestOneServer(t *testing.T) {
	t.Parallel()
	server := startNode(t)
	shareValues(t, server.options())

	p := startProcess(t, server.options(), options{})
	require.Equal(t, notFound, p.get("k"))
	server.must(t, "SET", "n:k", `"from another program"`)
	p.holds("k", "from another program")
	// The first copy may yet be dropped by the invalidation of that write.
	eventually(t, "a hit stays in the process", func() bool {
		server.must(t, "CONFIG", "RESETSTAT")
		return p.get("k") == "from another program" && !strings.Contains(server.Do("INFO", "commandstats").Text, "cmdstat_get")
	})

	server.must(t, "FLUSHALL")
	eventually(t, "a flush is seen", func() bool { return p.get("k") == notFound })

	require.NoError(t, p.SetEx(t.Context(), "brief", "v", time.Minute))
	p.holds("brief", "v")
	left, err := p.store.TTL("n:brief")
	require.NoError(t, err)
	require.LessOrEqual(t, left, time.Minute, "a copy dies no later than its original")

	p.client.Close()
	require.Equal(t, inred.ErrClosed.Error(), p.get("brief"))
	require.ErrorIs(t, p.Set(t.Context(), "k", "v"), inred.ErrClosed)

	_, err = nearcache.New(p.client, options{Namespace: "n"})
	require.ErrorIs(t, err, inred.ErrClosed)
	next, err := nearcache.Connect(p.store, server.options())
	require.NoError(t, err)
	defer next.Close()
	p.Cache, err = nearcache.New(next, options{Namespace: "n", ServerWait: patience})
	require.NoError(t, err, "closing has freed the namespace")
	p.holds("brief", "v")
}

func TestAWriteDuringALoadWins(t *testing.T) {
	t.Parallel()
	server := startNode(t)
	other := startProcess(t, server.options(), options{})
	p := startProcess(t, server.options(), loader(func(key string) (string, error) {
		if key == "set" {
			other.set(key, "written")
		} else {
			assert.NoError(t, other.Delete(t.Context(), key))
		}
		return "old", nil
	}))
	require.Equal(t, "old", p.get("set"))
	require.Equal(t, "written", p.get("set"))
	require.Equal(t, "old", p.get("deleted"))
	require.Equal(t, notFound, other.get("deleted"))
}

func TestLoadsThatGoWrong(t *testing.T) {
	t.Parallel()
	server := startNode(t)
	var loads atomic.Int64
	p := startProcess(t, server.options(), loader(func(key string) (string, error) {
		switch loads.Add(1); key {
		case "absent":
			return "", nearcache.ErrNotFound
		case "unrelated":
			return "", fmt.Errorf("settings: %w", inred.ErrNotFound)
		case "error":
			return "", errors.New("source is down")
		case "panic":
			panic("oops")
		}
		return "loaded", nil
	}))
	for range 3 {
		require.Equal(t, notFound, p.get("absent"))
	}
	require.EqualValues(t, 1, loads.Load())
	require.Equal(t, "source is down", p.get("error"))
	require.Contains(t, p.get("unrelated"), "settings")
	require.Contains(t, p.get("panic"), "oops")
	require.Zero(t, server.Do("EXISTS", "n:error", "n:unrelated", "n:panic").Int, "no lease is left")

	server.must(t, "SET", "n:orphan", "\x00inred:lease:of a dead process", "PX", "20")
	require.Equal(t, "loaded", p.get("orphan"))
	server.must(t, "SET", "n:garbled", "{")
	require.Contains(t, startProcess(t, server.options(), options{}).get("garbled"), "decoding")
	require.Equal(t, "loaded", p.get("garbled"))
	server.must(t, "LPUSH", "n:list", "x")
	require.Contains(t, p.get("list"), "WRONGTYPE")
}

func TestASlowLoadKeepsItsLease(t *testing.T) {
	t.Parallel()
	server := startNode(t)
	var loads atomic.Int64
	opts := loader(func(string) (string, error) {
		loads.Add(1)
		time.Sleep(1500 * time.Millisecond)
		return "slow", nil
	})
	opts.Lease = time.Second
	var wg sync.WaitGroup
	for range 2 {
		p := startProcess(t, server.options(), opts)
		wg.Go(func() { assert.Equal(t, "slow", p.get("k")) })
	}
	wg.Wait()
	require.EqualValues(t, 1, loads.Load())
}

// hooked is a codec of plain bytes that calls a function before it decodes.
type hooked func(string)

func (hooked) Encode(s string) ([]byte, error) { return []byte(s), nil }

func (h hooked) Decode(data []byte) (string, error) {
	h(string(data))
	return string(data), nil
}

func TestAnInvalidationOvertakesAReply(t *testing.T) {
	t.Parallel()
	server := startNode(t)
	var p process
	p = startProcess(t, server.options(), options{Codec: hooked(func(data string) {
		if data == "old" { // the reply is here, and not yet stored
			server.must(t, "SET", "n:k", "new")
			eventually(t, "the load is void", func() bool { return p.brief("k") == "new" })
		}
	})})
	server.must(t, "SET", "n:k", "old")
	require.Equal(t, "old", p.get("k"))
	require.Equal(t, "new", p.get("k"))

	for _, lookalike := range []string{"\x00inred:none", "\x00inred:lease:1", "\x00inred:value:"} {
		p.set("k", lookalike)
		require.Equal(t, lookalike, p.get("k"))
	}
}

func TestAConnectionIsLost(t *testing.T) {
	t.Parallel()
	server := startNode(t)
	p := startProcess(t, server.options(), options{})
	p.set("k", "old")
	p.holds("k", "old")
	server.must(t, "CLIENT", "KILL", "TYPE", "normal") // the server forgets what it tracked
	server.must(t, "SET", "n:k", `"new"`)
	p.holds("k", "new")

	server.kill(t)
	eventually(t, "nothing is served", func() bool { return p.brief("k") == "" })
}

func TestAConnectionFallsSilent(t *testing.T) {
	t.Parallel()
	server := startNode(t)
	between := startRelay(t, server)
	opts := rueidis.ClientOption{InitAddress: []string{between.Addr().String()}, ConnWriteTimeout: time.Second}
	opts.Dialer.KeepAlive = 50 * time.Millisecond
	p := startProcess(t, opts, options{})
	p.set("k", "old")
	p.holds("k", "old")

	between.held.Lock()
	server.must(t, "SET", "n:k", `"new"`)
	eventually(t, "nothing is served", func() bool { return p.brief("k") == "" })
	between.held.Unlock()
	p.holds("k", "new")
}

func TestBadOptions(t *testing.T) {
	t.Parallel()
	server := startNode(t)
	for _, opts := range []rueidis.ClientOption{{DisableCache: true}, {DisableAutoPipelining: true}, {ReplicaOnly: true}, {ConnWriteTimeout: -1}} {
		opts.InitAddress = server.options().InitAddress
		_, err := nearcache.Connect(newStore(t), opts)
		require.ErrorIs(t, err, inred.ErrInvalid)
	}
	p := startProcess(t, server.options(), options{})
	for _, opts := range []options{{}, {Namespace: "n"}, {Namespace: "a:b"}, {Namespace: "a", TTL: -1}, {Namespace: "a", Lease: 1}} {
		_, err := nearcache.New(p.client, opts)
		require.ErrorIs(t, err, inred.ErrInvalid)
	}
	require.ErrorIs(t, p.SetEx(t.Context(), "k", "v", 0), inred.ErrInvalidTTL)
	require.NoError(t, p.SetEx(t.Context(), "k", "v", cache.Forever))
	require.EqualValues(t, -1, server.Do("TTL", "n:k").Int)
	require.NoError(t, p.Delete(t.Context()))
}
