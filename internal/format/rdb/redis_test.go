package rdb_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/engine/value"
	. "github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types/list"
	"github.com/inred-go/inred/internal/types/streams"
	"github.com/inred-go/inred/stream"
	"github.com/inred-go/inred/test/redistest"
)

const future int64 = 9_999_999_999_999

// onBoth runs a test against Redis and against Valkey, whose directory of
// programs, with its redis-server link, is named by VALKEY_BIN.
func onBoth(t *testing.T, test func(t *testing.T, s *redistest.Server, valkey bool)) {
	for _, name := range []string{"redis", "valkey"} {
		t.Run(name, func(t *testing.T) {
			if dir := os.Getenv("VALKEY_BIN"); name == "valkey" && dir == "" {
				t.Skip("VALKEY_BIN is not set")
			} else if name == "valkey" {
				t.Setenv("PATH", dir)
			}
			s := redistest.Start(t, "--sanitize-dump-payload", "yes")
			require.Equal(t, name == "valkey", strings.Contains(s.Do("INFO", "server").Text, "valkey_version"))
			test(t, s, name == "valkey")
		})
	}
}

func run(t *testing.T, s *redistest.Server, commands ...string) {
	t.Helper()
	for _, command := range commands {
		reply := s.Do(strings.Fields(command)...)
		require.NotEqual(t, redistest.Error, reply.Kind, "%s: %s", command, reply.Text)
	}
}

func saved(t *testing.T, s *redistest.Server) []byte {
	t.Helper()
	run(t, s, "SAVE")
	file, err := os.ReadFile(filepath.Join(s.Dir, "dump.rdb"))
	require.NoError(t, err)
	return file
}

func load(t *testing.T, s *redistest.Server, file []byte) {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(s.Dir, "dump.rdb"), file, 0o600))
	run(t, s, "DEBUG RELOAD NOSAVE")
}

func checkFile(t *testing.T, s *redistest.Server) {
	t.Helper()
	out, err := exec.Command("redis-check-rdb", filepath.Join(s.Dir, "dump.rdb")).CombinedOutput()
	require.NoError(t, err, "%s", out)
}

// populate makes keys of every type, small and large.
func populate(t *testing.T, s *redistest.Server, seed uint64, fieldTTLs bool) {
	rnd := rand.New(rand.NewPCG(seed, 0))
	var commands [][]string
	add := func(args ...string) { commands = append(commands, args) }
	integer := func() string { return strconv.FormatInt(int64(rnd.Uint64())>>rnd.IntN(64), 10) }
	for i, n := range []int{1, 3, 20, 130, 600} {
		text := func() string {
			if rnd.IntN(3) == 0 {
				return integer()
			}
			return strings.Repeat(string(rune(rnd.IntN(300))), rnd.IntN([]int{30, 12_000, 30, 80, 30}[i]))
		}
		key := func(kind string) string { return fmt.Sprint(kind, n) }
		add("SET", key("string"), text())
		add("SET", integer(), integer(), "PXAT", fmt.Sprint(future-int64(n)))
		add("XGROUP", "CREATE", key("stream"), "g", "0", "MKSTREAM")
		for j := range n {
			field, id := text(), fmt.Sprint(j+1, "-", j%3)
			add("RPUSH", key("list"), text())
			add("SADD", key("set"), text())
			add("SADD", key("ints"), integer())
			add("ZADD", key("zset"), []string{integer(), "inf", "-inf", fmt.Sprint(rnd.NormFloat64())}[rnd.IntN(4)], text())
			add("HSET", key("hash"), text(), text())
			add("HSET", key("expiring"), field, text())
			if fieldTTLs && j%2 == 0 {
				add("HPEXPIREAT", key("expiring"), fmt.Sprint(future-rnd.Int64N(1e9)), "FIELDS", "1", field)
			}
			add("XADD", key("stream"), id, []string{"a", "a", field}[rnd.IntN(3)], text())
			if j%7 < 3 {
				add("XREADGROUP", "GROUP", "g", fmt.Sprint("c", j%3), "COUNT", "2", "STREAMS", key("stream"), ">")
			}
			if j%11 == 2 {
				add("XDEL", key("stream"), id)
			}
		}
		add("XGROUP", "CREATE", key("stream"), "h", "$")
		add("XGROUP", "CREATECONSUMER", key("stream"), "h", "idle")
		add("PEXPIREAT", key("list"), fmt.Sprint(future))
	}
	add("XGROUP", "CREATE", "empty stream", "g", "0", "MKSTREAM")
	add("SET", "", "")
	for i, reply := range s.Pipeline(commands) {
		require.NotEqual(t, redistest.Error, reply.Kind, "%v: %s", commands[i], reply.Text)
	}
}

func TestFilesBothWays(t *testing.T) {
	onBoth(t, func(t *testing.T, s *redistest.Server, valkey bool) {
		for seed, fieldTTLs := range []bool{false, true} {
			run(t, s, "FLUSHALL", "CONFIG SET list-compress-depth "+strconv.Itoa(seed))
			populate(t, s, uint64(seed), fieldTTLs)
			want := viewServer(s)
			records := mustRead(t, saved(t, s))
			require.Equal(t, want, viewAll(records))
			for _, rec := range records {
				if _, isList := rec.Object.(*list.List); rec.Object != nil && !valkey && !isList {
					assert.Equal(t, s.Do("OBJECT", "ENCODING", rec.Key).Text, rec.Object.(value.Object).Encoding(), rec.Key)
				}
			}

			records = append(records, Record{Key: "filter", Value: Value{Object: extension{Bloom, "\x00%s\xff"}}, Deadline: future})
			file := writeAll(t, records)
			require.Equal(t, viewAll(records), viewAll(mustRead(t, file)))
			assert.Equal(t, []string{"REDIS0010", "REDIS0012"}[seed], string(file[:9]))
			if !valkey || !fieldTTLs {
				load(t, s, file)
				checkFile(t, s)
				require.Equal(t, withoutActiveTimes(want), withoutActiveTimes(viewServer(s)))
			}
		}
	})
}

func TestDumpsBothWays(t *testing.T) {
	onBoth(t, func(t *testing.T, s *redistest.Server, valkey bool) {
		populate(t, s, 2, true)
		want := viewServer(s)
		for key, c := range want {
			v, err := ParseDump([]byte(s.Do("DUMP", key).Text), decode)
			require.NoError(t, err, key)
			require.Equal(t, c.Lines, viewOf(v).Lines, key)

			payload := dump(v)
			again, err := ParseDump(payload, decode)
			require.NoError(t, err, key)
			require.Equal(t, c.Lines, viewOf(again).Lines, key)
			if !valkey || !hasFieldTTLs(Record{Value: v}) {
				require.Equal(t, "OK", s.Do("RESTORE", key, fmt.Sprint(c.Deadline), string(payload), "REPLACE", "ABSTTL").Text, key)
			}
		}
		require.Equal(t, withoutActiveTimes(want), withoutActiveTimes(viewServer(s)))

		payload := dump(Value{Object: extension{Bloom, "bits"}})
		assert.Equal(t, "ERR Bad data format", s.Do("RESTORE", "filter", "0", string(payload)).Text)
	})
}

func TestEvictionState(t *testing.T) {
	s := redistest.Start(t, "--maxmemory-policy", "allkeys-lfu")
	load(t, s, writeAll(t, []Record{{Key: "k", Freq: 200, HasFreq: true}}))
	rec := mustRead(t, saved(t, s))[0]
	assert.True(t, rec.HasFreq && !rec.HasIdle)
	assert.InDelta(t, 200, rec.Freq, 1)

	run(t, s, "CONFIG SET maxmemory-policy allkeys-lru")
	load(t, s, writeAll(t, []Record{{Key: "k", Idle: time.Hour, HasIdle: true}}))
	rec = mustRead(t, saved(t, s))[0]
	assert.True(t, rec.HasIdle && !rec.HasFreq)
	assert.InDelta(t, time.Hour, rec.Idle, float64(time.Minute))
}

func TestForeignContent(t *testing.T) {
	s := redistest.Start(t)
	for name, command := range map[string][]string{
		`an array (key "x"`:                    {"ARSET", "x", "5", "a-long-enough-string", "12", "1.5", "hi"},
		`an array (key "y"`:                    {"ARINSERT", "y", "a", "b"},
		`a value of module vectorset (key "x"`: {"VADD", "x", "VALUES", "2", "1", "2", "e"},
		"a function library":                   {"FUNCTION", "LOAD", "#!lua name=l\nredis.register_function('f', function() end)"},
		`a key in database 3 (key "z"`:         {"COPY", "z", "z", "DB", "3"},
	} {
		run(t, s, "FLUSHALL", "FUNCTION FLUSH", "SET z 1", "XADD s 1-1 a b")
		require.NotEqual(t, redistest.Error, s.Do(command...).Kind, name)
		file := saved(t, s)
		_, err := readAll(bytes.NewReader(file), Options{})
		require.ErrorIs(t, err, ErrUnsupported)
		assert.ErrorContains(t, err, name)

		var skipped []error
		records, err := readAll(bytes.NewReader(file), Options{Skip: func(err error) { skipped = append(skipped, err) }})
		require.NoError(t, err, name)
		require.Len(t, skipped, 1, name)
		assert.ErrorContains(t, skipped[0], name)
		assert.Equal(t, []string{"s", "z"}, slices.Sorted(maps.Keys(viewAll(records))), name)
	}
}

func TestReleasedEntriesStayPending(t *testing.T) {
	s := redistest.Start(t)
	run(t, s, "XADD s 1-1 a b", "XGROUP CREATE s g 0", "XREADGROUP GROUP g c STREAMS s >", "XNACK s g FAIL IDS 1 1-1")
	records := mustRead(t, saved(t, s))
	assert.Contains(t, viewOf(records[0].Value).Lines, "1-1  0 1")
	load(t, s, writeAll(t, records))
	assert.Equal(t, []string{"1-1"}, s.Do("XCLAIM", "s", "g", "d", "3600000", "1-1", "JUSTID").Strings())
}

func TestPublicFiles(t *testing.T) {
	paths, _ := filepath.Glob("../../../../shared/data/rdb/*.rdb")
	if len(paths) == 0 {
		t.Skip("../shared is absent")
	}
	s := redistest.Start(t)
	for _, path := range paths {
		file, err := os.ReadFile(path)
		require.NoError(t, err)
		if strings.Contains(path, "module") {
			_, err := readAll(bytes.NewReader(file), Options{})
			require.ErrorIs(t, err, ErrUnsupported, path)
			assert.Regexp(t, "module (ReJSON-RL|test__rdb)", err.Error())
			_, err = readAll(bytes.NewReader(file), Options{Skip: func(error) {}})
			require.NoError(t, err, path)
			continue
		}
		load(t, s, file)
		for db, src := range []io.Reader{bytes.NewReader(file), bytes.NewReader(file), iotest.OneByteReader(bytes.NewReader(file))} {
			o := Options{DB: db}
			if db > 0 || strings.Contains(path, "multiple") || strings.Contains(path, "valkey") {
				o.Skip = func(error) {}
			}
			records, err := readAll(src, o)
			require.NoError(t, err, path)
			requireSame(t, s, db, records, path)
		}
		// Valkey's own tests keep their keys in database 9.
		records, err := readAll(bytes.NewReader(file), Options{DB: 9, Skip: func(error) {}})
		require.NoError(t, err, path)
		requireSame(t, s, 9, records, path)
	}
}

func requireSame(t *testing.T, s *redistest.Server, db int, records []Record, path string) {
	t.Helper()
	expired := func(r Record) bool { return r.Deadline != 0 && r.Deadline < time.Now().UnixMilli() }
	run(t, s, fmt.Sprint("SELECT ", db))
	require.Equal(t, viewServer(s), viewAll(slices.DeleteFunc(records, expired)), "%s, database %d", path, db)
}

func TestOddStreams(t *testing.T) {
	onBoth(t, func(t *testing.T, s *redistest.Server, _ bool) {
		for name, change := range map[string]func(*stream.Stream) error{
			"a block of deleted entries": func(st *stream.Stream) error {
				st.Delete(stream.ID{Ms: 3})
				_, err := st.Trim(stream.Trim{MinID: stream.ID{Ms: 3}})
				return err
			},
			"more read than added": func(st *stream.Stream) error {
				st.Delete(stream.ID{Ms: 1}, stream.ID{Ms: 2})
				added := int64(1)
				return st.SetID(st.LastID(), stream.SetIDOptions{EntriesAdded: &added})
			},
			"an ID used twice": func(st *stream.Stream) error {
				st.Delete(stream.ID{Ms: 3})
				err := st.SetID(stream.ID{Ms: 3}, stream.SetIDOptions{MaxDeletedID: stream.ID{Seq: 1}})
				err = errors.Join(err, st.SetID(stream.ID{Ms: 2}, stream.SetIDOptions{}))
				_, again := st.Add(time.UnixMilli(3), "a", "c")
				return errors.Join(err, again)
			},
		} {
			o := new(streams.Stream)
			for ms := range int64(3) {
				_, err := o.Add(time.UnixMilli(ms+1), "a", "b")
				require.NoError(t, err)
			}
			require.NoError(t, o.CreateGroup("g", stream.Position{}))
			_, err := o.ReadGroup(time.UnixMilli(9), "g", "c", stream.ReadGroupOptions{})
			require.NoError(t, errors.Join(err, change(&o.Stream)), name)
			v := Value{Object: o}
			_, err = ParseDump(dump(v), decode)
			assert.NoError(t, err, name)
			if assert.Equal(t, "OK", s.Do("RESTORE", "s", "0", string(dump(v)), "REPLACE").Text, name) {
				assert.Equal(t, viewOf(v), viewServer(s)["s"], name)
			}
		}
	})
}
