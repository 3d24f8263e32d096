package cache

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/object"
	"github.com/inred-go/inred/internal/snapshot"
)

// ErrUnsized means that a store with MaxMemory was given a value that holds a
// function or an unsafe pointer, behind which reflection cannot see.
var ErrUnsized = errors.New("cache: the value's size cannot be estimated; set Options.Size")

// An item is a value as the keyspace holds it. Only tried ever changes.
type item[V any] struct {
	value V
	opts  *Options[V]
	ttl   int64 // in milliseconds, after jitter; zero for none
	size  int32
	tried atomic.Uint32 // the second in which the source was last asked
}

func (*item[V]) Type() object.Type       { return object.TypeValue }
func (*item[V]) Encoding() string        { return "native" }
func (it *item[V]) Size() int            { return int(it.size) }
func (it *item[V]) Clone() object.Object { return it }

func (it *item[V]) Encode() (string, error) {
	if it.opts.Codec == nil {
		return "", object.ErrNoCodec
	}
	data, err := it.opts.Codec.Encode(it.value)
	if err != nil {
		return "", fmt.Errorf("cache: encoding a value: %w", err)
	}
	return object.ValueParts{TTL: it.ttl, Stale: it.opts.StaleFor.Milliseconds(), Data: view.String(data)}.Join(), nil
}

// An absence is the value of a key that the source does not have.
type absence struct{}

func (absence) Type() object.Type       { return object.TypeValue }
func (absence) Encoding() string        { return "absent" }
func (absence) Size() int               { return 0 }
func (a absence) Clone() object.Object  { return a }
func (absence) Encode() (string, error) { return "", object.ErrNoCodec }

// A record is an entry that is ready to be stored without running the caller's code.
type record struct {
	entry   *keyspace.Entry
	life    int64   // milliseconds from now to the deadline; zero for none
	encoded *string // for the log, if there are a log and a codec
}

// shorten returns a TTL in milliseconds, less jitter, or zero for Forever.
func (c *Cache[V]) shorten(ttl time.Duration) int64 {
	if ttl == Forever {
		return 0
	}
	ms := max(ttl.Milliseconds(), 1)
	return ms - int64(float64(ms-1)*c.opts.Jitter*rand.Float64())
}

func (c *Cache[V]) newItem(name string, value *V, ttl int64) (*keyspace.Entry, *item[V], error) {
	e, it, own := keyspace.NewValue[item[V]](&c.scope, name)
	it.value, it.opts, it.ttl = *value, &c.opts, ttl
	var held int64
	if c.opts.Size != nil {
		held = int64(c.opts.Size(it.value))
	} else {
		var whole bool
		held, whole = estimate(reflect.ValueOf(&it.value).Elem())
		if !whole && c.scope.Keyspace().Settings().MaxMemory != 0 {
			return nil, nil, ErrUnsized
		}
	}
	switch {
	case held < 0:
		return nil, nil, invalid("Size returned a negative number")
	case held > math.MaxInt32/2-int64(own):
		return nil, nil, inred.ErrTooLarge
	}
	it.size = int32(own) + int32(held)
	return e, it, nil
}

// record also returns the entry's own copy of the value.
func (c *Cache[V]) record(name string, value *V, ttl time.Duration) (r record, kept *V, err error) {
	e, it, err := c.newItem(name, value, c.shorten(ttl))
	if err != nil {
		return r, nil, err
	}
	if r.entry = e; it.ttl != 0 {
		r.life = it.ttl + c.stale
	}
	if c.opts.Codec != nil && c.scope.Keyspace().Logged() {
		data, err := it.Encode()
		if err != nil {
			return record{}, nil, err
		}
		r.encoded = &data
	}
	return r, &it.value, nil
}

func (r *record) put(k *keyspace.Key) error {
	var deadline int64
	if r.life != 0 {
		deadline = k.Now() + r.life
	}
	replaces := k.Entry() != nil
	if err := k.Put(r.entry, deadline); err != nil {
		return err
	}
	k.Changed(inred.EventSet)
	if r.encoded != nil {
		snapshot.LogValue(k, rdb.Value{Extension: rdb.GoValue, Data: *r.encoded})
	} else if replaces {
		k.Log("DEL") // or a replay would bring back the old value
	}
	return nil
}

// openDecoded opens a key and returns its object, having decoded what a file or
// a log left there. If the store has no room for the result, the key keeps the
// bytes, which may be the only copy.
func (c *Cache[V]) openDecoded(name string, mode keyspace.Mode) (*keyspace.Key, object.Object, error) {
	var saved *object.Encoded
	var decoded *keyspace.Entry
	for ; ; mode = keyspace.Inspect {
		k, err := c.scope.Open(name, mode)
		if err != nil || k.Entry() == nil {
			return k, nil, err
		}
		o := k.Entry().Object()
		switch encoded, ok := o.(*object.Encoded); {
		case !ok:
			return k, o, nil
		case encoded != saved:
			_ = k.Close(nil) // nothing awaits the log
			saved, decoded = encoded, c.decode(name, encoded)
		case decoded == nil:
			k.Delete()
			_ = k.Close(nil) // a deletion that the log lost is made again
		default:
			_ = k.Update(decoded) // or else it is decoded again next time
			return k, decoded.Object(), nil
		}
	}
}

// decode returns an entry for a saved value, or nil if that is of no use.
func (c *Cache[V]) decode(name string, saved *object.Encoded) *keyspace.Entry {
	parts, ok := object.SplitValue(saved.Data)
	// A deadline that includes a longer StaleFor would make an old value look fresh.
	if !ok || c.opts.Codec == nil || parts.Stale > c.stale {
		return nil
	}
	value, err := c.opts.Codec.Decode([]byte(parts.Data))
	if err != nil {
		return nil
	}
	e, _, _ := c.newItem(name, &value, parts.TTL)
	return e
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
