package snapshot_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/aof"
	"github.com/inred-go/inred/internal/format/rdb"
)

// unlinked is a value of a kind that no package registers.
type unlinked string

func (u unlinked) Encode(e *rdb.Encoder) error {
	e.Extension(200, string(u))
	return nil
}

func TestUnknownExtensionIsKept(t *testing.T) {
	const data = unlinked("\x00some bytes\xff")
	var file, saved bytes.Buffer
	w := rdb.NewWriter(&file, rdb.Header{Keys: 1, Expiring: 1})
	require.NoError(t, w.Write(&rdb.Record{Key: "k", Object: data, Deadline: 9e12}))
	require.NoError(t, w.Close())
	e := rdb.NewEncoder(0)
	require.NoError(t, data.Encode(e))
	payload := e.Dump()

	dir := t.TempDir()
	s, err := aof.Open(dir, aof.Options{})
	require.NoError(t, err)
	_, err = s.Load(bytes.NewReader(file.Bytes()))
	require.NoError(t, err)
	_, err = s.Save(&saved)
	require.NoError(t, err)
	assert.Equal(t, file.Bytes(), saved.Bytes())
	_, err = s.Get("k")
	require.ErrorIs(t, err, inred.ErrWrongType)

	require.NoError(t, s.Rewrite(t.Context()))
	require.NoError(t, s.Restore("restored", payload, inred.RestoreArgs{}))
	require.NoError(t, s.Close())
	s, err = aof.Open(dir, aof.Options{})
	require.NoError(t, err)
	defer s.Close()
	for _, key := range []string{"k", "restored"} {
		got, err := s.Dump(key)
		require.NoError(t, err)
		assert.Equal(t, payload, got, key)
	}
}
