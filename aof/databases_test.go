package aof

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/databases"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/test/redistest"
)

var writeDatabases = flag.Bool("write-databases", false, "rewrite testdata/databases")

// crossings are calls that use several databases. The commands of one are a transaction.
var crossings = []string{
	"SET a 0", "SELECT 1", "SET a 1", "SET b 1", "MOVE b 2", "COPY a c DB 0", "SWAPDB 0 2",
	"SET d 1; SWAPDB 1 3; SET e 1; SELECT 3; APPEND d 3; MOVE d 15", "FLUSHDB", "SELECT 15", "APPEND d 15",
}

const afterCrossings = "0:b=1 1:e=1 2:a=0 2:c=1 15:d=1315"

// cross runs the crossings, and calls after with the number of each.
func cross(t *testing.T, s *Store, after func(int)) {
	call := command.Call{Tx: new(inred.Tx), Session: &databases.Session{Set: s.set}}
	for i, line := range crossings {
		require.NoError(t, call.Session.Together(keyspace.Write, func() error {
			must(0, call.Select(call.DB))
			for text := range strings.SplitSeq(line, ";") {
				call.Args = strings.Fields(text)
				must(0, table().Do(&call))
			}
			return nil
		}))
		after(i)
	}
}

func everyString(s *Store) string {
	var all []string
	for n, db := range s.set.All() {
		for _, key := range slices.Sorted(slices.Values(must(db.Keys("*")))) {
			all = append(all, fmt.Sprintf("%d:%s=%s", n, key, must(db.Get(key))))
		}
	}
	return strings.Join(all, " ")
}

func TestACutLogHoldsWholeCrossings(t *testing.T) {
	s := mustOpen(t, t.TempDir(), Options{})
	states := []string{""}
	cross(t, s, func(int) { states = append(states, everyString(s)) })
	require.NoError(t, s.Close())
	log, got := files(s.dir.root)[firstIncr], ""
	for end := range len(log) {
		if log[end] == '\n' && (end+1 == len(log) || log[end+1] != '$') {
			cut := mustOpen(t, writeFiles(t.TempDir(), logOf(log[:end+1])), Options{Sync: SyncAlways})
			got = everyString(cut)
			require.Contains(t, states, got)
			must(0, cut.Set("z", "0")) // whichever database the log ends in
			cut = reopen(t, cut)
			require.Equal(t, "0", must(cut.Get("z")))
			require.NoError(t, cut.Close())
		}
	}
	require.Equal(t, afterCrossings, got)
}

func TestDatabasesSurviveARewriteAndRedisReadsThem(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "appendonlydir")
	s := mustOpen(t, dir, Options{})
	cross(t, s, func(i int) {
		if i == 4 {
			require.NoError(t, s.Rewrite(t.Context()))
		}
	})
	s = reopen(t, s)
	require.Equal(t, afterCrossings, everyString(s))
	require.NoError(t, s.Close())
	if *writeDatabases {
		require.NoError(t, os.MkdirAll("testdata/databases", 0o755))
		writeFiles("testdata/databases", files(dir))
	}

	server := redistest.Start(t, "--dir", filepath.Dir(dir), "--appendonly", "yes")
	for pair := range strings.FieldsSeq(afterCrossings) {
		words := strings.FieldsFunc(pair, func(r rune) bool { return r == ':' || r == '=' })
		require.Equal(t, words[2], server.Pipeline([][]string{{"SELECT", words[0]}, {"GET", words[1]}})[1].Text)
	}
}

func TestAStoredLogOfSeveralDatabasesOpens(t *testing.T) {
	s := mustOpen(t, writeFiles(t.TempDir(), files("testdata/databases")), Options{})
	require.Equal(t, afterCrossings, everyString(s))
	require.NoError(t, s.FlushAll())
	require.Equal(t, strings.TrimPrefix(afterCrossings, "0:b=1 "), everyString(reopen(t, s)), "a Store is one database")
}
