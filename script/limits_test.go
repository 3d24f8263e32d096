package script_test

import (
	"log/slog"
	"net"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/resp"
	"github.com/inred-go/inred/script"
	"github.com/inred-go/inred/test/redistest"
)

func TestTheDeadlineStopsEveryLoop(t *testing.T) {
	_, e := newEngine(t, inred.Options{}, script.Options{Timeout: 3 * time.Millisecond})
	goroutines := runtime.NumGoroutine()
	for _, source := range []string{
		`while true do end`,
		`local function f() return f() end f()`,
		`while true do pcall(function() while true do end end) end`,
		`while true do xpcall(error, function() while true do end end) end`,
		`coroutine.wrap(function() coroutine.yield() end)() while true do coroutine.resume(coroutine.create(function() while true do end end)) end`,
		`while true do redis.pcall('ping') end`,
		`return ('a'):rep(60):find(('a*'):rep(30) .. 'b')`,
		`return ('a'):rep(60):find(('a?'):rep(60) .. ('a'):rep(60) .. 'b')`,
		`return ('('):rep(1e6):find('%b()')`,
		`return ('a'):rep(4e6):find(('a'):rep(2e6) .. 'b', 1, true)`,
		`table.insert({}, -1e9, 1)`,
		`local t = {1} for i = 1, 60 do t = {t, t} end return t`,
		`local t = {1} for i = 1, 60 do t = {t, t} end return cjson.encode(t)`,
		`local t = {} for i = 1, 9 do t[i] = t end return cmsgpack.pack(t)`,
		`cjson.encode_sparse_array(false, 0) return cjson.encode({[2e9]=1})`,
		`while true do loadstring('return 1') end`,
	} {
		_, err := e.Eval(source, nil)
		require.ErrorIs(t, err, script.ErrTimeout, source)
		require.Equal(t, "1", eval(t, e, `return 1`))
	}
	require.LessOrEqual(t, runtime.NumGoroutine(), goroutines)
}

func TestOnlyAStoppedScriptIsUndone(t *testing.T) {
	s, e := newEngine(t, inred.Options{}, script.Options{Timeout: 50 * time.Millisecond, MaxMemory: 1 << 20})
	const writes = `redis.call('incr', 'n') redis.call('rpush', 'list', 'v') `
	for _, ending := range []string{`error('failed')`, `while true do end`, `return ('v'):rep(1e7)`} {
		_, err := e.Eval(writes+ending, nil)
		require.Error(t, err)
		require.Equal(t, `"11"`, eval(t, e, `return redis.call('get', 'n') .. redis.call('llen', 'list')`), ending)
	}

	// Inside EXEC, the commands around it stay.
	p := serveEngine(t, s, e, resp.Options{})()
	p.do("MULTI", ";", "INCR", "n", ";", "EVAL", writes+`while true do end`, "0", ";", "INCR", "n", ";", "EXEC")
	require.Equal(t, `"31"`, eval(t, e, `return redis.call('get', 'n') .. redis.call('llen', 'list')`))
}

func TestTheMemoryLimitStopsEveryGrowth(t *testing.T) {
	for _, source := range []string{
		`return ('x'):rep(1e12)`,
		`return pcall(string.rep, 'x', 1e8)`,
		`local s = 'x' while true do s = s .. s end`,
		`local t = {} while true do t[#t+1] = ('x'):rep(1e4) end`,
		`local t = {} for i = 1, 1e9 do t[i] = {} end`,
		`local t while true do t = {t} end`,
		`local s = ('x'):rep(1e5) return s:gsub('.', s)`,
		`local s, t = ('x'):rep(1e5), {} for i = 1, 1e4 do t[i] = s end return table.concat(t)`,
		`local s, t = ('x'):rep(1e5), {} for i = 1, 1e4 do t[i] = s end return t`,
		`local s, t = ('x'):rep(1e5), {} for i = 1, 5e3 do t[i] = s end return ('%s'):rep(#t):format(unpack(t))`,
		`local s, t = ('x'):rep(1e5), {} for i = 1, 5e3 do t[i] = s end redis.call('rpush', 'l', unpack(t))`,
		`return cjson.decode('[' .. ('{},'):rep(3e5) .. '1]')`,
		`local s = ('x'):rep(1e4) for i = 1, 1e9 do redis.call('set', i, s) end`,
	} {
		store, e := newEngine(t, inred.Options{}, script.Options{MaxMemory: 2 << 20, Timeout: time.Minute})
		_, err := e.Eval(source, nil)
		require.ErrorIs(t, err, script.ErrMemory, source)
		require.NoError(t, store.Close())
	}
}

// Each script keeps 100 strings of 100 kB where only one kind of reference leads.
func TestMemoryCannotBeHidden(t *testing.T) {
	const start = `local function big() return ('x'):rep(1e5) end local kept = {} `
	_, e := newEngine(t, inred.Options{}, script.Options{MaxMemory: 2 << 20, Logger: slog.New(slog.DiscardHandler)})
	for _, source := range []string{
		`for i = 1, 100 do kept[big() .. i] = true end`,
		`for i = 1, 100 do kept[i] = setmetatable({}, {big()}) end`,
		`for i = 1, 100 do local s = big() kept[i] = function() return s end end`,
		`for i = 1, 100 do kept[i] = big():gmatch('x') end`,
		`for i = 1, 100 do kept[i] = loadstring('return "' .. ('x'):rep(5e3) .. '"' .. (',x'):rep(500)) end`,
		`for i = 1, 100 do kept[i] = coroutine.wrap(function(s) coroutine.yield() end) kept[i](big()) end`,
		`for i = 1, 100 do kept[i] = coroutine.wrap(function(s, n) coroutine.yield(function() return n end) end)(big()) end`,
		`for i = 1, 100 do kept[i] = select(2, pcall(error, big())) end`,
		`for i = 1, 100 do redis.log(redis.LOG_WARNING, big()) end`,
		`for i = 1, 100 do redis.call('setrange', i, 1e5, 'x') end`,
		`for i = 1, 1e4 do kept[i] = cjson.new() end`,
		`local function f(n) return n > 0 and big() == f(n - 1) end f(100)`,
		`local function f(n, ...) if n > 0 then return f(n - 1, big(), ...) end end f(100)`,
		`local function f(n, ...) return n > 0 and f(n - 1, ...) end f(100, unpack({}, 1, 7000))`,
		`local s = big() .. 'y' local function f(n) return n > 0 and s:gsub('y', function() f(n - 1) end) end f(100)`,
		`local function f(n) local t = {big(), 1} table.sort(t, function() t[1] = 0 if n > 0 then f(n - 1) end end) end f(100)`,
	} {
		_, err := e.Eval(start+source, nil)
		require.ErrorIs(t, err, script.ErrMemory, source)
		require.Equal(t, "OK", eval(t, e, `return redis.call('flushall')`))
	}
}

func TestOnlyTheScriptsOwnMemoryCounts(t *testing.T) {
	store, e := newEngine(t, inred.Options{}, script.Options{MaxMemory: 2 << 20, Timeout: time.Minute})
	var others [][]byte
	p := serveEngine(t, store, e, resp.Options{Intercept: func(command string) error {
		if command == "ping" {
			others = append(others, make([]byte, 16<<20))
		}
		return nil
	}})()
	require.Equal(t, ":5\r\n", p.do("EVAL", `redis.call('decrby', 'a', 5)
		for i = 1, 3 do for j = 1, 1e5 do local garbage = {} end redis.call('ping') end
		return redis.call('incrby', 'b', 5)`, "0"))
	require.Len(t, others, 3)

	require.NoError(t, store.Set("old", strings.Repeat("x", 4<<20)))
	for _, source := range []string{
		`for i = 1, 1e5 do local garbage = {ARGV[1]} end`,
		`local s, t = ('x'):rep(1e5), {} for i = 1, 1e3 do t[i] = s local garbage = s .. i end`,
		`local t = {} for i = 1, 100 do t[i] = ('x'):rep(1e5):sub(1, 9) end`,
		`local s = ('x'):rep(1e5) for i = 1, 100 do redis.call('set', 'same', s) redis.call('get', 'same') end`,
		`local q = {} for i = 1, 3e5 do q[i], q[i - 9] = i, nil end`,
		`for i = 1, 1e4 do coroutine.wrap(function() coroutine.yield() end)() end`,
		`local function work() local t = {} for i = 1, 15 do t[i] = ('x'):rep(1e5) end end for i = 1, 9 do work() end`,
	} {
		_, err := e.Eval(source, nil, strings.Repeat("x", 4<<20))
		require.NoError(t, err, source)
	}
}

// The count is what stops a script, so it must be near what Go's heap holds.
func TestTheCountOfMemoryIsNearTheHeaps(t *testing.T) {
	store, e := newEngine(t, inred.Options{}, script.Options{Timeout: time.Minute})
	var heap []int64
	p := serveEngine(t, store, e, resp.Options{Intercept: func(command string) error {
		if command == "ping" {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			heap = append(heap, int64(stats.HeapAlloc))
		}
		return nil
	}})()
	for _, item := range []string{
		`i`, `'item' .. i`, `{}`, `{i, x=i}`, `function() return i end`, `('x'):rep(1e3):sub(i % 9, 20)`,
		`cjson.decode('{"a":"b","c":"' .. ('x'):rep(500) .. '"}').a`, `coroutine.create(function() end)`, `loadstring('return 1')`,
	} {
		heap = nil
		reply := p.do("EVAL", `redis.call('ping') local t = {} for i = 1, 2e4 do t[i] = `+item+` end redis.call('ping') return gcinfo()`, "0")
		counted, err := strconv.ParseInt(strings.Trim(reply, ":\r\n"), 10, 64)
		require.NoError(t, err)
		require.InEpsilon(t, heap[1]-heap[0], counted<<10, 0.4, item)
	}
}

func TestGarbageAndSparseKeysCostNothing(t *testing.T) {
	_, e := newEngine(t, inred.Options{}, script.Options{MaxMemory: 2 << 20})
	require.Equal(t, "10000", eval(t, e, `local s for i = 1, 2000 do s = ('x'):rep(1e4) end return #s`))
	require.Equal(t, "3", eval(t, e, `local t = {[6e7]=1} t[5e7] = 1 rawset(t, 4e7, 1) table.insert(t, 3e7, 1) return t[6e7] + t[5e7] + t[3e7]`))
}

func TestRecursionIsAnError(t *testing.T) {
	_, e := newEngine(t, inred.Options{}, script.Options{Timeout: time.Minute})
	for source, complaint := range map[string]string{
		`local t = setmetatable({}, {__index=function(t, k) return t[k] .. 'x' end}) return t.x`: "stack overflow",
		`local function f() return (('a'):gsub('.', f)) end f()`:                                 "stack overflow",
		`local function f() error(select(2, pcall(f)), 0) end f()`:                               "stack overflow",
		`local function f() coroutine.wrap(f)() end f()`:                                         "stack overflow",
		`return ('a'):rep(1e4):find(('a?'):rep(1e4))`:                                            "pattern too complex",
		`cjson.decode_max_depth(1e9) cjson.decode(('['):rep(1e6))`:                               "too many nested",
		`cjson.encode_max_depth(1e9) local t = {} t[1] = t cjson.encode(t)`:                      "excessive nesting",
		`cmsgpack.unpack(('\145'):rep(1e6))`:                                                     "stack overflow",
		"return " + strings.Repeat("{", 1e4) + strings.Repeat("}", 1e4):                          "too many syntax levels",
		"return 1" + strings.Repeat("+1", 1e4):                                                   "too many syntax levels",
		"return x" + strings.Repeat(".x", 1e4) + "()":                                            "too many syntax levels",
		strings.Repeat("do ", 1e4) + strings.Repeat("end ", 1e4):                                 "too many syntax levels",
		"return {" + strings.Repeat("1,", 3e4) + "}":                                             "constant table overflow",
		strings.Repeat(" ", 2<<20):                                                               "longer than",
	} {
		_, err := e.Eval(source, nil)
		require.ErrorContains(t, err, complaint, "%.80s", source)
	}
	require.Contains(t, eval(t, e, `local t = {} t[1] = t return t`), "reached lua stack limit")
}

// noPanic fails on a Go panic, which the interpreter would report as a script's error.
func noPanic(t *testing.T, err error) {
	if err != nil {
		require.NotContains(t, err.Error(), "runtime error: ")
		require.NotContains(t, err.Error(), "interface conversion: ")
	}
}

func FuzzScript(f *testing.F) {
	for i, source := range scripts(f) {
		if i%8 == 0 {
			f.Add(source)
		}
	}
	_, e := newEngine(f, inred.Options{MaxMemory: 16 << 20}, script.Options{Timeout: 10 * time.Millisecond})
	f.Fuzz(func(t *testing.T, source string) {
		_, err := e.Eval(source, []string{"k"}, "a")
		noPanic(t, err)
		require.Equal(t, "1", eval(t, e, "return 1"))
	})
}

// FuzzSyntax expects Redis's verdict on any source, in Redis's words.
func FuzzSyntax(f *testing.F) {
	for i, source := range scripts(f) {
		if i%8 == 0 {
			f.Add(source)
		}
	}
	conn, err := net.Dial("unix", redistest.Start(f).Socket)
	theirs, ours := newPeer(f, conn, err), serve(f, resp.Options{})()
	f.Fuzz(func(t *testing.T, source string) {
		if len(source) > 190 || source == ";" || strings.HasPrefix(source, "#!") || strings.Contains(source, "\x00") {
			t.Skip("Redis nests less deep, and can take a zero byte for part of the token before it")
		}
		theirs.t, ours.t = t, t
		load := []string{"SCRIPT", "LOAD", source, ";", "SCRIPT", "FLUSH"}
		require.Equal(t, theirs.do(load...), ours.do(load...))
	})
}

func FuzzParsers(f *testing.F) {
	f.Add(`{"a":[1,-2e3,"\ud83d\ude00"]}`, "(%b{})%f[%w]()[^a-z%]]-%1$")
	f.Add("\x82\xa1a\xdc\x00\x01\xcb12345678\xd1\xff", ">!4Bc0si3d")
	f.Add("12", "%-5.2s%#x%%")
	_, e := newEngine(f, inred.Options{}, script.Options{Timeout: 10 * time.Millisecond})
	f.Fuzz(func(t *testing.T, data, form string) {
		for _, source := range []string{
			`cjson.encode(cjson.decode(ARGV[1]))`, `cmsgpack.pack(1, cmsgpack.unpack(ARGV[1]))`,
			`struct.unpack(ARGV[2], ARGV[1])`, `struct.pack(ARGV[2], ARGV[1], 1, 2)`,
			`ARGV[1]:gsub(ARGV[2], ARGV[1])`, `ARGV[2]:format(ARGV[1], 1, 2)`, `tonumber(ARGV[1])`,
		} {
			_, err := e.Eval(source, nil, data, form)
			noPanic(t, err)
		}
		reply, err := e.Eval(`return cmsgpack.unpack(cmsgpack.pack(cjson.decode(cjson.encode(ARGV[1]))))`, nil, data)
		if err == nil {
			require.Equal(t, data, reply.Text)
		} else {
			require.ErrorIs(t, err, script.ErrTimeout)
		}
	})
}

// The model is a table with string keys, which takes none of the paths for numbers.
func TestTablesAgainstAModel(t *testing.T) {
	_, e := newEngine(t, inred.Options{}, script.Options{Timeout: time.Minute})
	require.Equal(t, `"done"`, eval(t, e, `
math.randomseed(7)
for round = 1, 60 do
	local t, model = {1, nil, 3, [6]=6}, {k1=1, k3=3, k6=6}
	for step = 1, 40 do
		local k, v = math.random(0, 9), math.random(3) > 1 and step or nil
		if step % 10 > 0 then
			t[k], model['k' .. k] = v, v
		else
			local left = 0
			for _ in pairs(model) do left = left + 1 end
			for key, value in pairs(t) do
				assert(model['k' .. key] == value)
				left = left - 1
				if math.random(2) == 1 then t[key], model['k' .. key] = nil, nil end
			end
			assert(left == 0, 'a walk missed or repeated a key')
		end
		for i = 0, 10 do assert(t[i] == model['k' .. i]) end
		assert(t[#t + 1] == nil and (#t == 0 or t[#t] ~= nil), 'the length is no border')
	end
end
return 'done'`))
}
