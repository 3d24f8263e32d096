package script_test

import (
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/script"
	"github.com/inred-go/inred/test/redistest"
)

var benchmarkScripts = []struct{ name, source string }{
	{"empty", `return 1`},
	{"set", `return redis.call('set', KEYS[1], ARGV[1], 'px', ARGV[2])`},
	{"unlock", `redis.call('set', KEYS[1], ARGV[1]) if redis.call('get', KEYS[1]) == ARGV[1] then return redis.call('del', KEYS[1]) end return 0`},
	{"counter", `local n = redis.call('incr', KEYS[1]) if n == 1 then redis.call('pexpire', KEYS[1], ARGV[2]) end return n`},
	{"bucket", `local state = redis.call('hmget', KEYS[1], 'tokens', 'at')
		local clock = redis.call('time')
		local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
		local tokens = math.min(100, (tonumber(state[1]) or 100) + (now - (tonumber(state[2]) or now)) * 0.01)
		local allowed = tokens >= 1
		redis.call('hset', KEYS[1], 'tokens', allowed and tokens - 1 or tokens, 'at', now)
		return {allowed, tostring(tokens)}`},
	{"json", `local job = cjson.decode('{"id":7,"tags":["a","b"],"tries":0}') job.tries = job.tries + 1 job.owner = ARGV[1]
		return redis.call('set', KEYS[1] .. ':' .. job.id, cjson.encode(job))`},
	{"commands100", `for i = 1, 100 do redis.call('hset', KEYS[1], 'f' .. i, i) end return #redis.call('hgetall', KEYS[1])`},
	{"compute1000", `local t, sum = {}, 0 for i = 1, 1000 do t[i] = i * 2 end for _, v in ipairs(t) do sum = sum + v end return sum`},
}

// BenchmarkEvalSha compares the whole of our call with the time that Redis
// itself reports for the command, which leaves out its network and parsing.
func BenchmarkEvalSha(b *testing.B) {
	for _, s := range benchmarkScripts {
		b.Run("script="+s.name+"/impl=inred", func(b *testing.B) {
			_, e := newEngine(b, inred.Options{}, script.Options{})
			digest, err := e.Load(s.source)
			require.NoError(b, err)
			keys := []string{"key"}
			for b.Loop() {
				if _, err := e.EvalSha(digest, keys, "token", "60000"); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run("script="+s.name+"/impl=redis", func(b *testing.B) {
			server := redistest.Start(b)
			call := []string{"EVALSHA", server.Do("SCRIPT", "LOAD", s.source).Text, "1", "key", "token", "60000"}
			var batch [][]string
			for b.Loop() {
				if batch = append(batch, call); len(batch) == 100 {
					require.NotEqual(b, redistest.Error, server.Pipeline(batch)[0].Kind)
					batch = batch[:0]
				}
			}
			server.Pipeline(batch)
			micros := regexp.MustCompile(`cmdstat_evalsha:calls=\d+,usec=(\d+)`).FindStringSubmatch(server.Do("INFO", "commandstats").Text)
			total, err := strconv.ParseFloat(micros[1], 64)
			require.NoError(b, err)
			b.ReportMetric(total*1000/float64(b.N), "ns/op")
		})
	}
}

// BenchmarkLocks is what a script pays for being free to use any key.
func BenchmarkLocks(b *testing.B) {
	store, _ := newEngine(b, inred.Options{}, script.Options{})
	nothing, keys := func(*inred.Tx) error { return nil }, []string{"key"}
	b.Run("keys=all", func(b *testing.B) {
		for b.Loop() {
			_ = store.AtomicAll(nothing)
		}
	})
	b.Run("keys=1", func(b *testing.B) {
		for b.Loop() {
			_ = store.Atomic(keys, nothing)
		}
	})
}
