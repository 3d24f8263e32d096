package sketchtest

import (
	"bytes"
	"encoding"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Checkpoint is a sketch as it once was.
type Checkpoint interface {
	Restore()
	Release()
	Size() int
	BinaryLen() int
	AppendPart(b []byte) ([]byte, bool)
	Rewind()
}

// Clearable is a sketch that can be emptied.
type Clearable interface {
	encoding.BinaryMarshaler
	Clear()
}

// Checkpoints holds three overlapping checkpoints to the bytes that s had, through
// random changes.
func Checkpoints[C Checkpoint](t *testing.T, s Clearable, checkpoint func() C, change func(*rand.Rand)) {
	r := rand.New(rand.NewPCG(5, 6))
	var kept [3]C
	var want [3][]byte
	for step := range 400 {
		change(r)
		switch i, op := r.IntN(3), r.IntN(12); {
		case want[i] == nil:
			kept[i], want[i] = checkpoint(), Bytes(s)
		case op == 0:
			s.Clear()
		case op == 1:
			kept[i].Release()
			want[i] = nil
		case op < 5:
			kept[i].Restore()
			require.True(t, bytes.Equal(want[i], Bytes(s)), "step %d", step)
			require.Zero(t, kept[i].Size())
		case op == 5:
			kept[i].AppendPart(nil)
			kept[i].Rewind()
			got, more := kept[i].AppendPart(nil)
			for more {
				change(r)
				got, more = kept[i].AppendPart(got)
			}
			require.True(t, bytes.Equal(want[i], got), "step %d", step)
			require.Len(t, got, kept[i].BinaryLen())
		}
	}
}
