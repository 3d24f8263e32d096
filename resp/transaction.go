package resp

import (
	"maps"
	"slices"
	"strings"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

const controlFlags = sessionFlags | command.Fast | command.AllowBusy

var transactionSpecs = []command.Spec{
	spec("multi", 1, controlFlags, (*client).begin),
	spec("exec", 1, sessionFlags|command.SkipSlowlog, (*client).exec),
	spec("discard", 1, controlFlags, (*client).abandon),
	withKeys(spec("watch", -2, controlFlags, (*client).watch)),
	spec("unwatch", 1, controlFlags, func(c *client, call *command.Call) error {
		c.unwatch(c.scope())
		call.OK()
		return nil
	}),
}

// A transaction is what MULTI has queued and WATCH is watching.
type transaction struct {
	steps   []step
	args    []string // of all the steps
	bytes   []byte   // that the latest args are views of
	size    int64
	flags   command.Flags // of any step
	spoiled bool          // a step was refused

	watch   *keyspace.Watch
	watched map[string]struct{}
}

type step struct {
	cmd  *command.Command
	args []string
}

func controlsTransaction(cmd *command.Command) bool {
	switch cmd.Name {
	case "multi", "exec", "discard", "watch", "quit", "reset":
		return true
	}
	return false
}

func aborted(why error) error {
	return command.Error("EXECABORT Transaction discarded because of: " + strings.TrimPrefix(command.Text(why), "ERR "))
}

// scope returns where the client's commands run at the moment.
func (c *client) scope() *keyspace.Scope { return bridge.Scope(c.call.Tx) }

func (c *client) begin(call *command.Call) error {
	if c.multi {
		return command.Error("ERR MULTI calls can not be nested")
	}
	c.multi = true
	call.OK()
	return nil
}

func (c *client) enqueue(cmd *command.Command) {
	const argOverhead = 32
	tx, args := &c.tx, c.call.Args
	for _, arg := range args {
		tx.size += int64(len(arg)) + argOverhead
	}
	if err := c.mayQueue(cmd); err != nil {
		c.reject(cmd, err)
		return
	}
	if !tx.spoiled {
		// Growing leaves the earlier views on the old arrays, which never change.
		for _, arg := range args {
			if len(arg) > cap(tx.bytes)-len(tx.bytes) {
				tx.bytes = make([]byte, 0, max(len(arg), min(2*cap(tx.bytes), keptBuffer), 256))
			}
			tx.bytes = append(tx.bytes, arg...)
			tx.args = append(tx.args, view.String(tx.bytes[len(tx.bytes)-len(arg):]))
		}
		tx.steps = append(tx.steps, step{cmd, slices.Clip(tx.args[len(tx.args)-len(args):])})
		tx.flags |= cmd.Flags
	}
	c.queued++
	c.call.Status("QUEUED")
}

func (c *client) mayQueue(cmd *command.Command) error {
	switch {
	case cmd.Flags&command.NoMulti != 0:
		return command.Error("ERR Command not allowed inside a transaction")
	case c.tx.size > c.server.maxRequest.Load():
		return command.Error("ERR transaction is too large (client-query-buffer-limit)")
	case cmd.Flags&command.DenyOOM == 0:
		return nil
	}
	if c.scope().Full() {
		return inred.ErrOutOfMemory
	}
	return nil
}

func (c *client) abandon(call *command.Call) error {
	if !c.multi {
		return command.Error("ERR DISCARD without MULTI")
	}
	c.discard()
	call.OK()
	return nil
}

// discard ends the transaction and the watch.
func (c *client) discard() {
	c.unwatch(c.scope())
	tx := &c.tx
	if tx.size > keptBuffer {
		*tx = transaction{}
	}
	*tx = transaction{steps: tx.steps[:0], args: tx.args[:0], bytes: tx.bytes[:0]}
	c.multi, c.queued = false, 0
}

func (c *client) exec(call *command.Call) (err error) {
	if !c.multi {
		return command.Error("ERR EXEC without MULTI")
	}
	defer c.discard()
	if c.tx.spoiled {
		return command.Error("EXECABORT Transaction discarded because of previous errors.")
	}
	batch, err := c.tx.lock(c.scope())
	if err != nil {
		return aborted(err)
	}
	outside := call.Tx
	call.Tx = command.TxIn(batch)
	defer func() { call.Tx, err = outside, batch.End(err) }()
	if c.tx.flags&command.DenyOOM != 0 {
		if err := batch.AdmitAny(); err != nil {
			return aborted(err)
		}
	}
	if c.unwatch(&batch) {
		call.NullArray()
		return nil
	}
	call.Array(len(c.tx.steps))
	for _, step := range c.tx.steps {
		call.Args = step.args
		c.run(step.cmd)
	}
	return nil
}

// lock begins a batch on the keys that the transaction uses or watches.
func (tx *transaction) lock(scope *keyspace.Scope) (keyspace.Scope, error) {
	mode := keyspace.Read
	if tx.flags&command.Write != 0 {
		mode = keyspace.Write
	}
	if tx.flags&command.AllKeys != 0 {
		return scope.BeginAll(mode)
	}
	keys := make([]string, 0, len(tx.watched)+len(tx.steps)+1)
	keys = slices.AppendSeq(keys, maps.Keys(tx.watched))
	for _, step := range tx.steps {
		keys = step.cmd.AppendKeys(keys, step.args)
	}
	if len(keys) == 0 {
		keys = append(keys, "") // still a batch, so that time stands still and nothing blocks
	}
	return scope.Begin(mode, keys)
}

func (c *client) watch(call *command.Call) error {
	if c.multi {
		return command.Error("ERR WATCH inside MULTI is not allowed")
	}
	tx := &c.tx
	if tx.watch == nil {
		tx.watch, tx.watched = new(keyspace.Watch), map[string]struct{}{}
	}
	var fresh []string
	for _, key := range call.Args[1:] {
		if _, has := tx.watched[key]; !has {
			tx.watched[strings.Clone(key)], fresh = struct{}{}, append(fresh, key)
		}
	}
	if c.watched = len(tx.watched); len(fresh) > 0 {
		if err := c.scope().Watch(tx.watch, fresh); err != nil {
			return err
		}
	}
	call.OK()
	return nil
}

// unwatch ends the watch, and reports whether one of its keys has changed.
func (c *client) unwatch(scope *keyspace.Scope) (changed bool) {
	tx := &c.tx
	if tx.watch != nil {
		changed = scope.Unwatch(tx.watch, slices.Collect(maps.Keys(tx.watched)))
		tx.watch, tx.watched, c.watched = nil, nil, 0
	}
	return changed
}
