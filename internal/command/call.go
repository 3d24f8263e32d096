package command

import (
	"context"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/databases"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

// A Call is a command's arguments, its surroundings and its reply. One
// goroutine may use it for any number of commands.
type Call struct {
	Writer
	// Args start with the command's name. They may be views of a buffer that
	// changes once the command has returned.
	Args []string
	// Tx is where the command runs: a batch, or (*inred.Tx)(store) to run alone.
	Tx *inred.Tx
	// Session, if set, gives the call sixteen databases, of which DB is selected.
	// Tx must then come from TxIn, because SELECT changes it.
	Session *databases.Session
	DB      int
	// Scripted is set for the commands of a script.
	Scripted bool
	// Replayed is set for the commands of a log or of a replication stream, which
	// have forms that a client may not use.
	Replayed bool

	// Context ends the wait of a blocking command, which then answers as after
	// a timeout, or with the context's cause if that is an Error. Nil never ends.
	Context context.Context
	// OnBlock, if set, runs when a command has taken its place in the queue
	// and is about to wait. It runs under no lock, and may replace Context.
	OnBlock func()

	// Settings are the caller's additions to CONFIG GET and CONFIG SET.
	Settings []Setting
	// OnResetStat, if set, runs at CONFIG RESETSTAT.
	OnResetStat func()
	// Table is the caller's table, for the handlers that look up other commands.
	Table *Table
	// RunNested, if set, takes the place of Run for the commands of a script.
	RunNested func(nested *Call, cmd *Command) error
	// Forbids, if set, says why the caller may not run a command, or returns nil.
	Forbids func(cmd *Command, args []string) error
	// Client is the caller's own state, for the handlers that it added.
	Client any

	cmd *Command
}

// A Setting is a parameter of CONFIG.
type Setting struct {
	Name, Alias string // in lower case; Alias is an older name, or empty
	Get         func() string
	// Parse checks a value and returns the function that puts it into effect.
	// Its error is the reason, such as "argument must be 'yes' or 'no'". If
	// Parse is nil the setting is immutable.
	Parse func(value string) (apply func(), err error)
}

// Run runs a command that was resolved from c.Args, and appends its reply. If
// that is an error, Run returns it too.
func (c *Call) Run(cmd *Command) error {
	start := len(c.Buf)
	c.cmd = cmd
	err := cmd.Run(c)
	if err == nil && c.overflowed {
		err = ErrReplyTooLarge
	}
	c.overflowed, c.unbounded = false, false
	if err != nil {
		c.Buf = c.Buf[:start]
		c.Error(err)
	}
	return err
}

func (c *Call) scope() *keyspace.Scope { return bridge.Scope(c.Tx) }

func (c *Call) wrongArity() error { return WrongArity(c.cmd.Name) }

// TxIn returns a Tx whose commands run in a scope.
func TxIn(scope keyspace.Scope) *inred.Tx {
	tx := new(inred.Tx)
	*bridge.Scope(tx) = scope
	return tx
}
