package nearcache_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/rueidis"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/nearcache"
	"github.com/inred-go/inred/test/redistest"
)

var long = flag.Bool("long", false, "also fail over a Cluster")

const (
	loopback = "127.0.0.1"
	patience = 30 * time.Second
)

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	require.Eventually(t, holds, patience, 2*time.Millisecond, what)
}

func listen(t testing.TB) net.Listener {
	l, err := net.Listen("tcp", loopback+":0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func freePort(t testing.TB) string {
	l := listen(t)
	require.NoError(t, l.Close())
	return strconv.Itoa(l.Addr().(*net.TCPAddr).Port)
}

// A node is a server that also listens on a port.
type node struct {
	*redistest.Server
	port string
}

func startNode(t testing.TB, args ...string) node { return startNodeOn(t, freePort(t), args...) }

func startNodeOn(t testing.TB, port string, args ...string) node {
	return node{redistest.Start(t, append(args, "--bind", loopback, "--port", port, "--repl-diskless-sync-delay", "0")...), port}
}

func (n node) address() string { return net.JoinHostPort(loopback, n.port) }

func (n node) options() rueidis.ClientOption {
	return rueidis.ClientOption{InitAddress: []string{n.address()}}
}

func (n node) must(t testing.TB, args ...string) {
	t.Helper()
	reply := n.Do(args...)
	require.NotEqual(t, redistest.Error, reply.Kind, reply.Text)
}

func (n node) says(text string, args ...string) func() bool {
	return func() bool { return strings.Contains(n.Do(args...).Text, text) }
}

// kill ends the server without a word to its clients.
func (n node) kill(t testing.TB) {
	_, rest, _ := strings.Cut(n.Do("INFO", "server").Text, "process_id:")
	pid, err := strconv.Atoi(strings.Fields(rest)[0])
	require.NoError(t, err)
	process, err := os.FindProcess(pid)
	require.NoError(t, err)
	require.NoError(t, process.Kill())
}

// startGroup returns a primary, its replica, and the options for their Sentinel.
func startGroup(t testing.TB) (primary, replica node, opts rueidis.ClientOption) {
	primary = startNode(t)
	replica = startNode(t, "--replicaof", loopback, primary.port)
	eventually(t, "the replica follows", primary.says("state=online", "INFO", "replication"))

	dir, port := t.TempDir(), freePort(t)
	config := filepath.Join(dir, "sentinel.conf")
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, "bind %[1]s\nport %[2]s\ndir %[3]q\n"+
		"sentinel monitor group %[1]s %[4]s 1\nsentinel down-after-milliseconds group 2000\nsentinel failover-timeout group 4000\n",
		loopback, port, dir, primary.port), 0o600))
	sentinel := exec.CommandContext(t.Context(), "redis-server", config, "--sentinel")
	require.NoError(t, sentinel.Start())
	t.Cleanup(func() { _ = sentinel.Wait() })

	opts.InitAddress = []string{net.JoinHostPort(loopback, port)}
	eventually(t, "the sentinel knows the replica", func() bool {
		c, err := rueidis.NewClient(rueidis.ClientOption{InitAddress: opts.InitAddress, ForceSingleClient: true})
		if err != nil {
			return false
		}
		defer c.Close()
		replicas := c.Do(t.Context(), c.B().SentinelReplicas().Master("group").Build())
		return strings.Contains(replicas.String(), `"ok"`)
	})
	opts.Sentinel.MasterSet = "group"
	return primary, replica, opts
}

func startClusterNode(t testing.TB, known ...node) node {
	bus := freePort(t)
	n := startNode(t, "--cluster-enabled", "yes", "--cluster-port", bus, "--cluster-node-timeout", "2000")
	for _, other := range known {
		other.must(t, "CLUSTER", "MEET", loopback, n.port, bus)
	}
	return n
}

// startCluster returns three masters.
func startCluster(t testing.TB) (masters []node) {
	for i, slots := range [][2]string{{"0", "5460"}, {"5461", "10921"}, {"10922", "16383"}} {
		masters = append(masters, startClusterNode(t, masters...))
		masters[i].must(t, "CLUSTER", "ADDSLOTSRANGE", slots[0], slots[1])
	}
	for _, n := range masters {
		eventually(t, "the cluster is up", n.says("cluster_state:ok", "CLUSTER", "INFO"))
	}
	return masters
}

// A relay stands between a client and a server, and can hold back the replies.
type relay struct {
	net.Listener
	held sync.RWMutex
}

func startRelay(t testing.TB, to node) *relay {
	r := &relay{Listener: listen(t)}
	go func() {
		for {
			client, err := r.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", to.address())
			if err != nil {
				_ = client.Close()
				continue
			}
			go func() { _, _ = io.Copy(server, client); _ = server.Close() }()
			go func() { _, _ = io.Copy(gated{client, &r.held}, server); _ = client.Close() }()
		}
	}()
	return r
}

type gated struct {
	to   io.Writer
	held *sync.RWMutex
}

func (g gated) Write(p []byte) (int, error) {
	g.held.RLock()
	defer g.held.RUnlock()
	return g.to.Write(p)
}

// A process is a store, a client and a cache, which share nothing with another.
type process struct {
	*nearcache.Cache[string]
	t      testing.TB
	store  *inred.Store
	client *nearcache.Client
}

func newStore(t testing.TB) *inred.Store {
	store, err := inred.New(inred.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func startProcess(t testing.TB, server rueidis.ClientOption, opts nearcache.Options[string]) process {
	p := process{t: t, store: newStore(t)}
	var err error
	p.client, err = nearcache.Connect(p.store, server)
	require.NoError(t, err)
	t.Cleanup(p.client.Close)
	opts.Namespace, opts.LocalTTL = "n", time.Hour      // so that only an invalidation ends a copy
	opts.ServerWait = cmp.Or(opts.ServerWait, patience) // a busy machine is no outage
	p.Cache, err = nearcache.New(p.client, opts)
	require.NoError(t, err)
	return p
}

// get returns a value, or the text of an error.
func (p process) get(key string) string {
	ctx, cancel := context.WithTimeout(p.t.Context(), patience)
	defer cancel()
	v, err := p.Get(ctx, key)
	if err != nil {
		return err.Error()
	}
	return v
}

// brief is get for a server that may be down.
func (p process) brief(key string) string {
	ctx, cancel := context.WithTimeout(p.t.Context(), 20*time.Millisecond)
	defer cancel()
	v, _ := p.Get(ctx, key)
	return v
}

func (p process) set(key, value string) {
	p.t.Helper()
	assert.NoError(p.t, p.Set(p.t.Context(), key, value))
}

// holds waits until the process has a local copy of a value.
func (p process) holds(key, value string) {
	p.t.Helper()
	eventually(p.t, "a copy of "+value, func() bool {
		got := p.get(key)
		n, _ := p.store.Exists(p.Key(key))
		return got == value && n == 1
	})
}
