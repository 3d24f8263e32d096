package resp

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/command"
)

// A pause is what CLIENT PAUSE has asked for. It is replaced, never changed.
type pause struct {
	writes, all time.Time     // until when each must wait
	replaced    chan struct{} // closes then
}

type pauser struct {
	mu      sync.Mutex
	current atomic.Pointer[pause]
}

func (p *pauser) change(fn func(old pause) *pause) {
	p.mu.Lock()
	defer p.mu.Unlock()
	old := p.current.Load()
	if old == nil {
		old = &pause{replaced: make(chan struct{})}
	}
	next := fn(*old)
	if next != nil {
		next.replaced = make(chan struct{})
	}
	p.current.Store(next)
	close(old.replaced)
}

func parseMillis(arg string) (time.Duration, error) {
	switch ms, ok := number.ParseInt(arg); {
	case !ok:
		return 0, command.Error("ERR timeout is not an integer or out of range")
	case ms < 0:
		return 0, command.Error("ERR timeout is negative")
	default:
		return time.Duration(min(ms, math.MaxInt64/4/1_000_000)) * time.Millisecond, nil
	}
}

func (c *client) pauseAll(call *command.Call) error {
	args := call.Args
	all := len(args) == 3 || command.Is(args[3], "all")
	switch {
	case len(args) > 4:
		return unknownSubcommand(args)
	case !all && !command.Is(args[3], "write"):
		return command.Error("ERR CLIENT PAUSE mode must be WRITE or ALL")
	}
	d, err := parseMillis(args[2])
	if err != nil {
		return err
	}
	end := time.Now().Add(d)
	c.server.pauser.change(func(p pause) *pause {
		if end.After(p.writes) {
			p.writes = end
		}
		if all && end.After(p.all) {
			p.all = end
		}
		return &p
	})
	call.OK()
	return nil
}

func (c *client) unpauseAll(call *command.Call) error {
	c.server.pauser.change(func(pause) *pause { return nil })
	call.OK()
	return nil
}

// remaining returns how long a command must wait under a pause.
func (c *client) remaining(p *pause, cmd *command.Command) time.Duration {
	if time.Until(p.writes) <= 0 {
		c.server.pauser.change(func(latest pause) *pause {
			if time.Until(latest.writes) <= 0 {
				return nil
			}
			return &latest
		})
		return 0
	}
	flags := cmd.Flags
	if cmd.Name == "exec" {
		flags = c.tx.flags
	}
	if flags&(command.Write|command.MayReplicate) != 0 {
		return time.Until(p.writes)
	}
	return time.Until(p.all)
}

// paused reports whether a command must wait.
func (c *client) paused(cmd *command.Command) bool {
	p := c.server.pauser.current.Load()
	return p != nil && c.remaining(p, cmd) > 0
}

// sitOut waits until the pause ends or changes, or the client goes.
func (c *client) sitOut(cmd *command.Command) {
	p := c.server.pauser.current.Load()
	if p == nil {
		return
	}
	c.settle()
	c.last, c.start, c.sitting = cmd, len(c.call.Buf), true
	c.block()
	c.sitting = false
	defer c.resume()
	select {
	case <-p.replaced:
	case <-time.After(c.remaining(p, cmd)):
	case <-c.call.Context.Done():
	}
}

// wait answers WAIT and WAITAOF. There are no replicas, so to wait for one is
// to wait out the timeout.
func (c *client) wait(call *command.Call) error {
	args := call.Args[1:]
	forLog, log := len(args) == 3, c.server.set.Log()
	var local int64
	if forLog {
		var ok bool
		if local, ok = number.ParseInt(args[0]); !ok {
			return command.ErrNotInteger
		} else if local < 0 || local > 1 {
			return command.Error("ERR value is out of range, value must between 0 and 1")
		}
		args = args[1:]
	}
	replicas, ok := number.ParseInt(args[0])
	switch {
	case forLog && (!ok || replicas < 0):
		return command.Error("ERR value is out of range, must be positive")
	case !ok:
		return command.ErrNotInteger
	}
	timeout, err := parseMillis(args[1])
	switch mayWait := !c.multi && !call.Scripted; {
	case err != nil:
		return err
	case local > 0 && log == nil:
		return command.Error("ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.")
	case !mayWait:
		local = 0
	case local > 0:
		err = log.Sync()
	}
	if err == nil && replicas > 0 && !c.multi && !call.Scripted {
		err = c.idle(timeout)
	}
	if forLog {
		call.Array(2)
		call.Int(local)
	}
	call.Int(0)
	return err
}

// idle blocks the running command for a time, or for ever if that is zero.
func (c *client) idle(timeout time.Duration) error {
	var over <-chan time.Time
	if timeout > 0 {
		over = time.After(timeout)
	}
	c.block()
	select {
	case <-over:
	case <-c.call.Context.Done():
		if text, ok := errors.AsType[command.Error](context.Cause(c.call.Context)); ok {
			return text
		}
	}
	return nil
}
