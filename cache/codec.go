package cache

import (
	"encoding/json"
	"fmt"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types/govalue"
)

// A Codec gives values a byte form. A saved value that it cannot decode is
// dropped, and loaded again.
type Codec[V any] interface {
	Encode(V) ([]byte, error)
	Decode([]byte) (V, error)
}

// JSON is a Codec that uses encoding/json.
type JSON[V any] struct{}

// Encode is json.Marshal.
func (JSON[V]) Encode(v V) ([]byte, error) { return json.Marshal(v) }

// Decode is json.Unmarshal.
func (JSON[V]) Decode(data []byte) (v V, err error) {
	err = json.Unmarshal(data, &v)
	return v, err
}

func (it *item[V]) Encode(e *rdb.Encoder) error {
	encoded, err := it.marshal()
	if err != nil {
		return err
	}
	return encoded.Encode(e)
}

// Text runs the caller's codec.
func (it *item[V]) Text() (string, error) {
	if it.form.codec == nil {
		return "", value.ErrNoCodec
	}
	data, err := it.form.codec.Encode(it.value)
	if err != nil {
		return "", fmt.Errorf("cache: encoding a value: %w", err)
	}
	return view.String(data), nil
}

func (it *item[V]) marshal() (*govalue.Encoded, error) {
	data, err := it.Text()
	if err != nil {
		return nil, err
	}
	return &govalue.Encoded{Data: govalue.Parts{TTL: it.ttl, Stale: it.form.stale, Data: data}.Join()}, nil
}

// unmarshal undoes marshal, and reports whether the saved value is of use.
func (f *form[V]) unmarshal(saved *govalue.Encoded) (value V, ttl int64, ok bool) {
	parts, ok := govalue.Split(saved.Data)
	// A deadline that includes a longer StaleFor would make an old value look fresh.
	if !ok || f.codec == nil || parts.Stale > f.stale {
		return value, 0, false
	}
	value, err := f.codec.Decode([]byte(parts.Data))
	return value, parts.TTL, err == nil
}

// openDecoded opens a key and returns its object, having decoded what a file or
// a log left there. If the store has no room for the result, the key keeps the
// bytes, which may be the only copy.
func (c *Keyed[K, V]) openDecoded(quit <-chan struct{}, name string, mode keyspace.Mode) (*keyspace.Key, value.Object, error) {
	var saved *govalue.Encoded
	var decoded *keyspace.Entry
	for {
		k, err := c.scope.OpenUnless(quit, name, mode)
		switch {
		case err != nil:
			return nil, nil, err
		case c.space.Sealed():
			return nil, nil, k.Close(inred.ErrClosed)
		case k.Entry() == nil:
			return k, nil, nil
		case mode == keyspace.Read:
			mode = keyspace.Inspect // one read counts once
		}
		o := k.Entry().Object()
		switch encoded, ok := o.(*govalue.Encoded); {
		case !ok:
			return k, o, nil
		case encoded != saved:
			_ = k.Close(nil) // nothing has changed
			saved, decoded = encoded, c.decode(name, encoded)
		case decoded == nil:
			k.Delete()
			_ = k.Close(nil) // a deletion that the log lost is made again
		default:
			_ = k.Rewrite(decoded) // or else it is decoded again next time
			return k, decoded.Object(), nil
		}
	}
}

// decode returns an entry for a saved value, or nil if that is of no use.
func (c *Keyed[K, V]) decode(name string, saved *govalue.Encoded) *keyspace.Entry {
	value, ttl, ok := c.form.unmarshal(saved)
	if !ok {
		return nil
	}
	var r record[V]
	c.allocate(&r, name)
	r.item.value, r.item.ttl = value, ttl
	if c.describe(&r) != nil {
		return nil
	}
	r.payer.settle()
	return r.entry
}

// encodeInPlace leaves a key as a restart would, and reports its Go value as gone.
func (c *Keyed[K, V]) encodeInPlace(name string) {
	info, _ := c.scope.Peek(name, keyspace.Inspect) // a closed store has no entry
	if info.Entry == nil {
		return
	}
	it, ok := info.Entry.Object().(*item[V])
	if !ok {
		return
	}
	if encoded, err := it.marshal(); err == nil { // or else it is deleted
		c.space.Exchange(info.Entry, encoded)
	}
}
