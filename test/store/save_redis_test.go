package store_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/test/redistest"
)

func loadInRedis(t *testing.T, server *redistest.Server, file []byte) {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(server.Dir, "dump.rdb"), file, 0o600))
	require.Equal(t, "OK", server.Do("DEBUG", "RELOAD", "NOSAVE").Text)
}

// rebuilt copies a server's keys by its plain commands. Only streams come by DUMP.
func rebuilt(t *testing.T, server *redistest.Server, opts inred.Options) *inred.Store {
	s := newStore(t, opts)
	for _, key := range server.Do("KEYS", "*").Strings() {
		switch server.Do("TYPE", key).Text {
		case "string":
			must(0, s.Set(key, server.Do("GET", key).Text))
		case "list":
			must(s.RPush(key, server.Do("LRANGE", key, "0", "-1").Strings()...))
		case "set":
			must(s.SAdd(key, server.Do("SMEMBERS", key).Strings()...))
		case "zset":
			for pair := range slices.Chunk(server.Do("ZRANGE", key, "0", "-1", "WITHSCORES").Strings(), 2) {
				must(s.ZAdd(key, inred.Z{Member: pair[0], Score: must(strconv.ParseFloat(pair[1], 64))}))
			}
		case "hash":
			must(s.HSet(key, server.Do("HGETALL", key).Strings()...))
			fields := must(s.HKeys(key))
			for i, at := range server.Do(append([]string{"HPEXPIRETIME", key, "FIELDS", strconv.Itoa(len(fields))}, fields...)...).Items {
				if at.Int > 0 {
					must(s.HExpireAt(key, time.UnixMilli(at.Int), 0, fields[i]))
				}
			}
		default:
			must(0, s.Restore(key, []byte(server.Do("DUMP", key).Text), inred.RestoreArgs{}))
			require.EqualValues(t, server.Do("XLEN", key).Int, must(s.XLen(key)))
		}
		if at := server.Do("PEXPIRETIME", key).Int; at > 0 {
			must(s.ExpireAt(key, time.UnixMilli(at)))
		}
	}
	return s
}

// aheadOfRedis is a clock at which nothing that lives here has expired there.
func aheadOfRedis() *manualClock {
	clock := new(manualClock)
	clock.advance(time.Since(clock.now()).Truncate(time.Second) + time.Hour)
	return clock
}

func TestStoresGoThroughRedisUnchanged(t *testing.T) {
	server := redistest.Start(t, "--sanitize-dump-payload", "yes")
	for seed := range work(3) {
		opts := inred.Options{MaxMemory: 4 << 20, Now: aheadOfRedis().now, Thresholds: thresholdsAt([]int{0, 2, -1}[seed%3])}
		s, r := newStore(t, opts), seeded(seed)
		for round := range 10 {
			addFixture(s, seed%2 == 0)
			stir(s, r, 100)
			for i := range 60 {
				writeAtRandom(s, r, i)
			}
			for _, key := range must(s.Keys("[^~]*")) {
				must(0, s.Rename(key, fmt.Sprint("~", round, key)))
			}
		}
		file := saved(t, s)
		require.Equal(t, exactly(s), exactly(loaded(t, file, opts)), "seed %d", seed)
		loadInRedis(t, server, file)
		out, err := exec.Command("redis-check-rdb", filepath.Join(server.Dir, "dump.rdb")).CombinedOutput()
		require.NoError(t, err, "%s", out)

		for _, key := range must(s.Keys("*")) {
			if kind := string(must(s.Type(key))); kind != strings.ToLower(kind) { // only modules name their types with capitals
				must(s.Del(key))
			}
		}
		want := timeless(s)
		require.Equal(t, want, timeless(rebuilt(t, server, opts)), "seed %d", seed)
		require.Equal(t, "OK", server.Do("SAVE").Text)
		require.Equal(t, want, timeless(loaded(t, must(os.ReadFile(filepath.Join(server.Dir, "dump.rdb"))), opts)), "seed %d", seed)

		for key := range want {
			require.Equal(t, "OK", server.Do("RESTORE", key, "0", string(must(s.Dump(key))), "REPLACE").Text, key)
			must(0, s.Restore(key, []byte(server.Do("DUMP", key).Text), inred.RestoreArgs{Replace: true, Expiry: inred.Expiry{Keep: true}}))
		}
		require.Equal(t, want, timeless(s), "seed %d", seed)
	}
}

func TestPublicFilesLoadAsInRedis(t *testing.T) {
	paths := must(filepath.Glob("../../../shared/data/rdb/*.rdb"))
	if len(paths) == 0 {
		t.Skip("../../../shared is absent")
	}
	server, now := redistest.Start(t), time.Now()
	opts := inred.Options{Now: func() time.Time { return now }}
	for _, path := range paths {
		file := must(os.ReadFile(path))
		_, refusal := newStore(t, opts).Load(bytes.NewReader(file))
		if strings.Contains(path, "module") {
			require.ErrorIs(t, refusal, inred.ErrUnsupported, path)
			continue
		}
		loadInRedis(t, server, file)
		databases := server.Do("INFO", "keyspace").Text
		others := strings.Count(databases, "db") > strings.Count(databases, "db0:")
		require.Equal(t, others, refusal != nil, "%s: %v", path, refusal)
		for db := range 16 {
			if db > 0 && !strings.Contains(databases, fmt.Sprint("db", db, ":")) {
				continue
			}
			s := newStore(t, opts)
			must(s.LoadFile(t.Context(), path, inred.LoadOptions{DB: db, Skip: func(err error) { assert.ErrorContains(t, err, "database") }}))
			server.Do("SELECT", strconv.Itoa(db))
			require.Equal(t, contents(rebuilt(t, server, opts)), contents(s), "%s, database %d", path, db)
		}
	}
}

func TestLoadKeepsIdleTimesUnderABound(t *testing.T) {
	server := redistest.Start(t, "--maxmemory-policy", "allkeys-lru")
	server.Do("SET", "new", "v")
	server.Do("RESTORE", "old", "0", server.Do("DUMP", "new").Text, "IDLETIME", "3600")
	server.Do("SAVE")
	s := loaded(t, must(os.ReadFile(filepath.Join(server.Dir, "dump.rdb"))), inred.Options{MaxKeys: 2, Policy: inred.AllKeysLRU})
	assert.InDelta(t, time.Hour, must(s.ObjectIdleTime("old")), float64(time.Minute))
}
