package keyspace

import (
	"strings"

	"github.com/inred-go/inred/internal/alloc"
	"github.com/inred-go/inred/internal/object"
	"github.com/inred-go/inred/internal/view"
)

// A valueBox is a box that carries the Go value it points to, so that the two
// are one allocation and lie side by side.
type valueBox[K, T any] struct {
	box   box[object.Object, K]
	value T
}

// A ValuePointer is an object.Value that points to a T.
type ValuePointer[T any] interface {
	*T
	object.Value
}

// NewValue makes an entry for Put around a zero T, which the caller fills in
// first. The T's Size must be size, plus whatever it points to.
func NewValue[T any, P ValuePointer[T]](s *Scope, name string) (e *Entry, value P, size int) {
	flags := s.ks.flags(name) | kindObject
	switch n := len(name); {
	case n <= 16:
		return initValue[T, P](new(valueBox[[16]byte, T]), name, flags)
	case n <= 32:
		return initValue[T, P](new(valueBox[[32]byte, T]), name, flags)
	case n <= 48:
		return initValue[T, P](new(valueBox[[48]byte, T]), name, flags)
	case n <= maxBoxKey:
		return initValue[T, P](new(valueBox[[maxBoxKey]byte, T]), name, flags)
	}
	b := new(valueBox[string, T])
	b.box.key = strings.Clone(name)
	return initValue[T, P](b, "", flags|longKey)
}

func initValue[T any, P ValuePointer[T], K any](b *valueBox[K, T], name string, flags shape) (*Entry, P, int) {
	e := b.box.init(name, P(&b.value), flags)
	return e, &b.value, alloc.Of[valueBox[K, T]]() - alloc.Of[box[object.Object, K]]()
}

// PeekValue is Peek for the name prefix+key, outside a batch. It returns the
// object of a live key and the milliseconds that it has left, or nil if the
// caller must Open the key to know. Only a Go value may be read without the lock.
func (s *Scope) PeekValue(prefix, key string) (o object.Object, left int64) {
	var buf [maxBoxKey]byte
	name := view.String(append(append(buf[:0], prefix...), key...))
	ks := s.ks
	hash := ks.hash(name)
	sh := ks.shardOf(hash)
	batches := sh.batches.Load()
	e := sh.find(hash, name)
	if e == nil {
		return nil, 0
	}
	left = never
	if d := e.Deadline(); d != 0 {
		left = d - ks.clock.now()
	}
	if o = e.Object(); o == nil || left < 0 || sh.batches.Load() != batches&^1 {
		return nil, 0
	}
	ks.hit(e)
	return o, left
}

// Left returns the milliseconds that the key has left, or the largest number.
func (k *Key) Left() int64 {
	if d := k.Deadline(); d != 0 {
		return d - k.Now()
	}
	return never
}

// Loading returns the ticket of the key's load, unless that is void, or nil.
func (k *Key) Loading() *Ticket {
	if in := k.interest(); in != nil {
		for _, t := range in.tickets {
			if t.Load {
				return t
			}
		}
	}
	return nil
}

// Claim reserves a prefix for one cache, and reports whether it was free.
func (ks *Keyspace) Claim(prefix string) bool {
	_, taken := ks.claimed.LoadOrStore(prefix, nil)
	return !taken
}

// Hits is a counter that many goroutines can add to without slowing each other.
type Hits struct{ counts counts }

// Add counts a hit.
func (h *Hits) Add() { h.counts.read(true) }

// Load returns the count.
func (h *Hits) Load() (n int64) {
	for i := range h.counts {
		n += h.counts[i].hits.Load()
	}
	return n
}

// Logged reports whether there is a journal. That is settled before the keyspace is used.
func (ks *Keyspace) Logged() bool { return ks.config.Load().journal != nil }
