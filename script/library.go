package script

import (
	"context"
	"log/slog"
	"strings"

	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/script/internal/lua"
	"github.com/inred-go/inred/script/internal/stdlib"
)

// redisLibrary is the global table "redis".
func redisLibrary() stdlib.Library {
	values := map[string]lua.Value{"REDIS_VERSION": lua.String("8.8.0")}
	for name, n := range map[string]int{
		"REDIS_VERSION_NUM": 0x080800,
		"LOG_DEBUG":         0, "LOG_VERBOSE": 1, "LOG_NOTICE": 2, "LOG_WARNING": 3,
		"REPL_NONE": 0, "REPL_AOF": 1, "REPL_REPLICA": 2, "REPL_SLAVE": 2, "REPL_ALL": 3,
	} {
		values[name] = lua.Number(n)
	}
	return stdlib.Library{
		Values: values,
		Funcs: map[string]lua.Func{
			"call":               caller(true),
			"pcall":              caller(false),
			"error_reply":        replyMaker("err", withCode),
			"status_reply":       replyMaker("ok", func(text string) string { return text }),
			"sha1hex":            sha1Hex,
			"setresp":            setResp,
			"log":                logMessage,
			"acl_check_cmd":      checkCommand,
			"set_repl":           setReplication,
			"replicate_commands": func(t *lua.Thread) int { return t.Return(lua.Bool(true)) },
			"breakpoint":         func(t *lua.Thread) int { return t.Return(lua.Bool(false)) },
			"debug":              func(*lua.Thread) int { return 0 },
		},
	}
}

// field returns a table with one field, which is how Lua holds most kinds of reply.
func field(t *lua.Thread, name string, v lua.Value) lua.Value {
	tb := t.NewTable(0, 1)
	t.Put(tb, lua.String(name), v)
	return tb.Value()
}

func errorReply(t *lua.Thread, text string) lua.Value { return field(t, "err", t.NewString(text)) }

// require raises an error reply unless a condition holds.
func require(t *lua.Thread, holds bool, complaint string) {
	if !holds {
		t.Throw(errorReply(t, "ERR "+complaint))
	}
}

func replyMaker(name string, word func(string) string) lua.Func {
	return func(t *lua.Thread) int {
		text, ok := t.Get(1).Str()
		if !ok || t.Top() != 1 {
			return t.Return(errorReply(t, "ERR wrong number or type of arguments"))
		}
		return t.Return(field(t, name, t.NewString(word(text))))
	}
}

// withCode takes the first of several words for the error's code.
func withCode(text string) string {
	if text = strings.TrimPrefix(asLine(text), "-"); !strings.Contains(text, " ") {
		return "ERR " + text
	}
	return text
}

func sha1Hex(t *lua.Thread) int {
	require(t, t.Top() == 1, "wrong number of arguments")
	text, _ := t.Get(1).Text()
	t.Scan(len(text))
	return t.Return(t.NewString(digestOf(text)))
}

func setResp(t *lua.Thread) int {
	require(t, t.Top() == 1, "redis.setresp() requires one argument.")
	version, _ := t.ToFloat(t.Get(1))
	require(t, version >= 2 && version < 4, "RESP version must be 2 or 3.")
	t.Host.(*runner).call.RESP3 = version >= 3
	return 0
}

// setReplication changes nothing: a log that missed a write would not rebuild the store.
func setReplication(t *lua.Thread) int {
	require(t, t.Top() == 1, "redis.set_repl() requires one argument.")
	targets, _ := t.ToFloat(t.Get(1))
	require(t, targets >= 0 && targets < 4, "Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.")
	return 0
}

func checkCommand(t *lua.Thread) int {
	r := t.Host.(*runner)
	if err := r.arguments(t); err != nil {
		t.Throw(errorReply(t, command.Text(err)))
	}
	cmd, err := r.call.Table.Resolve(r.call.Args)
	require(t, cmd != nil, "Invalid command passed to redis.acl_check_cmd()")
	require(t, err == nil, "Wrong number of args for redis.acl_check_cmd()")
	return t.Return(lua.Bool(r.outer.Forbids == nil || r.outer.Forbids(cmd, r.call.Args) == nil))
}

// A logLine waits for the end of its script, so that no handler runs under a lock.
type logLine struct {
	level slog.Level
	text  string
}

func (l logLine) write(logger *slog.Logger, digest string) {
	logger.Log(context.Background(), l.level, "script log", "script", digest, "text", l.text)
}

func logMessage(t *lua.Thread) int {
	levels := [...]slog.Level{slog.LevelDebug, slog.LevelDebug, slog.LevelInfo, slog.LevelWarn}
	require(t, t.Top() >= 2, "redis.log() requires two arguments or more.")
	level, ok := t.ToFloat(t.Get(1))
	require(t, ok, "First argument must be a number (log level).")
	require(t, level >= 0 && level < 4, "Invalid log level.")
	r := t.Host.(*runner)
	if !r.logs {
		return 0
	}
	b := t.NewBuffer()
	for i := 2; i <= t.Top(); i++ {
		if word, ok := t.Get(i).Text(); ok {
			if i > 2 {
				b.Add(" ")
			}
			b.Add(word)
		}
	}
	const lineSize = 64
	text := b.Finish().String()
	t.Retain(int64(len(text)) + lineSize)
	r.lines = append(r.lines, logLine{levels[int(level)], text})
	return 0
}
