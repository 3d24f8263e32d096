package resp

import (
	"fmt"
	"net"
	"strings"

	"github.com/inred-go/inred/internal/command"
)

const slots = 16384

var clusterSpecs = []command.Spec{
	container("cluster"),
	clusterSpec("cluster|slots", 2, anytime, func(n node, call *command.Call) {
		call.Array(1)
		call.Array(3)
		ints(call, 0, slots-1)
		call.Array(4)
		call.Bulk(n.host)
		call.Int(n.port)
		call.Bulk(n.id)
		call.Map(0)
	}),
	clusterSpec("cluster|shards", 2, anytime, func(n node, call *command.Call) {
		call.Array(1)
		call.Map(2)
		call.Bulk("slots")
		call.Array(2)
		ints(call, 0, slots-1)
		call.Bulk("nodes")
		call.Array(1)
		call.Map(7)
		bulks(call, "id", n.id, "port")
		call.Int(n.port)
		bulks(call, "ip", n.host, "endpoint", n.host, "role", "master", "replication-offset")
		call.Int(0)
		bulks(call, "health", "online")
	}),
	clusterSpec("cluster|nodes", 2, anytime, func(n node, call *command.Call) {
		call.Verbatim("txt", fmt.Sprintf("%s %s:%d@0 myself,master - 0 0 1 connected 0-%d\n", n.id, n.host, n.port, slots-1))
	}),
	clusterSpec("cluster|info", 2, anytime, func(_ node, call *command.Call) {
		call.Verbatim("txt", fmt.Sprintf("cluster_state:ok\r\ncluster_slots_assigned:%d\r\ncluster_slots_ok:%[1]d\r\n"+
			"cluster_slots_pfail:0\r\ncluster_slots_fail:0\r\ncluster_known_nodes:1\r\ncluster_size:1\r\n"+
			"cluster_current_epoch:1\r\ncluster_my_epoch:1\r\n", slots))
	}),
	clusterSpec("cluster|myid", 2, anytime, func(n node, call *command.Call) { call.Bulk(n.id) }),
	clusterSpec("cluster|keyslot", 3, anytime, func(_ node, call *command.Call) { call.Int(slotOf(call.Args[2])) }),
	clusterSpec("cluster|help", 2, anytime, func(_ node, call *command.Call) { _ = clusterHelp(call) }),
	clusterSpec("readonly", 1, anytime|command.Fast, func(_ node, call *command.Call) { call.OK() }),
	clusterSpec("readwrite", 1, anytime|command.Fast, func(_ node, call *command.Call) { call.OK() }),
}

var clusterHelp = command.Help("CLUSTER",
	"INFO | MYID | NODES | SHARDS | SLOTS", "    Describe a cluster in which this node has every slot.",
	"KEYSLOT <key>", "    Return a key's slot.")

// A node is the server, at the address by which a client has reached it.
type node struct {
	id, host string
	port     int64
}

func clusterSpec(name string, arity int, flags command.Flags, run func(node, *command.Call)) command.Spec {
	return spec(name, arity, flags, func(c *client, call *command.Call) error {
		if !c.server.opts.Cluster {
			return command.Error("ERR This instance has cluster support disabled")
		}
		// Only a dialer that ignores the address leads here otherwise, so name none that exists.
		n := node{c.server.id, "inred.invalid", 6379}
		if addr, ok := c.conn.LocalAddr().(*net.TCPAddr); ok {
			n.host, n.port = addr.IP.String(), int64(addr.Port)
		}
		run(n, call)
		return nil
	})
}

// mode is the server's, as HELLO and INFO name it.
func (s *Server) mode() string {
	if s.opts.Cluster {
		return "cluster"
	}
	return "standalone"
}

// slotOf returns the CRC-16/XMODEM of a key, or of its first {tag}, as a slot.
func slotOf(key string) int64 {
	const polynomial = 0x1021
	_, rest, _ := strings.Cut(key, "{")
	if tag, _, closed := strings.Cut(rest, "}"); closed && tag != "" {
		key = tag
	}
	var crc uint16
	for _, b := range []byte(key) {
		crc ^= uint16(b) << 8
		for range 8 {
			crc = crc<<1 ^ polynomial*(crc>>15)
		}
	}
	return int64(crc % slots)
}
