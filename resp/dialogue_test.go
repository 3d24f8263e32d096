package resp_test

import (
	"flag"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/resp"
	"github.com/inred-go/inred/resp/resptest"
	"github.com/inred-go/inred/test/redistest"
)

var record = flag.Bool("record", false, "rewrite the replies in testdata with those of redis-server")

// What a server says of itself in HELLO is its own.
var greeting = regexp.MustCompile(`\[server redis version \S+ (proto :\d) .*`)

// play runs a dialogue and returns it with the replies that came. A line is
//
//	a> COMMAND    which peer a sends
//	a< REPLY      which peer a reads
//	a~ LINE       which peer a awaits in INFO
func play(dialogue string, dial func() *peer) string {
	peers := map[byte]*peer{}
	lines := strings.Split(dialogue, "\n")
	for i, line := range lines {
		if line == "" || line[0] == '#' {
			continue
		}
		if peers[line[0]] == nil {
			peers[line[0]] = dial()
		}
		switch p, text := peers[line[0]], strings.TrimPrefix(line[2:], " "); line[1] {
		case '>':
			p.send(text)
		case '~':
			p.awaitInfo(text)
		default:
			lines[i] = strings.TrimSpace(line[:2] + " " + greeting.ReplaceAllString(p.read(), "[$1]"))
		}
	}
	return strings.Join(lines, "\n")
}

// The replies in testdata are those of Redis 8.8.
func TestDialogues(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			want := strings.ReplaceAll(string(text), "\r\n", "\n")
			if *record {
				socket := redistest.Start(t).Socket
				want = play(want, func() *peer {
					conn, err := net.Dial("unix", socket)
					return newPeer(t, conn, err)
				})
				require.NoError(t, os.WriteFile(path, []byte(want), 0o644))
			}
			eachTransport(t, resp.Options{Debug: true}, func(t *testing.T, _ *resptest.Server, dial func() *peer) {
				require.Equal(t, want, play(want, dial))
			})
		})
	}
}
