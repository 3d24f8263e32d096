package resp

import (
	"cmp"
	"net"
	"strconv"

	"github.com/inred-go/inred/internal/command"
)

// role is the server's role as HELLO names it.
func (s *Server) role() string {
	if s.set.Following() {
		return "replica"
	}
	return "master"
}

func (c *client) role(call *command.Call) error {
	if !c.server.set.Following() {
		call.Array(3)
		call.Bulk("master")
		call.Int(0)
		call.Array(0)
		return nil
	}
	link := c.server.set.Upstream()
	host, port := splitAddr(link.Addr)
	state, offset := "connect", int64(-1)
	if link.Up {
		state, offset = "connected", link.Offset
	} else if link.Copying {
		state = "sync"
	}
	call.Array(5)
	bulks(call, "slave", host)
	call.Int(port)
	call.Bulk(state)
	call.Int(offset)
	return nil
}

func splitAddr(addr string) (host string, port int64) {
	host, digits, _ := net.SplitHostPort(addr) // with a custom dialer it may have no port
	port, _ = strconv.ParseInt(digits, 10, 64)
	return cmp.Or(host, addr), port
}

func (r *report) replication() {
	id, offset := r.server.id, int64(0)
	if r.server.set.Following() {
		link := r.server.set.Upstream()
		id, offset = link.ID, link.Offset
		host, port := splitAddr(link.Addr)
		status := "down"
		if link.Up {
			status = "up"
		}
		r.text("role", "slave")
		r.text("master_host", host)
		r.count("master_port", port)
		r.text("master_link_status", status)
		r.count("master_sync_in_progress", oneIf(link.Copying))
		r.count("slave_repl_offset", offset)
		r.count("slave_lag_milliseconds", link.Lag.Milliseconds())
		r.count("slave_priority", 0)
		r.count("slave_read_only", 1)
	} else {
		r.text("role", "master")
	}
	r.count("connected_slaves", 0)
	r.text("master_replid", id)
	r.count("master_repl_offset", offset)
}
