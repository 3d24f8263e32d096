package resp

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/inred-go/inred/internal/base/goroutine"
	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/databases"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

// maxTracked is how many keys a connection may cache. One more invalidates another.
const maxTracked = 1 << 17

// A tracker serves a client-side cache. It leaves a watch on each key read, or
// for BCAST listens to every change.
type tracker struct {
	mode      atomic.Pointer[trackingMode] // nil while off
	flipped   bool                         // CLIENT CACHING applies to the next command or transaction
	watches   map[dbKey]*keyspace.Watch
	observers []*databases.Observer
	writing   []string // for NOLOOP, the keys that the running request writes
}

// A trackingMode is the options of CLIENT TRACKING. It is replaced, never changed.
type trackingMode struct {
	optIn, optOut, broadcast, noLoop bool
	prefixes                         []string
	redirect                         *client
	owner                            uintptr // the client's goroutine
}

func (c *client) parseTracking(args []string) (*trackingMode, error) {
	m := &trackingMode{owner: goroutine.ID()}
	flags := map[string]*bool{"optin": &m.optIn, "optout": &m.optOut, "bcast": &m.broadcast, "noloop": &m.noLoop}
	for ; len(args) > 0; args = args[1:] {
		switch word := strings.ToLower(args[0]); {
		case flags[word] != nil:
			*flags[word] = true
		case word == "prefix" && len(args) > 1:
			args = args[1:]
			m.prefixes = append(m.prefixes, strings.Clone(args[0]))
		case word != "redirect" || len(args) == 1:
			return nil, command.ErrSyntax
		case m.redirect != nil:
			return nil, command.Error("ERR A client can only redirect to a single other client")
		default:
			args = args[1:]
			id, ok := number.ParseInt(args[0])
			if !ok {
				return nil, command.ErrNotInteger
			}
			m.redirect = c.server.find(id)
			if m.redirect == nil {
				return nil, command.Error("ERR The client ID you want redirect to does not exist")
			}
		}
	}
	return m, nil
}

// follow checks a mode against the one in force, or nil, and takes over its prefixes.
func (m *trackingMode) follow(old *trackingMode) error {
	const suffix = " for this client, and then re-enabling it with a different mode."
	switch {
	case len(m.prefixes) > 0 && !m.broadcast:
		return command.Error("ERR PREFIX option requires BCAST mode to be enabled")
	case old != nil && old.broadcast != m.broadcast:
		return command.Error("ERR You can't switch BCAST mode on/off before disabling tracking" + suffix)
	case m.broadcast && (m.optIn || m.optOut):
		return command.Error("ERR OPTIN and OPTOUT are not compatible with BCAST")
	case m.optIn && m.optOut:
		return command.Error("ERR You can't specify both OPTIN mode and OPTOUT mode")
	case old != nil && ((m.optIn && old.optOut) || (m.optOut && old.optIn)):
		return command.Error("ERR You can't switch OPTIN/OPTOUT mode before disabling tracking" + suffix)
	case !m.broadcast:
		return nil
	}
	var earlier []string
	if old != nil {
		earlier = old.prefixes
	}
	const overlap = "ERR Prefix '%s' overlaps with %s prefix '%s'. Prefixes for a single client must not overlap."
	for i, prefix := range m.prefixes {
		overlaps := func(other string) bool { return strings.HasPrefix(prefix, other) || strings.HasPrefix(other, prefix) }
		if j := slices.IndexFunc(earlier, overlaps); j >= 0 {
			return command.Errorf(overlap, prefix, "an existing", earlier[j])
		}
		if j := slices.IndexFunc(m.prefixes[i+1:], overlaps); j >= 0 {
			return command.Errorf(overlap, prefix, "another provided", m.prefixes[i+1+j])
		}
	}
	if len(m.prefixes) == 0 {
		m.prefixes = []string{""}
	}
	m.prefixes = slices.Compact(slices.Sorted(slices.Values(append(m.prefixes, earlier...))))
	return nil
}

func (c *client) setTracking(call *command.Call) error {
	t := &c.tracker
	m, err := c.parseTracking(call.Args[3:])
	switch state := call.Args[2]; {
	case err != nil:
	case command.Is(state, "off"):
		c.untrack()
	case !command.Is(state, "on"):
		err = command.ErrSyntax
	default:
		if err := m.follow(t.mode.Load()); err != nil {
			return err
		}
		c.expectMessages()
		t.mode.Store(m)
		c.tracking = true
		if m.broadcast && t.observers == nil {
			t.observers = c.broadcasters()
			for _, o := range t.observers {
				err = cmp.Or(err, c.session.Observe(nil, o))
			}
		}
	}
	call.OK()
	return err
}

func (c *client) setCaching(call *command.Call) error {
	m := c.tracker.mode.Load()
	switch yes, no := command.Is(call.Args[2], "yes"), command.Is(call.Args[2], "no"); {
	case m == nil:
		return command.Error("ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled")
	case yes && !m.optIn:
		return command.Error("ERR CLIENT CACHING YES is only valid when tracking is enabled in OPTIN mode.")
	case no && !m.optOut:
		return command.Error("ERR CLIENT CACHING NO is only valid when tracking is enabled in OPTOUT mode.")
	case !yes && !no:
		return command.ErrSyntax
	}
	c.tracker.flipped = true
	call.OK()
	return nil
}

// redirectID is -1 while tracking is off, and 0 without a redirection.
func (m *trackingMode) redirectID() int64 {
	switch {
	case m == nil:
		return -1
	case m.redirect == nil:
		return 0
	}
	return m.redirect.id
}

func (c *client) redirectIsBroken(m *trackingMode) bool {
	return m.redirectID() > 0 && c.server.find(m.redirect.id) == nil
}

func (c *client) trackingInfo(call *command.Call) error {
	m, flags, prefixes := c.tracker.mode.Load(), []string{"off"}, []string(nil)
	if m != nil {
		flags, prefixes = []string{"on"}, m.prefixes
		flipped, broken := c.tracker.flipped, c.redirectIsBroken(m)
		names := strings.Fields("bcast optin caching-yes optout caching-no noloop broken_redirect")
		for i, set := range []bool{m.broadcast, m.optIn, m.optIn && flipped, m.optOut, m.optOut && flipped, m.noLoop, broken} {
			if set {
				flags = append(flags, names[i])
			}
		}
	}
	call.Map(3)
	call.Bulk("flags")
	call.Set(len(flags))
	bulks(call, flags...)
	call.Bulk("redirect")
	call.Int(m.redirectID())
	call.Bulk("prefixes")
	call.Strings(prefixes)
	return nil
}

// track runs before a command reads, so that no change can slip in between.
func (c *client) track(call *command.Call, cmd *command.Command) {
	t := &c.tracker
	m := t.mode.Load()
	if m.noLoop && cmd.Flags&command.Write != 0 {
		for _, name := range cmd.Keys(call.Args) {
			t.writing = append(t.writing, strings.Clone(name))
		}
	}
	// A script's own commands tell which of its keys it reads.
	if cmd.Flags&(command.ReadOnly|command.NoMandatoryKeys) != command.ReadOnly || m.broadcast || m.optIn != t.flipped {
		return
	}
	if t.watches == nil {
		t.watches = map[dbKey]*keyspace.Watch{}
	}
	for _, name := range cmd.Keys(call.Args) {
		if old := t.watches[dbKey{call.DB, name}]; old == nil || old.Void() {
			key := dbKey{call.DB, strings.Clone(name)}
			t.watches[key] = &keyspace.Watch{Voided: func() { c.changed(key.name) }}
			_ = bridge.Scope(call.Tx).Watch(t.watches[key], []string{name}) // the command will fail likewise
		}
	}
}

// broadcasters return the observers of a BCAST client. A flush by a Go call raises
// no events, so one listens for the deletions that the other has not heard of.
func (c *client) broadcasters() []*databases.Observer {
	var mu sync.Mutex
	ahead := map[dbKey]int{} // events "del" whose removals are yet to come
	tally := func(key dbKey, n int) (known bool) {
		mu.Lock()
		defer mu.Unlock()
		known, n = ahead[key] > 0, n+ahead[key]
		ahead[key] = n
		if n <= 0 {
			delete(ahead, key)
		}
		return known
	}
	observe := func(interest keyspace.Interest, isNews func(dbKey, keyspace.Change) bool) *databases.Observer {
		return &databases.Observer{Listen: func(db int) *keyspace.Listener {
			return &keyspace.Listener{Interest: interest, Changed: func(change keyspace.Change) {
				m := c.tracker.mode.Load()
				matches := func(prefix string) bool { return strings.HasPrefix(change.Name, prefix) }
				if m != nil && slices.ContainsFunc(m.prefixes, matches) && isNews(dbKey{db, strings.Clone(change.Name)}, change) {
					c.changed(change.Name)
				}
			}}
		}}
	}
	return []*databases.Observer{
		observe(keyspace.Removals, func(key dbKey, change keyspace.Change) bool {
			return !tally(key, -1) && change.Cause == keyspace.Deleted // "del" also goes with other causes
		}),
		observe(keyspace.Events, func(key dbKey, change keyspace.Change) bool {
			if change.Event == keyspace.EventDel {
				tally(key, 1)
			}
			return true
		}),
	}
}

// trimTracked forgets keys, at random, down to the bound.
func (c *client) trimTracked() {
	for len(c.tracker.watches) > maxTracked {
		for key, watch := range c.tracker.watches {
			if !c.unwatchKey(watch, key) {
				c.invalidate([]string{key.name})
			}
			delete(c.tracker.watches, key)
			break
		}
	}
}

func (c *client) untrack() {
	t := &c.tracker
	t.mode.Store(nil)
	for key, watch := range t.watches {
		c.unwatchKey(watch, key)
	}
	for _, o := range t.observers {
		_ = c.session.Observe(o, nil) // a closed store has dropped it
	}
	c.tracking, t.flipped, t.watches, t.observers, t.writing = false, false, nil, nil, nil
}
