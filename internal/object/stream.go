package object

import (
	"cmp"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/stream"
)

// Stream is a stream as a key's value. The zero value is empty.
type Stream struct{ stream.Stream }

// Under returns the stream with the current block limits set. Adding and
// trimming go through it; nothing else depends on them.
func (s *Stream) Under(l *Limits) *stream.Stream {
	const none = -1
	s.Limits = stream.Limits{Entries: cmp.Or(l.StreamNodeEntries, none), Bytes: cmp.Or(l.StreamNodeBytes, none)}
	return &s.Stream
}

// Type implements [Object].
func (s *Stream) Type() Type { return TypeStream }

// Encoding implements [Object].
func (s *Stream) Encoding() string { return "stream" }

// Size implements [Object].
func (s *Stream) Size() int { return alloc.Of[Stream]() + s.Stream.Size() }

// Clone implements [Object].
func (s *Stream) Clone() Object { return &Stream{*s.Stream.Clone()} }
