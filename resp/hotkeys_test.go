package resp_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/resp"
	"github.com/inred-go/inred/resp/resptest"
)

var hotTimes = regexp.MustCompile(`(-us|-ms) :\d+`)

func (p *peer) hotKeys() string { return hotTimes.ReplaceAllString(p.do("hotkeys get"), "$1 T") }

// The fields and the bytes are those that Redis 8.8 gives for the same commands.
func TestHotKeysRanksCommands(t *testing.T) {
	eachTransport(t, resp.Options{Cluster: true}, func(t *testing.T, _ *resptest.Server, dial func() *peer) {
		p := dial()
		p.expect("hotkeys start metrics 1 net count 3", "+OK")
		for _, line := range []string{"set a 1", "get a", "get b", "mset x 1 y 2222222", "ping"} {
			p.do(line)
		}
		p.awaitInfo("hotkeys-tracking-active:1")
		p.expect("hotkeys stop", "+OK")
		p.do("get a")
		got := strings.Replace(p.hotKeys(), "y :26 x :26", "x :26 y :26", 1)
		assert.Equal(t, "*[*[tracking-active :0 sample-ratio :1 selected-slots *[*[:0 :16383]] all-commands-all-slots-us T "+
			"net-bytes-all-commands-all-slots :137 collection-start-time-unix-ms T collection-duration-ms T "+
			"total-net-bytes :136 by-net-bytes *[a :59 x :26 y :26]]]", got)

		for options, want := range map[string]string{
			"0 1": "SLOTS count must be between 1 and 16384", "2 1": "not enough slot numbers provided", "2 1 1": "duplicate slot number",
			"1 16384": "Invalid or out of range slot", "1 1 slots 1 2": "SLOTS parameter already specified",
		} {
			p.expect("hotkeys start metrics 1 cpu slots "+options, "-ERR "+want)
		}
		p.expect("hotkeys start metrics 2 cpu net slots 4 15495 3 1 2 sample 2", "+OK")
		for range 100 {
			p.do("set a 1")
			p.do("set b 1")
		}
		assert.Regexp(t, `^\*\[\*\[tracking-active :1 sample-ratio :2 selected-slots \*\[\*\[:1 :3\] \*\[:15495\]\] `+
			`sampled-commands-selected-slots-us T all-commands-selected-slots-us T all-commands-all-slots-us T `+
			`net-bytes-sampled-commands-selected-slots :[12]?\d{3} net-bytes-all-commands-selected-slots :3200 net-bytes-all-commands-all-slots :6400 `+
			`collection-start-time-unix-ms T collection-duration-ms T total-cpu-time-user-ms T total-cpu-time-sys-ms T `+
			`total-net-bytes :[12]?\d{3} by-cpu-time-us \*\[a :\d+\] by-net-bytes \*\[a :[12]?\d{3}\]\]\]$`, p.hotKeys())
	})
}

func TestHotKeysSeesGoCallsAndEnds(t *testing.T) {
	s := resptest.NewServer(t)
	p := inMemory(t, s)
	p.expect("hotkeys start metrics 1 calls duration 1", "+OK")
	for range 50 {
		_, err := s.Store.Get("from-go")
		require.ErrorIs(t, err, inred.ErrNotFound)
	}
	p.do("set " + strings.Repeat("k", 300) + " v")
	assert.Contains(t, p.hotKeys(), "by-calls *[from-go :50 "+strings.Repeat("k", 200)+"... (100 more bytes) :1]")
	p.awaitInfo("hotkeys-tracking-active:0")

	p.send("multi", "set a 1", "hotkeys start metrics 1 calls", "hotkeys stop")
	for range 4 {
		p.read()
	}
	p.expect("exec", "*[+OK -ERR METRICS CALLS cannot be started inside a transaction $-1]")
}

func TestHotKeysHasSlotsOnlyInACluster(t *testing.T) {
	s, err := resp.NewServer(resptest.NewServer(t).Store, resp.Options{})
	require.NoError(t, err)
	defer s.Close()
	conn, err := s.Dial(t.Context(), "", "")
	newPeer(t, conn, err).expect("hotkeys start metrics 1 cpu slots 1 5", "-ERR SLOTS parameter cannot be used in non-cluster mode")
}

func TestFrequencyIsRightOrRefused(t *testing.T) {
	p := inMemory(t, resptest.NewServer(t))
	p.expect("config set maxmemory 100mb", "+OK")
	p.expect("set k v", "+OK")
	assert.Contains(t, p.do("object freq k"), "-ERR The adaptive policy")
	p.expect("config set maxmemory-policy allkeys-lfu", "+OK")
	p.do("get k")
	p.expect("object freq k", ":6")
}
