package keyspace

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/base/alloc"
)

// A hit reads one line of its shard, which no ordinary write may touch.
func TestShardsKeepReadersOffTheLocksLine(t *testing.T) {
	if alloc.Word != 8 {
		t.Skip("the layout is tuned for 64-bit machines")
	}
	ks := New(Settings{}, nil, nil)
	require.Zero(t, unsafe.Sizeof(shard{})%cacheLine, "size %d", unsafe.Sizeof(shard{}))
	require.Zero(t, uintptr(unsafe.Pointer(&ks.shards))%cacheLine)
	require.EqualValues(t, cacheLine-2*alloc.Word, unsafe.Offsetof(ks.shards[0].table))
	require.Less(t, unsafe.Offsetof(ks.shards[0].writes), uintptr(2*cacheLine))
}
