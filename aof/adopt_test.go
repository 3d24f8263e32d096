package aof

import (
	"bytes"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/test/redistest"
)

// snapshotOf returns a file that holds one string.
func snapshotOf(key, value string) string {
	s := must(inred.New(inred.Options{}))
	defer s.Close()
	must(0, s.Set(key, value))
	var file strings.Builder
	must(s.Save(&file))
	return file.String()
}

func with(all map[string]string, name, content string) map[string]string {
	all = maps.Clone(all)
	all[name] = content
	return all
}

func layouts() map[string]map[string]string {
	log := request("SELECT", "0") + request("SET", "k", "v")
	snapshot, stale := snapshotOf("k", "v"), snapshotOf("stale", "v")
	named := map[string]string{"appendonly-6379.aof.manifest": "file appendonly-6379.aof.1.incr.aof seq 1 type i\n", "appendonly-6379.aof.1.incr.aof": log}
	return map[string]map[string]string{
		"single file":                {"appendonly.aof": log},
		"single file, torn":          {"appendonly.aof": log + "*3\r\n$3\r\nSE"},
		"single file with preamble":  {"appendonly.aof": snapshotOf("k", "old") + log},
		"single file, named":         {"my log.aof": log},
		"single file and snapshot":   {"appendonly.aof": log, "dump.rdb": stale},
		"snapshot":                   {"dump.rdb": snapshot, "backup.rdb": stale},
		"snapshot, named":            {"dump-6379.rdb": snapshot, "temp-1.rdb": "REDIS", "app.manifest": "<xml/>"},
		"snapshot and an empty file": {"dump.rdb": snapshot, "appendonly.aof": ""},
		"manifest, named":            with(named, "dump.rdb", stale),
		"manifest and an unused log": with(with(named, manifestName, logOf("")[manifestName]), firstIncr, ""),
		"single file and unused log": with(logOf(""), "appendonly.aof", log),
		"snapshot and an unused log": with(logOf(""), "dump.rdb", snapshot),
		"used log and the rest":      with(with(logOf(log), "dump.rdb", stale), "appendonly.aof", request("SET", "stale", "v")),
	}
}

func TestOtherLayoutsAreAdopted(t *testing.T) {
	for name, all := range layouts() {
		t.Run(name, func(t *testing.T) {
			s := openOn(t, new(testDisk), writeFiles(t.TempDir(), all), Options{})
			for n := range int64(3) {
				require.Equal(t, "v", must(s.Get("k")))
				require.Zero(t, must(s.Exists("stale")))
				require.Equal(t, n, reached(t, s, "n"))
				must(advance(s, "n"))
				if n == 0 {
					if snapshot, ok := all["dump.rdb"]; ok {
						require.Equal(t, snapshot, files(s.dir.root)["dump.rdb"], "it is left alone")
					}
					must(s.SaveFile(t.Context(), s.dir.path("dump.rdb"), inred.SaveOptions{}))
				} else {
					require.NoError(t, s.Rewrite(t.Context()))
				}
				require.NoError(t, s.Close())
				s = openOn(t, new(testDisk), s.dir.root, Options{})
			}
			if strings.HasPrefix(name, "single") {
				assert.NoFileExists(t, s.dir.path(s.dir.manifest.prefix), "a rewrite has replaced it")
			}
		})
	}
}

func TestAdoptionMayFailAtAnyStep(t *testing.T) {
	for name, all := range layouts() {
		for failAt, failed := 0, true; failed; failAt++ {
			disk, dir, steps := new(testDisk), writeFiles(t.TempDir(), all), 0
			disk.before(func(string) error {
				if steps++; steps > failAt {
					return errDisk
				}
				return nil
			})
			s, err := open(t.Context(), dir, Options{}, disk, false)
			if failed = err != nil; !failed {
				require.NoError(t, s.Close())
			}
			s = openOn(t, new(testDisk), dir, Options{})
			require.Equal(t, []string{"k"}, must(s.Keys("*")), "%s, step %d", name, failAt)
			require.NoError(t, s.Close())
		}
	}
}

func TestOpenNeverStartsEmptyBesideData(t *testing.T) {
	log, snapshot := request("SET", "k", "v"), snapshotOf("k", "v")
	for file, all := range map[string]map[string]string{
		"b.aof":          {"a.aof": log, "b.aof": log},
		"b.rdb":          {"a.rdb": snapshot, "b.rdb": snapshot},
		"b.manifest":     {"a.manifest": "file a seq 1 type i\n", "a": log, "b.manifest": "file b seq 1 type i\n", "b": log},
		"x.aof.manifest": {"x.aof.1.base.rdb": snapshot},
		"y.aof.manifest": {"y.aof.manifest": "damaged"},
		"dump.rdb":       {"dump.rdb": snapshot[:len(snapshot)-3]},
		"appendonly.aof": {"appendonly.aof": "text\r\n"},
	} {
		_ = requireDamage(t, t.TempDir(), all, file)
	}

	dir := writeFiles(t.TempDir(), map[string]string{"dump.rdb": snapshot})
	inner := filepath.Join(dir, redisDirectory)
	require.NoError(t, os.Mkdir(inner, 0o700))
	writeFiles(inner, logOf(log))
	_, err := Open(dir, Options{})
	assert.ErrorContains(t, err, inner)
}

func TestCommandsThatChangeNoKeyArePassedOver(t *testing.T) {
	log := request("SET", "flushed", "v") + request("SELECT", "3") + request("FLUSHALL") + request("SELECT", "0") + request("SET", "k", "v") +
		request("SCRIPT", "FLUSH") + request("PUBLISH", "c", "m") + request("PING") + request("GET", "k") + request("CONFIG", "SET", "maxmemory", "1") +
		request("SELECT", "3") + request("FLUSHDB") + request("FUNCTION", "FLUSH")
	s := mustOpen(t, writeFiles(t.TempDir(), logOf(log)), Options{})
	assert.Zero(t, s.MaxMemory())
	must(0, s.Set("next", "v"))
	assert.ElementsMatch(t, []string{"k", "next"}, must(reopen(t, s).Keys("*")))
}

func TestOnlyWhatHoldsNoKeyIsPassedOverInASnapshot(t *testing.T) {
	const start, key, end = "REDIS0010", "\x00\x01k\x01v", "\xff\x00\x00\x00\x00\x00\x00\x00\x00"
	const function, moduleData, otherDatabase = "\xf5\x01f", "\xf7\x01\x02\x02\x00", "\xfe\x10"
	s := mustOpen(t, writeFiles(t.TempDir(), map[string]string{"dump.rdb": start + function + moduleData + key + end}), Options{})
	assert.Equal(t, "v", must(s.Get("k")))
	damage := requireDamage(t, t.TempDir(), map[string]string{"dump.rdb": start + function + otherDatabase + key + end}, "dump.rdb")
	assert.ErrorIs(t, damage, inred.ErrUnsupported)
}

func TestServersAndWeTakeTurnsUnderOtherNames(t *testing.T) {
	const library = "#!lua name=lib\nredis.register_function('f', function() return 1 end)"
	onEachServer(t, func(t *testing.T) {
		for _, name := range []string{"appendonly-6379.aof", "données 1.aof"} {
			root := t.TempDir()
			args := []string{"--appendfsync", "always", "--appendfilename", name}
			t.Run("before", func(t *testing.T) {
				server := serve(t, root, args...)
				server.Pipeline([][]string{{"SET", "base", "1"}, {"FUNCTION", "LOAD", library}, {"BGREWRITEAOF"}})
				for !strings.Contains(server.Do("INFO", "persistence").Text, "aof_rewrite_in_progress:0") {
					time.Sleep(5 * time.Millisecond)
				}
				server.Pipeline([][]string{{"RPUSH", "list", "a"}, {"FUNCTION", "FLUSH"}, {"SELECT", "2"}, {"FUNCTION", "LOAD", library}})
			})
			if len(must(os.ReadDir(root))) == 0 {
				t.Skip("the server is not installed")
			}
			var warnings bytes.Buffer
			s := mustOpen(t, filepath.Join(root, redisDirectory), Options{Logger: slog.New(slog.NewTextHandler(&warnings, nil))})
			assert.Empty(t, warnings.String())
			assert.Equal(t, []string{library}, s.set.Libraries().Sources())
			assert.Equal(t, "1", must(s.Get("base")))
			must(s.RPush("list", "b"))
			require.NoError(t, s.Close())
			t.Run("after", func(t *testing.T) {
				assert.Equal(t, []string{"a", "b"}, serve(t, root, args...).Do("LRANGE", "list", "0", "-1").Strings())
			})
		}
	})
}

func TestServersReadWhatWasAdopted(t *testing.T) {
	onEachServer(t, func(t *testing.T) {
		server := redistest.Start(t)
		server.Pipeline([][]string{{"SET", "k", "v"}, {"SAVE"}})
		saved := map[string]string{"dump.rdb": string(must(os.ReadFile(filepath.Join(server.Dir, "dump.rdb"))))}
		for _, all := range []map[string]string{saved, layouts()["single file, torn"]} {
			dir := filepath.Join(t.TempDir(), redisDirectory)
			require.NoError(t, os.Mkdir(dir, 0o700))
			s := mustOpen(t, writeFiles(dir, all), Options{})
			must(0, s.Set("ours", "v"))
			require.NoError(t, s.Close())
			keys := serve(t, filepath.Dir(dir)).Do("KEYS", "*").Strings()
			assert.Equal(t, []string{"k", "ours"}, slices.Sorted(slices.Values(keys)))
		}
	})
}
