package command

import (
	"bufio"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/test/redistest"
)

func TestSpecsMatchCommandInfo(t *testing.T) {
	redis := redistest.Start(t)
	for _, cmd := range table.All() {
		if cmd.Flags&Module != 0 {
			continue // a plain server has no Bloom filters
		}
		info := redis.Do("COMMAND", "INFO", cmd.Name).Items[0].Items
		require.NotEmpty(t, info, cmd.Name)
		assert.Equal(t, strings.Join(info[2].Strings(), " "), strings.Join(cmd.Flags.Names(), " "), cmd.Name)
		assert.Equal(t,
			[]int{int(info[1].Int), int(info[3].Int), int(info[4].Int), int(info[5].Int)},
			[]int{cmd.Arity, cmd.At.First, cmd.At.Last, cmd.At.Step}, cmd.Name)
	}
}

func TestKeysMatchCommandGetKeys(t *testing.T) {
	redis := redistest.Start(t)
	for _, args := range commandsOf("mset a 1 b 2; msetex 2 a 1 b 2 nx; blpop a b 0; bitop or a b c; object encoding a;" +
		"lmpop 2 a b left; bzmpop 0 2 a b min; zunionstore a 2 b c weights 1 2; sintercard 1 a limit 1; spublish a b;" +
		"sort a by store limit 0 1 store b; georadius a 0 0 1 m store b; georadiusbymember a m 1 m storedist b;" +
		"xread count 1 streams a b 0 0; xreadgroup group streams streams noack streams a >") {
		cmd, err := table.Resolve(args)
		require.NoError(t, err)
		want := redis.Do(append([]string{"COMMAND", "GETKEYS"}, args...)...).Strings()
		assert.ElementsMatch(t, want, cmd.Keys(args), "%q", args)
	}
}

func TestRepliesMatchRedis(t *testing.T) {
	conn, err := net.Dial("unix", redistest.Start(t, "--hz", "500").Socket)
	require.NoError(t, err)
	defer conn.Close()
	require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	in := bufio.NewReader(conn)
	ask := func(args ...string) string {
		var w Writer
		w.Strings(args)
		_, err := conn.Write(w.Buf)
		require.NoError(t, err)
		return readFrame(t, in)
	}
	c, _ := newCall(t, inred.Options{})
	for _, version := range []string{"2", "3"} {
		ask("HELLO", version)
		c.RESP3 = version == "3"
		for _, line := range script(t) {
			for _, args := range commandsOf(fixture + ";" + line) {
				if want, got := ask(args...), c.do(args...); want != got {
					t.Errorf("RESP%s %q:\n got %q\nwant %q", version, args, got, want)
				}
			}
		}
	}
}
