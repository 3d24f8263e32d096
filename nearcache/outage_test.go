package nearcache_test

import (
	"context"
	"net"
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
	"github.com/inred-go/inred/nearcache"
)

// impatient returns options whose loader answers "loaded", or that a key is absent.
func impatient() options {
	opts := loader(func(key string) (string, error) {
		if key == "absent" {
			return "", inred.ErrNotFound
		}
		return "loaded", nil
	})
	opts.ServerWait = 300 * time.Millisecond
	return opts
}

func (p process) recovers() {
	p.t.Helper()
	eventually(p.t, "the server is back", func() bool { return p.client.Err() == nil })
}

func TestTheServerDiesAndComesBack(t *testing.T) {
	t.Parallel()
	server := startNode(t)
	p := startProcess(t, server.options(), impatient())
	p.set("k", "old")
	p.holds("k", "old")
	server.kill(t)
	p.holds("k", "loaded")
	require.Error(t, p.client.Err())
	left, _ := p.store.TTL("n:k")
	require.LessOrEqual(t, left, time.Second)
	values, err := p.GetMany(t.Context(), []string{"a", "absent", "k"})
	require.NoError(t, err)
	require.Equal(t, map[string]string{"a": "loaded", "k": "loaded"}, values)
	require.Error(t, p.Set(t.Context(), "k", "v"))
	require.Error(t, p.Delete(t.Context(), "k"))

	server = startNodeOn(t, server.port)
	p.recovers()
	server.must(t, "SET", "n:k", `"new"`)
	p.holds("k", "new")
}

func TestAnOutageEndsWithItsCopies(t *testing.T) {
	t.Parallel()
	server := startNode(t)
	between := startRelay(t, server)
	frozen := time.Now() // so that no copy expires
	store, err := inred.New(inred.Options{Now: func() time.Time { return frozen }})
	require.NoError(t, err)
	defer store.Close()
	client, err := nearcache.Connect(store, rueidis.ClientOption{InitAddress: []string{between.Addr().String()}, ConnWriteTimeout: patience})
	require.NoError(t, err)
	defer client.Close()
	opts := impatient()
	opts.Namespace = "n"
	p := process{t: t, store: store, client: client}
	p.Cache, err = nearcache.New(client, opts)
	require.NoError(t, err)

	between.held.Lock()
	require.Equal(t, "loaded", p.get("first"))
	p.holds("k", "loaded")
	server.must(t, "SET", "n:k", `"new"`) // the server was never asked for it, so it tells nobody
	between.held.Unlock()
	p.holds("k", "new")
}

func TestTheServerIsDownAtTheStart(t *testing.T) {
	t.Parallel()
	down := node{port: freePort(t)}
	opts := impatient()
	opts.ServerWait = time.Hour // a known outage is not waited for
	p := startProcess(t, down.options(), opts)
	require.Error(t, p.client.Err())
	require.Equal(t, "loaded", p.get("k"))
	require.Equal(t, notFound, p.get("absent"))

	opts = impatient()
	opts.MaxFallbackLoads = -1
	optedOut := startProcess(t, down.options(), opts)
	require.Empty(t, optedOut.brief("other"))
	require.ErrorContains(t, optedOut.Set(t.Context(), "k", "v"), "refused")

	group := down.options()
	group.Sentinel.MasterSet = "group"
	single := down.options()
	single.ForceSingleClient = true
	for _, server := range []rueidis.ClientOption{group, single} {
		other := startProcess(t, server, impatient())
		require.Equal(t, "loaded", other.get("k"))
		other.client.Close()
		require.Equal(t, inred.ErrClosed.Error(), other.get("k"))
	}

	startNodeOn(t, down.port)
	p.set("k", "written")
	require.Equal(t, "written", p.get("k"))
	optedOut.holds("k", "written")
}

func TestBadCredentialsAreNoOutage(t *testing.T) {
	t.Parallel()
	down := node{port: freePort(t)}
	opts := down.options()
	opts.Username, opts.Password = "nobody", "wrong"
	p := startProcess(t, opts, impatient())
	startNodeOn(t, down.port)
	eventually(t, "Get fails", func() bool { return strings.Contains(p.get("k"), "WRONGPASS") })
	_, err := nearcache.Connect(newStore(t), opts)
	require.ErrorContains(t, err, "WRONGPASS")
	_, err = nearcache.Connect(newStore(t), rueidis.ClientOption{InitAddress: []string{loopback}})
	require.ErrorContains(t, err, "missing port")
}

func TestFallbackLoadsAreCoalescedAndCapped(t *testing.T) {
	t.Parallel()
	const limit, keys = 3, 12
	var p process
	var running, loads atomic.Int64
	release := make(chan struct{})
	p = startProcess(t, node{port: freePort(t)}.options(), options{MaxFallbackLoads: limit, Load: func(ctx context.Context, key string) (string, time.Duration, error) {
		if inner, nested := strings.CutPrefix(key, "outer"); nested {
			time.Sleep(5 * time.Millisecond)
			v, err := p.Get(ctx, inner)
			return v, 0, err
		}
		loads.Add(1)
		assert.LessOrEqual(t, running.Add(1), int64(limit))
		defer running.Add(-1)
		<-release
		return "loaded", 0, nil
	}})
	var wg sync.WaitGroup
	for i := range 5 * keys {
		wg.Go(func() { assert.Equal(t, "loaded", p.get(strconv.Itoa(i%keys))) })
	}
	eventually(t, "the loads run", func() bool { return running.Load() == limit })
	time.Sleep(50 * time.Millisecond)
	close(release)
	wg.Wait()
	require.EqualValues(t, keys, loads.Load())

	for i := range keys {
		wg.Go(func() { assert.Equal(t, "loaded", p.get("outer inner"+strconv.Itoa(i))) })
	}
	wg.Wait()
}

func TestTheSourcesErrorsAreNoOutage(t *testing.T) {
	t.Parallel()
	server := startNode(t)
	p := startProcess(t, server.options(), loader(func(string) (string, error) {
		return "", &net.OpError{Op: "dial", Net: "database", Err: context.DeadlineExceeded}
	}))
	require.Contains(t, p.get("k"), "database")
	require.NoError(t, p.client.Err())
}

func TestAFullServer(t *testing.T) {
	t.Parallel()
	server := startNode(t)
	opts := impatient()
	opts.ServerWait = patience
	p := startProcess(t, server.options(), opts)
	p.set("k", "kept")
	server.must(t, "CONFIG", "SET", "maxmemory", "1")
	require.Equal(t, "loaded", p.get("other"))
	require.Equal(t, "kept", p.get("k"))
	require.ErrorContains(t, p.Set(t.Context(), "k", "v"), "OOM")
}

func TestAHungLoaderLosesItsLease(t *testing.T) {
	t.Parallel()
	var loads atomic.Int64
	opts := loader(func(string) (string, error) {
		if loads.Add(1) == 1 {
			<-t.Context().Done()
		}
		return "loaded", nil
	})
	opts.LoadTimeout, opts.Lease = 500*time.Millisecond, 100*time.Millisecond
	startProcess(t, startNode(t).options(), opts).holds("k", "loaded")
}
