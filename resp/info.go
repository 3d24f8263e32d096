package resp

import (
	"fmt"
	"maps"
	"net"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/databases"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/pubsub"
)

var infoSpecs = []command.Spec{
	spec("info", -1, anytime|command.AllKeys, (*client).info),
	spec("monitor", 1, adminFlags, (*client).monitor),
	spec("memory|stats", 2, command.AllKeys, (*client).memoryStats),
	help("memory", "USAGE <key> [SAMPLES <count>]", "    Tell the bytes that a key and its value take.", "STATS", "    Tell the bytes that all keys and the process take."),
	spec("role", 1, sessionFlags|command.Fast, (*client).role),
}

// A report is the text of INFO in the making.
type report struct {
	strings.Builder
	client   *client
	server   *Server
	each     [databases.Count]keyspace.Stats
	store    keyspace.Stats // their sum
	settings keyspace.Settings
	peak     int64
	logged   bool
}

func (r *report) text(name, value string) { fmt.Fprintf(r, "%s:%s\r\n", name, value) }

func (r *report) count(name string, n int64) { r.text(name, strconv.FormatInt(n, 10)) }

func (r *report) bytes(name string, n int64) {
	r.count(name, n)
	human, size := fmt.Sprint(n, "B"), float64(n)
	for _, unit := range "KMGTP" {
		if size /= 1024; size >= 1 {
			human = fmt.Sprintf("%.2f%c", size, unit)
		}
	}
	r.text(name+"_human", human)
}

var sections = []struct {
	title string
	write func(*report)
}{
	{"Server", (*report).process},
	{"Clients", (*report).clients},
	{"Memory", (*report).memory},
	{"Persistence", (*report).persistence},
	{"Stats", (*report).totals},
	{"Replication", (*report).replication},
	{"CPU", func(r *report) {
		if system, user, ok := processorTime(); ok {
			r.text("used_cpu_sys", fmt.Sprintf("%.6f", system.Seconds()))
			r.text("used_cpu_user", fmt.Sprintf("%.6f", user.Seconds()))
		}
	}},
	{"Hotkeys", func(r *report) {
		if ranking := r.server.ranking.Load(); ranking != nil {
			r.count("hotkeys-tracking-active", oneIf(ranking.running.Load()))
		}
	}},
	{"Commandstats", (*report).commands},
	{"Errorstats", (*report).errors},
	{"Cluster", func(r *report) { r.count("cluster_enabled", oneIf(r.server.opts.Cluster)) }},
	{"Keyspace", func(r *report) {
		for db, st := range &r.each {
			if st.Keys > 0 {
				r.text(fmt.Sprint("db", db), fmt.Sprintf("keys=%d,expires=%d,avg_ttl=0", st.Keys, st.Expiring))
			}
		}
	}},
}

func (c *client) info(call *command.Call) error {
	r := &report{client: c, server: c.server}
	if err := r.survey(bridge.Scope(call.Tx)); err != nil {
		return err
	}
	asked := func(name string) bool {
		return slices.ContainsFunc(call.Args[1:], func(arg string) bool { return strings.EqualFold(arg, name) })
	}
	all, usual := asked("all") || asked("everything"), len(call.Args) == 1 || asked("default")
	for _, section := range sections {
		if all || asked(section.title) || (usual && section.title != "Commandstats") {
			if r.Len() > 0 {
				r.WriteString("\r\n")
			}
			fmt.Fprintf(r, "# %s\r\n", section.title)
			section.write(r)
		}
	}
	call.Verbatim("txt", r.String())
	return nil
}

func (r *report) survey(scope *keyspace.Scope) (err error) {
	r.settings, r.logged = scope.Keyspace().Settings(), scope.Keyspace().Logged()
	r.each, r.store, err = r.client.session.Stats(false)
	r.peak = r.server.stats.notePeak(r.store.Bytes)
	return err
}

func (r *report) process() {
	uptime := int64(time.Since(r.server.started) / time.Second)
	var port int64
	if addr, ok := r.client.conn.LocalAddr().(*net.TCPAddr); ok {
		port = int64(addr.Port)
	}
	r.text("redis_version", redisVersion)
	r.text("server_name", "inred")
	r.text("redis_mode", r.server.mode())
	r.text("os", runtime.GOOS+" "+runtime.GOARCH)
	r.count("arch_bits", strconv.IntSize)
	r.text("go_version", runtime.Version())
	r.count("process_id", int64(os.Getpid()))
	r.text("run_id", r.server.id)
	r.count("tcp_port", port)
	r.count("server_time_usec", r.server.store.Now().UnixMicro())
	r.count("uptime_in_seconds", uptime)
	r.count("uptime_in_days", uptime/(24*60*60))
}

func (r *report) clients() {
	r.client.show()
	var connected, blocked, tracking, subscribed, watching int64
	awaited := map[dbKey]struct{}{}
	for _, c := range r.server.connected() {
		s := c.sight()
		connected++
		for _, name := range s.awaited {
			awaited[dbKey{s.db, name}] = struct{}{}
		}
		blocked += oneIf(s.blocked)
		tracking += oneIf(s.tracking)
		subscribed += oneIf(s.subscribed())
		watching += oneIf(s.watched > 0)
	}
	r.count("connected_clients", connected)
	r.count("maxclients", r.server.maxClients.Load())
	r.count("blocked_clients", blocked)
	r.count("tracking_clients", tracking)
	r.count("pubsub_clients", subscribed)
	r.count("watching_clients", watching)
	r.count("total_blocking_keys", int64(len(awaited)))
}

func (r *report) persistence() {
	s := r.server
	r.count("loading", 0)
	r.count("rdb_changes_since_last_save", r.server.stats.changes())
	r.count("rdb_bgsave_in_progress", oneIf(s.saves.running.Load()))
	r.count("rdb_last_save_time", s.saves.last.Load())
	r.text("rdb_last_bgsave_status", s.saves.status())
	r.count("aof_enabled", oneIf(r.logged))
	r.count("aof_rewrite_in_progress", oneIf(s.rewriting()))
	r.text("aof_last_bgrewrite_status", s.rewrites.status())
}

func (r *report) totals() {
	s := r.server
	var commands int64
	for _, u := range s.stats.usages() {
		commands += u.calls
	}
	errors, _ := s.stats.errorCounts()
	r.count("total_connections_received", s.stats.connections.Load())
	r.count("total_commands_processed", commands)
	in, out := s.traffic()
	r.count("total_net_input_bytes", in-s.stats.inAtReset.Load())
	r.count("total_net_output_bytes", out-s.stats.outAtReset.Load())
	r.count("rejected_connections", s.stats.refused.Load())
	r.count("expired_keys", r.store.Expired)
	r.count("evicted_keys", r.store.Evicted)
	r.count("keyspace_hits", r.store.Hits)
	r.count("keyspace_misses", r.store.Misses)
	for kind, name := range []string{pubsub.Channel: "pubsub_channels", pubsub.Pattern: "pubsub_patterns", pubsub.Shard: "pubsubshard_channels"} {
		r.count(name, int64(len(s.hub.Names(pubsub.Kind(kind), "*"))))
	}
	r.count("total_error_replies", errors)
	r.count("client_output_buffer_limit_disconnections", s.stats.cutOff.Load())
}

func (r *report) commands() {
	cmds := r.server.table.All()
	for id, u := range r.server.stats.usages() {
		if u.calls+u.rejected > 0 {
			r.text("cmdstat_"+cmds[id].Name, fmt.Sprintf("calls=%d,usec=%d,usec_per_call=%.2f,rejected_calls=%d,failed_calls=%d",
				u.calls, u.nanos/1e3, ratio(u.nanos, u.calls)/1e3, u.rejected, u.failed))
		}
	}
}

func (r *report) errors() {
	_, counts := r.server.stats.errorCounts()
	for _, code := range slices.Sorted(maps.Keys(counts)) {
		r.text("errorstat_"+code, fmt.Sprint("count=", counts[code]))
	}
}
