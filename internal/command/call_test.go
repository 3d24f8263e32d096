package command

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/view"
)

// checkCall holds one command to the package's invariants.
func checkCall(t *testing.T, store *inred.Store, args []string) {
	cmd, err := table.Resolve(args)
	if err != nil {
		return
	}
	c := &Call{Args: args, Writer: Writer{RESP3: len(args)%2 == 0, Limit: 1 << 20}}
	run := func(tx *inred.Tx) error {
		c.Tx = tx
		return c.Run(cmd)
	}
	if cmd.Flags&AllKeys != 0 {
		err = store.AtomicAll(run)
	} else {
		err = store.Atomic(append(cmd.Keys(args), "another"), run)
	}
	if errors.Is(err, inred.ErrKeyNotNamed) || errors.Is(err, inred.ErrInvalid) {
		t.Errorf("%q: %v", args, err)
	}
	if c.Tx != nil {
		require.Equal(t, string(c.Buf), readFrame(t, bufio.NewReader(bytes.NewReader(c.Buf))), "%q", args)
	}
}

func TestMutatedCommandsKeepInvariants(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	c, store := newCall(t, inred.Options{MaxMemory: 16 << 20})
	edges := []string{"", "0", "-1", "a\r\nb", "9223372036854775807", "-9223372036854775808", "inf"}
	for _, line := range slices.Concat(script(t), bloomScript, countingScript, tdigestScript, cuckooScript) {
		commands := commandsOf(line)
		words := slices.Concat(append(commands, edges, edges)...)
		for range 30 {
			c.play(fixture)
			for _, args := range commands {
				args = slices.Clone(args)
				at := 1 + rng.IntN(len(args))
				args = slices.Delete(args, at, min(at+rng.IntN(2), len(args)))
				if rng.IntN(4) > 0 {
					args = slices.Insert(args, at, words[rng.IntN(len(words))])
				}
				if args[0] != "config" {
					checkCall(t, store, args)
				}
			}
		}
	}
}

func FuzzCommand(f *testing.F) {
	for _, line := range slices.Concat(script(f), bloomScript, countingScript, tdigestScript, cuckooScript) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		c, store := newCall(t, inred.Options{MaxMemory: 16 << 20})
		c.play(fixture)
		for _, args := range commandsOf(line) {
			if len(args) > 0 {
				checkCall(t, store, args)
			}
		}
	})
}

func TestNothingKeepsAnArgument(t *testing.T) {
	now := time.Now()
	opts := inred.Options{Now: func() time.Time { return now }}
	for _, compact := range []int{0, -1} {
		opts.Thresholds = inred.Thresholds{HashEntries: compact, SetEntries: compact, SortedSetEntries: compact}
		kept, _ := newCall(t, opts)
		reused, _ := newCall(t, opts)
		for _, args := range commandsOf(fixture + "; sadd u a; rename s r; copy h i; hexpire h 9 fields 1 a; zincrby z 1 d;" +
			"xreadgroup group g c streams x >; xclaim x g d 0 1-1; xgroup createconsumer x g e; lmove l m left left") {
			kept.do(args...)
			for i := range args {
				args[i] = view.String([]byte(args[i]))
			}
			reused.do(args...)
			for _, arg := range args {
				clear(view.Bytes(arg))
			}
		}
		for _, args := range commandsOf("get r; hget i b; httl h fields 1 a; smembers u; zrange z 0 -1; lrange m 0 -1; xinfo stream x full") {
			assert.Equal(t, kept.do(args...), reused.do(args...), "%q", args)
		}
	}

	c, store := newCall(t, opts)
	sub, err := store.Subscribe("news")
	require.NoError(t, err)
	buffer := []byte("newshello")
	c.do("publish", view.String(buffer[:4]), view.String(buffer[4:]))
	clear(buffer)
	assert.Equal(t, inred.Message{Channel: "news", Payload: "hello"}, <-sub.C())
}

func TestErrorsStayOnOneLine(t *testing.T) {
	c, _ := newCall(t, inred.Options{})
	assert.Equal(t, "-ERR unknown command 'a  +OK'\r\n", c.do("a\r\n+OK"))
	assert.Equal(t, "-ERR Unsupported option a  +OK\r\n", c.do("expire", "k", "1", "a\r\n+OK"))
}

func TestRepliesAreBounded(t *testing.T) {
	c, _ := newCall(t, inred.Options{})
	big := strings.Repeat("x", 1<<20)
	c.do("sadd", "t", big)
	c.do("hset", "h", "f", big)
	c.do("zadd", "z", "1", big)
	c.do("rpush", "l", big)
	for _, args := range commandsOf("srandmember t -100000; hrandfield h -100000 withvalues; zrandmember z -100000") {
		assert.Equal(t, "-ERR reply is too large\r\n", c.do(args...))
		assert.Less(t, cap(c.Buf), len(big))
	}
	c.Limit = 100
	assert.Equal(t, "-ERR reply is too large\r\n", c.play("lindex l 0"))
	assert.Contains(t, c.play("lpop l"), big, "a popped element is never dropped")
}

func TestBlocking(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, store := newCall(t, inred.Options{})
		blocked := 0
		c.OnBlock = func() { blocked++ }
		assert.Equal(t, "*2\r\n$1\r\nl\r\n$1\r\na\r\n", c.play("rpush l a; blpop l 0"))
		require.NoError(t, store.Atomic([]string{"l", "m"}, func(tx *inred.Tx) error {
			inBatch := &Call{Tx: tx, OnBlock: c.OnBlock}
			assert.Equal(t, "*-1\r\n", inBatch.play("blpop l 0"))
			assert.Equal(t, "$-1\r\n", inBatch.play("blmove l m left left 0"))
			return nil
		}))
		assert.Zero(t, blocked)

		start := time.Now()
		assert.Equal(t, "*-1\r\n", c.play("bzpopmin z 1.5"))
		assert.Equal(t, 1500*time.Millisecond, time.Since(start))
		assert.Equal(t, 1, blocked)

		// The reader is queued by then, so "$" cannot miss this entry.
		c.OnBlock = func() { (&Call{Tx: c.Tx}).play("xadd x 1-1 a b") }
		assert.Contains(t, c.play("xread block 0 streams x $"), "1-1")

		for cause, want := range map[error]string{Error("UNBLOCKED"): "-UNBLOCKED\r\n", context.Canceled: "*-1\r\n"} {
			c.OnBlock = func() {
				ctx, cancel := context.WithCancelCause(t.Context())
				c.Context = ctx
				time.AfterFunc(time.Hour, func() { cancel(cause) })
			}
			assert.Equal(t, want, c.play("brpop l 0"))
		}
	})
}

var bloomScript = []string{
	"bf.reserve b 0.01 2 nonscaling; bf.madd b x y z; bf.add b z; bf.exists b x; bf.mexists b x z; bf.card b; bf.info b expansion",
	"bf.insert c capacity 10 error 0.1 expansion 4 items x; bf.info c; bf.insert d nocreate items x",
}

func TestBloomFilters(t *testing.T) {
	c, _ := newCall(t, inred.Options{})
	for _, step := range [][2]string{
		{"bf.reserve b 0 10", "-ERR error rate must be in the range (0.000000, 1.000000)"},
		{"bf.reserve b 0.1 0", "-ERR capacity must be in the range [1, 1073741824]"},
		{"bf.reserve b 0.1 10 expansion -1", "-ERR expansion must be in the range [0, 32768]"},
		{"bf.reserve fixed 0.0001 1 expansion 0; bf.madd fixed x y", "*2 :1 -ERR non scaling filter is full"},
		{"set text v; bf.exists text x", ":0"},
		{"bf.mexists text x y", "*2 :0 :0"},
		{"bf.insert b capacity 0 items x", "-Bad capacity"},
		{"bf.insert b error 0 items x", "-Bad error rate"},
		{"bf.insert b nocreate items x", "-ERR not found"},
		{"bf.reserve b 0.0001 2 nonscaling", "+OK"},
		{"bf.reserve b 0.0001 2", "-ERR item exists"},
		{"bf.madd b x x y z", "*4 :1 :0 :1 -ERR non scaling filter is full"},
		{"bf.mexists b x z", "*2 :1 :0"},
		{"bf.card b", ":2"},
		{"bf.info b weight", "-Invalid information value"},
		{"bf.insert b quickly items x", "-Unknown argument received"},
		{"bf.insert b nocreate error", "-ERR wrong number of arguments for 'bf.insert' command"},
		{"bf.insert huge capacity 1073741825 items x", "-Bad capacity"},
		{"bf.reserve huge 0.01 1073741825", "-ERR capacity must be in the range [1, 1073741824]"},
		{"bf.reserve huge 0.01 10 expansion 2 expansion 2", "-ERR wrong number of arguments for 'bf.reserve' command"},
		{"bf.info b capacity", "*1 :2"},
		{"bf.info b expansion", "*1 $-1"},
	} {
		assert.Equal(t, step[1], strings.Join(strings.Fields(c.play(step[0])), " "), step[0])
	}
}

func TestCallersSettings(t *testing.T) {
	c, _ := newCall(t, inred.Options{})
	colour := "red"
	c.Settings = []Setting{{
		Name: "colour", Get: func() string { return colour },
		Parse: func(value string) (func(), error) { return func() { colour = value }, nil },
	}}
	assert.Contains(t, c.play("config set colour blue maxmemory x"), "must be a memory value")
	assert.Equal(t, "red", colour)
	assert.Equal(t, "*4\r\n$6\r\ncolour\r\n$4\r\nblue\r\n$9\r\nmaxmemory\r\n$7\r\n1048576\r\n",
		c.play("config set colour blue maxmemory 1mb; config get col* maxmemory colour"))
}

func BenchmarkDo(b *testing.B) {
	for _, line := range []string{
		"PING", "GET s", "SET s v", "SET s v EX 100", "INCR n", "HSET h a 1", "ZADD z 1 a", "RPUSH l a; LPOP l", "LRANGE long 0 99", "XADD y MAXLEN ~ 1000 * a b",
	} {
		b.Run(line, func(b *testing.B) {
			c, _ := newCall(b, inred.Options{})
			c.play(fixture + "; rpush long" + strings.Repeat(" xyz", 100))
			commands := commandsOf(line)
			b.ReportAllocs()
			for b.Loop() {
				for _, c.Args = range commands {
					c.Buf = c.Buf[:0]
					_ = table.Do(c)
				}
			}
		})
	}
}
