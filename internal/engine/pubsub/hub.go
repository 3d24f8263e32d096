// Package pubsub routes published messages to subscribers.
package pubsub

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/inred-go/inred/internal/format/glob"
)

// ErrSlow ends a subscriber that has no room for a message.
var ErrSlow = errors.New("inred: subscription ended because it fell too far behind")

// Kind is a way to subscribe. Shard channels are a namespace of their own.
type Kind uint8

// The kinds.
const (
	Channel Kind = iota
	Pattern
	Shard
	kinds
)

// A Subscriber receives messages. Its functions run under the hub's lock, so
// they must neither block nor call the hub.
type Subscriber struct {
	// Deliver takes a message that matched the subscription of that kind and
	// name. It returns false if it has no room, which ends the subscriber.
	Deliver func(kind Kind, name, channel, payload string) bool
	// Ended is called once, with nil after Remove.
	Ended func(error)

	names [kinds]map[string]int // its place among each name's subscribers
	slow  bool                  // it has missed a message, and must get no later one
	ended bool
}

// A Hub is a set of channels. The zero value is ready to use.
type Hub struct {
	mu     sync.Mutex
	topics [kinds]map[string][]*Subscriber
	all    map[*Subscriber]struct{}
	closed error
}

// Subscribe adds subscriptions. If confirm is not nil it runs for each under the
// hub's lock, so before any message, with the subscriber's count for that kind.
func (h *Hub) Subscribe(s *Subscriber, kind Kind, names []string, confirm func(name string, count int)) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed != nil || s.ended {
		return h.closed
	}
	put(&h.all, s, struct{}{})
	for _, name := range names {
		if _, has := s.names[kind][name]; !has {
			name = strings.Clone(name)
			put(&s.names[kind], name, len(h.topics[kind][name]))
			put(&h.topics[kind], name, append(h.topics[kind][name], s))
		}
		if confirm != nil {
			confirm(name, s.count(kind))
		}
	}
	return nil
}

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// count counts channels and patterns together, as Redis does.
func (s *Subscriber) count(kind Kind) int {
	if kind == Shard {
		return len(s.names[Shard])
	}
	return len(s.names[Channel]) + len(s.names[Pattern])
}

// Subscriptions returns how many subscriptions of one kind s has.
func (h *Hub) Subscriptions(s *Subscriber, kind Kind) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(s.names[kind])
}

// Unsubscribe undoes Subscribe. No names means all of that kind.
func (h *Hub) Unsubscribe(s *Subscriber, kind Kind, names []string, confirm func(name string, count int)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(s.names[kind]))
	}
	for _, name := range names {
		h.drop(s, kind, name)
		if confirm != nil {
			confirm(name, s.count(kind))
		}
	}
}

// drop ends one subscription. The name's last subscriber takes its place.
func (h *Hub) drop(s *Subscriber, kind Kind, name string) {
	place, has := s.names[kind][name]
	if !has {
		return
	}
	delete(s.names[kind], name)
	subscribers := h.topics[kind][name]
	last := len(subscribers) - 1
	if last == 0 {
		delete(h.topics[kind], name)
		return
	}
	name = strings.Clone(name) // assigning to a map replaces its key too
	if moved := subscribers[last]; moved != s {
		subscribers[place], moved.names[kind][name] = moved, place
	}
	h.topics[kind][name] = slices.Delete(subscribers, last, last+1)
}

func (h *Hub) end(s *Subscriber, why error) {
	if s.ended {
		return
	}
	for kind, names := range s.names {
		for name := range names {
			h.drop(s, Kind(kind), name)
		}
	}
	delete(h.all, s)
	s.ended = true
	s.Ended(why)
}

// Remove ends a subscriber.
func (h *Hub) Remove(s *Subscriber) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.end(s, nil)
}

// Close ends every subscriber with an error, which later calls return.
func (h *Hub) Close(why error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.closed = why
	for s := range h.all {
		h.end(s, why)
	}
}

// Publish sends a message on a Channel or a Shard channel, and returns how many
// subscriptions took it.
func (h *Hub) Publish(kind Kind, channel, payload string) (received int, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	var slow []*Subscriber
	send := func(kind Kind, name string, subscribers []*Subscriber) {
		for _, s := range subscribers {
			switch {
			case s.slow:
			case s.Deliver(kind, name, channel, payload):
				received++
			default:
				s.slow, slow = true, append(slow, s)
			}
		}
	}
	h.route(kind, channel, send)
	for _, s := range slow {
		h.end(s, ErrSlow)
	}
	return received, h.closed
}

// route calls send with each name that a message on a channel goes to.
func (h *Hub) route(kind Kind, channel string, send func(kind Kind, name string, subscribers []*Subscriber)) {
	send(kind, channel, h.topics[kind][channel])
	if kind == Channel && len(h.topics[Pattern]) > 0 {
		for pattern, subscribers := range h.topics[Pattern] {
			if glob.Match(pattern, channel) {
				send(Pattern, pattern, subscribers)
			}
		}
	}
}

// Audience returns how many subscriptions Publish would send a message to.
func (h *Hub) Audience(kind Kind, channel string) (n int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.route(kind, channel, func(_ Kind, _ string, subscribers []*Subscriber) { n += len(subscribers) })
	return n
}

// Names returns, in order, the names of one kind that have a subscriber and
// match a glob pattern.
func (h *Hub) Names(kind Kind, pattern string) []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	names := slices.Collect(maps.Keys(h.topics[kind]))
	names = slices.DeleteFunc(names, func(name string) bool { return pattern != "*" && !glob.Match(pattern, name) })
	slices.Sort(names)
	return names
}

// Count returns how many names of one kind have a subscriber.
func (h *Hub) Count(kind Kind) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.topics[kind])
}

// Subscribers returns how many subscribe to a name.
func (h *Hub) Subscribers(kind Kind, name string) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.topics[kind][name])
}
