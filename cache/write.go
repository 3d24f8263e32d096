package cache

import (
	"fmt"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

// Set stores a value with the cache's TTL. No load that began earlier replaces it.
func (c *Keyed[K, V]) Set(key K, value V) error { return c.set(&key, &value, 0) }

// SetEx is Set with a TTL, which must be positive, and is not jittered.
func (c *Keyed[K, V]) SetEx(key K, value V, ttl time.Duration) error {
	if ttl <= 0 {
		return inred.ErrInvalidTTL
	}
	return c.set(&key, &value, ttl)
}

func (c *Keyed[K, V]) set(key *K, value *V, ttl time.Duration) error {
	var r record[V]
	name := c.name(new(nameBuffer), key)
	hash := c.space.Expect(name) // the entry is made while its bucket comes from memory
	c.catchUp()
	if err := c.prepare(&r, name, value, ttl); err != nil {
		return err
	}
	defer r.payer.settle()
	return c.put(&r, hash)
}

func (c *Keyed[K, V]) put(r *record[V], hash uint64) (err error) {
	if !c.space.TryPut(hash, r.entry, r.life) {
		_, err = c.scope.Update(r.entry.Name(), func(k *keyspace.Key) (none struct{}, _ error) { return none, c.write(k, r, inred.EventSet) })
	}
	c.space.Trim(r.entry)
	return err
}

// SetMany is Set for each pair, in no order. It stores none if one cannot be
// measured or encoded. If the store refuses one, the earlier ones stay.
func (c *Keyed[K, V]) SetMany(values map[K]V) error {
	records := make([]record[V], 0, len(values))
	defer func() {
		for i := range records {
			records[i].payer.settle()
		}
	}()
	c.catchUp()
	for key, value := range values {
		var r record[V]
		if err := c.prepare(&r, c.name(new(nameBuffer), &key), &value, 0); err != nil {
			return err
		}
		records = append(records, r)
	}
	for i := range records {
		if err := c.put(&records[i], c.space.Expect(records[i].entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// An Action tells Compute what to do with a key.
type Action uint8

// The actions.
const (
	Keep   Action = iota // leave the key as it is, TTL included
	Store                // store the new value, as Set does
	Remove               // forget the key, as Delete does
)

// Compute changes a key atomically, and returns the value that it then has, or
// the zero value. It calls fn once, with what Peek would return.
//
// Meanwhile hits still get the old value, and other calls on that key wait. So fn
// may use the cache, but gets inred.ErrDeadlock where it would wait for itself.
// If fn panics, nothing changes.
func (c *Keyed[K, V]) Compute(key K, fn func(old V, found bool) (V, Action)) (value V, err error) {
	name := c.name(new(nameBuffer), &key)
	old, hold, err := c.hold(name)
	if err != nil {
		return value, err
	}
	defer hold.Release()
	if old != nil {
		value = old.value
	}
	switch next, action := fn(value, old != nil); action {
	case Keep:
		return value, nil
	case Store:
		var r record[V]
		if err = c.prepare(&r, name, &next, 0); err == nil {
			err = c.commit(&hold, &r, inred.EventSet)
		}
		return next, err
	case Remove:
		return *new(V), c.remove(&hold, name)
	default:
		return value, invalid(fmt.Sprintf("unknown Action %d", action))
	}
}

// hold keeps other writers off a key, and returns its item unless that has expired.
func (c *Keyed[K, V]) hold(name string) (it *item[V], hold keyspace.KeyHold, err error) {
	c.catchUp()
	c.scope.AwaitTurn(name)
	if e, hold := c.space.TryHold(name, c.form.stale); e != nil {
		if it, ok := e.Object().(*item[V]); ok {
			return it, hold, nil
		}
		hold.Release()
	}
	k, o, err := c.openDecoded(nil, name, keyspace.Write)
	if err != nil {
		return nil, hold, err
	}
	if it, _, err = c.freshItem(k, o); err != nil {
		return nil, hold, k.Close(err)
	}
	return it, c.space.Hold(k), nil
}

// commit ends a hold by storing a record.
func (c *Keyed[K, V]) commit(hold *keyspace.KeyHold, r *record[V], event inred.EventKind) (err error) {
	defer r.payer.settle()
	if event != inred.EventSet || !hold.TryPut(r.entry, r.life) {
		err = hold.Commit(func(k *keyspace.Key) error { return c.write(k, r, event) })
	}
	c.space.Trim(r.entry)
	return err
}

// remove ends a hold by deleting its key.
func (c *Keyed[K, V]) remove(hold *keyspace.KeyHold, name string) error {
	c.mayExist(name)
	return hold.Commit(func(k *keyspace.Key) error {
		if c.space.Sealed() {
			return inred.ErrClosed
		}
		k.Delete()
		return nil
	})
}

// SetIfAbsent is Set for a key that has no value, or an expired one. It returns
// the value that the key then has, and whether that is the one given.
func (c *Keyed[K, V]) SetIfAbsent(key K, value V) (actual V, stored bool, err error) {
	actual, err = c.Compute(key, func(_ V, found bool) (V, Action) {
		if found {
			return value, Keep
		}
		stored = true
		return value, Store
	})
	return actual, stored && err == nil, err
}

// GetAndDelete is Delete that returns the key's value, or ErrNotFound. Of many
// callers, one gets it.
func (c *Keyed[K, V]) GetAndDelete(key K) (value V, err error) {
	missing := ErrNotFound
	_, err = c.Compute(key, func(old V, found bool) (V, Action) {
		if found {
			value, missing = old, nil
		}
		return old, Remove
	})
	if err != nil {
		return value, err
	}
	return value, missing
}

// TTL returns how long a key's value has to live, which may be Forever, or ErrNotFound.
func (c *Keyed[K, V]) TTL(key K) (time.Duration, error) {
	switch it, left, err := c.inspect(nil, c.name(new(nameBuffer), &key)); {
	case err != nil:
		return 0, err
	case it == nil || left < c.form.stale:
		return 0, ErrNotFound
	default:
		return duration(left - c.form.stale), nil
	}
}

// Expire gives a key's value a new TTL from now, as SetEx would, or returns
// ErrNotFound. The TTL must be positive, and may be Forever.
func (c *Keyed[K, V]) Expire(key K, ttl time.Duration) error {
	if ttl <= 0 {
		return inred.ErrInvalidTTL
	}
	name := c.name(new(nameBuffer), &key)
	old, hold, err := c.hold(name)
	if err != nil {
		return err
	}
	defer hold.Release()
	if old == nil {
		return ErrNotFound
	}
	var r record[V]
	if err := c.prepare(&r, name, &old.value, ttl); err != nil { // an item cannot change
		return err
	}
	if ttl == Forever {
		return c.commit(&hold, &r, inred.EventPersist)
	}
	return c.commit(&hold, &r, inred.EventExpire)
}

// Delete forgets keys, and keeps loads of them that began earlier from being
// stored or joined. Call it after any change to the source, an insert included.
func (c *Keyed[K, V]) Delete(keys ...K) error {
	if c.space.Sealed() {
		return inred.ErrClosed
	}
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = c.Key(key)
		c.mayExist(names[i])
	}
	_, err := c.store.Del(names...)
	return err
}

// DeletePrefix is Delete for every key whose text form starts with prefix. It walks
// the whole store, a few keys at a time; DeleteTag does not.
func (c *Keyed[K, V]) DeletePrefix(prefix string) error {
	if c.space.Sealed() {
		return inred.ErrClosed
	}
	_, err := c.store.DelPrefix(c.keys.prefix + prefix)
	return err
}

// Clear is Delete for every key of the cache, in time that follows their number.
func (c *Keyed[K, V]) Clear() error { return c.space.Clear() }

func (c *Keyed[K, V]) mayExist(name string) {
	if f := c.opts.Filter; f != nil {
		f.AddStringAtomic(name[len(c.keys.prefix):])
	}
}
