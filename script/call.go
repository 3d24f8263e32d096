package script

import (
	"math"
	"strconv"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/script/internal/lua"
)

// caller returns redis.call if errors are raised, and redis.pcall if not.
func caller(raises bool) lua.Func {
	return func(t *lua.Thread) int {
		r := t.Host.(*runner)
		if err := r.command(t); err != nil {
			r.thrown, r.cause = errorReply(t, command.Text(err)), err
			if raises {
				t.Throw(r.thrown)
			}
			return t.Return(r.thrown)
		}
		if t.Scan(len(r.call.Buf)); !t.ResultsWanted() {
			return 0
		}
		in := replyReader(view.String(r.call.Buf))
		return t.Return(in.value(t))
	}
}

// command runs the command that is on the stack, and leaves its reply in r.call.
func (r *runner) command(t *lua.Thread) error {
	t.Step(lua.StepsPerCommand)
	if r.loading {
		return command.Error("ERR a library cannot call commands while it loads")
	}
	if err := r.arguments(t); err != nil {
		return err
	}
	cmd, err := r.call.Table.Resolve(r.call.Args)
	switch {
	case cmd == nil:
		return command.Error("ERR Unknown Redis command called from script")
	case err != nil:
		return command.Error("ERR Wrong number of args calling Redis command from script")
	case cmd.Flags&command.NoScript != 0:
		return command.Error("ERR This Redis command is not allowed from script")
	case r.readOnly && cmd.Flags&(command.Write|command.MayReplicate) != 0:
		return command.Error("ERR Write commands are not allowed from read-only scripts.")
	case r.full && cmd.Flags&command.DenyOOM != 0 && r.phase.Load() != writing:
		return inred.ErrOutOfMemory
	}
	if cmd.Flags&command.Write != 0 && r.phase.Load() != writing && !r.phase.CompareAndSwap(reading, writing) {
		t.Check() // it has been killed
	}
	r.call.Buf = r.call.Buf[:0]
	if r.outer.RunNested != nil {
		return r.outer.RunNested(&r.call, cmd)
	}
	return r.call.Run(cmd)
}

func (r *runner) arguments(t *lua.Thread) error {
	if t.Top() == 0 {
		return command.Error("ERR Please specify at least one argument for this redis lib call")
	}
	args, digits, size := r.call.Args[:0], r.digits[:0], int64(0)
	for i, top := 1, t.Top(); i <= top; i++ {
		if s, ok := t.Get(i).Str(); ok {
			args, size = append(args, s), size+int64(len(s))
		} else if f, ok := t.Get(i).Num(); ok {
			start := len(digits)
			digits = appendArgument(digits, f)
			args = append(args, view.String(digits[start:]))
		} else {
			return command.Error("ERR Lua redis lib command arguments must be strings or integers")
		}
	}
	t.Reserve(size) // the store may copy them all
	r.call.Args, r.digits = args, digits
	return nil
}

// appendArgument keeps all of a number's digits, where Lua's own text has 14.
func appendArgument(b []byte, f float64) []byte {
	if f == math.Trunc(f) && math.Abs(f) <= 1<<62 {
		return strconv.AppendInt(b, int64(f), 10)
	}
	return number.AppendFloat(b, f)
}
