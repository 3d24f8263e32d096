package script_test

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/resp"
	"github.com/inred-go/inred/script"
	"github.com/inred-go/inred/test/redistest"
)

// A peer returns replies as their bytes, so that both protocols can be compared.
type peer struct {
	t    testing.TB
	conn net.Conn
	in   *bufio.Reader
}

func newPeer(t testing.TB, conn net.Conn, err error) *peer {
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return &peer{t, conn, bufio.NewReader(conn)}
}

// do sends commands, with ";" between them, and returns all their replies.
func (p *peer) do(args ...string) string {
	const end = "end of the reply"
	var request []byte
	for rest := slices.Concat(args, []string{";", "ECHO", end, ";"}); len(rest) > 0; {
		command := rest[:slices.Index(rest, ";")]
		rest = rest[len(command)+1:]
		request = fmt.Appendf(request, "*%d\r\n", len(command))
		for _, arg := range command {
			request = fmt.Appendf(request, "$%d\r\n%s\r\n", len(arg), arg)
		}
	}
	_, err := p.conn.Write(request)
	require.NoError(p.t, err)
	var reply strings.Builder
	for last := fmt.Sprintf("$%d\r\n%s\r\n", len(end), end); ; {
		line, err := p.in.ReadString('\n')
		require.NoError(p.t, err)
		reply.WriteString(line)
		if before, ok := strings.CutSuffix(reply.String(), last); ok {
			return before
		}
	}
}

func newEngine(t testing.TB, storeOpts inred.Options, opts script.Options) (*inred.Store, *script.Engine) {
	store, err := inred.New(storeOpts)
	require.NoError(t, err)
	t.Cleanup(func() { _ = store.Close() })
	engine, err := script.New(store, opts)
	require.NoError(t, err)
	return store, engine
}

// serve returns a function that connects to a new server with scripts.
func serve(t testing.TB, opts resp.Options) func() *peer {
	store, engine := newEngine(t, inred.Options{}, script.Options{})
	return serveEngine(t, store, engine, opts)
}

func serveEngine(t testing.TB, store *inred.Store, engine *script.Engine, opts resp.Options) func() *peer {
	opts.Scripts = engine
	server, err := resp.NewServer(store, opts)
	require.NoError(t, err)
	t.Cleanup(func() { _ = server.Close() })
	return func() *peer {
		conn, err := server.Dial(t.Context(), "", "")
		return newPeer(t, conn, err)
	}
}

// twins returns a function that expects the same reply from Redis and from us.
func twins(t *testing.T) func(args ...string) {
	conn, err := net.Dial("unix", redistest.Start(t).Socket)
	theirs, ours := newPeer(t, conn, err), serve(t, resp.Options{})()
	return func(args ...string) {
		t.Helper()
		want, got := theirs.do(args...), ours.do(args...)
		if args[0] != "HELLO" && want != got {
			assert.Fail(t, "replies differ", "%q\nRedis: %q\nours:  %q", args, want, got)
		}
	}
}

// scripts returns the lines of testdata/*.lua, in which ⏎ is a line break.
func scripts(t testing.TB) (all []string) {
	files, err := filepath.Glob("testdata/*.lua")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		for line := range strings.Lines(string(text)) {
			if !strings.HasPrefix(line, "--") {
				all = append(all, strings.ReplaceAll(strings.TrimSpace(line), "⏎", "\n"))
			}
		}
	}
	return all
}

func TestScriptsAgainstRedis(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("Redis leaves numbers that are out of range to the processor")
	}
	same := twins(t)
	for _, protocol := range []string{"2", "3"} {
		same("HELLO", protocol)
		for _, source := range scripts(t) {
			same("FLUSHALL")
			same("EVAL", source, "2", "k1", "k2", "a1", "a2")
			same("DBSIZE")
		}
	}
}

func TestCommandsAgainstRedis(t *testing.T) {
	const one = "e0e1f9fabfc9d4800c877a703b823ac0578ff8db" // return 1
	same := twins(t)
	for _, line := range []string{
		"EVAL|x|-1", "EVAL|x|1", "EVAL|x|a", "EVAL|x", "EVALSHA|a|0", "EVALSHA|a|x", "EVALSHA|" + one + "|x", "EVALSHA|" + one + "|0",
		"SCRIPT|LOAD|return 1", "EVALSHA|" + one + "|0", "EVALSHA_RO|" + strings.ToUpper(one) + "|0",
		"SCRIPT|EXISTS|" + one + "|a", "SCRIPT|FLUSH|x", "SCRIPT|FLUSH|async", "SCRIPT|EXISTS|" + one,
		"EVAL|return 1|0", "EVALSHA|" + one + "|0", "SCRIPT|LOAD|return +", "SCRIPT|KILL", "SCRIPT|NOPE", "SCRIPT",
		"EVAL_RO|return redis.call('set', 'a', 1)|0", "EVAL_RO|return redis.pcall('publish', 'a', 1)|0",
		"EVAL_RO|return redis.pcall('pfcount', 'a')|0", "EVAL_RO|return redis.call('get', 'a')|0",
		"EVAL_RO|#!lua\nreturn 1|0", "EVAL_RO|#!lua flags=no-writes\nreturn 1|0",
		"MULTI|;|SET|a|1|;|EVAL|return redis.call('incr', 'undeclared')|0|;|EVAL|error('x')|0|;|SCRIPT|LOAD|return 2|;|GET|undeclared|;|EXEC",
		"WATCH|a", "EVAL|redis.call('del', 'a')|0", "MULTI|;|EXEC",
		"COMMAND|GETKEYS|EVAL|x|2|a|b|c", "COMMAND|GETKEYS|EVAL|x|0",
	} {
		same(strings.Split(line, "|")...)
	}
}
