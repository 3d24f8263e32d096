package resp

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/engine/pubsub"
)

const adminFlags = sessionFlags | command.Admin

var clientSpecs = []command.Spec{
	container("client"),
	spec("client|id", 2, sessionFlags, func(c *client, call *command.Call) error {
		call.Int(c.id)
		return nil
	}),
	spec("client|setname", 3, sessionFlags, (*client).setName),
	spec("client|getname", 2, sessionFlags, (*client).getName),
	spec("client|setinfo", 4, sessionFlags, (*client).setInfo),
	spec("client|info", 2, sessionFlags, func(c *client, call *command.Call) error {
		c.describe(call, []*client{c})
		return nil
	}),
	spec("client|list", -2, adminFlags, (*client).list),
	spec("client|kill", -3, adminFlags, (*client).killOthers),
	spec("client|reply", 3, sessionFlags, (*client).setReplies),
	spec("client|unblock", -3, adminFlags, (*client).unblockOther),
	spec("client|tracking", -3, sessionFlags|command.AllKeys, (*client).setTracking),
	spec("client|trackinginfo", 2, sessionFlags, (*client).trackingInfo),
	spec("client|getredir", 2, sessionFlags, func(c *client, call *command.Call) error {
		call.Int(c.tracker.mode.Load().redirectID())
		return nil
	}),
	spec("client|pause", -3, adminFlags, (*client).pauseAll),
	spec("client|unpause", 2, adminFlags, (*client).unpauseAll),
	spec("client|caching", 3, sessionFlags, (*client).setCaching),
	help("client",
		"ID | GETNAME | INFO", "    Describe this connection.",
		"SETNAME <name> | SETINFO (LIB-NAME|LIB-VER) <value>", "    Label this connection.",
		"LIST [TYPE <type> | ID <id> ...]", "    Describe connections.",
		"KILL <addr> | KILL (ID|TYPE|ADDR|LADDR|USER|MAXAGE|SKIPME) <value> ...", "    Close connections.",
		"REPLY (ON|OFF|SKIP)", "    Choose which commands are answered.",
		"UNBLOCK <id> [TIMEOUT|ERROR]", "    End a connection's blocking command.",
		"PAUSE <milliseconds> [WRITE|ALL] | UNPAUSE", "    Hold back the commands of all connections.",
		"TRACKING (ON|OFF) [REDIRECT <id>] [BCAST] [PREFIX <prefix> ...] [OPTIN|OPTOUT] [NOLOOP]", "    Hear of changes to keys.",
		"CACHING (YES|NO) | GETREDIR | TRACKINGINFO", "    Steer or describe that."),
}

const errClientName command.Error = "ERR Client names cannot contain spaces, newlines or special characters."

// isPlain reports whether text can stand in a line of fields.
func isPlain(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < '!' || r > '~' })
}

func (c *client) setName(call *command.Call) error {
	if !isPlain(call.Args[2]) {
		return errClientName
	}
	c.name = strings.Clone(call.Args[2])
	call.OK()
	return nil
}

func (c *client) getName(call *command.Call) error {
	if c.name == "" {
		call.Null()
	} else {
		call.Bulk(c.name)
	}
	return nil
}

func (c *client) setInfo(call *command.Call) error {
	field, name, value := &c.libName, call.Args[2], call.Args[3]
	switch {
	case command.Is(name, "lib-ver"):
		field = &c.libVersion
	case !command.Is(name, "lib-name"):
		return command.Errorf("ERR Unrecognized option '%s'", name)
	}
	if !isPlain(value) {
		return command.Errorf("ERR %s cannot contain spaces, newlines or special characters.", name)
	}
	*field = strings.Clone(value)
	call.OK()
	return nil
}

func (c *client) setReplies(call *command.Call) error {
	switch mode := call.Args[2]; {
	case command.Is(mode, "on"):
		c.replies = replyOn
	case command.Is(mode, "off"):
		c.replies = replyOff
	case !command.Is(mode, "skip"):
		return command.ErrSyntax
	case c.replies != replyOff:
		c.replies = replySkipNext
	}
	call.OK()
	return nil
}

// A sighting is a client as other goroutines see it.
type sighting struct {
	profile
	active  time.Time
	blocked bool
	awaited []string
}

func (c *client) sight() sighting {
	c.mu.Lock()
	defer c.mu.Unlock()
	return sighting{c.shown, c.active, c.unblock != nil, c.awaited}
}

// addrs returns the two ends. Redis names a unix socket's path for both.
func (c *client) addrs() (remote, local string) {
	if addr, ok := c.conn.LocalAddr().(*net.UnixAddr); ok {
		return addr.Name + ":0", addr.Name + ":0"
	}
	return fmt.Sprint(c.conn.RemoteAddr()), fmt.Sprint(c.conn.LocalAddr())
}

func (c *client) describe(call *command.Call, clients []*client) {
	c.show()
	var text strings.Builder
	for _, other := range clients {
		other.describeTo(&text)
	}
	call.Verbatim("txt", text.String())
}

func (c *client) describeTo(text *strings.Builder) {
	s := c.sight()
	_, unix := c.conn.LocalAddr().(*net.UnixAddr)
	var flags string
	m := c.tracker.mode.Load()
	broadcast := m != nil && m.broadcast
	for i, set := range []bool{s.monitoring, s.subscribed(), s.multi, s.blocked, s.tracking, c.redirectIsBroken(m), broadcast, unix} {
		if set {
			flags += "OPxbtRBU"[i : i+1]
		}
	}
	last, queued := "NULL", -1
	if s.last != nil {
		last = s.last.Name
	}
	if s.multi {
		queued = s.queued
	}
	remote, local := c.addrs()
	backlog := c.out.size()
	fmt.Fprintf(text, "id=%d addr=%s laddr=%s name=%s age=%d idle=%d flags=%s db=%d sub=%d psub=%d ssub=%d multi=%d watch=%d",
		c.id, remote, local, s.name, time.Since(c.born)/time.Second, time.Since(s.active)/time.Second, cmp.Or(flags, "N"), s.db,
		s.subscriptions[pubsub.Channel], s.subscriptions[pubsub.Pattern], s.subscriptions[pubsub.Shard], queued, s.watched)
	// Arguments are views of the input buffer, and the backlog is not kept as a list of replies.
	fmt.Fprintf(text, " qbuf=%d qbuf-free=%d argv-mem=0 multi-mem=%d rbs=%d obl=0 oll=0 omem=%d tot-mem=%d events=%s",
		s.unread, s.inputBytes-s.unread, s.queuedBytes, s.replyBytes, backlog,
		clientBytes+s.inputBytes+s.replyBytes+s.queuedBytes+backlog, "rw"[:1+oneIf(backlog > 0)])
	fmt.Fprintf(text, " cmd=%s user=%s redir=%d resp=%d lib-name=%s lib-ver=%s tot-net-in=%d tot-net-out=%d tot-cmds=%d\n",
		last, s.user.name, m.redirectID(), protocol(s.resp3), s.libName, s.libVersion, s.received, c.out.total(), s.commands)
}

var clientBytes = alloc.Sizeof[client]()

func (c *client) list(call *command.Call) error {
	var clients []*client
	switch args := call.Args[2:]; {
	case len(args) == 0:
		clients = c.server.connected()
	case len(args) == 2 && command.Is(args[0], "type"):
		matches, err := c.server.parseFilter(args[0], args[1])
		if err != nil {
			return err
		}
		clients = slices.DeleteFunc(c.server.connected(), func(other *client) bool { return !matches(other) })
	case len(args) >= 2 && command.Is(args[0], "id"):
		for _, arg := range args[1:] {
			id, ok := number.ParseInt(arg)
			if !ok {
				return command.Error("ERR Invalid client ID")
			}
			if other := c.server.find(id); other != nil {
				clients = append(clients, other)
			}
		}
	default:
		return command.ErrSyntax
	}
	c.describe(call, clients)
	return nil
}

func (s *Server) find(id int64) *client {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.clients[id]
}

// parseFilter returns a test for clients.
func (s *Server) parseFilter(name, value string) (func(*client) bool, error) {
	n, isNumber := number.ParseInt(value)
	switch name = strings.ToLower(name); name {
	case "id":
		if n < 1 {
			return nil, command.Error("ERR client-id should be greater than 0")
		}
		return func(c *client) bool { return c.id == n }, nil
	case "maxage":
		if !isNumber {
			return nil, command.Error("ERR maxage is not an integer or out of range")
		}
		if n < 1 {
			return nil, command.Error("ERR maxage should be greater than 0")
		}
		return func(c *client) bool { return int64(time.Since(c.born)/time.Second) >= n }, nil
	case "type":
		kind := strings.ToLower(value)
		if !slices.Contains([]string{"normal", "pubsub", "master", "replica", "slave"}, kind) {
			return nil, command.Errorf("ERR Unknown client type '%s'", value)
		}
		return func(c *client) bool {
			s := c.sight()
			return (kind == "pubsub" && s.subscribed()) || (kind == "normal" && !s.subscribed())
		}, nil
	case "addr", "laddr":
		return func(c *client) bool {
			remote, local := c.addrs()
			return (name == "addr" && remote == value) || (name == "laddr" && local == value)
		}, nil
	case "user":
		u := s.users.find(value)
		if u == nil {
			return nil, command.Errorf("ERR No such user '%s'", value)
		}
		return func(c *client) bool { return c.sight().user == u }, nil
	}
	return nil, command.ErrSyntax
}

func (c *client) killOthers(call *command.Call) error {
	args, byAddr, skipMe := call.Args[2:], len(call.Args) == 3, true
	if byAddr {
		args, skipMe = []string{"addr", args[0]}, false
	}
	doomed := c.server.connected()
	for pair := range slices.Chunk(args, 2) {
		if len(pair) < 2 {
			return command.ErrSyntax
		}
		if command.Is(pair[0], "skipme") && (command.Is(pair[1], "yes") || command.Is(pair[1], "no")) {
			skipMe = command.Is(pair[1], "yes")
			continue
		}
		matches, err := c.server.parseFilter(pair[0], pair[1])
		if err != nil {
			return err
		}
		doomed = slices.DeleteFunc(doomed, func(other *client) bool { return !matches(other) })
	}
	doomed = slices.DeleteFunc(doomed, func(other *client) bool { return skipMe && other == c })
	for _, other := range doomed {
		if other == c {
			c.quitting = true
			continue
		}
		other.kill()
	}
	switch {
	case !byAddr:
		call.Int(int64(len(doomed)))
	case len(doomed) == 0:
		return command.Error("ERR No such client")
	default:
		call.OK()
	}
	return nil
}

func (c *client) unblockOther(call *command.Call) error {
	cause := context.DeadlineExceeded
	switch args := call.Args; {
	case len(args) > 4:
		return unknownSubcommand(args)
	case len(args) == 3 || command.Is(args[3], "timeout"):
	case command.Is(args[3], "error"):
		cause = command.Error("UNBLOCKED client unblocked via CLIENT UNBLOCK")
	default:
		return command.Error("ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR")
	}
	id, ok := number.ParseInt(call.Args[2])
	if !ok {
		return command.ErrNotInteger
	}
	other := c.server.find(id)
	call.Int(oneIf(other != nil && !other.sight().sitting && other.wake(cause)))
	return nil
}
