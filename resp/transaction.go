package resp

import (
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
		c.unwatch()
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
	watched map[dbKey]struct{}
}

// A dbKey is a key in one database.
type dbKey struct {
	db   int
	name string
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

// unwatchKey takes a key out of a watch, and reports whether that is void.
func (c *client) unwatchKey(w *keyspace.Watch, key dbKey) bool {
	scope := *c.scope()
	if key.db != c.call.DB {
		var err error
		if scope, err = c.session.Scope(key.db); err != nil {
			return true // it is closed, or its log has failed
		}
	}
	return scope.Unwatch(w, []string{key.name})
}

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
	c.unwatch()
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
	if err := c.lock(); err != nil {
		return aborted(err)
	}
	defer func() { err = c.unlock(err) }()
	if c.tx.flags&command.DenyOOM != 0 {
		if err := c.admitAny(); err != nil {
			return aborted(err)
		}
	}
	if c.unwatch() {
		call.NullArray()
		return nil
	}
	call.Array(len(c.tx.steps))
	for _, step := range c.tx.steps {
		call.Args = step.args
		if err := c.user.forbids(step.cmd, step.args); err != nil { // the rules have changed meanwhile
			call.Error(c.enforce(call, err))
		} else {
			c.run(step.cmd)
		}
	}
	return nil
}

// lock begins a batch on the keys that the transaction uses or watches. If they
// are not known, or lie in several databases, it locks whole databases instead.
func (c *client) lock() error {
	tx, mode := &c.tx, keyspace.Read
	if tx.flags&command.Write != 0 {
		mode = keyspace.Write
	}
	whole := tx.flags&command.AllKeys != 0
	keys := make([]string, 0, len(tx.watched)+len(tx.steps)+1)
	for key := range tx.watched {
		keys, whole = append(keys, key.name), whole || key.db != c.call.DB
	}
	if whole {
		return c.lockWhole(mode)
	}
	for _, step := range tx.steps {
		keys = step.cmd.AppendKeys(keys, step.args)
	}
	if len(keys) == 0 {
		keys = append(keys, "") // still a batch, so that time stands still and nothing blocks
	}
	batch, err := c.scope().Begin(mode, keys)
	if err == nil {
		*c.scope() = batch
	}
	return err
}

func (c *client) lockWhole(mode keyspace.Mode) error {
	if err := c.session.Begin(mode); err != nil {
		return err
	}
	if err := c.call.Select(c.call.DB); err != nil {
		return c.session.End(err)
	}
	return nil
}

func (c *client) admitAny() error {
	if c.session.Begun() {
		return c.session.AdmitAny(c.scope())
	}
	return c.scope().AdmitAny()
}

// unlock commits what lock began.
func (c *client) unlock(err error) error {
	if c.session.Begun() {
		err = c.session.End(err)
	} else {
		err = c.scope().End(err)
	}
	_ = c.call.Select(c.call.DB) // which exists
	return err
}

func (c *client) watch(call *command.Call) error {
	if c.multi {
		return command.Error("ERR WATCH inside MULTI is not allowed")
	}
	tx := &c.tx
	if tx.watch == nil {
		tx.watch, tx.watched = new(keyspace.Watch), map[dbKey]struct{}{}
	}
	var fresh []string
	for _, key := range call.Args[1:] {
		if _, has := tx.watched[dbKey{call.DB, key}]; !has {
			tx.watched[dbKey{call.DB, strings.Clone(key)}], fresh = struct{}{}, append(fresh, key)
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
func (c *client) unwatch() (changed bool) {
	tx := &c.tx
	for key := range tx.watched {
		changed = c.unwatchKey(tx.watch, key) || changed
	}
	tx.watch, tx.watched, c.watched = nil, nil, 0
	return changed
}
