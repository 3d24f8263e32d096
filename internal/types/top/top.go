// Package top makes a top-k sketch the value of a key.
package top

import (
	"strings"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types/internal/sketch"
	"github.com/inred-go/inred/sketch/topk"
)

// Kind describes top-k sketches to the engine.
var Kind = value.Register(value.Kind{
	Name:      "TopK-TYPE",
	Class:     'd',
	Events:    strings.Fields("topk.reserve topk.add topk.incrby"),
	Extension: rdb.TopK,
	Decode: func(d *rdb.Decoder, _ rdb.Type, _ *value.Limits) value.Object {
		return sketch.Decode(d, Sketch{new(topk.Sketch)})
	},
})

// Sketch is a top-k sketch.
type Sketch struct{ *topk.Sketch }

// Kind implements [value.Object].
func (Sketch) Kind() *value.Kind { return Kind }

// Encoding returns "raw", as Redis does for the types of modules.
func (Sketch) Encoding() string { return "raw" }

// Size returns the heap that s holds.
func (s Sketch) Size() int { return alloc.Of[topk.Sketch]() + s.Sketch.Size() }

// Clone returns a copy.
func (s Sketch) Clone() value.Object { return Sketch{s.Sketch.Clone()} }

// Encode implements [value.Object].
func (s Sketch) Encode(e *rdb.Encoder) error { return sketch.Encode(e, rdb.TopK, s) }

// Version implements [value.Versioned].
func (s Sketch) Version() value.Version { return sketch.Version(rdb.TopK, s.Checkpoint()) }
