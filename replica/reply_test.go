package replica

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/command"
)

// FuzzReply checks that no input panics, and that how it is cut into reads does not matter.
func FuzzReply(f *testing.F) {
	for _, seed := range []string{"\n\n+OK\r\n", "*2\r\n$1\r\na\r\n-ERR b\r\n", "$-1\r\n", "$9223372036854775807\r\na", "*99999999999\r\n:1\r\n", strings.Repeat("*1\r\n", 99)} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		whole, wholeErr := readReply(bufio.NewReader(bytes.NewReader(input)), 0)
		cut, cutErr := readReply(bufio.NewReader(iotest.OneByteReader(bytes.NewReader(input))), 0)
		require.Equal(t, whole, cut)
		require.Equal(t, wholeErr, cutErr)
		parseKeySpec(whole)
		_, _, _ = openSnapshot(bufio.NewReader(bytes.NewReader(input)))

		var w command.Writer
		w.Strings([]string{string(input)})
		again, err := readReply(bufio.NewReader(bytes.NewReader(w.Buf)), 0)
		require.NoError(t, err)
		require.Equal(t, string(input), again.item(0).text)
	})
}

func FuzzSnapshotEndsAtItsMark(f *testing.F) {
	const mark = "0123456789012345678901234567890123456abc"
	f.Add([]byte("REDIS"+mark[:39]+"x"+mark[:20]), uint8(3))
	f.Add([]byte(strings.Repeat("x", 300)), uint8(200))
	f.Fuzz(func(t *testing.T, file []byte, buffer uint8) {
		if bytes.Contains(file, []byte(mark)) {
			t.Skip()
		}
		input := "\n$EOF:" + mark + "\r\n" + string(file) + mark
		for _, after := range []string{"", "*1\r\n"} {
			in := bufio.NewReaderSize(iotest.HalfReader(strings.NewReader(input+after)), 64+int(buffer))
			snapshot, _, err := openSnapshot(in)
			require.NoError(t, err)
			require.NoError(t, iotest.TestReader(snapshot, file))
			rest, _ := io.ReadAll(in)
			require.Equal(t, after, string(rest))
		}
		snapshot, _, err := openSnapshot(bufio.NewReader(strings.NewReader(input[:len(input)-1])))
		require.NoError(t, err)
		_, err = io.ReadAll(snapshot)
		require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	})
}
