package aof

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// This test binary does not link package sparse.
func TestALogThatNeedsAPackageNamesIt(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("../sparse/testdata/log")))
	_, err := Open(dir, Options{})
	require.ErrorContains(t, err, `import _ "github.com/inred-go/inred/sparse"`)
}
