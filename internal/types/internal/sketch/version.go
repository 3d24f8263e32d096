package sketch

import (
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
)

// A Checkpoint is a structure as it once was, such as a bloom.Checkpoint.
type Checkpoint interface {
	Restore()
	Release()
	Size() int
	BinaryLen() int
	AppendPart(b []byte) (_ []byte, more bool)
	Rewind()
}

type version struct {
	Checkpoint
	extension rdb.Extension
	part      []byte // the latest that Encode wrote
}

// Version makes a checkpoint the version of a kind that has this extension.
func Version(x rdb.Extension, c Checkpoint) value.Version {
	return &version{Checkpoint: c, extension: x}
}

func (v *version) Encode(e *rdb.Encoder) (more bool) {
	if v.part == nil {
		e.BeginExtension(v.extension, v.BinaryLen())
	}
	v.part, more = v.AppendPart(v.part[:0])
	e.Raw(v.part)
	return more
}

func (v *version) Rewind() {
	v.Checkpoint.Rewind()
	v.part = nil
}
