// Package filter makes a Bloom filter the value of a key.
package filter

import (
	"strings"

	"github.com/inred-go/inred/bloom"
	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types/internal/sketch"
)

// Kind describes Bloom filters to the engine.
var Kind = value.Register(value.Kind{
	Name:      "MBbloom--",
	Class:     'd',
	Events:    strings.Fields("bf.reserve bf.add"),
	Extension: rdb.Bloom,
	Decode:    func(d *rdb.Decoder, _ rdb.Type, _ *value.Limits) value.Object { return sketch.Decode(d, new(Bloom)) },
	New:       func() value.Object { return new(Bloom) },
})

// Bloom is a scalable Bloom filter.
type Bloom struct{ bloom.Scalable }

// Kind implements [value.Object].
func (*Bloom) Kind() *value.Kind { return Kind }

// Encoding returns "raw", as Redis does for the types of modules.
func (*Bloom) Encoding() string { return "raw" }

// Size returns the heap that b holds.
func (b *Bloom) Size() int { return alloc.Of[Bloom]() + b.Scalable.Size() }

// Clone returns a copy.
func (b *Bloom) Clone() value.Object { return &Bloom{*b.Scalable.Clone()} }

// Encode implements [value.Object].
func (b *Bloom) Encode(e *rdb.Encoder) error { return sketch.Encode(e, rdb.Bloom, b) }

// Version implements [value.Versioned].
func (b *Bloom) Version() value.Version { return sketch.Version(rdb.Bloom, b.Checkpoint()) }
