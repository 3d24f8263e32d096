package command

import (
	"bufio"
	"io"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
)

var table = NewTable()

const fixture = "flushall; set s v; set n 5; rpush l a b c; hset h a 1 b 2; sadd t 1 2 3; zadd z 1 a 2 b 3 c;" +
	"geoadd g 13.361389 38.115556 a 15.087269 37.502669 b; xadd x 1-1 a b; xadd x 2-1 c d; xgroup create x g 0"

// commandsOf splits a line of testdata/script.txt.
func commandsOf(line string) (commands [][]string) {
	for text := range strings.SplitSeq(line, ";") {
		args := strings.Fields(text)
		for i := range args {
			args[i] = strings.TrimPrefix(args[i], `""`)
		}
		commands = append(commands, args)
	}
	return commands
}

func script(t testing.TB) (lines []string) {
	text, err := os.ReadFile("testdata/script.txt")
	require.NoError(t, err)
	for line := range strings.Lines(string(text)) {
		if !strings.HasPrefix(line, "#") {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

func newCall(t testing.TB, opts inred.Options) (*Call, *inred.Store) {
	store, err := inred.New(opts)
	require.NoError(t, err)
	t.Cleanup(func() { _ = store.Close() })
	return &Call{Tx: (*inred.Tx)(store)}, store
}

func (c *Call) do(args ...string) string {
	c.Args, c.Buf = args, c.Buf[:0]
	_ = table.Do(c) // the reply holds the error
	return string(c.Buf)
}

// play runs a line of commands and returns the last reply.
func (c *Call) play(line string) (reply string) {
	for _, args := range commandsOf(line) {
		reply = c.do(args...)
	}
	return reply
}

// readFrame returns the bytes of one reply in either protocol.
func readFrame(t testing.TB, in *bufio.Reader) string {
	frame, err := in.ReadString('\n')
	require.NoError(t, err)
	n, _ := strconv.Atoi(strings.TrimSpace(frame[1:]))
	switch frame[0] {
	case '$', '=':
		if n >= 0 {
			body := make([]byte, n+2)
			_, err = io.ReadFull(in, body)
			require.NoError(t, err)
			frame += string(body)
		}
	case '%':
		n *= 2
		fallthrough
	case '*', '~':
		for range n {
			frame += readFrame(t, in)
		}
	}
	return frame
}
