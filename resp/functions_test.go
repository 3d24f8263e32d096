package resp_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/aof"
	"github.com/inred-go/inred/resp"
	"github.com/inred-go/inred/script"
)

var writeFunctions = flag.Bool("write-functions", false, "rewrite testdata/functions")

func serveLog(t *testing.T, dir string) (*aof.Store, *peer) {
	store, err := aof.Open(dir, aof.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { _ = store.Close() })
	engine, err := script.New(store.Store, script.Options{})
	require.NoError(t, err)
	server, err := resp.NewServer(store.Store, resp.Options{Scripts: engine})
	require.NoError(t, err)
	t.Cleanup(func() { _ = server.Close() })
	conn, err := server.Dial(t.Context(), "", "")
	return store, newPeer(t, conn, err)
}

// The fixture has a library in its snapshot, and others in its commands.
func TestFunctionsSurviveARestart(t *testing.T) {
	dir := t.TempDir()
	store, p := serveLog(t, dir)
	load := func(name, result string) {
		p.expect(`FUNCTION LOAD REPLACE "#!lua name=`+name+`\nredis.register_function('`+name+`', function() return `+result+` end)"`, name)
	}
	load("kept", "1")
	load("replaced", "0")
	load("deleted", "0")
	require.NoError(t, store.Rewrite(t.Context()))
	load("replaced", "2")
	p.expect("FUNCTION DELETE deleted", "+OK")
	require.NoError(t, store.Close())
	if *writeFunctions {
		require.NoError(t, os.Remove(filepath.Join(dir, "lock")))
		require.NoError(t, os.CopyFS("testdata/functions", os.DirFS(dir)))
	}
	stored := t.TempDir()
	require.NoError(t, os.CopyFS(stored, os.DirFS("testdata/functions")))
	for _, dir := range []string{dir, stored} {
		_, p := serveLog(t, dir)
		p.expect("FCALL kept 0", ":1")
		p.expect("FCALL replaced 0", ":2")
		p.expect("FCALL deleted 0", "-ERR Function not found")
	}
}
