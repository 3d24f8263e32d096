package object

import (
	"github.com/inred-go/inred/bloom"
	"github.com/inred-go/inred/internal/base/alloc"
)

// Bloom is a scalable Bloom filter.
type Bloom struct{ bloom.Scalable }

// Type returns TypeBloom.
func (*Bloom) Type() Type { return TypeBloom }

// Encoding returns "raw", as Redis does for the types of modules.
func (*Bloom) Encoding() string { return "raw" }

// Size returns the heap that b holds.
func (b *Bloom) Size() int { return alloc.Of[Bloom]() + b.Scalable.Size() }

// Clone returns a copy.
func (b *Bloom) Clone() Object { return &Bloom{*b.Scalable.Clone()} }
