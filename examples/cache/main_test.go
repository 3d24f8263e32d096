package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
)

func output(args ...string) (string, error) {
	var out strings.Builder
	err := run(args, &out)
	return out.String(), err
}

func TestDemo(t *testing.T) {
	out, err := output("-for", "200ms", "-keys", "20", "-inspect", "127.0.0.1:0")
	require.NoError(t, err)
	assert.Contains(t, out, "inspect at http://127.0.0.1:")
	assert.Regexp(t, `hit ratio +[1-9]`, out)
	assert.Regexp(t, `keys +20 held, [1-9]\d* evicted`, out)

	_, err = output("-for", "1m", "-keys", "20", "-policy", "noeviction")
	assert.ErrorIs(t, err, inred.ErrOutOfMemory)
}

func TestReplay(t *testing.T) {
	dir := t.TempDir()
	_, err := output(dir)
	require.ErrorContains(t, err, "no trace files")

	for name, text := range map[string]string{"a.txt": "x\ny\nx\ny\n", "b.txt": "x\nx\nx\nx\n"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	out, err := output("-keys", "2", dir)
	require.NoError(t, err)
	assert.Regexp(t, `a.txt: 4 requests for 2 keys\n +2 keys held  hit ratio  50.0%`, out)
	assert.Contains(t, out, "mean hit ratio 62.5%")

	_, err = output(filepath.Join(dir, "missing"))
	assert.ErrorIs(t, err, os.ErrNotExist)
}
