//go:build unix

package redislocker_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/redis/rueidis"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/recipes"
	"github.com/inred-go/inred/recipes/redislocker"
	"github.com/inred-go/inred/test/redistest"
)

const (
	roleVariable = "REDISLOCKER_TEST_ROLE"
	ttl          = time.Second
	increments   = 40
)

// The test's program is also each of its processes.
func TestMain(m *testing.M) {
	role := os.Getenv(roleVariable)
	if role == "" {
		m.Run()
		return
	}
	client := dial(os.Args[1])
	locker := must(redislocker.New(context.Background(), client, "r", redislocker.Options{}))
	map[string]func(rueidis.Client, *recipes.Locker){"hold": hold, "count": count}[role](client, locker)
}

// fencedWrite is a resource that refuses the holders of earlier leases.
var fencedWrite = rueidis.NewLuaScript(`
if tonumber(ARGV[1]) < tonumber(redis.call('HGET', KEYS[1], 'fence') or 0) then return 0 end
redis.call('HSET', KEYS[1], 'fence', ARGV[1], 'value', ARGV[2])
return 1`)

func write(client rueidis.Client, fence int64, value string) bool {
	return must(fencedWrite.Exec(context.Background(), client, []string{"resource"}, []string{strconv.FormatInt(fence, 10), value}).AsBool())
}

// hold keeps the lock until it is lost, and then writes all the same.
func hold(client rueidis.Client, locker *recipes.Locker) {
	orphaned, cancel := context.WithCancel(context.Background())
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		cancel()
	}()
	err := locker.Do(orphaned, "l", ttl, func(ctx context.Context, fence int64) error {
		fmt.Println(fence)
		<-ctx.Done()
		fmt.Println(context.Cause(ctx))
		fmt.Println("written:", write(client, fence, "stale"))
		return nil
	})
	fmt.Println("lost:", errors.Is(err, recipes.ErrLeaseLost))
}

// count reads and writes in two steps, so it loses counts unless it is alone.
func count(client rueidis.Client, locker *recipes.Locker) {
	for range increments {
		must(0, locker.Do(context.Background(), "l", time.Minute, func(ctx context.Context, _ int64) error {
			n := must(client.Do(ctx, client.B().Hget().Key("resource").Field("value").Build()).AsInt64())
			return locker.Do(ctx, "l", time.Minute, func(_ context.Context, fence int64) error {
				write(client, fence, strconv.FormatInt(n+1, 10))
				return nil
			})
		}))
	}
	fmt.Println("done")
}

func start(t *testing.T, server *redistest.Server, role string) (process *os.Process, nextLine func() string) {
	cmd := exec.CommandContext(t.Context(), must(os.Executable()), server.Socket)
	cmd.Env, cmd.Stderr = append(os.Environ(), roleVariable+"="+role), os.Stderr
	must(cmd.StdinPipe())
	lines := bufio.NewScanner(must(cmd.StdoutPipe()))
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	return cmd.Process, func() string {
		require.True(t, lines.Scan(), "the process has ended")
		return lines.Text()
	}
}

func TestProcessesExcludeEachOther(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	server.Do("HSET", "resource", "value", "0")
	var outputs []func() string
	for range 3 {
		_, nextLine := start(t, server, "count")
		outputs = append(outputs, nextLine)
	}
	for _, nextLine := range outputs {
		require.Equal(t, "done", nextLine())
	}
	assert.Equal(t, strconv.Itoa(3*increments), server.Do("HGET", "resource", "value").Text)
}

func TestAKilledHolderLosesTheLockWithinItsLease(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	locker := newLocker(t, server)
	holder, nextLine := start(t, server, "hold")
	fence := must(strconv.ParseInt(nextLine(), 10, 64))
	ends := func() int64 { return server.Do("PEXPIRETIME", "{r}:lock:l").Int }
	first := ends()
	until(t, func() bool { return ends() > first }) // it renews

	require.NoError(t, holder.Kill())
	assert.LessOrEqual(t, server.Do("PTTL", "{r}:lock:l").Int, ttl.Milliseconds())
	last := ends()
	lease := must(locker.Acquire(t.Context(), "l", time.Minute))
	assert.Greater(t, lease.Fence(), max(fence, last*1000), "granted after the lease, by the server's clock")
}

func TestAStoppedHolderIsFencedOutAndTold(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	locker := newLocker(t, server)
	holder, nextLine := start(t, server, "hold")
	nextLine()
	require.NoError(t, holder.Signal(syscall.SIGSTOP))
	lease := must(locker.Acquire(t.Context(), "l", time.Minute))
	require.True(t, write(connect(t, server), lease.Fence(), "fresh"))

	require.NoError(t, holder.Signal(syscall.SIGCONT))
	assert.Equal(t, []string{recipes.ErrLeaseLost.Error(), "written: false", "lost: true"}, []string{nextLine(), nextLine(), nextLine()})
	assert.Equal(t, "fresh", server.Do("HGET", "resource", "value").Text)
	assert.NoError(t, lease.Release(), "the old holder has left the lock alone")
}
