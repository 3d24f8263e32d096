// Package cuckoos makes a cuckoo filter the value of a key.
package cuckoos

import (
	"strings"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types/internal/sketch"
	"github.com/inred-go/inred/sketch/cuckoo"
)

// Kind describes cuckoo filters to the engine.
var Kind = value.Register(value.Kind{
	Name:      "MBbloomCF",
	Class:     'd',
	Events:    strings.Fields("cf.reserve cf.add cf.del cf.compact cf.loadchunk"),
	Extension: rdb.Cuckoo,
	Decode: func(d *rdb.Decoder, _ rdb.Type, _ *value.Limits) value.Object {
		return sketch.Decode(d, Filter{new(cuckoo.Filter)})
	},
})

// Filter is a cuckoo filter.
type Filter struct{ *cuckoo.Filter }

// Kind implements [value.Object].
func (Filter) Kind() *value.Kind { return Kind }

// Encoding returns "raw", as Redis does for the types of modules.
func (Filter) Encoding() string { return "raw" }

// Size returns the heap that f holds.
func (f Filter) Size() int { return alloc.Of[cuckoo.Filter]() + f.Filter.Size() }

// Clone returns a copy.
func (f Filter) Clone() value.Object { return Filter{f.Filter.Clone()} }

// Encode implements [value.Object].
func (f Filter) Encode(e *rdb.Encoder) error { return sketch.Encode(e, rdb.Cuckoo, f) }

// Version implements [value.Versioned].
func (f Filter) Version() value.Version { return sketch.Version(rdb.Cuckoo, f.Checkpoint()) }
