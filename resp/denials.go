package resp

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/command"
)

// A denial is what a user's rules have refused: a "command", a "key", a "channel",
// or a password, which is "auth".
type denial struct{ user, reason, object string }

// explain names the object, even if that is a key or a channel.
func (d denial) explain() string {
	verb := "access"
	if d.reason == "command" {
		verb = "run"
	}
	return fmt.Sprintf("User %s has no permissions to %s the '%s' %s", d.user, verb, d.object, d.reason)
}

func (d denial) Error() string {
	if d.reason == "command" {
		return "NOPERM " + d.explain()
	}
	return "NOPERM No permissions to access a " + d.reason
}

// Unwrap gives the reply.
func (d denial) Unwrap() error { return command.Error(d.Error()) }

// A denialLog keeps what ACL LOG tells.
type denialLog struct {
	mu      sync.Mutex
	entries []denialEntry // the latest last
	nextID  int64
}

type denialEntry struct {
	denial
	context, client string
	id, count       int64
	first, last     time.Time
}

// enforce logs a denial. Any other error just passes.
func (c *client) enforce(call *command.Call, err error) error {
	d, denied := errors.AsType[denial](err)
	switch {
	case !denied:
	case call.Scripted:
		c.logDenial(d, "lua")
		return command.Error("ERR ACL failure in script: " + strings.TrimPrefix(d.Error(), "NOPERM "))
	case c.multi:
		c.logDenial(d, "multi")
	default:
		c.logDenial(d, "toplevel")
	}
	return err
}

// logDenial adds an entry, or counts one more in a like entry of the last minute.
func (c *client) logDenial(d denial, context string) {
	const maxEntries, maxObject = 128, 128
	d.object = strings.Clone(d.object[:min(len(d.object), maxObject)])
	var info strings.Builder
	c.show()
	c.describeTo(&info)
	l, now := &c.server.denials, time.Now()
	l.mu.Lock()
	defer l.mu.Unlock()
	entry := denialEntry{denial: d, context: context, id: l.nextID, first: now}
	like := func(e denialEntry) bool {
		return e.denial == d && e.context == context && now.Sub(e.last) < time.Minute
	}
	if i := slices.IndexFunc(l.entries, like); i >= 0 {
		entry = l.entries[i]
		l.entries = slices.Delete(l.entries, i, i+1)
	} else {
		l.nextID++
	}
	entry.client, entry.count, entry.last = strings.TrimSuffix(info.String(), "\n"), entry.count+1, now
	l.entries = append(l.entries[max(len(l.entries)+1-maxEntries, 0):], entry)
}

func (c *client) listDenials(call *command.Call) error {
	l, args := &c.server.denials, call.Args[2:]
	l.mu.Lock()
	defer l.mu.Unlock()
	count, ok := int64(10), true
	switch {
	case len(args) > 1:
		return unknownSubcommand(call.Args)
	case len(args) == 1 && command.Is(args[0], "reset"):
		l.entries = nil
		call.OK()
		return nil
	case len(args) == 1:
		count, ok = number.ParseInt(args[0])
	}
	if !ok {
		return command.ErrNotInteger
	}
	n := int64(len(l.entries))
	latest := l.entries[n-min(max(count, 0), n):]
	call.Array(len(latest))
	for _, e := range slices.Backward(latest) {
		call.Map(10)
		call.Bulk("count")
		call.Int(e.count)
		bulks(call, "reason", e.reason, "context", e.context, "object", e.object, "username", e.user, "age-seconds")
		call.Double(float64(time.Since(e.last).Milliseconds()) / 1e3)
		bulks(call, "client-info", e.client, "entry-id")
		call.Int(e.id)
		call.Bulk("timestamp-created")
		call.Int(e.first.UnixMilli())
		call.Bulk("timestamp-last-updated")
		call.Int(e.last.UnixMilli())
	}
	return nil
}

func (c *client) dryRun(call *command.Call) error {
	u, args := c.server.users.find(call.Args[2]), call.Args[3:]
	cmd, err := call.Table.Resolve(args)
	switch {
	case u == nil:
		return command.Errorf("ERR User '%.128s' not found", call.Args[2])
	case cmd == nil:
		return command.Errorf("ERR Command '%.128s' not found", args[0])
	case err != nil:
		return err
	}
	if d, denied := errors.AsType[denial](u.forbids(cmd, args)); denied {
		call.Bulk(d.explain())
	} else {
		call.OK()
	}
	return nil
}
