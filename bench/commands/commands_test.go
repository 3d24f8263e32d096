package commands

import (
	"bufio"
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/redistest"
	"github.com/inred-go/inred/resp"
)

// A runner runs commands and says how long they took.
type runner func(commands [][]string) time.Duration

type step struct{ before, timed, after []string }

func parseCase(text string) (s step) {
	if before, rest, ok := strings.Cut(text, " > "); ok {
		s.before, text = []string{before}, rest
	}
	parts := strings.Split(text, " < ")
	s.timed, s.after = parts[:1], parts[1:]
	return s
}

func (s step) name() string { return strings.ToLower(strings.Fields(s.timed[0])[0]) }

// time returns the mean nanoseconds of the command, over about a budget of wall time.
func (d *dataset) time(s step, budget time.Duration, untimed, timed runner) float64 {
	r := rand.New(rand.NewPCG(uint64(d.n), rand.Uint64()))
	var total time.Duration
	calls, width := 0, 1
	for start, round := time.Now(), 0; round < 3 || time.Since(start) < budget; round++ {
		first := r.IntN(d.n)
		expand := func(templates []string) (commands [][]string) {
			for j := range width {
				for _, template := range templates {
					commands = append(commands, d.expand(template, (first+j*7919)%d.n))
				}
			}
			return commands
		}
		untimed(expand(s.before))
		took := timed(expand(s.timed))
		untimed(expand(s.after))
		if round > 0 { // the first warms up, and tells how many make a block worth timing
			total, calls = total+took, calls+width
		} else {
			width = min(int(time.Millisecond/(took+1))+1, 32, d.n/2)
		}
	}
	return float64(total) / float64(calls)
}

func throughTable(tb testing.TB, call *command.Call) runner {
	table := command.NewTable()
	return func(commands [][]string) time.Duration {
		start := time.Now()
		for _, args := range commands {
			call.Buf, call.Args = call.Buf[:0], args
			if err := table.Do(call); err != nil {
				tb.Fatalf("%.40q: %v", args, err)
			}
		}
		return time.Since(start)
	}
}

func insideAtomic(tb testing.TB, s *inred.Store) runner {
	call := new(command.Call)
	run := throughTable(tb, call)
	return func(commands [][]string) (took time.Duration) {
		require.NoError(tb, s.AtomicAll(func(tx *inred.Tx) error {
			call.Tx = tx
			took = run(commands)
			return nil
		}))
		return took
	}
}

func throughServer(tb testing.TB, s *inred.Store) runner {
	server, err := resp.NewServer(s, resp.Options{})
	require.NoError(tb, err)
	tb.Cleanup(func() { assert.NoError(tb, server.Close()) })
	conn, err := server.Dial(tb.Context(), "", "")
	require.NoError(tb, err)
	replies := bufio.NewReaderSize(conn, 1<<20)
	return func(commands [][]string) time.Duration {
		var request command.Writer
		for _, args := range append(commands, []string{"PING"}) {
			request.Strings(args)
		}
		start := time.Now()
		_, err := conn.Write(request.Buf)
		for tail := []byte(nil); err == nil && !bytes.HasSuffix(tail, []byte("+PONG\r\n")); {
			if _, err = replies.Peek(1); err == nil {
				got, _ := replies.Peek(replies.Buffered())
				tail = append(tail[max(len(tail)-7, 0):], got[max(len(got)-7, 0):]...)
				_, err = replies.Discard(len(got))
			}
		}
		took := time.Since(start)
		require.NoError(tb, err)
		return took
	}
}

// inRedis returns runners that do not, and do, ask Redis how long a command took.
func inRedis(tb testing.TB, redis *redistest.Server) (untimed, timed runner) {
	untimed = func(commands [][]string) time.Duration {
		for i, reply := range redis.Pipeline(commands) {
			if reply.Kind == redistest.Error {
				tb.Fatalf("%.40q: %s", commands[i], reply.Text)
			}
		}
		return 0
	}
	stat := regexp.MustCompile(`cmdstat_([^:]+):calls=\d+,usec=(\d+)`)
	return untimed, func(commands [][]string) (took time.Duration) {
		replies := redis.Pipeline(slices.Concat([][]string{{"CONFIG", "RESETSTAT"}}, commands, [][]string{{"INFO", "commandstats"}}))
		for _, m := range stat.FindAllStringSubmatch(replies[len(replies)-1].Text, -1) {
			if usec, _ := strconv.Atoi(m[2]); m[1] != "config|resetstat" {
				took += time.Duration(usec) * time.Microsecond
			}
		}
		return took
	}
}

func (d *dataset) open(tb testing.TB) (*inred.Store, runner) {
	s, err := inred.New(inred.Options{})
	require.NoError(tb, err)
	tb.Cleanup(func() { assert.NoError(tb, s.Close()) })
	run := throughTable(tb, &command.Call{Tx: (*inred.Tx)(s)})
	d.fill(func(commands [][]string) { run(commands) })
	dump, err := s.Dump("zset")
	require.NoError(tb, err)
	d.dump = string(dump)
	return s, run
}

func BenchmarkCommands(b *testing.B) {
	for _, d := range []dataset{
		{shape: "short", n: 20}, {shape: "short", n: 10_000}, {shape: "short", n: 100_000},
		{shape: "integer", n: 100}, {shape: "integer", n: 10_000}, {shape: "long", n: 20}, {shape: "long", n: 10_000},
	} {
		b.Run(fmt.Sprintf("shape=%s/n=%d", d.shape, d.n), d.benchmark)
	}
}

func (d *dataset) benchmark(b *testing.B) {
	const budget = 8 * time.Millisecond
	s, direct := d.open(b)
	redis, redisTimed := inRedis(b, redistest.Start(b))
	d.fill(func(commands [][]string) { redis(commands) })
	impls := []struct {
		name           string
		untimed, timed runner
	}{{"inred", direct, direct}, {"redis", redis, redisTimed}, {"inred-atomic", direct, insideAtomic(b, s)}, {"inred-resp", direct, throughServer(b, s)}}
	runtime.GC()
	for _, family := range families {
		// One benchmark for the family, because starting one collects the whole heap.
		b.Run("family="+family.name, func(b *testing.B) {
			for _, text := range family.cases {
				s := parseCase(text)
				for _, impl := range impls {
					fmt.Printf("%s/command=%s/impl=%s-%d 1 %.1f ns/op\n", b.Name(), s.name(), impl.name, runtime.GOMAXPROCS(0),
						d.time(s, budget, impl.untimed, impl.timed))
				}
			}
			b.SkipNow() // it has no figure of its own
		})
	}
}

func TestEveryCommandHasACaseThatRuns(t *testing.T) {
	d := dataset{shape: "short", n: 20}
	_, run := d.open(t)
	var timed []string
	for _, family := range families {
		for _, text := range family.cases {
			s := parseCase(text)
			d.time(s, 0, run, run)
			timed = append(timed, s.name())
		}
	}
	for _, cmd := range command.NewTable().All() {
		name, _, _ := strings.Cut(cmd.Name, "|")
		if !slices.ContainsFunc(untimed, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			assert.True(t, slices.Contains(timed, name), name)
		}
	}
}
