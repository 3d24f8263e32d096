package script_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/aof"
	"github.com/inred-go/inred/resp"
	"github.com/inred-go/inred/script"
)

func eval(t testing.TB, e *script.Engine, source string) string {
	t.Helper()
	reply, err := e.Eval(source, nil)
	require.NoError(t, err)
	return reply.String()
}

func TestRepliesAndErrorsInGo(t *testing.T) {
	store, e := newEngine(t, inred.Options{}, script.Options{})
	reply, err := e.Eval(`return {1, KEYS[1], ARGV[1], false, {ok='A'}, {err='B c'}, {}}`, []string{"k\r\n"}, "")
	require.NoError(t, err)
	require.Equal(t, []script.Reply{
		{Kind: script.Integer, Int: 1}, {Kind: script.String, Text: "k\r\n"}, {Kind: script.String}, {},
		{Kind: script.Status, Text: "A"}, {Kind: script.Failure, Text: "B c"}, {Kind: script.Array, Items: []script.Reply{}},
	}, reply.Items)

	for _, source := range []string{
		`redis.call('set', 'a', 1) redis.call('lpush', 'a', 1)`,
		`return redis.pcall('lpush', 'a', 1)`,
	} {
		_, err = e.Eval(source, nil)
		require.ErrorIs(t, err, inred.ErrWrongType)
	}
	_, err = e.Eval(`redis.pcall('lpush', 'a', 1) return redis.error_reply('MY own')`, nil)
	require.EqualError(t, err, "MY own")
	require.NotErrorIs(t, err, inred.ErrWrongType)
	_, err = e.EvalRO(`redis.call('del', 'a')`, nil)
	require.ErrorContains(t, err, "read-only")
	_, err = e.EvalShaRO("none", nil)
	require.ErrorIs(t, err, script.ErrNoScript)
	_, err = script.New(store, script.Options{Timeout: -1})
	require.ErrorIs(t, err, inred.ErrInvalid)

	require.NoError(t, store.Close())
	_, err = e.Eval(`return 1`, nil)
	require.ErrorIs(t, err, inred.ErrClosed)
}

func TestNobodySeesHalfAScript(t *testing.T) {
	store, e := newEngine(t, inred.Options{}, script.Options{})
	const move = `redis.call('set', 'a', (redis.call('get', 'a') or 0) + 1) redis.call('incr', 'b')`
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for range 500 {
				_, err := e.Eval(move, nil)
				assert.NoError(t, err)
				a, _ := store.Get("a")
				b, _ := store.Get("b")
				first, _ := strconv.Atoi(a)
				second, _ := strconv.Atoi(b)
				assert.GreaterOrEqual(t, second, first)
			}
		})
	}
	wg.Wait()
	require.Equal(t, `["2000" "2000"]`, eval(t, e, `return redis.call('mget', 'a', 'b')`))
}

func TestTheLogHoldsEffects(t *testing.T) {
	dir := t.TempDir()
	const read = `return {redis.call('get', 'n'), redis.call('sort', 's'), redis.call('pexpiretime', 'n')}`
	var seen []string
	for _, write := range []string{
		`redis.set_repl(redis.REPL_NONE) redis.call('set', 'n', math.random(), 'ex', 99) redis.call('sadd', 's', 1, 2, 3, 4) redis.call('spop', 's', 2)`,
		``,
	} {
		logged, err := aof.Open(dir, aof.Options{})
		require.NoError(t, err)
		e, err := script.New(logged.Store, script.Options{})
		require.NoError(t, err)
		seen = append(seen, eval(t, e, write+" "+read))
		require.NoError(t, logged.Close())
	}
	require.Equal(t, seen[0], seen[1])
}

func TestAFullStore(t *testing.T) {
	_, e := newEngine(t, inred.Options{MaxKeys: 2, Pinned: []string{""}}, script.Options{})
	eval(t, e, `for i = 1, 3 do redis.call('set', i, i) end`) // a script that has begun to write may finish
	for _, source := range []string{`redis.call('set', 'x', 1)`, "#!lua\nreturn 1"} {
		_, err := e.Eval(source, nil)
		require.ErrorIs(t, err, inred.ErrOutOfMemory)
	}
	require.Equal(t, `"1"`, eval(t, e, "#!lua flags=no-writes\nreturn redis.call('get', 1)"))
	require.Equal(t, "OK", eval(t, e, "#!lua flags=allow-oom\nreturn redis.call('set', 'x', 1)"))
	require.Equal(t, "3", eval(t, e, `return redis.call('del', 1, 2, 3)`))
}

func TestRunsShareNothing(t *testing.T) {
	_, e := newEngine(t, inred.Options{}, script.Options{})
	const look = `return {cjson.encode(1/3), type(redis.call('get', 'none')), #KEYS, type(getmetatable(ARGV)), redis.call('set', 'a', 1)}`
	before := eval(t, e, look)
	eval(t, e, `cjson.encode_number_precision(1) redis.call('set', 'a', 1).ok = 'x' redis.setresp(3) KEYS[1] = 1 setmetatable(ARGV, {})`)
	require.Equal(t, before, eval(t, e, look))

	eval(t, e, `math.randomseed(1)`)
	require.NotEqual(t, eval(t, e, `return tostring(math.random())`), eval(t, e, `math.randomseed(1) return tostring(math.random())`))
	for _, source := range []string{
		`cjson.decode_array_with_array_mt(true) getmetatable(cjson.decode('[]')).x = 1`,
		`table.sort(redis)`, `table.remove(_G)`, `loadstring('x = 1')()`, `getmetatable('').__index.len = nil`,
	} {
		_, err := e.Eval(source, nil)
		require.ErrorContains(t, err, "readonly table", source)
	}
}

func TestTheCacheIsBounded(t *testing.T) {
	_, e := newEngine(t, inred.Options{}, script.Options{})
	digest := func(source string) string {
		reply, err := e.Eval(`return redis.sha1hex(ARGV[1])`, nil, source)
		require.NoError(t, err)
		return reply.Text
	}
	loaded, err := e.Load(`return 'loaded'`)
	require.NoError(t, err)
	for i := range 600 {
		eval(t, e, fmt.Sprint("return ", i))
		eval(t, e, "return 0")
	}
	require.True(t, e.Exists(loaded))
	require.True(t, e.Exists(digest("return 0")), "in use")
	require.False(t, e.Exists(digest("return 1")))
	require.True(t, e.Exists(digest("return 200")))

	for i := range 9 {
		eval(t, e, fmt.Sprint("--", strings.Repeat("x", 1e6), i))
	}
	require.False(t, e.Exists(digest("return 599")), "the bytes are bounded too")
	e.Flush()
	require.False(t, e.Exists(loaded))
}

func TestKill(t *testing.T) {
	connect := serve(t, resp.Options{})
	done := make(chan string)
	busy, other := connect(), connect()
	go func() { done <- busy.do("EVAL", "while true do pcall(function() while true do end end) end", "0") }()
	require.Eventually(t, func() bool { return other.do("SCRIPT", "KILL") == "+OK\r\n" }, time.Minute, time.Millisecond)
	require.Contains(t, <-done, "-ERR Script killed by user with SCRIPT KILL... script: ")
	require.Equal(t, ":1\r\n", other.do("EVAL", "for i = 1, 1e4 do end return 1", "0"))
}

func TestAScriptThatWroteIsNotKilled(t *testing.T) {
	store, e := newEngine(t, inred.Options{}, script.Options{})
	var refused error
	server := serveEngine(t, store, e, resp.Options{Intercept: func(command string) error {
		if command == "get" {
			refused = e.Kill()
		}
		return nil
	}})
	require.Equal(t, "$1\r\n1\r\n", server().do("EVAL", "redis.call('set', 'a', 1) return redis.call('get', 'a')", "0"))
	require.ErrorContains(t, refused, "UNKILLABLE")
}

func TestAServersRulesHoldInScripts(t *testing.T) {
	connect := serve(t, resp.Options{Intercept: func(command string) error {
		if command == "flushall" {
			return errors.New("NOPERM not here")
		}
		return nil
	}})
	p := connect()
	require.Contains(t, p.do("EVAL", "redis.call('flushall')", "0"), "-NOPERM not here")
	require.Equal(t, 1, strings.Count(p.do("EVAL", `error('a\r\n+b')`, "0"), "\n"))

	p.do("HELLO", "3", ";", "CLIENT", "TRACKING", "ON", ";", "EVAL", "return redis.call('get', 'k')", "0")
	connect().do("SET", "k", "v")
	require.Contains(t, p.do("PING"), "invalidate")
}

func TestLogging(t *testing.T) {
	var out bytes.Buffer
	_, e := newEngine(t, inred.Options{}, script.Options{Logger: slog.New(slog.NewTextHandler(&out, nil))})
	_, err := e.Eval(`redis.log(redis.LOG_DEBUG, 'unseen') redis.log(redis.LOG_WARNING, 'a\nb', 1) error('x')`, nil)
	require.Error(t, err)
	require.Regexp(t, `^time=\S+ level=WARN msg="script log" script=\w{40} text="a\\nb 1"\n$`, out.String())
}

func TestOnlyThisPackageLinksLua(t *testing.T) {
	deps, err := exec.Command("go", "list", "-deps", "..", "../resp", "../aof", "../cache", "../nearcache").Output()
	require.NoError(t, err)
	require.Contains(t, string(deps), "inred/internal/command")
	require.NotContains(t, string(deps), "inred/script")
}

func TestAnInterceptThatUsesTheStoreDoesNotHang(t *testing.T) {
	store, e := newEngine(t, inred.Options{}, script.Options{})
	got := map[string]error{}
	server := serveEngine(t, store, e, resp.Options{Intercept: func(command string) error {
		_, got[command] = store.Incr("calls")
		return nil
	}})
	require.Equal(t, "$1\r\n1\r\n", server().do("EVAL", "redis.call('set', 'a', 1) return redis.call('get', 'a')", "0"))
	require.NoError(t, got["eval"])
	require.ErrorIs(t, got["set"], inred.ErrDeadlock)
	require.ErrorIs(t, got["get"], inred.ErrDeadlock)
}
