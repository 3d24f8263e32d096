package resp_test

import (
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/aof"
	"github.com/inred-go/inred/resp"
	"github.com/inred-go/inred/resp/resptest"
)

func TestMonitorQuotesArgumentsAndHidesPasswords(t *testing.T) {
	eachTransport(t, resp.Options{}, func(t *testing.T, _ *resptest.Server, dial func() *peer) {
		monitor, p := dial(), dial()
		monitor.expect("MONITOR", "+OK")
		for _, line := range []string{
			"SELECT 2", `SET k "a\r\n+\"\xff"`, "AUTH ada secret", "HELLO 2 AUTH ada secret", "CONFIG SET requirepass secret",
			"MULTI", `EVAL "redis.call('DEL','k')" 0`, "EXEC",
		} {
			p.do(line)
		}
		for _, want := range []string{
			`"SELECT" "2"`, `"SET" "k" "a\r\n+\"\xff"`, `"AUTH" "(redacted)" "(redacted)"`, `"HELLO" "2" "AUTH" "(redacted)" "(redacted)"`,
			`"MULTI"`, `"EVAL" "redis.call('DEL','k')" "0"`, `"DEL" "k"`, `"EXEC"`,
		} {
			require.Regexp(t, `^\+\d+\.\d{6} \[2 \S+\] \Q`+want+`\E$`, monitor.read())
		}
		monitor.expect("RESET", "+RESET")
		p.do("PING")
		monitor.expect("AUTH secret", "+OK")
	})
}

func TestSlowLogTimesCommandsAndHidesPasswords(t *testing.T) {
	eachTransport(t, resp.Options{Debug: true}, func(t *testing.T, _ *resptest.Server, dial func() *peer) {
		p := dial()
		p.expect("CONFIG SET slowlog-log-slower-than 10000000 latency-monitor-threshold 20", "+OK")
		p.expect("DEBUG SLEEP 0.03", "+OK")
		p.expect("SLOWLOG LEN", ":0")
		require.Regexp(t, `\*\[command :\d+ :\d{2,4} :\d{2,4}\]`, p.do("LATENCY LATEST"))
		p.expect("LATENCY RESET command nothing", ":1")

		p.expect("CONFIG SET slowlog-log-slower-than 20000", "+OK")
		p.expect("DEBUG SLEEP 0.03", "+OK")
		p.expect("BLPOP none 0.03", "*-1")
		log := p.do("SLOWLOG GET")
		require.Regexp(t, `:\d{5,7} \*\[DEBUG SLEEP 0.03\]`, log)
		require.NotContains(t, log, "BLPOP")

		p.expect("CONFIG SET slowlog-log-slower-than 0 slowlog-max-len 4 requirepass secret", "+OK")
		p.expect("AUTH secret", "+OK")
		p.do("HELLO 2 AUTH default secret")
		p.do("ACL DRYRUN default ACL SETUSER ada >secret")
		require.NotContains(t, p.do("SLOWLOG GET -1"), "secret")
		p.expect("SLOWLOG LEN", ":4")
	})
}

func TestEveryCallIsTimed(t *testing.T) {
	p := inMemory(t, resptest.NewServerWith(t, resptest.Options{Server: resp.Options{Debug: true}}))
	for _, line := range []string{"DEBUG LOG a", "DEBUG SLEEP 0.04", "DEBUG LOG b", `EVAL "redis.call('GET','k')" 0`, "CLIENT ID"} {
		p.do(line)
	}
	require.Regexp(t, `^\*\[debug \*\[calls :3 histogram_usec \*\[(:\d+ :\d )+:\d{5,} :3\]\]\]$`, p.do("LATENCY HISTOGRAM DEBUG nothing set"))
	require.Regexp(t, `^\*\[get \*\[calls :1 .* client\|id \*\[calls :1 `, p.do("LATENCY HISTOGRAM get client"))
	p.awaitInfo(`cmdstat_debug:calls=3,usec=\d{5,},.*`)
	p.expect("CONFIG RESETSTAT", "+OK")
	require.Regexp(t, `^\*\[config\|resetstat \*\[calls :1 histogram_usec \*\[:\d+ :1\]\]\]$`, p.do("LATENCY HISTOGRAM"))
}

func TestPauseHoldsBackWhatItNames(t *testing.T) {
	eachTransport(t, resp.Options{}, func(t *testing.T, _ *resptest.Server, dial func() *peer) {
		admin, p := dial(), dial()
		id := p.do("CLIENT ID")
		admin.expect("CLIENT PAUSE 100000 WRITE", "+OK")
		p.send("GET k", `EVAL "return redis.call('INCR','k')" 0`, "GET k")
		require.Equal(t, "$-1", p.read())
		admin.awaitInfo("blocked_clients:1")
		admin.expect("GET k", "$-1")
		admin.expect("CLIENT UNBLOCK "+id[1:], ":0")
		admin.expect("CLIENT UNPAUSE", "+OK")
		require.Equal(t, ":1 1", p.read()+" "+p.read())

		start := time.Now()
		admin.expect("CLIENT PAUSE 30", "+OK")
		p.expect("PING", "+PONG")
		require.GreaterOrEqual(t, time.Since(start), 30*time.Millisecond)

		admin.expect("CLIENT PAUSE 100000", "+OK")
		p.send("PING") // and the server still closes
	})
}

func TestEveryWayToSaveHoldsEveryDatabase(t *testing.T) {
	file := filepath.Join(t.TempDir(), "dump.rdb")
	s := resptest.NewServerWith(t, resptest.Options{Server: resp.Options{SaveFile: file}})
	p := overTCP(t, s)
	p.expect("SELECT 4", "+OK")
	check := func(value string) {
		fresh := resptest.NewServer(t)
		_, err := fresh.LoadFile(t.Context(), file)
		require.NoError(t, err)
		got, err := database(t, fresh, 4).Get("n")
		require.NoError(t, err)
		require.Equal(t, value, got)
	}
	p.expect("INCR n", ":1")
	s.SetTime(time.Unix(2_000_000_000, 0))
	p.expect("SAVE", "+OK")
	p.expect("LASTSAVE", ":2000000000")
	check("1")

	p.expect("INCR n", ":2")
	p.send("BGSAVE", "SET n 0")
	require.Equal(t, "+Background saving started +OK", p.read()+" "+p.read())
	p.awaitInfo("rdb_bgsave_in_progress:0")
	p.awaitInfo("rdb_changes_since_last_save:1")
	check("2")

	p.send("MULTI", "BGSAVE", "SET n 2", "EXEC")
	require.Equal(t, "+OK+QUEUED+QUEUED*[+Background saving scheduled +OK]", p.read()+p.read()+p.read()+p.read())
	p.awaitInfo("rdb_bgsave_in_progress:0")
	check("2")

	require.Contains(t, p.do("SYNC"), "no replicas")
	if _, err := exec.LookPath("redis-cli"); err != nil {
		t.Skip("redis-cli is not installed")
	}
	p.expect("INCR n", ":3")
	p.expect("SETRANGE large 5000000 x", ":5000001")
	out, err := exec.Command("redis-cli", "-u", "redis://"+s.Addr(), "--rdb", file).CombinedOutput()
	require.NoError(t, err, "%s", out)
	check("3")
}

func TestClientsCanRewriteAndSyncTheLog(t *testing.T) {
	store, err := aof.Open(t.TempDir(), aof.Options{})
	require.NoError(t, err)
	defer store.Close()
	server, err := resp.NewServer(store.Store, resp.Options{})
	require.NoError(t, err)
	defer server.Close()
	conn, err := server.Dial(t.Context(), "", "")
	p := newPeer(t, conn, err)
	p.expect("SET k v", "+OK")
	p.expect("WAITAOF 1 0 0", "*[:1 :0]")
	p.expect("BGREWRITEAOF", "+Background append only file rewriting started")
	p.awaitInfo("aof_rewrite_in_progress:0")
	require.EqualValues(t, 1, store.Status().Rewrites)
	require.Contains(t, p.do("SAVE"), "no file")
}

func TestTrackingRedirects(t *testing.T) {
	eachTransport(t, resp.Options{}, func(t *testing.T, _ *resptest.Server, dial func() *peer) {
		listener, p := dial(), dial()
		id := listener.do("CLIENT ID")
		listener.do("SUBSCRIBE __redis__:invalidate")
		p.do("HELLO 3")
		p.expect("CLIENT TRACKING ON REDIRECT "+id[1:], "+OK")
		p.expect("CLIENT GETREDIR", id)
		p.expect("MGET a b", "*[_ _]")
		p.expect("SET a 1", "+OK")
		require.Equal(t, "*[message __redis__:invalidate *[a]]", listener.read())
		p.expect("CLIENT KILL ID "+id[1:], ":1")
		p.expect("SET b 1", "+OK")
		require.Equal(t, ">[tracking-redir-broken "+id+"]", p.read())
		require.Contains(t, p.do("CLIENT TRACKINGINFO"), "broken_redirect")
		require.Contains(t, p.do("CLIENT INFO"), " flags=tR ")
	})
}

func TestAFlushFromGoReachesABroadcastClient(t *testing.T) {
	s := resptest.NewServer(t)
	require.NoError(t, s.Store.MSet("a", "1", "b", "2"))
	p := inMemory(t, s)
	p.do("HELLO 3")
	p.expect("CLIENT TRACKING ON BCAST", "+OK")
	_, err := s.Store.Del("a")
	require.NoError(t, err)
	require.NoError(t, s.Store.FlushAll())
	require.Equal(t, ">[invalidate *[a]] >[invalidate *[b]]", p.read()+" "+p.read())
	require.Contains(t, p.do("CLIENT INFO"), " flags=tB ")
}
