package nearcache_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/test/redistest"
)

func TestSentinel(t *testing.T) {
	t.Parallel()
	primary, replica, group := startGroup(t)
	shareValues(t, group)

	group.Sentinel.TopologyRefreshInterval = 20 * time.Millisecond
	p := startProcess(t, group, options{})
	p.set("steady", "v")
	eventually(t, "a refresh of the topology drops no copy", func() bool {
		p.holds("steady", "v")
		time.Sleep(100 * time.Millisecond)
		n, _ := p.store.Exists("n:steady")
		return n == 1
	})
	primary.must(t, "SET", "n:k", `"replicated"`)
	require.EqualValues(t, 1, primary.Do("WAIT", "1", "0").Int)
	// The last write reaches this process and not the replica.
	replica.must(t, "CONFIG", "SET", "masteruser", "nobody", "masterauth", "wrong")
	primary.must(t, "CLIENT", "KILL", "TYPE", "replica")
	p.set("k", "lost")
	p.holds("k", "lost")
	primary.kill(t)
	p.holds("k", "replicated")

	startProcess(t, group, options{}).set("k", "new")
	p.holds("k", "new")
}

func TestCluster(t *testing.T) {
	t.Parallel()
	masters := startCluster(t)
	server := masters[0].options()
	shareValues(t, server)
	t.Run("copy", func(t *testing.T) { copyEverything(t, server) })

	p, writer := startProcess(t, server, options{}), startProcess(t, server, options{})
	from, to := masters[0], masters[1]
	fromID, toID := from.Do("CLUSTER", "MYID").Text, to.Do("CLUSTER", "MYID").Text
	for tag, move := range map[string]func(slot string){
		"{b}": func(slot string) {
			to.must(t, "CLUSTER", "SETSLOT", slot, "IMPORTING", fromID)
			from.must(t, "CLUSTER", "SETSLOT", slot, "MIGRATING", toID)
			for _, key := range from.Do("CLUSTER", "GETKEYSINSLOT", slot, "100").Strings() {
				from.must(t, "MIGRATE", loopback, to.port, key, "0", "10000")
			}
			writer.set("{b}here", "halfway")
			p.holds("{b}here", "halfway")
			to.must(t, "CLUSTER", "SETSLOT", slot, "NODE", toID)
			from.must(t, "CLUSTER", "SETSLOT", slot, "NODE", toID)
		},
		"{f}": func(slot string) {
			if to.Do("CLUSTER", "MIGRATION", "STATUS", "ALL").Kind == redistest.Error {
				return // moving a slot in one step came with Redis 8.4
			}
			to.must(t, "CLUSTER", "MIGRATION", "IMPORT", slot, slot)
			eventually(t, "the slot has moved", from.says("MOVED", "GET", "{f}"))
		},
	} {
		writer.set(tag+"here", "old")
		p.holds(tag+"here", "old")
		require.Equal(t, notFound, p.get(tag+"absent"))
		move(strconv.FormatInt(from.Do("CLUSTER", "KEYSLOT", tag).Int, 10))
		for _, key := range []string{tag + "here", tag + "absent"} {
			writer.set(key, "new")
			p.holds(key, "new")
		}
	}
	require.EqualValues(t, 2, to.Do("EXISTS", "n:{b}here", "n:{b}absent").Int)

	survivor := startProcess(t, server, impatient())
	to.kill(t)
	survivor.holds("{b}here", "loaded")
	require.Error(t, survivor.client.Err())
}

func TestClusterFailover(t *testing.T) {
	if !*long {
		t.Skip("needs -long")
	}
	t.Parallel()
	masters := startCluster(t)
	replica, id := startClusterNode(t, masters...), masters[0].Do("CLUSTER", "MYID").Text
	eventually(t, "the replica knows the slots", replica.says("cluster_state:ok", "CLUSTER", "INFO"))
	eventually(t, "the replica has joined", replica.says("OK", "CLUSTER", "REPLICATE", id))
	eventually(t, "the replica follows", replica.says("master_link_status:up", "INFO", "replication"))
	for _, n := range masters {
		eventually(t, "the replica is known", n.says("slave "+id, "CLUSTER", "NODES"))
	}
	p := startProcess(t, masters[1].options(), options{})
	masters[0].must(t, "SET", "n:{b}", `"old"`)
	require.EqualValues(t, 1, masters[0].Do("WAIT", "1", "0").Int)
	p.holds("{b}", "old")
	masters[0].kill(t)
	eventually(t, "the replica takes over", replica.says("OK", "SET", "n:{b}", `"new"`))
	p.holds("{b}", "new")
}
