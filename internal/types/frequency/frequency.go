// Package frequency makes a count-min sketch the value of a key.
package frequency

import (
	"strings"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types/internal/sketch"
	"github.com/inred-go/inred/sketch/countmin"
)

// Kind describes count-min sketches to the engine.
var Kind = value.Register(value.Kind{
	Name:      "CMSk-TYPE",
	Class:     'd',
	Events:    strings.Fields("cms.init cms.incrby cms.merge"),
	Extension: rdb.CountMin,
	Decode: func(d *rdb.Decoder, _ rdb.Type, _ *value.Limits) value.Object {
		return sketch.Decode(d, Sketch{new(countmin.Sketch)})
	},
})

// Sketch is a count-min sketch.
type Sketch struct{ *countmin.Sketch }

// Kind implements [value.Object].
func (Sketch) Kind() *value.Kind { return Kind }

// Encoding returns "raw", as Redis does for the types of modules.
func (Sketch) Encoding() string { return "raw" }

// Size returns the heap that s holds.
func (s Sketch) Size() int { return alloc.Of[countmin.Sketch]() + s.Sketch.Size() }

// Clone returns a copy.
func (s Sketch) Clone() value.Object { return Sketch{s.Sketch.Clone()} }

// Encode implements [value.Object].
func (s Sketch) Encode(e *rdb.Encoder) error { return sketch.Encode(e, rdb.CountMin, s) }

// Version implements [value.Versioned].
func (s Sketch) Version() value.Version { return sketch.Version(rdb.CountMin, s.Checkpoint()) }
