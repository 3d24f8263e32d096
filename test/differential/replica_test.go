package differential

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/replica"
	"github.com/inred-go/inred/resp"
	"github.com/inred-go/inred/test/redistest"
)

// A follower is a replica, and a connection through which to read it.
type follower struct {
	*replica.Replica
	opts   replica.Options
	reader *redistest.Server
}

func follow(t *testing.T, opts replica.Options) follower {
	opts.Logger = slog.New(slog.DiscardHandler)
	r, err := replica.Open(t.Context(), opts)
	require.NoError(t, err)
	server, err := resp.NewServer(r.Store, resp.Options{})
	require.NoError(t, err)
	conn, err := server.Dial(t.Context(), "", "")
	require.NoError(t, err)
	t.Cleanup(func() {
		require.NoError(t, server.Close())
		require.NoError(t, r.Close())
	})
	return follower{r, opts, redistest.Over(t, conn)}
}

// writes returns random steps, with moves between databases and cut links among them.
func (g *generator) writes(n int) (commands []command) {
	const hllThreshold = "hll-sparse-max-bytes" // which shows in a sketch's bytes, so both sides need the same
	unfit := func(cmd command) bool {
		return isIrregular(cmd) || strings.HasPrefix(cmd.name(), "client") || cmd.has(hllThreshold)
	}
	thresholds := g.value("thresholds")
	thresholds = thresholds[:len(thresholds)-2] // that one comes last
	for _, s := range slices.Concat([]step{newStep(thresholds)}, g.steps(n)) {
		// Valkey may leave a pipeline unread behind a command that has waited. Most come in transactions.
		if first := s.commands[0]; anyCommand([]step{s}, unfit) || blocks[first.name()] && (first.name()[0] == 'b' || first.has("block")) {
			continue
		}
		commands = append(commands, s.commands...)
		switch roll, key := g.IntN(1000), g.value("key")[0]; {
		case roll < 10:
			commands = append(commands, command{"COPY", key, g.value("key")[0], "DB", fmt.Sprint(g.IntN(2)), "REPLACE"})
		case roll < 20:
			commands = append(commands, command{"MOVE", key, fmt.Sprint(g.IntN(2))})
		case roll < 35:
			commands = append(commands, command{"SELECT", fmt.Sprint(g.IntN(3) / 2)})
		case roll < 37:
			commands = append(commands, command{"CLIENT", "KILL", "TYPE", "replica"})
		}
	}
	return commands
}

func TestReplicasFollowRandomCommands(t *testing.T) {
	rounds := max(*long/300, 12)
	for _, program := range []redistest.Program{redistest.Redis, redistest.Valkey} {
		t.Run(string(program), func(t *testing.T) {
			t.Parallel()
			primary, grammar := program.Listen(t, "--repl-diskless-sync-delay", "0", "--hz", "500"), loadGrammar(t)
			socket, err := net.Dial("unix", primary.Socket)
			writer := newConn(t, socket, err)
			followers := []follower{
				follow(t, replica.Options{Addr: primary.Addr}),
				follow(t, replica.Options{Addr: primary.Addr, DB: 1}),
				follow(t, replica.Options{Addr: primary.Addr, Prefixes: []string{"s1", "n", "b2", "p1", "h", "l1", "t2", "i", "z1", "g3", "x1"}}),
			}
			for round := range uint64(rounds) {
				g := newGenerator(grammar, *seed*1_000_000+round)
				if g.percent(30) {
					primary.Do("FLUSHALL")
				}
				writer.allow(patience)
				writer.send(g.writes(300)...)
				writer.send(command{"RESET"}, command{"DEBUG", "SLEEP", "0.002"}, command{"ECHO", endOfStep})
				writer.flush()
				_, err := writer.readUntil(endOfStep)
				require.NoError(t, err)
				for _, f := range followers {
					f.requireEqual(t, primary, fmt.Sprint("round ", round))
				}
			}
			for _, f := range followers {
				t.Logf("%+v", f.Status())
				require.Empty(t, f.Skipped())
			}
		})
	}
}

// requireEqual tries again if a deadline may have passed between its two readings.
func (f follower) requireEqual(t *testing.T, primary *redistest.Server, when string) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	primary.Do("SELECT", fmt.Sprint(f.opts.DB))
	for {
		want := primary.Contents(f.opts.Prefixes...)
		require.NoError(t, f.CatchUp(ctx))
		got := f.reader.Contents()
		if fmt.Sprint(want) == fmt.Sprint(got) {
			return
		}
		time.Sleep(20 * time.Millisecond)
		if fmt.Sprint(want) == fmt.Sprint(primary.Contents(f.opts.Prefixes...)) {
			for key := range want {
				if want[key] == got[key] {
					delete(want, key)
					delete(got, key)
				}
			}
			require.Equal(t, want, got, "%s, database %d, prefixes %q", when, f.opts.DB, f.opts.Prefixes)
		}
	}
}
