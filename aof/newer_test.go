package aof

import (
	"flag"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/command"
)

var writeNacked = flag.Bool("write-nacked", false, "rewrite testdata/nacked")

// The fixture has entries that XNACK has released, in a snapshot and in commands.
func TestTheNewerCommandsReplay(t *testing.T) {
	opts := Options{Store: inred.Options{Now: func() time.Time { return time.Unix(2e9, 0) }}}
	run := func(s *Store, line string) string {
		call := command.Call{Tx: (*inred.Tx)(s.Store)}
		for text := range strings.SplitSeq(line, ";") {
			call.Args = strings.Fields(text)
			require.NoError(t, table().Do(&call), text)
		}
		return string(call.Buf)
	}
	const describe = "xinfo stream x full; xpending x g - + 10; get n; ttl n; get f"
	s := mustOpen(t, t.TempDir(), opts)
	run(s, "xadd x 1 a b; xadd x 2 a b; xadd x 3 a b; xadd x 4 a b; xadd x 5 a b; xadd x 6 a b; xgroup create x g 0;"+
		"xreadgroup group g ann streams x >; xnack x g silent ids 1 6")
	require.NoError(t, s.Rewrite(t.Context()))
	run(s, "xnack x g fatal ids 2 1 2; xreadgroup group g bob count 1 claim 10 streams x >; xackdel x g ids 1 3; xdelex x delref ids 1 4;"+
		"xack x g 5; xadd x acked maxlen 1 7 a b; increx n byint 9 ubound 5 saturate ex 100; increx f byfloat 0.1")
	want := run(s, describe)
	require.NoError(t, s.Close())
	if *writeNacked {
		require.NoError(t, os.MkdirAll("testdata/nacked", 0o755))
		writeFiles("testdata/nacked", files(s.dir.root))
	}
	for _, dir := range []string{s.dir.root, "testdata/nacked"} {
		require.Equal(t, want, run(mustOpen(t, writeFiles(t.TempDir(), files(dir)), opts), describe))
	}
}
