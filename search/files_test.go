package search_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/aof"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/search"
	"github.com/inred-go/inred/test/redistest"
)

var writeFixture = flag.Bool("write-fixture", false, "rewrite testdata/log")

// odd has every option, and a name that needs quoting.
var odd = search.Schema{Name: "odd \"\x00\r\n\xff", Fields: []search.Field{
	{Name: "title", As: "whole", Kind: search.Tag, Separator: ";", FoldCase: true},
	{Name: "title", Kind: search.Text, Weight: 2.5},
}}

func openLog(t *testing.T, dir string) *aof.Store {
	s := must(aof.Open(dir, aof.Options{}))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func copyOf(t *testing.T, dir string) string {
	twin := t.TempDir()
	require.NoError(t, os.CopyFS(twin, os.DirFS(dir)))
	return twin
}

// writeLog returns a log with definitions in its snapshot and among its commands.
func writeLog(t *testing.T) string {
	dir := t.TempDir()
	s := openLog(t, dir)
	must(search.Create(s.Store, shop))
	must(search.Create(s.Store, search.Schema{Name: "dropped", Fields: shop.Fields}))
	must(search.Create(must(s.DB(2)), shop))
	must(s.HSet("p:1", "title", "red shoe"))
	require.NoError(t, s.Rewrite(t.Context()))
	must(search.Create(must(s.DB(3)), odd))
	must(search.Create(s.Store, odd))
	require.NoError(t, search.Drop(s.Store, "dropped"))
	must(s.HSet("p:2", "title", "red hat"))
	require.NoError(t, s.Close())
	return dir
}

func checkIndexes(t *testing.T, s *inred.Store) {
	t.Helper()
	require.Equal(t, []string{odd.Name, shop.Name}, search.List(s))
	assert.Equal(t, 2, must(s.DBSize()))
	for _, schema := range []search.Schema{odd, shop} {
		x := must(search.Create(s, schema))
		assert.Equal(t, schema, x.Schema())
		assert.ElementsMatch(t, []string{"p:1", "p:2"}, find(x, search.Words("title", "red")))
	}
}

func TestSchemasSurviveTheLog(t *testing.T) {
	written := writeLog(t)
	if *writeFixture {
		require.NoError(t, os.CopyFS("testdata/log", os.DirFS(written)))
	}
	for _, dir := range []string{written, copyOf(t, "testdata/log")} {
		// Nothing opens an index before this rewrite, as in a program without package search.
		s := openLog(t, dir)
		require.NoError(t, s.Rewrite(t.Context()))
		require.NoError(t, s.Close())

		s = openLog(t, dir)
		checkIndexes(t, s.Store)
		assert.Equal(t, shop, must(search.Open(must(s.DB(2)), shop.Name)).Schema())
		assert.Equal(t, []string{odd.Name}, search.List(must(s.DB(3))))
	}
}

func TestSchemasSurviveSaveAndLoad(t *testing.T) {
	var file bytes.Buffer
	must(openLog(t, writeLog(t)).Save(&file))

	damaged := newStore(t, inred.Options{})
	require.Error(t, only(damaged.Load(bytes.NewReader(file.Bytes()[:file.Len()-1]))))
	assert.Empty(t, search.List(damaged))

	dir := t.TempDir()
	logged := openLog(t, dir)
	must(logged.Load(bytes.NewReader(file.Bytes())))
	require.NoError(t, logged.Close())
	checkIndexes(t, openLog(t, dir).Store)

	s, own := newStore(t, inred.Options{}), search.Schema{Name: shop.Name, Fields: shop.Fields[:1]}
	x := must(search.Create(s, own))
	must(s.Load(&file))
	assert.Same(t, x, must(search.Create(s, own)))
	assert.Len(t, find(x, search.All()), 2)
}

func TestALaterSchemaIsKeptButNotMisread(t *testing.T) {
	s := newStore(t, inred.Options{})
	require.NoError(t, bridge.Scope(s).Define("later", `{"fields":[{"name":"a","kind":"text","stem":true}]}`))
	assert.ErrorIs(t, only(search.Open(s, "later")), inred.ErrUnsupported)
	assert.NoError(t, search.Drop(s, "later"))
}

func TestRedisLoadsFilesWithSchemas(t *testing.T) {
	dir := writeLog(t)
	redis := redistest.Start(t, "--dir", filepath.Dir(dir), "--appenddirname", filepath.Base(dir), "--appendonly", "yes")
	assert.Equal(t, "red shoe", redis.Do("HGET", "p:1", "title").Text)
	assert.Equal(t, "red hat", redis.Do("HGET", "p:2", "title").Text)
	assert.Contains(t, redis.Do("INFO", "keyspace").Text, "db0:keys=2,")
}
