package replica

import (
	"bytes"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/test/redistest"
)

func TestCommandsThatMixKeys(t *testing.T) {
	setup := script(`FLUSHALL; SELECT 1; SET k:far 1; SET k:s far; SELECT 0
		MSET k:s 1 u:s 2; RPUSH k:l 3 1 2; RPUSH u:l 4 5; SADD k:t a b; SADD u:t b c; ZADD k:z 1 a; ZADD u:z 2 a 3 b
		PFADD k:p a; PFADD u:p b; MSET w1 9 w2 8 w3 7; GEOADD k:g 13 38 a; EXPIRE u:t 1000`)
	cases := map[string]int64{ // and how many keys each has to fetch
		"DEL u:s k:s":                             0,
		"MSET u:s 3 k:s 4":                        0,
		"MSETNX u:new 3 k:new 4":                  0,
		"MSETEX 2 u:new 3 k:new 4 NX EX 1000":     0,
		"RENAME k:s u:s":                          0,
		"RENAME u:t k:t; SADD k:t d":              1,
		"RENAMENX u:t k:new":                      1,
		"COPY k:s u:new; COPY k:s k:new DB 0":     0,
		"COPY u:z k:z REPLACE":                    1,
		"COPY k:l k:s DB 1 REPLACE":               0,
		"SELECT 1; COPY k:s k:l DB 0 REPLACE":     1,
		"MOVE k:l 1":                              0,
		"SELECT 1; MOVE k:far 0":                  1,
		"SELECT 1; FLUSHDB; SWAPDB 1 2":           0,
		"SMOVE k:t u:t a; SMOVE u:t k:t c":        0,
		"LMOVE k:l u:l LEFT LEFT":                 0,
		"RPOPLPUSH k:l u:l; BRPOPLPUSH k:l u:l 0": 0,
		"LMOVE u:l k:l LEFT RIGHT":                1,
		"SUNIONSTORE u:new k:t u:t":               0,
		"SUNIONSTORE k:new k:t u:t":               1,
		"SINTERSTORE k:t k:t u:none":              1,
		"ZUNIONSTORE k:z 2 k:z u:z":               1,
		"ZRANGESTORE k:z u:z 0 -1":                1,
		"BITOP OR k:s k:s u:s":                    1,
		"PFMERGE k:p u:p":                         1,
		"SORT k:l BY w* STORE k:new":              1,
		"GEORADIUS k:g 13 38 1 km STOREDIST k:z":  1,
		"XADD k:x MAXLEN ~ 1 LIMIT 9 * a 1; XADD k:x MINID ~ 1 LIMIT 9 * idmp 1 a 2": 0,
		"MULTI; RENAME u:t k:new; SMOVE k:new k:t c; COPY k:t k:s REPLACE; EXEC":     3,
		"MULTI; RENAME u:t k:new; DEL k:new; SADD k:new e; EXEC":                     0,
		"MULTI; RENAME u:t k:new; FLUSHDB; SET k:s 5; EXEC":                          0,
	}
	onEach(t, func(t *testing.T, program redistest.Program) {
		primary := startPrimary(t, program)
		r := open(t, Options{Addr: primary.Addr, Prefixes: []string{"k:"}})
		for commands, repairs := range cases {
			before := r.Status().Repairs
			write(t, primary, slices.Concat(setup, script(commands+"; SELECT 0"))...)
			requireEqual(t, primary, r)
			assert.Equal(t, repairs, r.Status().Repairs-before, commands)
		}
		assert.EqualValues(t, 1, r.Status().Copies)

		write(t, primary, slices.Concat(setup, script("SWAPDB 1 0"))...)
		requireEqual(t, primary, r)
		assert.EqualValues(t, 2, r.Status().Copies)
	})
}

func TestARepairKeepsItsTransactionWhole(t *testing.T) {
	onEach(t, func(t *testing.T, program redistest.Program) {
		primary, net := startPrimary(t, program), new(network)
		write(t, primary, script("MSET k:a 0 k:b 0")...)
		r := open(t, Options{Addr: primary.Addr, Prefixes: []string{"k:"}, Dial: net.dial})
		defer watchBalance(t, r, "k:a", "k:b")()
		for i := range 120 {
			if i%40 == 20 {
				net.budget.Store(700)
			}
			write(t, primary, script(fmt.Sprintf("SET u %d; MULTI; RENAME u k:a; SET k:b %d; EXEC; MULTI; INCR k:a; DECR k:b; EXEC", i, -i))...)
		}
		requireEqual(t, primary, r)
		assert.Positive(t, r.Status().Repairs)
	})
}

func TestACommandThatFailsHereIsRepaired(t *testing.T) {
	t.Parallel()
	primary := startPrimary(t, redistest.Redis)
	write(t, primary, script("MSET a 0 b 0; RPUSH l x")...)
	var cutOnce sync.Once
	r := open(t, Options{Addr: primary.Addr})
	defer watchBalance(t, r, "a", "b")()
	counts := slices.Repeat(script("INCR n"), 100)
	// Redis cuts this index to 32 bits, and a Store refuses it.
	for _, failing := range []string{"LSET l 4294967296 y; RPUSH l z", "MULTI; INCR a; LSET l 4294967296 w; RPUSH l z; DECR b; EXEC"} {
		write(t, primary, slices.Concat(counts, script(failing), counts)...)
		requireEqual(t, primary, r)
	}
	assert.EqualValues(t, 2, r.Status().Repairs)

	// The link is cut between the failure and the repair.
	other := open(t, Options{Addr: primary.Addr, Dial: beforeSending("DUMP", func() {
		cutOnce.Do(func() { primary.Another().Do("CLIENT", "KILL", "TYPE", "replica") })
	})})
	write(t, primary, slices.Concat(counts, script("LSET l 4294967296 v"), slices.Repeat(counts, 50))...)
	requireEqual(t, primary, other)
}

func TestRepairsWithoutEndDoNotStallTheStream(t *testing.T) {
	t.Parallel()
	primary := startPrimary(t, redistest.Redis)
	writer, n := primary.Another(), 0
	// Each fetch finds that one more key has come to need one.
	another := func() {
		n++
		write(t, writer, script(fmt.Sprintf("SET u %d; RENAME u k:%[1]d; INCR k:count", n))...)
	}
	var r *Replica
	seen, end := make(chan Status, 1), ""
	r = open(t, Options{Addr: primary.Addr, Prefixes: []string{"k:"}, Dial: beforeSending("DUMP", func() {
		if n == 2*maxFetches {
			end = writer.Info("master_repl_offset")
			seen <- r.Status()
		}
		if n < 3*maxFetches {
			another()
		}
	})})
	write(t, primary, script("SET u 0; RENAME u k:0")...)
	midway := <-seen
	assert.Positive(t, midway.Repairs)
	assert.NotEqual(t, end, fmt.Sprint(midway.Offset), "a key was still unknown")
	await(t, "the writes to end", func() bool { return primary.Do("GET", "k:count").Text == fmt.Sprint(3*maxFetches) })
	requireEqual(t, primary, r)
}

func TestAUserWhoMayNotFetchGetsAFullCopy(t *testing.T) {
	t.Parallel()
	primary := startPrimary(t, redistest.Redis)
	write(t, primary, script("ACL SETUSER ada on >secret +psync +replconf +info")...)
	r := open(t, Options{Addr: primary.Addr, Username: "ada", Password: "secret", Prefixes: []string{"k:"}})
	write(t, primary, script("SET u v; RENAME u k:s")...)
	requireEqual(t, primary, r)
	assert.EqualValues(t, 2, r.Status().Copies)
}

func TestTheManualsUserCanRepair(t *testing.T) {
	onEach(t, func(t *testing.T, program redistest.Program) {
		primary := startPrimary(t, program)
		write(t, primary, script("ACL SETUSER ada on >secret %R~* +psync +replconf +info +select +multi +exec +dump +pexpiretime +command")...)
		r := open(t, Options{Addr: primary.Addr, Username: "ada", Password: "secret", DB: 1})
		write(t, primary, script("SET s v; MOVE s 1; SELECT 1; PFADD p a; PFDEBUG TODENSE p")...)
		requireEqual(t, primary, r)
		assert.EqualValues(t, 1, r.Status().Copies)
	})
}

func TestTypesThatAStoreLacksAreNamed(t *testing.T) {
	t.Parallel()
	primary := startPrimary(t, redistest.Redis)
	if primary.Do("ARSET", "k:array", "0", "a").Kind == redistest.Error {
		t.Skip("this Redis has no arrays")
	}
	write(t, primary, script("ARSET u:array 0 a; VADD k:vectors VALUES 2 1 0 a; SET k:s v; SELECT 1; ARSET k:far 0 a; SELECT 0")...)
	var log bytes.Buffer
	r := open(t, Options{Addr: primary.Addr, Prefixes: []string{"k:"}, Logger: slog.New(slog.NewTextHandler(&log, nil))})
	requireSkipped := func(commands string, keys ...string) {
		t.Helper()
		write(t, primary, script(commands)...)
		require.NoError(t, r.CatchUp(soon(t)))
		require.Equal(t, keys, slices.Sorted(maps.Keys(r.Skipped())))
		require.Equal(t, len(keys), r.Status().Skipped)
		want := primary.Contents("k:")
		for key, why := range r.Skipped() {
			require.ErrorIs(t, why, inred.ErrUnsupported)
			delete(want, key)
		}
		require.Equal(t, want, serve(t, r).Contents())
	}
	requireSkipped("ARSET k:array 1 b; EXPIRE k:array 1000; VADD k:vectors VALUES 2 0 1 b", "k:array", "k:vectors")
	assert.Zero(t, r.Status().Repairs, "a skipped key is not fetched again and again")
	assert.ErrorContains(t, r.Skipped()["k:vectors"], "vectorset")
	assert.Contains(t, log.String(), "key=k:array")

	requireSkipped("ARSET k:new 0 a; RENAME k:array k:s", "k:new", "k:s", "k:vectors")
	requireSkipped("SET k:s v; DEL k:new", "k:vectors")
	requireSkipped("MULTI; DEL k:vectors; ARSET k:vectors 0 a; EXEC", "k:vectors")
	write(t, primary, []string{"RESTORE", "k:s", "0", primary.Do("DUMP", "u:array").Text, "REPLACE"})
	requireSkipped("PING", "k:s", "k:vectors")
	requireSkipped("FLUSHALL")
}

func TestIdempotentProducers(t *testing.T) {
	t.Parallel()
	primary := startPrimary(t, redistest.Redis)
	if primary.Do("XADD", "k:x", "IDMP", "p-1", "i-1", "*", "a", "1").Kind == redistest.Error {
		t.Skip("this Redis has no idempotent producers")
	}
	r := open(t, Options{Addr: primary.Addr, Prefixes: []string{"k:"}})
	write(t, primary, script("XADD k:x IDMP p-1 i-2 * a 2; XADD k:x MINID 0-1 IDMPAUTO p-2 * a 3; XCFGSET k:x IDMP-DURATION 50")...)
	requireEqual(t, primary, r)
	assert.Zero(t, r.Status().Repairs)
	write(t, primary, script("XADD u IDMP p i * a 1; RENAME u k:y")...)
	requireEqual(t, primary, r)
}

func TestValkeysOwnCommands(t *testing.T) {
	t.Parallel()
	primary := startPrimary(t, redistest.Valkey)
	write(t, primary, script("MSET a 1 b 1 n 0 m 0")...)
	r := open(t, Options{Addr: primary.Addr})
	defer watchBalance(t, r, "n", "m")()
	write(t, primary, script(`DELIFEQ a 1; SET b 2 IFEQ 1 GET EX 1000
		MULTI; INCR n; HSETEX h NX EX 1000 FIELDS 1 f 1; HSETEX h XX FXX KEEPTTL FIELDS 1 f 2; DECR m; EXEC
		HINCRBYFLOAT h f 0.5; HGETEX h PX 2000000 FIELDS 1 f; HSETEX h PX 1 FIELDS 2 g 1 i 1; DEBUG SLEEP 0.005; HINCRBY h g 1; HSETNX h i 2`)...)
	requireEqual(t, primary, r)
	assert.Zero(t, r.Status().Repairs)
}
