package cache

import (
	"math"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/snapshot"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types/govalue"
)

// An item is a value as the keyspace holds it. Only tried ever changes.
type item[V any] struct {
	value V
	form  *form[V]
	ttl   int64 // in milliseconds, after jitter; zero for none
	size  int32
	tried atomic.Uint32 // the second in which the source was last asked
}

// A form is what an item needs of its cache. Items without tags share one.
type form[V any] struct {
	codec Codec[V]
	stale int64 // StaleFor in milliseconds
	tags  []string
}

func (*item[V]) Kind() *value.Kind      { return govalue.Kind }
func (*item[V]) Encoding() string       { return "native" }
func (it *item[V]) Size() int           { return int(it.size) }
func (it *item[V]) Clone() value.Object { return it }
func (it *item[V]) Tags() []string      { return it.form.tags }

// An absence is the value of a key that the source does not have.
type absence struct{}

func (absence) Kind() *value.Kind         { return govalue.Kind }
func (absence) Encoding() string          { return "absent" }
func (absence) Size() int                 { return 0 }
func (a absence) Clone() value.Object     { return a }
func (absence) Encode(*rdb.Encoder) error { return value.ErrNoCodec }
func (absence) Text() (string, error)     { return "", inred.ErrNotFound }
func (absence) Tags() []string            { return nil }

// A record is an entry that is made ready, so that storing it runs none of the caller's code.
type record[V any] struct {
	entry   *keyspace.Entry
	item    *item[V]         // within the entry; nil for an absence
	life    int64            // milliseconds from now to the deadline; zero for none
	encoded *govalue.Encoded // for the log, if there are a log and a codec
	payer   *payer           // to settle once the entry is stored or dropped
}

// milliseconds converts a TTL, and returns zero for Forever.
func milliseconds(ttl time.Duration) int64 {
	if ttl == Forever {
		return 0
	}
	return max(ttl.Milliseconds(), 1)
}

func duration(ms int64) time.Duration {
	if ms > Forever.Milliseconds() {
		return Forever
	}
	return time.Duration(ms) * time.Millisecond
}

// shorten is milliseconds less jitter. A new entry's address is random enough for
// that, and costs nothing.
func (c *Keyed[K, V]) shorten(ttl time.Duration, e *keyspace.Entry) int64 {
	const steps = 1 << 24
	ms := milliseconds(ttl)
	if ms > 1 {
		ms -= int64(float64(ms-1) * c.opts.Jitter * float64(int64(spread(cellOf(e).address(), steps))) * (1.0 / steps))
	}
	return ms
}

// allocate gives a record its entry, around a zero value.
func (c *Keyed[K, V]) allocate(r *record[V], name string) {
	var own int
	r.entry, r.item, own = c.space.NewValue[item[V]](name)
	r.item.form, r.item.size = &c.form, int32(min(own, math.MaxInt32))
}

// describe works out the tags and the size of a record's value.
func (c *Keyed[K, V]) describe(r *record[V]) error {
	size := int64(r.item.size)
	if c.opts.Tags != nil {
		size += c.tag(r)
	}
	held, by, err := c.measure(r.entry, r.item)
	switch {
	case held < 0:
		err = invalid("Size returned a negative number")
	case held > math.MaxInt32/2-size:
		err = inred.ErrTooLarge
	}
	if err != nil {
		by.settle()
		return err
	}
	r.item.size, r.payer = int32(size+held), by
	return nil
}

// complete makes a record ready once it has its value. A zero TTL means the
// cache's own, which alone is jittered.
func (c *Keyed[K, V]) complete(r *record[V], ttl time.Duration) (err error) {
	it := r.item
	if ttl == 0 {
		it.ttl = c.shorten(c.opts.TTL, r.entry)
	} else {
		it.ttl = milliseconds(ttl)
	}
	if it.ttl != 0 {
		r.life = it.ttl + c.form.stale
	}
	if c.opts.Codec != nil && c.scope.Keyspace().Logged() {
		if r.encoded, err = it.marshal(); err != nil {
			return err
		}
	}
	return c.describe(r)
}

// prepare makes the record of a value that the caller gives.
func (c *Keyed[K, V]) prepare(r *record[V], name string, value *V, ttl time.Duration) error {
	c.allocate(r, name)
	r.item.value = *value
	c.mayExist(r.entry.Name())
	return c.complete(r, ttl)
}

// write stores a record. With any event but EventSet its value is the old one
// again, which so does not count as replaced.
func (c *Keyed[K, V]) write(k *keyspace.Key, r *record[V], event inred.EventKind) error {
	var deadline int64
	if r.life != 0 {
		deadline = number.Deadline(k.Now() + r.life)
	}
	replaces := k.Entry() != nil
	if event != inred.EventSet && !replaces {
		return ErrNotFound // it has just expired
	}
	if err := c.space.Put(k, r.entry, deadline, event == inred.EventSet); err != nil {
		return err
	}
	k.Changed(keyspace.Event(event))
	if r.encoded != nil {
		snapshot.LogValue(k, rdb.Value{Object: r.encoded})
	} else if replaces {
		k.Log("DEL") // or a replay would bring back the old value
	}
	return nil
}

// freshItem returns an open key's item unless that has expired, and whether the
// key is known to be missing.
func (c *Keyed[K, V]) freshItem(k *keyspace.Key, o value.Object) (it *item[V], missing bool, err error) {
	if k.Entry() == nil {
		return nil, false, nil
	}
	switch o := o.(type) {
	case *item[V]:
		if c.form.stale != 0 && k.Left() < c.form.stale {
			return nil, false, nil
		}
		return o, false, nil
	case absence:
		return nil, true, nil
	}
	return nil, false, inred.ErrWrongType
}

// inspect returns a key's item, fresh or stale, and the milliseconds to its deadline.
func (c *Keyed[K, V]) inspect(quit <-chan struct{}, name string) (it *item[V], left int64, err error) {
	k, o, err := c.openDecoded(quit, name, keyspace.Inspect)
	if err != nil {
		return nil, 0, err
	}
	it, _ = o.(*item[V])
	left = k.Left()
	_ = k.Close(nil) // nothing awaits the log
	return it, left, nil
}
