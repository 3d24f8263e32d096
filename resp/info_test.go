package resp_test

import (
	"fmt"
	"net"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/resp/resptest"
)

// figure returns a number from INFO or CLIENT INFO.
func (p *peer) figure(command, name string) float64 {
	p.t.Helper()
	match := regexp.MustCompile(`\s` + name + `[:=]([\d.]+)`).FindStringSubmatch(p.do(command))
	require.NotNil(p.t, match, name)
	n, err := strconv.ParseFloat(match[1], 64)
	require.NoError(p.t, err)
	return n
}

func TestInfoTellsTheTruth(t *testing.T) {
	const size = 50_000
	s := resptest.NewServer(t)
	p, gone := overTCP(t, s), overTCP(t, s)
	gone.expect("SET k "+strings.Repeat("v", size), "+OK")
	require.Len(t, gone.do("GET k"), size)
	for _, name := range []string{"tot-net-in", "tot-net-out"} {
		require.InDelta(t, size, gone.figure("CLIENT INFO", name), 1000, name)
	}
	require.Greater(t, gone.figure("CLIENT INFO", "tot-mem"), float64(size))
	require.NoError(t, gone.Close())
	p.awaitInfo("connected_clients:1")
	require.InDelta(t, size, p.figure("INFO", "total_net_input_bytes"), 5000)

	p.expect("DEL k", ":1")
	require.Less(t, p.figure("INFO", "used_memory"), float64(size))
	require.Greater(t, p.figure("INFO", "used_memory_peak"), float64(size))
	require.Greater(t, p.figure("INFO", "used_memory_rss"), float64(1<<20))
	p.expect("CONFIG RESETSTAT", "+OK")
	require.Less(t, p.figure("INFO", "total_net_output_bytes"), 100.0)
	p.awaitInfo("rdb_changes_since_last_save:2")
	p.expect(`EVAL "return 1" 0`, ":1")
	p.awaitInfo("number_of_cached_scripts:1")

	overTCP(t, s).send("BLPOP a b 0")
	overTCP(t, s).send("BLMOVE b c LEFT LEFT 0")
	p.awaitInfo("blocked_clients:2")
	p.awaitInfo("total_blocking_keys:2")

	p.awaitInfo("maxmemory_policy:noeviction")
	require.NoError(t, s.Store.SetMaxMemory(1<<20))
	p.expect("CONFIG GET maxmemory-policy", "*[maxmemory-policy allkeys-lfu]")
}

func TestABlockedClientThatHalfClosesGetsNothing(t *testing.T) {
	s := resptest.NewServer(t)
	p := overTCP(t, s)
	p.send("PING", "BZPOPMIN marker 0")
	overTCP(t, s).awaitInfo("blocked_clients:1")
	require.NoError(t, p.Conn.(*net.TCPConn).CloseWrite())
	require.Equal(t, "+PONG", p.read())
	require.Equal(t, "closed", p.read())
}

func TestAFilterThatDoesNotExpandGoesOnScaling(t *testing.T) {
	s := resptest.NewServer(t)
	p := inMemory(t, s)
	p.expect("BF.RESERVE f 0.001 1 EXPANSION 1", "+OK")
	for i := range 2500 {
		_, err := s.Store.BFAdd("f", fmt.Sprint(i))
		require.NoError(t, err)
	}
	p.expect("COPY f g", ":1")
	payload, err := s.Store.Dump("f")
	require.NoError(t, err)
	p.expect(fmt.Sprintf("*4\r\n$7\r\nRESTORE\r\n$1\r\nh\r\n$1\r\n0\r\n$%d\r\n%s", len(payload), payload), "+OK")
	p.expect("BF.MEXISTS h 0 2499", "*[:1 :1]")
}
