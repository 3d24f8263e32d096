package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/replica"
	"github.com/inred-go/inred/test/redistest"
)

// start runs the command until stop, and returns its address.
func start(t *testing.T, c config) (addr string, stop func()) {
	c.addr = "127.0.0.1:0"
	ctx, cancel := context.WithCancel(t.Context())
	r, w := io.Pipe()
	done := make(chan error, 1)
	go func() {
		err := run(ctx, c, w)
		w.CloseWithError(err)
		done <- err
	}()
	_, err := fmt.Fscanf(r, "serving on %s\n", &addr)
	require.NoError(t, err)
	return addr, func() {
		cancel()
		assert.NoError(t, <-done)
	}
}

func TestLoadThenRestartFromTheLog(t *testing.T) {
	store, err := inred.New(inred.Options{})
	require.NoError(t, err)
	require.NoError(t, store.Set("n", "41"))
	file, dir := filepath.Join(t.TempDir(), "dump.rdb"), t.TempDir()
	_, err = store.SaveFile(t.Context(), file, inred.SaveOptions{})
	require.NoError(t, err)

	for i, c := range []config{{load: file, dir: dir}, {dir: dir}} {
		addr, stop := start(t, c)
		conn, err := net.Dial("tcp", addr)
		require.NoError(t, err)
		fmt.Fprintln(conn, "INCR n")
		reply, _, err := bufio.NewReader(conn).ReadLine()
		require.NoError(t, err)
		require.Equal(t, fmt.Sprint(":", 42+i), string(reply))
		require.NoError(t, conn.Close())
		stop()
	}
	require.ErrorContains(t, run(t.Context(), config{load: file, dir: dir}, io.Discard), "loading")
}

func TestReplicaOf(t *testing.T) {
	primary := redistest.Redis.Listen(t, "--repl-diskless-sync-delay", "0")
	primary.Do("SET", "k", "v")
	c := config{replica: replica.Options{Addr: primary.Addr}}
	addr, stop := start(t, c)
	defer stop()
	conn, err := net.Dial("tcp", addr)
	require.NoError(t, err)
	client := redistest.Over(t, conn)
	assert.Equal(t, "v", client.Do("EVAL", "return redis.call('get', 'k')", "0").Text)
	assert.Regexp(t, "^READONLY ", client.Do("SET", "k", "w").Text)
	assert.Regexp(t, "^READONLY ", client.Do("EVAL", "return redis.call('del', 'k')", "0").Text)
	assert.Equal(t, "slave", client.Info("role"))
	assert.Equal(t, primary.Port(), client.Do("ROLE").Strings()[2])

	c.dir = t.TempDir()
	require.ErrorContains(t, run(t.Context(), c, io.Discard), "-replicaof")
}

func TestRedisCLI(t *testing.T) {
	if _, err := exec.LookPath("redis-cli"); err != nil {
		t.Skip("redis-cli is not installed")
	}
	addr, stop := start(t, config{})
	defer stop()
	cli := func(input string, args ...string) string {
		cmd := exec.Command("redis-cli", append([]string{"-u", "redis://" + addr}, args...)...)
		cmd.Stdin = strings.NewReader(input)
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return string(out)
	}
	var input strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&input, "SET key:%d %d\r\nRPUSH list %d\r\n", i, i, i)
	}
	require.Contains(t, cli(input.String(), "--pipe"), "errors: 0, replies: 2000")
	require.Equal(t, "7\n", cli("", "-3", "GET", "key:7"))
	require.Len(t, strings.Fields(cli("", "--scan", "--pattern", "key:*")), 1000)
	require.Regexp(t, `Biggest +list found "list" has 1000 items`, cli("", "--bigkeys"))
	require.Regexp(t, `Biggest +list found "list" has \d+ bytes`, cli("", "--memkeys"))
}
