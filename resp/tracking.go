package resp

import (
	"slices"
	"strings"
	"time"

	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

// maxTracked is how many keys a connection may cache. One more invalidates another.
const maxTracked = 1 << 17

// A tracker serves a client-side cache, by leaving a watch on each key read.
type tracker struct {
	optIn, optOut bool
	flipped       bool // CLIENT CACHING applies to the next command or transaction
	watches       map[dbKey]*keyspace.Watch
}

func (c *client) setTracking(call *command.Call) error {
	var optIn, optOut bool
	for _, option := range call.Args[3:] {
		switch strings.ToLower(option) {
		case "optin":
			optIn = true
		case "optout":
			optOut = true
		case "redirect", "bcast", "prefix", "noloop":
			return command.Errorf("ERR CLIENT TRACKING does not support %s", strings.ToUpper(option))
		default:
			return command.ErrSyntax
		}
	}
	t := &c.tracker
	switch state := call.Args[2]; {
	case command.Is(state, "off"):
		c.tracking = false
		if !c.multi { // a transaction lacks the locks, so its watches lapse later
			c.untrack()
		}
	case !command.Is(state, "on"):
		return command.ErrSyntax
	case optIn && optOut:
		return command.Error("ERR You can't specify both OPTIN mode and OPTOUT mode")
	case c.tracking && ((optIn && t.optOut) || (optOut && t.optIn)):
		return command.Error("ERR You can't switch OPTIN/OPTOUT mode before disabling tracking for this client, and then re-enabling it with a different mode.")
	default:
		c.expectMessages()
		c.tracking, t.optIn, t.optOut = true, optIn, optOut
	}
	call.OK()
	return nil
}

func (c *client) setCaching(call *command.Call) error {
	t := &c.tracker
	switch yes, no := command.Is(call.Args[2], "yes"), command.Is(call.Args[2], "no"); {
	case !c.tracking:
		return command.Error("ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled")
	case yes && !t.optIn:
		return command.Error("ERR CLIENT CACHING YES is only valid when tracking is enabled in OPTIN mode.")
	case no && !t.optOut:
		return command.Error("ERR CLIENT CACHING NO is only valid when tracking is enabled in OPTOUT mode.")
	case !yes && !no:
		return command.ErrSyntax
	}
	t.flipped = true
	call.OK()
	return nil
}

// track runs before a command reads, so that no change can slip in between.
func (c *client) track(call *command.Call, cmd *command.Command) {
	t := &c.tracker
	// A script's own commands tell which of its keys it reads.
	if cmd.Flags&(command.ReadOnly|command.NoMandatoryKeys) != command.ReadOnly || t.optIn != t.flipped {
		return
	}
	if t.watches == nil {
		t.watches = map[dbKey]*keyspace.Watch{}
	}
	for _, name := range cmd.Keys(call.Args) {
		if old := t.watches[dbKey{call.DB, name}]; old == nil || old.Void() {
			key := dbKey{call.DB, strings.Clone(name)}
			t.watches[key] = &keyspace.Watch{Voided: func() { c.invalidate(key.name) }}
			_ = bridge.Scope(call.Tx).Watch(t.watches[key], []string{name}) // the command will fail likewise
		}
	}
}

// expectReply holds messages back if a key is what the client's blocked command
// will write, because the reply must come first. If the change was someone else's,
// no reply comes, and they go a moment later.
func (c *client) expectReply(key string) {
	const moment = 20 * time.Millisecond
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Contains(c.target, key) || !c.out.pause() {
		return
	}
	time.AfterFunc(moment, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.target != nil {
			c.out.send(nil)
		}
	})
}

func (c *client) invalidate(key string) {
	c.expectReply(key)
	sent := c.out.push(func(w *command.Writer) {
		if w.RESP3 {
			w.Push(2)
			w.Bulk("invalidate")
			w.Array(1)
			w.Bulk(key)
		}
	})
	if !sent {
		c.fellBehind()
	}
}

// trimTracked forgets keys, at random, down to the bound.
func (c *client) trimTracked() {
	for len(c.tracker.watches) > maxTracked {
		for key, watch := range c.tracker.watches {
			if !c.unwatchKey(watch, key) {
				c.invalidate(key.name)
			}
			delete(c.tracker.watches, key)
			break
		}
	}
}

func (c *client) untrack() {
	for key, watch := range c.tracker.watches {
		c.unwatchKey(watch, key)
	}
	c.tracking, c.tracker = false, tracker{}
}
