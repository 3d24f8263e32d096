package script

import (
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/databases"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/script/internal/codec"
	"github.com/inred-go/inred/script/internal/lua"
	"github.com/inred-go/inred/script/internal/stdlib"
)

// Scripts have one environment, and libraries another, in which they can register.
var (
	environment        = sync.OnceValue(func() *lua.Env { return newEnvironment(redisLibrary()) })
	libraryEnvironment = sync.OnceValue(func() *lua.Env {
		redis := redisLibrary()
		redis.Funcs["register_function"] = registerFunction
		return newEnvironment(redis)
	})
)

func newEnvironment(redis stdlib.Library) *lua.Env {
	libraries := codec.Libraries()
	libraries["redis"] = redis
	return stdlib.NewEnv(libraries)
}

var errOtherStore = refusal("ERR the script engine belongs to another store")

// The phases of a runner.
const (
	idle int32 = iota
	reading
	writing
	killed
)

// A runner is the interpreter and what it calls commands with. Apart from the
// phase, it belongs to whoever has the turn of the databases.
type runner struct {
	phase     atomic.Int32
	set       *databases.Set
	machine   *lua.Machine
	libraries *lua.Machine // for functions
	logs      bool
	call      command.Call // for the script's commands
	digits    []byte       // of the arguments that are numbers

	running
}

// running is what a runner knows about the current script.
type running struct {
	outer    *command.Call
	readOnly bool
	full     bool      // the store was out of memory at the start
	thrown   lua.Value // the last error that a command gave,
	cause    error     // and what it stands for
	returned error     // an error reply that is the script's result
	lines    []logLine

	loading    bool // a library's source is running
	registered []*function
}

func newRunner(set *databases.Set, opts Options) *runner {
	r := &runner{set: set, logs: opts.Logger != nil}
	r.call.Tx, r.call.Scripted = new(inred.Tx), true
	r.call.Limit = int(min(opts.MaxMemory, command.DefaultLimit, math.MaxInt/4))
	limits := lua.Limits{
		Time: opts.Timeout, Memory: opts.MaxMemory,
		Killed: func() bool { return r.phase.Load() == killed },
		Stored: r.stored,
	}
	r.machine, r.libraries = environment().NewMachine(limits), libraryEnvironment().NewMachine(limits)
	r.machine.Host, r.libraries.Host = r, r
	return r
}

// stored returns the store's size. Nobody else writes while a script runs, so
// its growth is the script's doing.
func (r *runner) stored() int64 {
	_, stats, _ := r.call.Session.Stats(false) // fails only as the script's commands do
	return stats.Bytes
}

// run appends a script's reply to outer, and returns what the script logged.
func (r *runner) run(outer *command.Call, s *compiled, req request) (lines []logLine, err error) {
	session := outer.Session
	if session == nil || session.Set != r.set {
		return nil, errOtherStore
	}
	if req.readOnly && s.flags.declared && !s.flags.noWrites {
		return nil, refusal("ERR Can not execute a script with write flag using *_ro command.")
	}
	makeRoom(outer)
	// Each write asks for itself whether the log works.
	if err := session.Begin(keyspace.Read); err != nil {
		return nil, err
	}
	// A script's own error keeps its writes, as in Redis. One that our limits stop
	// had no say in where, so it is undone.
	stopped := false
	session.KeepUndo()
	defer func() {
		r.leave()
		session.EndUndo(stopped)
		err = session.End(err)
	}()
	r.call.Session = session
	if err := r.call.Select(outer.DB); err != nil {
		return nil, err
	}
	r.running = running{outer: outer, readOnly: req.readOnly || s.flags.noWrites}
	r.full = session.AdmitAny(bridge.Scope(r.call.Tx)) != nil && !s.flags.allowOOM
	if r.full && s.flags.declared && !r.readOnly {
		return nil, inred.ErrOutOfMemory
	}
	r.call.Table, r.call.Client, r.call.RESP3 = outer.Table, outer.Client, false
	r.phase.Store(reading)
	machine, done := r.machine, finish
	if req.function != "" || req.library != nil {
		r.loading, machine = true, r.libraries
		done = func(t *lua.Thread, _ lua.Value) { r.afterRegistering(t, req) }
	}
	if failure := machine.Run(s.chunk, req.keys, req.args, done); failure != nil {
		stopped = failure.Stopped != nil
		return r.lines, r.explain(failure, s)
	}
	return r.lines, r.returned
}

// makeRoom collects the dead keys that would make the store full, which needs it unlocked.
func makeRoom(c *command.Call) {
	if !c.Session.Begun() {
		bridge.Scope(c.Tx).Full()
	}
}

func (r *runner) leave() {
	r.phase.Store(idle)
	r.running, r.call.Client, r.call.Session = running{}, nil, nil
	r.call.Buf, r.digits = emptied(r.call.Buf), emptied(r.digits)
	r.call.Args = emptied(r.call.Args)
	clear(r.call.Args[:cap(r.call.Args)])
}

func finish(t *lua.Thread, result lua.Value) {
	r := t.Host.(*runner)
	if text, ok := errorText(result); ok {
		r.returned = &Error{text, r.causeOf(result)}
		return
	}
	w := replyWriter{t: t, out: &r.outer.Writer, booleans: r.call.RESP3}
	w.value(result, 0)
}

func (r *runner) causeOf(v lua.Value) error {
	if v.Equal(r.thrown) {
		return r.cause
	}
	return nil
}

// explain words a failure as Redis does.
func (r *runner) explain(f *lua.Failure, s *compiled) error {
	e := &Error{stopTexts[f.Stopped], f.Stopped}
	switch text, isReply := errorText(f.Value); {
	case f.Stopped != nil:
	case isReply:
		e.Text, e.cause = text, r.causeOf(f.Value)
	case f.Value.Table() != nil:
		e.Text = "ERR unknown error"
	default:
		e.Text = "ERR " + asLine(f.Value.String())
	}
	if f.Source != "" {
		e.Text = fmt.Sprintf("%s script: %s, on @%s:%d.", e.Text, s.digest, f.Source, f.Line)
	}
	return e
}
