package script

import (
	"math"
	"strconv"

	lua "github.com/yuin/gopher-lua"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/script/internal/sandbox"
)

// stepsPerCommand has the meter look at the clock after every few commands,
// since one of them can take long or store much.
const stepsPerCommand = 64

// What a script does with the result of a call. A status is a table, which is
// dear to make, so it is made only for a script that can look at it.
type use uint8

const (
	inspected use = iota
	dropped
	returned
)

// caller returns redis.call if errors are raised, and redis.pcall if not.
func caller(raises bool, result use) sandbox.Func {
	return func(t *sandbox.Thread) int {
		r := t.Host.(*runner)
		if err := r.command(t); err != nil {
			r.thrown, r.cause = field("err", lua.LString(command.Text(err))), err
			if raises {
				t.Throw(r.thrown)
			}
			return t.Return(r.thrown)
		}
		switch reply := r.call.Buf; {
		case result == dropped:
			t.Scan(len(reply))
			return 0
		case result == returned && string(reply) == "+OK\r\n":
			return t.Return(okStatus)
		case reply[0] == ':': // nothing of the buffer is kept
			in := replyReader(view.String(reply))
			return t.Return(in.value(t))
		default:
			t.Reserve(int64(len(reply)))
			in := replyReader(reply)
			return t.Return(in.value(t))
		}
	}
}

var okStatus = field("ok", lua.LString("OK"))

// command runs the command that is on the stack, and leaves its reply in r.call.
func (r *runner) command(t *sandbox.Thread) error {
	t.Step(stepsPerCommand)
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

func (r *runner) arguments(t *sandbox.Thread) error {
	if t.GetTop() == 0 {
		return command.Error("ERR Please specify at least one argument for this redis lib call")
	}
	args, digits, size := r.call.Args[:0], r.digits[:0], int64(0)
	for i, top := 1, t.GetTop(); i <= top; i++ {
		switch v := t.Get(i).(type) {
		case lua.LString:
			args, size = append(args, string(v)), size+int64(len(v))
		case lua.LNumber:
			start := len(digits)
			digits = appendArgument(digits, float64(v))
			args = append(args, view.String(digits[start:]))
		default:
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
