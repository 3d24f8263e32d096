package filter

import (
	"github.com/inred-go/inred/bloom"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
)

type version struct {
	*bloom.Checkpoint
	part []byte // the latest that Encode wrote
}

// Version implements [value.Versioned].
func (b *Bloom) Version() value.Version { return &version{Checkpoint: b.Checkpoint()} }

func (v *version) Encode(e *rdb.Encoder) (more bool) {
	if v.part == nil {
		e.BeginExtension(rdb.Bloom, v.BinaryLen())
	}
	v.part, more = v.AppendPart(v.part[:0])
	e.Raw(v.part)
	return more
}

func (v *version) Rewind() {
	v.Checkpoint.Rewind()
	v.part = nil
}
