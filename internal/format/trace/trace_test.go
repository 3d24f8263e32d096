package trace

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func gzipped(t *testing.T, text string) string {
	var buf bytes.Buffer
	w := gzip.NewWriter(&buf)
	_, err := io.WriteString(w, text)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return buf.String()
}

func TestRead(t *testing.T) {
	want := &Trace{Keys: []string{"7", "a b"}, Requests: []uint32{0, 1, 0}}
	for _, text := range []string{
		"7\na b\n7\n",
		"7\r\na b\r\n7",
		"7\ra b\r7\r",
		"\ufeff7\n\n  a b\t\n7\n\n",
	} {
		for _, in := range []string{text, gzipped(t, text)} {
			got, err := Read(strings.NewReader(in))
			require.NoError(t, err)
			assert.Equal(t, want, got, "%q", text)
		}
	}
}

func TestReadRefuses(t *testing.T) {
	whole := gzipped(t, "1\n2\n3\n")
	for in, want := range map[string]string{
		"":                             "no keys",
		"\r\n\t\n":                     "no keys",
		"\xff\xfe7\x00\n\x00":          "want UTF-8",
		"\x1f\x8b":                     io.ErrUnexpectedEOF.Error(),
		whole[:len(whole)-3]:           io.ErrUnexpectedEOF.Error(),
		strings.Repeat("x", maxLine+1): bufio.ErrTooLong.Error(),
	} {
		_, err := Read(strings.NewReader(in))
		assert.ErrorContains(t, err, want)
	}
}

func TestOpenNamesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "empty.txt")
	_, err := Open(path)
	require.ErrorIs(t, err, os.ErrNotExist)
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	_, err = Open(path)
	assert.ErrorContains(t, err, "empty.txt: no keys")
}

func FuzzRead(f *testing.F) {
	f.Add("1\r\n2\n\n1")
	f.Add("\x1f\x8b\x08")
	f.Fuzz(func(t *testing.T, in string) {
		got, err := Read(strings.NewReader(in))
		if err != nil {
			return
		}
		for _, id := range got.Requests {
			require.NotEmpty(t, got.Keys[id])
			require.NotContains(t, got.Keys[id], "\n")
		}
	})
}
