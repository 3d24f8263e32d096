package resp

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/command"
)

// monitors are the clients that hear of every command.
type monitors struct {
	mu   sync.Mutex
	list atomic.Pointer[[]*client] // nil if empty
}

func (m *monitors) set(c *client, on bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var list []*client
	if old := m.list.Load(); old != nil {
		list = slices.DeleteFunc(slices.Clone(*old), func(other *client) bool { return other == c })
	}
	c.monitoring = on
	if on {
		list = append(list, c)
	}
	if len(list) == 0 {
		m.list.Store(nil)
	} else {
		m.list.Store(&list)
	}
}

func (c *client) monitor(call *command.Call) error {
	switch {
	case c.multi:
		return command.Error("ERR MONITOR isn't allowed for DENY BLOCKING client")
	case !c.monitoring:
		c.expectMessages()
		c.server.monitors.set(c, true)
		call.OK()
	}
	return nil
}

// announce tells the monitors of a command.
func (c *client) announce(call *command.Call, cmd *command.Command, args []string) {
	list := c.server.monitors.list.Load()
	if list == nil || cmd.Flags&command.Admin != 0 {
		return
	}
	from, _ := c.addrs()
	if call.Scripted {
		from = "lua"
	} else if c.conn.LocalAddr().Network() == "unix" {
		from = "unix:" + strings.TrimSuffix(from, ":0")
	}
	now := c.server.store.Now()
	line := fmt.Appendf(nil, "%d.%06d [%d %s]", now.Unix(), now.Nanosecond()/1e3, call.DB, from)
	for _, arg := range redacted(cmd, args) {
		line = appendQuoted(append(line, ' '), arg)
	}
	for _, monitor := range *list {
		monitor.tell(func(w *command.Writer) { w.Status(view.String(line)) })
	}
}

// appendQuoted quotes as Redis does, so that the text is printable ASCII on one line.
func appendQuoted(b []byte, s string) []byte {
	b = append(b, '"')
	for _, char := range []byte(s) {
		switch i := strings.IndexByte("\\\"\n\r\t\a\b", char); {
		case i >= 0:
			b = append(b, '\\', `\"nrtab`[i])
		case char < ' ' || char > '~':
			b = fmt.Appendf(b, `\x%02x`, char)
		default:
			b = append(b, char)
		}
	}
	return append(b, '"')
}

// redacted returns a command's arguments without any that may be a password. It
// errs on the side of hiding, since a malformed command may have one anywhere.
func redacted(cmd *command.Command, args []string) []string {
	from := len(args)
	switch cmd.Name {
	case "auth":
		from = 1
	case "acl|setuser":
		from = 2
	case "hello", "config|set", "acl|dryrun", "command|getkeys", "command|getkeysandflags": // the last three quote a command
		if i := slices.IndexFunc(args, namesSecret); i >= 0 {
			from = i + 1
		}
	}
	if from < len(args) {
		args = append(args[:from:from], slices.Repeat([]string{"(redacted)"}, len(args)-from)...)
	}
	return args
}

func namesSecret(arg string) bool {
	return command.Is(arg, "auth") || command.Is(arg, "requirepass") || command.Is(arg, "masterauth") || command.Is(arg, "setuser")
}
