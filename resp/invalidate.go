package resp

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/goroutine"
	"github.com/inred-go/inred/internal/command"
)

// changed runs on the goroutine that changed a tracked key, or that tells of it.
func (c *client) changed(key string) {
	m, flusher := c.tracker.mode.Load(), c.server.flusher.Load()
	switch {
	case m == nil:
	case m.noLoop && goroutine.ID() == m.owner && slices.Contains(c.tracker.writing, key):
	case flusher != 0 && goroutine.ID() == flusher: // one message follows for all keys
	default:
		c.expectReply(key)
		c.invalidate([]string{key})
	}
}

// invalidate tells the client, or the one that it redirects to, of keys. Nil is all of them.
func (c *client) invalidate(keys []string) {
	m := c.tracker.mode.Load()
	if m == nil {
		return
	}
	to, resp3, subscribed := c, false, false
	if m.redirect != nil {
		to = c.server.find(m.redirect.id)
	}
	if to == nil {
		c.tell(func(w *command.Writer) {
			if w.RESP3 {
				w.Push(2)
				w.Bulk("tracking-redir-broken")
				w.Int(m.redirect.id)
			}
		})
		return
	} else if to != c {
		s := to.sight()
		resp3, subscribed = s.resp3, s.subscribed()
	}
	to.tell(func(w *command.Writer) {
		w.RESP3 = w.RESP3 || resp3
		switch {
		case w.RESP3:
			w.Push(2)
			w.Bulk("invalidate")
		case subscribed:
			w.Push(3)
			w.Bulk("message")
			w.Bulk("__redis__:invalidate")
		default:
			return
		}
		if keys == nil {
			w.Null()
		} else {
			w.Strings(keys)
		}
	})
}

func (c *client) tell(write func(*command.Writer)) {
	if !c.out.push(write) {
		c.fellBehind()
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

// wholesaleSpecs wrap the commands after which a cache must drop everything.
var wholesaleSpecs = sync.OnceValue(func() (specs []command.Spec) {
	table := command.NewTable()
	for _, name := range []string{"flushall", "flushdb", "swapdb"} {
		inner := table.Lookup(name).Spec
		outer := inner
		outer.Run = handler(func(c *client, call *command.Call) error {
			s := c.server
			if s.flusher.CompareAndSwap(0, goroutine.ID()) {
				defer s.flusher.Store(0)
			}
			err := inner.Run(call)
			if err == nil || errors.Is(err, inred.ErrNotDurable) {
				for _, other := range s.connected() {
					other.invalidate(nil)
				}
			}
			return err
		})
		specs = append(specs, outer)
	}
	return specs
})
