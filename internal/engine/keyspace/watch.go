package keyspace

import (
	"container/list"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/inred-go/inred/internal/base/view"
)

// A waitlist is everyone who waits on one name, which need not be a key.
type waitlist struct {
	hash     uint64
	name     []byte
	loads    []*Watch
	watches  watchSet
	waiters  list.List // of *waiter, in order of arrival
	kinds    uint64    // a bit for each kind that a waiter wants, or wanted
	removals int       // waiters that a deletion wakes
	ready    bool      // the waiters have yet to try the last change
}

// A watchSet needs no map for a single watch.
type watchSet struct {
	one  *Watch
	more map[*Watch]struct{} // nil if empty
}

func (s *watchSet) add(w *Watch) {
	switch {
	case s.empty():
		s.one = w
	case s.one == w:
	case s.more == nil:
		s.more = map[*Watch]struct{}{w: {}}
	default:
		s.more[w] = struct{}{}
	}
}

func (s *watchSet) remove(w *Watch) {
	if s.one == w {
		s.one = nil
	}
	delete(s.more, w)
	if len(s.more) == 0 {
		s.more = nil
	}
}

func (s *watchSet) empty() bool { return s.one == nil && s.more == nil }

// A Watch is void once one of its keys has changed.
type Watch struct {
	// Load is set if the watch is for a value that is on its way from elsewhere.
	// Deleting the key voids it even if the key is missing; expiry and eviction do not.
	Load any
	// Voided, if set, runs under the lock of a key that voids the watch.
	Voided func()

	void atomic.Bool
}

// Void reports whether a key has changed.
func (w *Watch) Void() bool { return w.void.Load() }

func (w *Watch) makeVoid() {
	w.void.Store(true)
	if w.Voided != nil {
		w.Voided()
	}
}

// waitlist returns who waits on the key, or nil.
func (k *Key) waitlist() *waitlist { return k.shard.waitlist(k.hash, k.name) }

func (sh *shard) waitlist(hash uint64, name string) *waitlist {
	if sh.waitlists.Len() == 0 {
		return nil
	}
	return sh.waitlists.Find(hash, func(list *waitlist) bool { return string(list.name) == name })
}

func (k *Key) addWaitlist() *waitlist {
	list := k.waitlist()
	if list == nil {
		list, k.spare = k.spare, nil
		if list == nil {
			list = new(waitlist)
		}
		list.hash, list.name = k.hash, append(list.name[:0], k.name...)
		k.shard.waitlists.Insert(k.hash, list)
	}
	return list
}

// tidy removes a waitlist that is empty, and reports whether it did.
func (sh *shard) tidy(list *waitlist) bool {
	return len(list.loads) == 0 && list.watches.empty() && list.waiters.Len() == 0 && sh.waitlists.Delete(list.hash, list)
}

// Watch adds the key to a watch, until Unwatch.
func (k *Key) Watch(w *Watch) {
	if list := k.addWaitlist(); w.Load != nil {
		list.loads = append(list.loads, w)
	} else {
		list.watches.add(w)
	}
}

// Unwatch takes the key out of a watch.
func (k *Key) Unwatch(w *Watch) { k.unwatch(k.hash, k.name, w) }

func (op *op) unwatch(hash uint64, name string, w *Watch) {
	sh := op.ks.shardOf(hash)
	if list := sh.waitlist(hash, name); list != nil {
		list.loads = slices.DeleteFunc(list.loads, func(other *Watch) bool { return other == w })
		list.watches.remove(w)
		if sh.tidy(list) && max(cap(list.name), cap(list.loads)) <= keptBuffer {
			op.spare = list
		}
	}
}

// Loading returns the Load of the key's watch, unless that is void, or nil.
func (k *Key) Loading() any {
	if list := k.waitlist(); list != nil && len(list.loads) > 0 {
		return list.loads[0].Load
	}
	return nil
}

// VoidLoads voids the watches of the key's loads.
func (k *Key) VoidLoads() {
	if list := k.waitlist(); list != nil {
		list.voidLoads()
	}
}

func (list *waitlist) voidWatches() {
	if list.watches.one != nil {
		list.watches.one.makeVoid()
	}
	for w := range list.watches.more {
		w.makeVoid()
	}
	list.watches = watchSet{}
}

func (list *waitlist) voidLoads() {
	for _, w := range list.loads {
		w.makeVoid()
	}
	list.loads = slices.Delete(list.loads, 0, len(list.loads))
}

// signalChange has the key's blocked readers try again, and voids its watches if
// told to. In a call that may yet be undone, that waits for the commit.
func (k *Key) signalChange(voids bool) {
	if k.undo.on {
		img := k.image()
		img.ready, img.changed = true, img.changed || voids
	} else if k.shard.waitlists.Len() != 0 {
		k.signal(k.hash, k.name, voids)
	}
}

func (op *op) signal(hash uint64, name string, voids bool) {
	if list := op.ks.shardOf(hash).waitlist(hash, name); list != nil {
		if voids {
			list.voidWatches()
			list.voidLoads()
		}
		op.markReady(list)
	}
}

// signalLapse is signalChange for expiry and eviction, which void no load. A key
// that is dead stays so if the call is undone, so this does not wait for the
// commit, unless the call's own change has killed the key.
func (k *Key) signalLapse() {
	if list := k.waitlist(); list != nil && (!k.undo.on || !k.image().changed) {
		list.voidWatches()
		k.markReady(list)
	}
}

// voidLoadsUnder voids the shard's loads of names with a prefix.
func (sh *shard) voidLoadsUnder(prefix string) {
	for list := range sh.waitlists.Elements() {
		if strings.HasPrefix(view.String(list.name), prefix) {
			list.voidLoads()
		}
	}
}

// Watch adds keys to a watch.
func (s *Scope) Watch(w *Watch, names []string) error {
	batch, err := s.Begin(Inspect, names)
	if err != nil {
		return err
	}
	for _, name := range names {
		batch.op.inspect(name).Watch(w)
	}
	return batch.End(nil)
}

// Unwatch takes keys out of a watch, and reports whether it is void. It waits for no hold.
func (s *Scope) Unwatch(w *Watch, names []string) (changed bool) {
	op, err := s.lockBesideHolds(names)
	if err != nil {
		return w.Void()
	}
	for _, name := range names {
		hash := s.ks.hash(name)
		if s.ks.shardOf(hash).holder(hash, name, op.hold) == nil {
			op.open(hash, name, Inspect) // looking is what makes a dead key count
		}
		op.unwatch(hash, name, w)
	}
	_ = op.end(nil) // nothing awaits the log
	return w.Void()
}

// lockBesideHolds locks the shards of keys for work on their waitlists alone.
func (s *Scope) lockBesideHolds(lists ...[]string) (*op, error) {
	shards, err := s.shardsOf(Inspect, lists...)
	if err != nil {
		return nil, err
	}
	return s.lock(shards, Inspect, nil)
}
