package keyspace

import (
	"slices"
	"strings"
	"sync"

	"github.com/inred-go/inred/dict"
)

// Event is Redis's name for a change to a key.
type Event string

// The events that the keyspace raises by itself.
const (
	EventDel         Event = "del"
	EventExpired     Event = "expired"
	EventEvicted     Event = "evicted"
	EventNew         Event = "new"
	EventKeyMiss     Event = "keymiss"
	EventOverwritten Event = "overwritten"
	EventTypeChanged Event = "type_changed"
)

// Cause says why a value left the keyspace.
type Cause uint8

// The causes.
const (
	Deleted Cause = iota + 1
	Replaced
	Expired
	Evicted
	Renamed
)

// Interest is a set of kinds of change.
type Interest uint8

// The kinds of change. None is built unless a listener wants it.
const (
	Removals Interest = 1 << iota
	Events
	Details // the events new, keymiss, overwritten and type_changed
)

// InterestIn returns the kind of change that an event is.
func InterestIn(event Event) Interest {
	switch event {
	case EventNew, EventKeyMiss, EventOverwritten, EventTypeChanged:
		return Details
	}
	return Events
}

// A Change is an event, a removal, or a count of changes that were dropped.
type Change struct {
	Name  string
	Event Event
	Cause Cause
	Lost  int

	entry   *Entry             // that was removed
	flushed *dict.Table[Entry] // stands for the removal of all its entries
}

// Entry returns what a removal removed. Its object must not be read.
func (c *Change) Entry() *Entry { return c.entry }

// A Listener hears of changes in order, one at a time, and under no lock.
type Listener struct {
	Interest Interest
	Changed  func(Change)
	Closed   func() // may be nil
}

// Listen adds a listener.
func (ks *Keyspace) Listen(l *Listener) error {
	return ks.reconfigure(func(c *config) { c.listeners = append(slices.Clip(c.listeners), l) })
}

// Unlisten removes a listener.
func (ks *Keyspace) Unlisten(l *Listener) {
	_ = ks.reconfigure(func(c *config) { // closing has removed it already
		c.listeners = slices.DeleteFunc(slices.Clone(c.listeners), func(other *Listener) bool { return other == l })
	})
}

// Relisten replaces a listener from within a batch of all keys. Either may be nil.
func (s *Scope) Relisten(old, l *Listener) {
	s.op.reconfigure(func(c *config) {
		c.listeners = slices.DeleteFunc(append(slices.Clip(c.listeners), l), func(other *Listener) bool { return other == old || other == nil })
	})
}

// Notify tells listeners of an event, and nobody else.
func (k *Key) Notify(event Event) {
	if k.config.interest&Events != 0 && event != "" {
		k.emit(Change{Name: strings.Clone(k.name), Event: event})
	}
}

func (op *op) emit(c Change) { op.changes, op.emitted = append(op.changes, c), true }

func (k *Key) replaced(old *Entry) {
	if k.config.interest&Removals != 0 {
		k.emit(Change{Cause: Replaced, entry: old.frozen()})
	}
	if k.config.interest&Details != 0 {
		k.Notify(EventOverwritten)
		if old.Kind() != k.entry.Kind() {
			k.Notify(EventTypeChanged)
		}
	}
}

// maxQueued is how many changes may wait for a listener before more are dropped.
const maxQueued = 1 << 16

// A changeQueue has no goroutine: a call that finds changes waiting, and nobody
// delivering them, delivers them itself.
type changeQueue struct {
	mu         sync.Mutex
	waiting    []Change
	spare      []Change
	delivering bool
}

func (q *changeQueue) push(changes []Change) {
	q.mu.Lock()
	defer q.mu.Unlock()
	n := len(q.waiting)
	switch {
	case n < maxQueued:
		q.waiting = append(q.waiting, changes...)
		return
	case q.waiting[n-1].Lost == 0:
		q.waiting = append(q.waiting, Change{})
	}
	lost := &q.waiting[len(q.waiting)-1].Lost
	for _, c := range changes {
		*lost++
		if c.flushed != nil {
			*lost += c.flushed.Len() - 1
		}
	}
}

// deliver tells the listeners of the changes that are waiting, but never from
// inside a hold, whose keys a listener could not use.
func (ks *Keyspace) deliver() {
	if MayHold() {
		go ks.deliverInBackground()
	} else {
		ks.deliverHere()
	}
}

func (ks *Keyspace) deliverHere() {
	q := &ks.changes
	q.mu.Lock()
	if q.delivering || len(q.waiting) == 0 {
		q.mu.Unlock()
		return
	}
	q.delivering = true
	var left []Change
	defer func() {
		// After a panic, or a fair share of other calls' changes, pass the rest on.
		q.waiting = slices.Insert(q.waiting, 0, left...)
		q.delivering = false
		if len(q.waiting) > 0 {
			go ks.deliverInBackground()
		}
		q.mu.Unlock()
	}()
	for share := maxQueued + len(q.waiting); share > 0 && len(q.waiting) > 0; {
		batch := q.waiting
		q.waiting, q.spare, left = q.spare, nil, batch
		ks.tellAll(&left)
		q.spare, share = reuse(batch), share-len(batch)
	}
}

// tellAll consumes changes, with the queue unlocked meanwhile.
func (ks *Keyspace) tellAll(changes *[]Change) {
	ks.changes.mu.Unlock()
	defer ks.changes.mu.Lock()
	for len(*changes) > 0 {
		c := (*changes)[0]
		*changes = (*changes)[1:]
		if c.flushed == nil {
			ks.tell(c)
			continue
		}
		// Queue them one by one, so that a panic loses none of the rest.
		removals := make([]Change, 0, c.flushed.Len()+len(*changes))
		for e := range c.flushed.All() {
			removals = append(removals, Change{Cause: Deleted, entry: e.frozen()})
		}
		*changes = append(removals, *changes...)
	}
}

func (ks *Keyspace) tell(c Change) {
	kind := InterestIn(c.Event)
	if c.Lost > 0 {
		kind = Removals | Events
	} else if c.entry != nil {
		kind, c.Name = Removals, c.entry.Name()
	}
	for _, l := range ks.config.Load().listeners {
		if l.Interest&kind != 0 {
			l.Changed(c)
		}
	}
}
