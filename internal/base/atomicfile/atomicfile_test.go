//go:build unix

package atomicfile

import (
	"io"
	"os"
	"runtime"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func write(path, text string) error {
	return Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

func TestWriteFollowsLinksToAFileThatDoesNotExistYet(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	require.NoError(t, os.MkdirAll("volume/deep", 0o700))
	links := map[string]string{
		"mount": "volume/deep", "volume/deep/up": "../file", "loop": "loop", "astray": "missing/file",
		"relative": "volume/file", "absolute": dir + "/volume/file", "chain": "relative", "dots": "mount/../file",
	}
	for link, target := range links {
		require.NoError(t, os.Symlink(target, link))
	}
	for _, path := range []string{"relative", "absolute", "chain", "dots", "mount/up", dir + "/chain"} {
		for _, text := range []string{"new", "replaced"} {
			require.NoError(t, write(path, text))
			got, err := os.ReadFile("volume/file")
			require.NoError(t, err, path)
			assert.Equal(t, text, string(got), path)
		}
		require.NoError(t, os.Remove("volume/file"))
	}
	assert.ErrorIs(t, write("loop", ""), syscall.ELOOP)
	assert.ErrorIs(t, write("astray", ""), os.ErrNotExist)
	for link, want := range links {
		got, err := os.Readlink(link)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestADirectoryThatCannotBeSyncedIsNoError(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs procfs")
	}
	d, err := os.Open("/proc")
	require.NoError(t, err)
	defer d.Close()
	if d.Sync() == nil {
		t.Skip("this procfs can be synced")
	}
	assert.NoError(t, SyncDir("/proc"))
}
