package resp_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/resp"
	"github.com/inred-go/inred/resp/resptest"
	"github.com/inred-go/inred/script"
	"github.com/inred-go/inred/test/redistest"
)

func database(t testing.TB, s *resptest.Server, n int) *inred.Store {
	store, err := s.DB(n)
	require.NoError(t, err)
	return store
}

func TestDatabasesShareOneBound(t *testing.T) {
	const bound = 1 << 20
	for _, policy := range []inred.Policy{0, inred.AllKeysLRU, inred.NoEviction} {
		s := resptest.NewServerWith(t, resptest.Options{Store: inred.Options{Policy: policy}})
		database(t, s, 1)
		require.NoError(t, s.Store.SetMaxMemory(bound))
		for n := range 4 {
			db := database(t, s, n)
			for i := range 2000 {
				var err error
				if key, value := fmt.Sprint(i), strings.Repeat("v", 1000); n%2 == 0 {
					err = db.Set(key, value)
				} else {
					_, err = db.RPush(key, value)
				}
				if err != nil {
					require.ErrorIs(t, err, inred.ErrOutOfMemory)
					require.Equal(t, inred.NoEviction, policy)
				}
			}
		}
		var sum int64
		for n := range 4 {
			sum += database(t, s, n).Stats().Bytes
		}
		assert.InDelta(t, bound*0.97, sum, bound*0.035, "%v", policy)
		if policy != inred.NoEviction {
			assert.Greater(t, database(t, s, 3).Stats().Bytes, int64(bound/8), "the latest database gets a share under %v", policy)
		}
	}
}

func TestDatabasesCloseWithTheStore(t *testing.T) {
	s := resptest.NewServer(t)
	other := database(t, s, 1)
	_, err := resp.NewServer(other, resp.Options{})
	require.ErrorIs(t, err, inred.ErrInvalid)
	require.NoError(t, s.Store.Close())
	require.ErrorIs(t, other.Set("k", "v"), inred.ErrClosed)
	_, err = s.DB(2)
	require.ErrorIs(t, err, inred.ErrClosed)
}

func TestAStoppedScriptIsUndoneInEveryDatabase(t *testing.T) {
	s := resptest.NewServerWith(t, resptest.Options{Scripts: func(store *inred.Store) resp.ScriptEngine {
		engine, err := script.New(store, script.Options{Timeout: 50 * time.Millisecond})
		require.NoError(t, err)
		return engine
	}})
	p := inMemory(t, s)
	p.expect("RPUSH k a", ":1")
	require.Contains(t, p.do(`EVAL "redis.call('MOVE','k',1) redis.call('SWAPDB',1,2) redis.call('SELECT',2) redis.call('RPUSH','k','b') while true do end" 0`), "deadline")
	p.expect("LRANGE k 0 -1", "*[a]")
	require.NotRegexp(t, "db[12]", p.do("INFO keyspace"))
}

func TestMovesInBothDirectionsLoseNothing(t *testing.T) {
	s := resptest.NewServer(t)
	inMemory(t, s).expect("SET k v", "+OK")
	var all sync.WaitGroup
	for n := range 3 {
		p := inMemory(t, s)
		p.expect(fmt.Sprint("SELECT ", n), "+OK")
		all.Go(func() {
			for range 200 {
				p.do(fmt.Sprint("MOVE k ", (n+1)%3))
				p.do(fmt.Sprint("SWAPDB ", n, " ", (n+2)%3))
				p.expect(`EVAL "local n = 0 for db = 2, 0, -1 do redis.call('SELECT', db) n = n + redis.call('DBSIZE') end return n" 0`, ":1")
			}
		})
	}
	all.Wait()
}

func TestLoadFileTakesSeveralDatabases(t *testing.T) {
	dir := t.TempDir()
	redistest.Start(t, "--dir", dir).Pipeline([][]string{
		{"SET", "k", "zero"}, {"SELECT", "3"}, {"HSET", "k", "f", "three"}, {"SELECT", "15"}, {"SET", "k", "last"}, {"SAVE"},
	})
	file := filepath.Join(dir, "dump.rdb")
	small := resptest.NewServerWith(t, resptest.Options{Store: inred.Options{MaxKeys: 2}})
	_, err := small.LoadFile(t.Context(), file)
	require.ErrorIs(t, err, inred.ErrOutOfMemory)

	s := resptest.NewServer(t)
	loaded, err := s.LoadFile(t.Context(), file)
	require.NoError(t, err)
	require.EqualValues(t, 3, loaded.Keys)
	p := inMemory(t, s)
	p.expect("GET k", "zero")
	p.expect("SELECT 3", "+OK")
	p.expect("HGET k f", "three")
	p.expect("SELECT 15", "+OK")
	p.expect("GET k", "last")
}
