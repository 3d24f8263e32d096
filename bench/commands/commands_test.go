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
	"github.com/inred-go/inred/resp"
	"github.com/inred-go/inred/test/redistest"
)

// A runner runs commands and says how long they took.
type runner func(commands [][]string) time.Duration

type step struct {
	before, timed, after []string
	method               func(*inred.Tx, *element) error
}

func parseCase(text string) (s step) {
	if before, rest, ok := strings.Cut(text, " > "); ok {
		s.before, text = []string{before}, rest
	}
	parts := strings.Split(text, " < ")
	s.timed, s.after = parts[:1], parts[1:]
	for names, method := range methods {
		if slices.Contains(strings.Fields(names), s.name()) {
			s.method = method
		}
	}
	return s
}

func (s step) name() string { return strings.ToLower(strings.Fields(s.timed[0])[0]) }

// A round is a block of calls on distinct elements.
type round struct {
	before, timed, after [][]string
	elements             []*element
}

func (d *dataset) round(s step, width int) *round {
	r, first := new(round), rand.IntN(d.n)
	for j := range width {
		i := (first + j*7919) % d.n
		add := func(commands [][]string, templates []string) [][]string {
			for _, template := range templates {
				commands = append(commands, d.expand(template, i))
			}
			return commands
		}
		r.before, r.timed, r.after = add(r.before, s.before), add(r.timed, s.timed), add(r.after, s.after)
		r.elements = append(r.elements, d.element(i))
	}
	return r
}

// An impl is one way to run a case.
type impl struct {
	name    string
	untimed runner
	timed   func(step, *round) time.Duration
}

func (im impl) run(s step, r *round) time.Duration {
	im.untimed(r.before)
	took := im.timed(s, r)
	im.untimed(r.after)
	return took
}

// rounds makes the work for one case ahead, so that its garbage is not ours to collect.
func (d *dataset) rounds(s step, im impl) (rounds []*round) {
	im.run(s, d.round(s, 1))
	width := min(int(time.Millisecond/(im.run(s, d.round(s, 1))+1))+1, 32, d.n/2)
	for range 32 {
		rounds = append(rounds, d.round(s, width))
	}
	return rounds
}

// time returns the nanoseconds of a call over as many rounds as fit in a budget.
func (im impl) time(s step, rounds []*round, budget time.Duration) float64 {
	var times []time.Duration
	for start := time.Now(); len(times) < 3 || time.Since(start) < budget; {
		times = append(times, im.run(s, rounds[len(times)%len(rounds)]))
	}
	// Redis counts whole microseconds, and a collection falls on few rounds, so
	// take a mean, but without the slowest tenth, which other processes cause.
	slices.Sort(times)
	times = times[:len(times)-(len(times)+7)/10]
	var total time.Duration
	for _, t := range times {
		total += t
	}
	return float64(total) / float64(len(times)*len(rounds[0].timed))
}

func sent(run runner) func(step, *round) time.Duration {
	return func(_ step, r *round) time.Duration { return run(r.timed) }
}

func called(tb testing.TB, tx *inred.Tx, s step, r *round) time.Duration {
	start := time.Now()
	for _, e := range r.elements {
		if err := s.method(tx, e); err != nil && err != inred.ErrNotFound { //nolint:errorlint // a miss is bare
			tb.Fatalf("%s: %v", s.name(), err)
		}
	}
	return time.Since(start)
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

func direct(tb testing.TB, store *inred.Store) func(step, *round) time.Duration {
	return func(s step, r *round) time.Duration { return called(tb, (*inred.Tx)(store), s, r) }
}

func insideAtomic(tb testing.TB, store *inred.Store) func(step, *round) time.Duration {
	return func(s step, r *round) (took time.Duration) {
		require.NoError(tb, store.AtomicAll(func(tx *inred.Tx) error {
			took = called(tb, tx, s, r)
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
	s, table := d.open(b)
	redis, redisTimed := inRedis(b, redistest.Start(b))
	d.fill(func(commands [][]string) { redis(commands) })
	impls := []impl{
		{"inred", table, direct(b, s)}, {"redis", redis, sent(redisTimed)},
		{"inred-atomic", table, insideAtomic(b, s)}, {"inred-resp", table, sent(throughServer(b, s))},
	}
	runtime.GC()
	for _, family := range families {
		// One benchmark for the family, because starting one collects the whole heap.
		b.Run("family="+family.name, func(b *testing.B) {
			for _, text := range family.cases {
				s := parseCase(text)
				rounds := d.rounds(s, impls[0])
				for _, im := range impls {
					fmt.Printf("%s/command=%s/impl=%s-%d 1 %.1f ns/op\n", b.Name(), s.name(), im.name, runtime.GOMAXPROCS(0), im.time(s, rounds, budget))
				}
			}
			b.SkipNow() // it has no figure of its own
		})
	}
}

func TestEveryCommandHasACaseThatRuns(t *testing.T) {
	d := dataset{shape: "short", n: 20}
	store, run := d.open(t)
	var timed []string
	for _, family := range families {
		for _, text := range family.cases {
			s := parseCase(text)
			require.NotNil(t, s.method, s.name())
			impl{untimed: run, timed: sent(run)}.run(s, d.round(s, 5))
			impl{untimed: run, timed: direct(t, store)}.run(s, d.round(s, 5))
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
