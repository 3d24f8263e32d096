package keyspace

import (
	"slices"
	"strings"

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

// A Change is an event or a removal.
type Change struct {
	Name  string
	Event Event
	Cause Cause

	private bool               // only the entry's Namespace hears of it
	entry   *Entry             // that was removed
	flushed *dict.Table[Entry] // stands for the removal of all its entries
}

// Entry returns what a removal removed. Of its value, only a string may be read.
func (c *Change) Entry() *Entry { return c.entry }

// A Listener hears of changes in order. One that is interested in Removals hears
// of nothing else, one call at a time and under no lock, and may be slow. Any
// other is called at the commit, under the lock of the key, and must neither wait
// nor use the keyspace.
type Listener struct {
	Interest Interest
	Changed  func(Change)
	Closed   func() // may be nil

	place int // in Keyspace.listeners, counting from one
}

// Listen adds a listener.
func (ks *Keyspace) Listen(l *Listener) error {
	return ks.reconfigure(func(c *config) { ks.listeners.add(c, l) })
}

// Unlisten removes a listener.
func (ks *Keyspace) Unlisten(l *Listener) {
	_ = ks.reconfigure(func(c *config) { ks.listeners.remove(c, l) }) // closing has removed it already
}

// Relisten replaces a listener from within a batch of all keys. Either may be nil.
func (s *Scope) Relisten(old, l *Listener) {
	s.op.reconfigure(func(c *config) {
		if old != nil {
			s.ks.listeners.remove(c, old)
		}
		if l != nil {
			s.ks.listeners.add(c, l)
		}
	})
}

// A listenerSet changes under all the locks, so any one is enough to read it.
type listenerSet struct {
	all             []*Listener
	events, details int // how many are interested
}

func (set *listenerSet) add(c *config, l *Listener) {
	set.all = append(set.all, l)
	l.place = len(set.all)
	if l.Interest&Removals != 0 {
		c.removalListeners = append(slices.Clip(c.removalListeners), l)
	}
	set.count(c, l, 1)
}

func (set *listenerSet) remove(c *config, l *Listener) {
	if l.place == 0 {
		return
	}
	last := len(set.all) - 1
	moved := set.all[last]
	set.all[l.place-1], moved.place = moved, l.place
	set.all, l.place = slices.Delete(set.all, last, last+1), 0
	c.removalListeners = slices.DeleteFunc(slices.Clone(c.removalListeners), func(other *Listener) bool { return other == l })
	set.count(c, l, -1)
}

func (set *listenerSet) count(c *config, l *Listener, sign int) {
	if l.Interest&Events != 0 {
		set.events += sign
	}
	if l.Interest&Details != 0 {
		set.details += sign
	}
	c.interest = Removals*Interest(min(len(c.removalListeners), 1)) | Events*Interest(min(set.events, 1)) | Details*Interest(min(set.details, 1))
}

// tellEvents tells of the events among a call's changes, and returns the removals.
func (set *listenerSet) tellEvents(changes []Change) (removals []Change) {
	removals = changes[:0]
	for _, c := range changes {
		if c.Event == "" {
			removals = append(removals, c)
			continue
		}
		kind := InterestIn(c.Event)
		for _, l := range set.all {
			if l.Interest&kind != 0 {
				l.Changed(c)
			}
		}
	}
	return removals
}

// Notify tells listeners of an event, and nobody else.
func (k *Key) Notify(event Event) {
	if k.config.interest&Events != 0 && event != "" {
		k.emit(Change{Name: strings.Clone(k.name), Event: event})
	}
}

func (op *op) emit(c Change) { op.changes, op.needsCommit = append(op.changes, c), true }

func (k *Key) replaced(old *Entry) {
	if k.config.interest&Removals != 0 || old.heard() {
		k.emit(Change{Cause: Replaced, entry: old})
	}
	if k.config.interest&Details != 0 {
		k.Notify(EventOverwritten)
		if old.Kind() != k.entry.Kind() {
			k.Notify(EventTypeChanged)
		}
	}
}
