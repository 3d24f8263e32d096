package aof

import (
	"bytes"
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/stream"
)

var writeProducers = flag.Bool("write-producers", false, "rewrite testdata/producers")

func addOnce(s *inred.Store, producer, id string, fields ...string) stream.ID {
	return must(s.XAddArgs("x", inred.XAddArgs{Producer: producer, IdempotentID: id}, fields...))
}

// The fixture has idempotent producers, in a snapshot and in commands.
func TestProducersAreRemembered(t *testing.T) {
	start := time.Unix(2e9, 0)
	now := start
	opts := Options{Store: inred.Options{Now: func() time.Time { return now }}}
	id := func(seq uint64) stream.ID { return stream.ID{Ms: 2e12, Seq: seq} }
	window := inred.XCfgSetArgs{Duration: time.Hour, MaxSize: 2}

	s := mustOpen(t, t.TempDir(), opts)
	addOnce(s.Store, "early", "1", "a", "b")
	require.NoError(t, s.XCfgSet("x", window))
	for _, name := range []string{"1", "2", "2", "3"} {
		addOnce(s.Store, "p", name, "a", "b")
	}
	addOnce(s.Store, "auto", "", "a", "b", "c", "d")
	require.NoError(t, s.Rewrite(t.Context()))
	addOnce(s.Store, "p", "4", "a", "b")
	addOnce(s.Store, "auto", "", "e", "f")
	must(s.XAdd("y", "a", "b"))
	require.NoError(t, s.XCfgSet("y", inred.XCfgSetArgs{MaxSize: 7}))
	require.Error(t, s.Atomic([]string{"x"}, func(tx *inred.Tx) error {
		addOnce((*inred.Store)(tx), "p", "5", "a", "b")
		return errors.Join(tx.XCfgSet("x", inred.XCfgSetArgs{MaxSize: 1}), errors.New("undo"))
	}))
	if *writeProducers {
		require.NoError(t, os.MkdirAll("testdata/producers", 0o755))
		s = reopen(t, s)
		writeFiles("testdata/producers", files(s.dir.root))
	}
	require.NoError(t, s.Sync())

	for _, s := range []*Store{
		mustOpen(t, writeFiles(t.TempDir(), files(s.dir.root)), opts), mustOpen(t, writeFiles(t.TempDir(), files("testdata/producers")), opts), s,
	} {
		now = start.Add(time.Hour - time.Millisecond)
		want := inred.XProducers{XCfgSetArgs: window, Producers: 2, IDs: 4, Added: 7, Duplicates: 1}
		assert.Equal(t, want, must(s.XInfoProducers("x")))
		assert.Equal(t, 7, must(s.XInfoProducers("y")).MaxSize)
		assert.Equal(t, id(3), addOnce(s.Store, "p", "3", "other", "fields"))
		assert.Equal(t, id(4), addOnce(s.Store, "auto", "", "c", "d", "a", "b"))
		assert.Equal(t, id(5), addOnce(s.Store, "p", "4", "a", "b"))
		assert.Equal(t, id(6), addOnce(s.Store, "auto", "", "e", "f"))
		assert.Equal(t, 7, must(s.XLen("x")))

		now = start.Add(time.Hour)
		assert.Equal(t, inred.XProducers{XCfgSetArgs: window, Added: 7, Duplicates: 5}, must(s.XInfoProducers("x")))
		again := addOnce(s.Store, "p", "4", "a", "b")
		assert.EqualValues(t, now.UnixMilli(), again.Ms)
		assert.Equal(t, again, addOnce(reopen(t, s).Store, "p", "4", "a", "b"))
	}
}

func TestRedisProducersLoad(t *testing.T) {
	root, text := t.TempDir(), make([]byte, 1100)
	_, _ = rand.NewChaCha8([32]byte{}).Read(text)
	redis := serve(t, root, "--aof-use-rdb-preamble", "no", "--appendfsync", "always")
	redis.Do("XADD", "x", "*", "a", "b")
	redis.Do("XCFGSET", "x", "IDMP-DURATION", "1000", "IDMP-MAXSIZE", "3000")
	var adds [][]string
	for n := range text { // every length takes its own way through the hash
		fields := []string{string(text[:n/3]), string(text[n/3 : n]), "n", strconv.Itoa(n)}[:2+n%2*2]
		adds = append(adds, append([]string{"XADD", "x", "IDMPAUTO", "auto", "*"}, fields...))
	}
	replies := redis.Pipeline(adds)
	named := redis.Do("XADD", "x", "IDMP", "7", "8", "*", "a", "b").Text
	redis.Do("XADD", "x", "IDMP", "7", "8", "*", "a", "duplicate")
	check := func(s *inred.Store, duplicates int64) {
		t.Helper()
		n := len(adds) + 1
		window := inred.XCfgSetArgs{Duration: 1000 * time.Second, MaxSize: 3000}
		require.Equal(t, inred.XProducers{XCfgSetArgs: window, Producers: 2, IDs: n, Added: int64(n), Duplicates: duplicates}, must(s.XInfoProducers("x")))
		for i, add := range adds {
			require.Equal(t, replies[i].Text, addOnce(s, "auto", "", add[5:]...).String(), "%d bytes", i)
		}
		require.Equal(t, named, addOnce(s, "7", "8", "a", "b").String())
		require.Equal(t, n+1, must(s.XLen("x")))
	}
	openLog := func() *Store {
		return mustOpen(t, writeFiles(t.TempDir(), files(filepath.Join(root, "appendonlydir"))), Options{})
	}
	check(openLog().Store, 1)

	redis.Do("SAVE")
	loaded := mustOpen(t, t.TempDir(), Options{})
	must(loaded.Load(bytes.NewReader(must(os.ReadFile(filepath.Join(root, "dump.rdb"))))))
	loaded = reopen(t, loaded)
	check(loaded.Store, 1)
	assert.Equal(t, "OK", redis.Do("RESTORE", "back", "0", string(must(loaded.Dump("x")))).Text)

	redis.Do("BGREWRITEAOF")
	for strings.Contains(redis.Do("INFO", "persistence").Text, "aof_rewrite_in_progress:1") {
		time.Sleep(10 * time.Millisecond)
	}
	check(openLog().Store, 0)
}
