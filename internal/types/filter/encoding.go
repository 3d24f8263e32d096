package filter

import (
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
)

func decode(d *rdb.Decoder, _ rdb.Type, _ *value.Limits) value.Object {
	b := new(Bloom)
	d.Check(b.UnmarshalBinary(d.Rest()))
	return b
}

// Encode implements [value.Object].
func (b *Bloom) Encode(e *rdb.Encoder) error {
	data, err := b.MarshalBinary()
	e.Extension(rdb.Bloom, view.String(data))
	return err
}
