package inred

import (
	"slices"
	"sync"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/format/glob"
)

// An Event is a change to a key: one of Redis's keyspace notifications.
type Event struct {
	Key  string
	Kind EventKind
}

// EventArgs select events.
type EventArgs struct {
	// Match is a glob pattern for keys. Empty matches all.
	Match string
	// Kinds lists the kinds wanted. Empty means all but EventNew, EventKeyMiss,
	// EventOverwritten and EventTypeChanged.
	Kinds []EventKind
	// Backlog is how many events may wait to be read; 4,096 if zero.
	Backlog int
}

// Events receives changes to keys from now on, in the order in which they
// happened, expiry and eviction included. Without a subscriber they cost nothing.
// Closing the subscription uses the store, so it must not happen inside Atomic.
func (s *Store) Events(args EventArgs) (*Subscription[Event], error) {
	sub := new(Subscription[Event])
	if err := sub.init(args.Backlog); err != nil {
		return nil, err
	}
	ks, kinds := s.scope.Keyspace(), slices.Clone(args.Kinds)
	listener := &keyspace.Listener{Interest: keyspace.Events}
	for _, kind := range kinds {
		listener.Interest |= keyspace.InterestIn(kind)
	}
	var mu sync.Mutex // orders offers and the end
	ended := false
	end := func(why error) {
		ks.Unlisten(listener)
		mu.Lock()
		defer mu.Unlock()
		if !ended {
			ended = true
			sub.end(why)
		}
	}
	offer := func(e Event) bool {
		mu.Lock()
		defer mu.Unlock()
		return ended || sub.offer(e)
	}
	sub.cancel = func() { end(nil) }
	listener.Closed = func() { end(ErrClosed) }
	listener.Changed = func(c keyspace.Change) {
		wanted := (len(kinds) == 0 || slices.Contains(kinds, c.Event)) && (args.Match == "" || glob.Match(args.Match, c.Name))
		if c.Lost > 0 || (wanted && !offer(Event{c.Name, c.Event})) {
			end(ErrSlowSubscriber)
		}
	}
	if err := ks.Listen(listener); err != nil {
		return nil, err
	}
	return sub, nil
}
