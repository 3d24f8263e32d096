package resp

import (
	"errors"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/command"
)

// replyMode is what CLIENT REPLY has asked for.
type replyMode uint8

const (
	replyOn replyMode = iota
	replyOff
	replySkipNext
	replySkip
)

// dispatch answers call.Args, given what the table made of them.
func (c *client) dispatch(cmd *command.Command, err error) {
	call := &c.call
	if cmd != nil && cmd.Flags&(command.Blocking|command.PubSub) != 0 {
		c.settle() // these send something before the next flush
	}
	if c.hears {
		call.Buf = c.out.hold(call.Buf, call.RESP3)
	}
	c.last, c.start, c.pushed = cmd, len(call.Buf), false
	if err == nil {
		err = c.permit(call, cmd)
	}
	switch {
	case err != nil:
		c.reject(cmd, err)
	case c.multi && !controlsTransaction(cmd):
		c.enqueue(cmd)
	default:
		c.run(cmd)
	}
	call.Args = nil
	if c.replies != replyOn {
		c.silence()
	}
	if c.debt.latest.Offset != 0 {
		c.owe()
	}
	if c.tracking && !c.multi && (cmd == nil || cmd.Name != "client|caching") {
		c.tracker.flipped, c.tracker.writing = false, nil
		c.trimTracked()
	}
	if c.hears {
		call.Buf = c.out.hold(call.Buf, call.RESP3)
	}
}

func (c *client) silence() {
	if !c.pushed {
		c.call.Buf = c.call.Buf[:c.start]
	}
	switch c.replies {
	case replySkipNext:
		c.replies = replySkip
	case replySkip:
		c.replies = replyOn
	}
}

// permit says why the client may not run a command now, if so.
func (c *client) permit(call *command.Call, cmd *command.Command) error {
	if c.stranger() && cmd.Flags&command.NoAuth == 0 {
		return command.Error("NOAUTH Authentication required.")
	}
	if err := c.user.forbids(cmd, call.Args); err != nil {
		return c.enforce(call, err)
	}
	if c.subscriber != nil && c.subscribed() && !c.call.RESP3 && !suitsSubscriber(cmd) {
		return command.Errorf("ERR Can't execute '%s': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context", cmd.Name)
	}
	if cmd.Flags&command.Write != 0 && c.server.set.Following() {
		return inred.ErrReadOnly
	}
	if intercept := c.server.opts.Intercept; intercept != nil {
		var refusal error
		call.Session.Holding(func() { refusal = intercept(cmd.Name) })
		if refusal != nil {
			return command.Error(refusal.Error())
		}
	}
	return nil
}

// reject answers a request that will not run. The command may be nil.
func (c *client) reject(cmd *command.Command, err error) {
	// A web page can make a browser post to a local port, with commands in the body.
	if name := c.call.Args[0]; command.Is(name, "post") || command.Is(name, "host:") {
		c.settle()
		c.call.Buf, c.start, c.quitting = c.call.Buf[:c.sent], c.sent, true
		return
	}
	if cmd != nil {
		c.counters[cmd.ID].rejected.Add(1)
	}
	if cmd != nil && cmd.Name == "exec" {
		c.discard()
		err = aborted(err)
	}
	c.tx.spoiled = c.multi
	c.server.stats.failed(err)
	c.call.Error(err)
}

// run runs a command on call.Args, and counts it.
func (c *client) run(cmd *command.Command) {
	if c.tracking {
		c.track(&c.call, cmd)
	}
	// A command that may take long, or that runs others, is announced before it runs.
	args, early := c.call.Args, cmd.Flags&(command.Blocking|command.SkipMonitor) != 0
	if early {
		c.announce(&c.call, cmd, args)
	}
	began, replyFrom := c.lap, len(c.call.Buf)
	err := c.call.Run(cmd)
	if c.stopReading != nil {
		c.resume()
		if errors.Is(err, errGone) {
			c.call.Buf, err = c.call.Buf[:c.start], nil
		}
		began = c.lap // a wait does not count
	}
	// One reading for each command ends its lap, and starts the next one's.
	now := c.server.slow.watch.now()
	if took := c.count(cmd, began, now, err); took.Microseconds() >= c.server.slow.suspect.Load() {
		c.noteSlow(cmd, args, took)
	}
	if r := c.server.ranking.Load(); r != nil && r.running.Load() {
		r.count(cmd, args, now-c.lap, len(c.call.Buf)-replyFrom)
	}
	c.lap = now
	if !early && c.server.monitors.list.Load() != nil {
		c.announce(&c.call, cmd, args)
	}
	c.commands++
	if err != nil {
		c.server.stats.failed(err)
	}
}

// runNested runs a command for a script, under the same rules as the peer's own.
func (c *client) runNested(call *command.Call, cmd *command.Command) error {
	if err := c.permit(call, cmd); err != nil {
		c.counters[cmd.ID].rejected.Add(1)
		return err
	}
	if c.tracking {
		c.track(call, cmd)
	}
	began := c.server.slow.watch.now()
	err := call.Run(cmd)
	c.count(cmd, began, c.server.slow.watch.now(), err)
	c.announce(call, cmd, call.Args)
	return err
}
