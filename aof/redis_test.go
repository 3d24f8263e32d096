package aof

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/stream"
	"github.com/inred-go/inred/test/redistest"
	"github.com/inred-go/inred/test/storetest"
)

var farOff = time.UnixMilli(9_999_999_999_999)

// writeSample makes the log in testdata, so it must not change.
func writeSample(t *testing.T, s *Store) {
	must(advance(s, "n"))
	must(s.XAddArgs("stream", inred.XAddArgs{AddOptions: stream.AddOptions{ID: stream.ID{Ms: 1}}}, "f", "v"))
	require.NoError(t, s.Rewrite(t.Context()))
	must(advance(s, "n"))
	must(s.HSetEx("hash", 0, inred.Expiry{At: farOff}, "f", "v"))
	must(s.SAdd("set", "a", "b"))
	must(s.SUnionStore("union", "set"))
	must(s.ExpireAt("union", farOff))
	must(s.PFAdd("sketch", "a", "b", "c"))
	must(s.PFCount("sketch"))
	must(0, s.XGroupCreate("stream", "g", stream.Position{}))
	must(s.XReadGroup(inred.XReadGroupArgs{Group: "g", Consumer: "c", Keys: []string{"stream"}}))
	require.NoError(t, s.Close())
}

func requireSample(t *testing.T, s *Store, n int64) {
	t.Helper()
	assert.Equal(t, n, reached(t, s, "n"))
	assert.Equal(t, farOff, must(s.HExpireTime("hash", "f"))[0].Value)
	assert.ElementsMatch(t, []string{"a", "b"}, must(s.SMembers("union")))
	assert.Equal(t, farOff, must(s.ExpireTime("union")))
	assert.EqualValues(t, 3, must(s.PFCount("sketch")))
	assert.EqualValues(t, 1, must(s.XPending("stream", "g")).Count)
	assert.Zero(t, s.Status().Torn)
}

func TestLogOfAnEarlierReleaseOpens(t *testing.T) {
	requireSample(t, mustOpen(t, writeFiles(t.TempDir(), files("testdata/log")), Options{}), 2)
}

func TestRedisAndWeTakeTurns(t *testing.T) {
	if _, err := exec.LookPath("redis-check-aof"); err != nil {
		t.Skip("Redis is not installed")
	}
	for _, rewrite := range []string{"", "yes", "no"} {
		dir := filepath.Join(t.TempDir(), "appendonlydir")
		check := func() {
			out, err := exec.Command("redis-check-aof", filepath.Join(dir, manifestName)).CombinedOutput()
			require.NoError(t, err, "%s", out)
			require.Contains(t, string(out), "All AOF files and manifest are valid")
		}
		s := mustOpen(t, dir, Options{Sync: SyncAlways})
		must(0, s.Set("before", "any base"))
		check()
		writeSample(t, s)
		check()

		t.Run("preamble="+rewrite, func(t *testing.T) {
			server := redistest.Start(t, "--dir", filepath.Dir(dir), "--appendonly", "yes", "--appendfsync", "always", "--aof-timestamp-enabled", "yes")
			assert.Equal(t, []string{"1", "2"}, server.Do("LRANGE", "n:twin", "0", "-1").Strings())
			assert.Equal(t, farOff.UnixMilli(), server.Do("HPEXPIRETIME", "hash", "FIELDS", "1", "f").Items[0].Int)
			assert.EqualValues(t, 1, server.Do("XPENDING", "stream", "g").Items[0].Int)
			if rewrite != "" {
				server.Pipeline([][]string{{"CONFIG", "SET", "aof-use-rdb-preamble", rewrite}, {"BGREWRITEAOF"}})
				for !strings.Contains(server.Do("INFO", "persistence").Text, "aof_rewrite_in_progress:0") {
					time.Sleep(5 * time.Millisecond)
				}
			}
			server.Pipeline([][]string{{"MULTI"}, {"INCR", "n"}, {"RPUSH", "n:twin", "3"}, {"EXEC"}})
		})

		s = mustOpen(t, dir, Options{})
		requireSample(t, s, 3)
		must(advance(s, "n"))
		requireSample(t, reopen(t, s), 4)
		check()
	}
}

// onEachServer runs a test with Redis as redis-server, and then with Valkey.
func onEachServer(t *testing.T, test func(t *testing.T)) {
	t.Run("redis", test)
	t.Run("valkey", func(t *testing.T) {
		dir := os.Getenv("VALKEY_BIN")
		if dir == "" {
			t.Skip("VALKEY_BIN is not set")
		}
		t.Setenv("PATH", dir)
		test(t)
	})
}

func TestServersReadWhatIsLoggedWhole(t *testing.T) {
	onEachServer(t, func(t *testing.T) {
		source := must(inred.New(inred.Options{}))
		defer source.Close()
		must(source.HSet("hash", "lasting", "1"))
		must(source.HSetEx("hash", 0, inred.Expiry{At: farOff}, "timed", "2"))
		must(source.XAdd("stream", "f", "v"))
		must(0, source.XGroupCreate("stream", "g", stream.Position{}))
		must(source.XGroupCreateConsumer("stream", "g", "c"))
		var file bytes.Buffer
		must(source.Save(&file))

		root := t.TempDir()
		s := mustOpen(t, filepath.Join(root, "appendonlydir"), Options{})
		must(s.Load(&file))
		must(s.HSet("restored", "replaced", "v"))
		must(0, s.Restore("restored", must(s.Dump("hash")), inred.RestoreArgs{Replace: true, Expiry: inred.Expiry{At: farOff}}))
		want := storetest.Contents(s.Store)
		s = reopen(t, s)
		assert.Equal(t, want["restored"], storetest.Contents(s.Store)["restored"])
		require.NoError(t, s.Close())

		server := serve(t, root)
		for _, key := range []string{"hash", "restored"} {
			assert.ElementsMatch(t, []string{"lasting", "1", "timed", "2"}, server.Do("HGETALL", key).Strings())
			assert.Equal(t, []string{"-1", "9999999999999"}, server.Do("HPEXPIRETIME", key, "FIELDS", "2", "lasting", "timed").Strings())
		}
		assert.Equal(t, farOff.UnixMilli(), server.Do("PEXPIRETIME", "restored").Int)
		assert.Len(t, server.Do("XINFO", "CONSUMERS", "stream", "g").Items, 1)
	})
}

// serve starts a server on the log in root/appendonlydir.
func serve(t *testing.T, root string, args ...string) *redistest.Server {
	return redistest.Start(t, append([]string{"--dir", root, "--appendonly", "yes"}, args...)...)
}
