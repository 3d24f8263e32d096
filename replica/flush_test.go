package replica

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
)

// With an undo log a flush deletes key by key, while every reader waits.
func TestAFlushNeedsNoUndoLog(t *testing.T) {
	r, err := newReplica(Options{Addr: "primary:6379"})
	require.NoError(t, err)
	defer r.Close()
	f := newFollower(r)
	require.NoError(t, f.translate([]string{"FLUSHALL"}))
	assert.True(t, f.isDivisible(new(f.plan())))

	r.skipped = map[string]error{"json": inred.ErrUnsupported}
	f.read.offset++
	require.NoError(t, f.translate([]string{"SET", "k", "v"}))
	assert.False(t, f.isDivisible(new(f.plan())), "if SET failed, the flush would stand and the key stay listed")
}
