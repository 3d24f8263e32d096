package cache

import (
	"fmt"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/snapshot"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types/govalue"
)

// An item is a value as the keyspace holds it. Only tried ever changes.
type item[V any] struct {
	value V
	opts  *Options[V]
	ttl   int64 // in milliseconds, after jitter; zero for none
	size  int32
	tried atomic.Uint32 // the second in which the source was last asked
}

func (*item[V]) Kind() *value.Kind      { return govalue.Kind }
func (*item[V]) Encoding() string       { return "native" }
func (it *item[V]) Size() int           { return int(it.size) }
func (it *item[V]) Clone() value.Object { return it }

func (it *item[V]) Encode(e *rdb.Encoder) error {
	data, err := it.marshal()
	if err == nil {
		e.Extension(rdb.GoValue, data)
	}
	return err
}

// marshal returns the byte form. It runs the caller's codec.
func (it *item[V]) marshal() (string, error) {
	if it.opts.Codec == nil {
		return "", value.ErrNoCodec
	}
	data, err := it.opts.Codec.Encode(it.value)
	if err != nil {
		return "", fmt.Errorf("cache: encoding a value: %w", err)
	}
	return govalue.Parts{TTL: it.ttl, Stale: it.opts.StaleFor.Milliseconds(), Data: view.String(data)}.Join(), nil
}

// An absence is the value of a key that the source does not have.
type absence struct{}

func (absence) Kind() *value.Kind         { return govalue.Kind }
func (absence) Encoding() string          { return "absent" }
func (absence) Size() int                 { return 0 }
func (a absence) Clone() value.Object     { return a }
func (absence) Encode(*rdb.Encoder) error { return value.ErrNoCodec }

// A record is an entry that is ready to be stored without running the caller's code.
type record struct {
	entry   *keyspace.Entry
	life    int64   // milliseconds from now to the deadline; zero for none
	encoded *string // for the log, if there are a log and a codec
	payer   *payer  // to settle once the entry is stored or dropped
}

// milliseconds converts a TTL, and returns zero for Forever.
func milliseconds(ttl time.Duration) int64 {
	if ttl == Forever {
		return 0
	}
	return max(ttl.Milliseconds(), 1)
}

// shorten is milliseconds less jitter.
func (c *Cache[V]) shorten(ttl time.Duration) int64 {
	ms := milliseconds(ttl)
	if ms > 1 {
		ms -= int64(float64(ms-1) * c.opts.Jitter * rand.Float64())
	}
	return ms
}

func (c *Cache[V]) newItem(name string, value *V, ttl int64) (record, *item[V], error) {
	e, it, own := c.scope.NewValue[item[V]](name)
	it.value, it.opts, it.ttl = *value, &c.opts, ttl
	held, by, err := c.measure(e.Name(), it)
	switch {
	case held < 0:
		err = invalid("Size returned a negative number")
	case held > math.MaxInt32/2-int64(own):
		err = inred.ErrTooLarge
	}
	if err != nil {
		by.settle()
		return record{}, nil, err
	}
	it.size = int32(own) + int32(held)
	return record{entry: e, payer: by}, it, nil
}

// record also returns the entry's own copy of the value. A zero TTL means the
// cache's own, which alone is jittered.
func (c *Cache[V]) record(name string, value *V, ttl time.Duration) (r record, kept *V, err error) {
	ms := milliseconds(ttl)
	if ttl == 0 {
		ms = c.shorten(c.opts.TTL)
	}
	c.catchUp()
	r, it, err := c.newItem(name, value, ms)
	if err != nil {
		return r, nil, err
	}
	if it.ttl != 0 {
		r.life = it.ttl + c.stale
	}
	if c.opts.Codec != nil && c.scope.Keyspace().Logged() {
		data, err := it.marshal()
		if err != nil {
			r.payer.settle()
			return record{}, nil, err
		}
		r.encoded = &data
	}
	return r, &it.value, nil
}

func (r *record) put(k *keyspace.Key) error {
	var deadline int64
	if r.life != 0 {
		deadline = number.Deadline(k.Now() + r.life)
	}
	replaces := k.Entry() != nil
	if err := k.Put(r.entry, deadline); err != nil {
		return err
	}
	k.Changed(keyspace.Event(inred.EventSet))
	if r.encoded != nil {
		snapshot.LogValue(k, rdb.Value{Object: &govalue.Encoded{Data: *r.encoded}})
	} else if replaces {
		k.Log("DEL") // or a replay would bring back the old value
	}
	return nil
}

// openDecoded opens a key and returns its object, having decoded what a file or
// a log left there. If the store has no room for the result, the key keeps the
// bytes, which may be the only copy.
func (c *Cache[V]) openDecoded(name string, mode keyspace.Mode) (*keyspace.Key, value.Object, error) {
	var saved *govalue.Encoded
	var decoded *keyspace.Entry
	for ; ; mode = keyspace.Inspect {
		k, err := c.scope.Open(name, mode)
		if err != nil || k.Entry() == nil {
			return k, nil, err
		}
		o := k.Entry().Object()
		switch encoded, ok := o.(*govalue.Encoded); {
		case !ok:
			return k, o, nil
		case encoded != saved:
			_ = k.Close(nil) // nothing awaits the log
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
func (c *Cache[V]) decode(name string, saved *govalue.Encoded) *keyspace.Entry {
	parts, ok := govalue.Split(saved.Data)
	// A deadline that includes a longer StaleFor would make an old value look fresh.
	if !ok || c.opts.Codec == nil || parts.Stale > c.stale {
		return nil
	}
	value, err := c.opts.Codec.Decode([]byte(parts.Data))
	if err != nil {
		return nil
	}
	r, _, _ := c.newItem(name, &value, parts.TTL)
	r.payer.settle()
	return r.entry
}

// inspect returns a key's item, fresh or stale, and the milliseconds to its deadline.
func (c *Cache[V]) inspect(name string) (it *item[V], left int64) {
	k, o, err := c.openDecoded(name, keyspace.Inspect)
	if err != nil {
		return nil, 0
	}
	it, _ = o.(*item[V])
	left = k.Left()
	_ = k.Close(nil) // nothing awaits the log
	return it, left
}
