// Package streams makes a stream the value of a key.
package streams

import (
	"cmp"
	"strings"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/stream"
)

// Kind describes streams to the engine.
var Kind = value.Register(value.Kind{
	Name:  "stream",
	Class: 't',
	Events: strings.Fields("xadd xdel xtrim xsetid " +
		"xgroup-create xgroup-setid xgroup-destroy xgroup-createconsumer xgroup-delconsumer"),
	Types: []rdb.Type{
		rdb.TypeStream1, rdb.TypeStream2, rdb.TypeStream3, rdb.TypeStream4,
		rdb.TypeStream5,
	},
	Decode: decode,
	New:    func() value.Object { return new(Stream) },
})

// Stream is a stream as a key's value. The zero value is empty.
type Stream struct {
	stream.Stream
	producers *producers // nil until there is something to remember
}

// Under returns the stream with the current block limits set. Adding and
// trimming go through it; nothing else depends on them. It counts as a write.
func (s *Stream) Under(l *value.Limits) *stream.Stream {
	const none = -1
	s.Limits = stream.Limits{Entries: cmp.Or(l.StreamNodeEntries, none), Bytes: cmp.Or(l.StreamNodeBytes, none)}
	return &s.Stream
}

// Kind implements [value.Object].
func (s *Stream) Kind() *value.Kind { return Kind }

// Encoding implements [value.Object].
func (s *Stream) Encoding() string { return "stream" }

// Size implements [value.Object].
func (s *Stream) Size() int {
	size := alloc.Of[Stream]() + s.Stream.Size()
	if s.producers != nil {
		size += alloc.Of[producers]() + s.producers.size
	}
	return size
}

// Clone implements [value.Object].
func (s *Stream) Clone() value.Object { return &Stream{*s.Stream.Clone(), s.history().index()} }
