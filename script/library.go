package script

import (
	"context"
	"log/slog"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/script/internal/sandbox"
)

// redisLibrary is the global table "redis".
func redisLibrary() sandbox.Library {
	values := map[string]lua.LValue{"REDIS_VERSION": lua.LString("8.8.0")}
	for name, n := range map[string]lua.LNumber{
		"REDIS_VERSION_NUM": 0x080800,
		"LOG_DEBUG":         0, "LOG_VERBOSE": 1, "LOG_NOTICE": 2, "LOG_WARNING": 3,
		"REPL_NONE": 0, "REPL_AOF": 1, "REPL_REPLICA": 2, "REPL_SLAVE": 2, "REPL_ALL": 3,
	} {
		values[name] = n
	}
	return sandbox.Library{
		Values: values,
		Funcs: map[string]sandbox.Func{
			"call":               caller(true, inspected),
			"pcall":              caller(false, inspected),
			"error_reply":        replyMaker("err", withCode),
			"status_reply":       replyMaker("ok", func(text string) string { return text }),
			"sha1hex":            sha1Hex,
			"setresp":            setResp,
			"log":                logMessage,
			"acl_check_cmd":      checkCommand,
			"set_repl":           setReplication,
			"replicate_commands": func(t *sandbox.Thread) int { return t.Return(lua.LTrue) },
			"breakpoint":         func(t *sandbox.Thread) int { return t.Return(lua.LFalse) },
			"debug":              func(*sandbox.Thread) int { return 0 },
		},
		Unused:   map[string]sandbox.Func{"call": caller(true, dropped), "pcall": caller(false, dropped)},
		Returned: map[string]sandbox.Func{"call": caller(true, returned), "pcall": caller(false, returned)},
	}
}

// field returns a table with one field, which is how Lua holds most kinds of reply.
func field(name string, v lua.LValue) *lua.LTable {
	tb := sandbox.NewTable(0, 1)
	tb.RawSetString(name, v)
	return tb
}

// require raises an error reply unless a condition holds.
func require(t *sandbox.Thread, holds bool, complaint string) {
	if !holds {
		t.Throw(field("err", lua.LString("ERR "+complaint)))
	}
}

func replyMaker(name string, word func(string) string) sandbox.Func {
	return func(t *sandbox.Thread) int {
		text, ok := t.Get(1).(lua.LString)
		if !ok || t.GetTop() != 1 {
			return t.Return(field("err", lua.LString("ERR wrong number or type of arguments")))
		}
		return t.Return(field(name, lua.LString(word(string(text)))))
	}
}

// withCode takes the first of several words for the error's code.
func withCode(text string) string {
	if text = strings.TrimPrefix(asLine(text), "-"); !strings.Contains(text, " ") {
		return "ERR " + text
	}
	return text
}

func sha1Hex(t *sandbox.Thread) int {
	require(t, t.GetTop() == 1, "wrong number of arguments")
	text, _ := sandbox.ToString(t.Get(1))
	t.Reserve(int64(len(text)))
	return t.Return(lua.LString(digestOf(text)))
}

func setResp(t *sandbox.Thread) int {
	require(t, t.GetTop() == 1, "redis.setresp() requires one argument.")
	version, _ := t.ToFloat(t.Get(1))
	require(t, version >= 2 && version < 4, "RESP version must be 2 or 3.")
	t.Host.(*runner).call.RESP3 = version >= 3
	return 0
}

// setReplication changes nothing: a log that missed a write would not rebuild the store.
func setReplication(t *sandbox.Thread) int {
	require(t, t.GetTop() == 1, "redis.set_repl() requires one argument.")
	targets, _ := t.ToFloat(t.Get(1))
	require(t, targets >= 0 && targets < 4, "Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.")
	return 0
}

// checkCommand allows every command that exists, since there is only one user.
func checkCommand(t *sandbox.Thread) int {
	r := t.Host.(*runner)
	if err := r.arguments(t); err != nil {
		t.Throw(field("err", lua.LString(command.Text(err))))
	}
	cmd, err := r.call.Table.Resolve(r.call.Args)
	require(t, cmd != nil, "Invalid command passed to redis.acl_check_cmd()")
	require(t, err == nil, "Wrong number of args for redis.acl_check_cmd()")
	return t.Return(lua.LTrue)
}

// A logLine waits for the end of its script, so that no handler runs under a lock.
type logLine struct {
	level slog.Level
	text  string
}

func (l logLine) write(logger *slog.Logger, digest string) {
	logger.Log(context.Background(), l.level, "script log", "script", digest, "text", l.text)
}

func logMessage(t *sandbox.Thread) int {
	levels := [...]slog.Level{slog.LevelDebug, slog.LevelDebug, slog.LevelInfo, slog.LevelWarn}
	require(t, t.GetTop() >= 2, "redis.log() requires two arguments or more.")
	level, ok := t.ToFloat(t.Get(1))
	require(t, ok, "First argument must be a number (log level).")
	require(t, level >= 0 && level < 4, "Invalid log level.")
	r := t.Host.(*runner)
	if !r.logs {
		return 0
	}
	b := t.NewBuffer()
	for i := 2; i <= t.GetTop(); i++ {
		if word, ok := sandbox.ToString(t.Get(i)); ok {
			if i > 2 {
				b.Add(" ")
			}
			b.Add(word)
		}
	}
	r.lines = append(r.lines, logLine{levels[int(level)], string(b.Finish())})
	return 0
}
