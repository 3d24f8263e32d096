package keyspace

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/evict"
	"github.com/inred-go/inred/internal/format/wire"
)

// A Journal records every change as Redis commands that repeat it.
type Journal interface {
	// Append takes one call's commands in Redis's protocol, within MULTI and
	// EXEC if there are several. It runs under the call's locks, and must
	// neither wait for a disk nor keep the bytes. The offset counts all the
	// bytes appended so far.
	Append(commands []byte) (offset uint64)
	// Await returns once the commands are as durable as the journal promises.
	Await(offset uint64) error
	// Err returns why the journal can take no more, or nil.
	Err() error
	// Close follows the last Append.
	Close() error
}

// Replay runs load while nothing expires, is evicted or is refused for memory.
// If that succeeds, all later changes go to the journal that it returns.
func (ks *Keyspace) Replay(load func() (Journal, error)) error {
	err := ks.reconfigure(func(c *config) {
		c.replaying = true
		if c.Policy == evict.Default { // what is logged is meant to last
			c.Policy, c.EvictCopies = evict.NoEviction, true
		}
	})
	if err != nil {
		return err
	}
	journal, err := load()
	if err != nil {
		return err
	}
	return ks.reconfigure(func(c *config) { c.replaying, c.journal = false, journal })
}

// A Receipt stands for a write that the journal has taken, and nobody has awaited yet.
type Receipt struct {
	journal Journal
	Offset  uint64
}

// Await returns once the write, and all before it, are as durable as the journal promises.
func (r Receipt) Await() error {
	if cause := r.journal.Await(r.Offset); cause != nil {
		return fmt.Errorf("%w: %w", ErrNotDurable, cause)
	}
	return nil
}

// Deferring returns a scope for one goroutine, whose writes fill in a receipt
// instead of waiting for the journal, so that many can share one wait. The caller
// must await the receipt before it acknowledges a write. A write that wakes a
// reader or has listeners to tell still waits.
func (ks *Keyspace) Deferring(r *Receipt) Scope { return Scope{ks: ks, receipt: r} }

// passReceipt tells a call that has just begun where to put its receipt.
func (s *Scope) passReceipt(op *op) {
	if s.receipt != nil && op.effects.awaited {
		op.effects.receipt = s.receipt
	}
}

// Logged reports whether there is a journal. That is settled before the keyspace is used.
func (ks *Keyspace) Logged() bool { return ks.config.Load().journal != nil }

const (
	multi = "*1\r\n$5\r\nMULTI\r\n"
	exec  = "*1\r\n$4\r\nEXEC\r\n"
)

// An Effect builds the commands of one call. The methods of a nil Effect do
// nothing, so a command pays for its log only when there is one.
type Effect struct {
	buf      []byte
	commands int
	count    int // where the last command's count of arguments is
	args     int
	awaited  bool
	receipt  *Receipt // if the caller awaits the journal later
}

// Log starts a command that repeats the change, with the key as its first argument.
func (k *Key) Log(command string) *Effect {
	if k.config.journal == nil {
		return nil
	}
	return k.log(command)
}

func (k *Key) log(command string) *Effect { return k.effect(command, true).Text(k.name) }

// LogAside is Log for a change that nobody need wait for, such as an expiry.
func (k *Key) LogAside(command string) *Effect { return k.effect(command, false).Text(k.name) }

// LogBare starts a command that has no arguments yet.
func (op *op) LogBare(command string) *Effect { return op.effect(command, true) }

// Logged reports whether there is a journal.
func (op *op) Logged() bool { return op.config.journal != nil }

func (op *op) effect(command string, awaited bool) *Effect {
	if op.config.journal == nil {
		return nil
	}
	op.needsCommit, op.effects.awaited = true, op.effects.awaited || awaited
	return op.effects.begin(command)
}

func (e *Effect) begin(command string) *Effect {
	if e.commands == 0 {
		e.buf = append(e.buf, multi...)
	} else {
		e.finish()
	}
	e.commands, e.count, e.args = e.commands+1, len(e.buf)+1, 0
	e.buf = append(e.buf, "*0\r\n"...)
	return e.Text(command)
}

// finish writes the last command's count, for which one digit was left.
func (e *Effect) finish() {
	if e.args >= 10 {
		e.buf = slices.Replace(e.buf, e.count, e.count+1, []byte(strconv.Itoa(e.args))...)
	} else if e.args > 0 {
		e.buf[e.count] = '0' + byte(e.args)
	}
	e.args = 0
}

// commit hands the commands to the journal, and reports whether to await them.
func (e *Effect) commit(j Journal) (offset uint64, awaited bool) {
	const keptBytes = 4 << 10
	switch {
	case e.commands == 0 && !e.awaited:
		return 0, false
	case e.commands == 0:
		offset = j.Append(nil)
	case e.commands == 1:
		e.finish()
		offset = j.Append(e.buf[len(multi):])
	default:
		e.finish()
		e.buf = append(e.buf, exec...)
		offset = j.Append(e.buf)
	}
	awaited = e.awaited
	*e = Effect{buf: e.buf[:0]}
	if cap(e.buf) > keptBytes {
		e.buf = nil
	}
	return offset, awaited
}

// Text adds arguments.
func (e *Effect) Text(args ...string) *Effect {
	if e != nil {
		e.add(args)
	}
	return e
}

func (e *Effect) add(args []string) {
	buf := e.buf
	for _, arg := range args {
		buf = wire.AppendBulk(buf, arg)
	}
	e.buf, e.args = buf, e.args+len(args)
}

// Setting adds what follows the key of a SET. A deadline of zero is none.
func (e *Effect) Setting(text string, deadline int64) {
	e.Text(text)
	if deadline != 0 {
		e.Text("PXAT").Int(deadline)
	}
}

// Int adds an integer.
func (e *Effect) Int(n int64) *Effect {
	if e != nil {
		e.addInt(n)
	}
	return e
}

func (e *Effect) addInt(n int64) {
	var buf [number.MaxIntLen]byte
	e.Text(view.String(strconv.AppendInt(buf[:0], n, 10)))
}

// Float adds a score.
func (e *Effect) Float(f float64) *Effect {
	if e == nil {
		return nil
	}
	var buf [32]byte
	return e.Text(view.String(number.AppendFloat(buf[:0], f)))
}
