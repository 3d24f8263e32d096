// Package quantile makes a t-digest the value of a key.
package quantile

import (
	"strings"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types/internal/sketch"
	"github.com/inred-go/inred/sketch/tdigest"
)

// Kind describes t-digests to the engine.
var Kind = value.Register(value.Kind{
	Name:      "TDIS-TYPE",
	Class:     'd',
	Events:    strings.Fields("tdigest.create tdigest.add tdigest.reset tdigest.merge"),
	Extension: rdb.TDigest,
	Decode:    func(d *rdb.Decoder, _ rdb.Type, _ *value.Limits) value.Object { return sketch.Decode(d, new(Digest)) },
})

// Digest is a t-digest.
type Digest struct{ tdigest.Digest }

func copyOf(d *tdigest.Digest) *Digest {
	c := new(Digest)
	c.CopyFrom(d)
	return c
}

// Kind implements [value.Object].
func (*Digest) Kind() *value.Kind { return Kind }

// Encoding returns "raw", as Redis does for the types of modules.
func (*Digest) Encoding() string { return "raw" }

// Size returns the heap that d holds.
func (d *Digest) Size() int { return alloc.Of[Digest]() + d.Digest.Size() }

// Clone returns a copy.
func (d *Digest) Clone() value.Object { return copyOf(&d.Digest) }

// Encode implements [value.Object].
func (d *Digest) Encode(e *rdb.Encoder) error { return sketch.Encode(e, rdb.TDigest, d) }

// A version is a copy, which shares the digest's memory until that is compressed.
type version struct {
	live *Digest
	old  Digest
}

// Version implements [value.Versioned].
func (d *Digest) Version() value.Version {
	v := &version{live: d}
	v.old.CopyFrom(&d.Digest)
	return v
}

func (v *version) Restore() { v.live.CopyFrom(&v.old.Digest) }

func (v *version) Encode(e *rdb.Encoder) (more bool) {
	_ = v.old.Encode(e) // never fails
	return false
}

func (v *version) Size() int { return v.old.Size() }
func (*version) Rewind()     {}
func (*version) Release()    {}
