package keyspace

import (
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/inred-go/inred/internal/base/goroutine"
)

// A removalQueue has no goroutine: a call that finds removals waiting, and nobody
// delivering them, delivers them itself. It drops none. When the listeners fall
// behind, it slows the writers instead.
type removalQueue struct {
	mu        sync.Mutex
	waiting   []Change
	spare     []Change
	deliverer uintptr       // the goroutine that is at it, or zero
	taken     chan struct{} // closed when it takes what waits; nil unless a writer is pausing
}

// backlog is how many removals may wait before writers pause.
const backlog = 1 << 12

// push runs under the lock of the keys, which is what keeps their removals in order.
func (q *removalQueue) push(removals ...Change) {
	q.mu.Lock()
	q.waiting = append(q.waiting, removals...)
	q.mu.Unlock()
}

// deliver tells the listeners of the removals that are waiting, but never from
// inside a hold, whose keys a listener could not use.
func (ks *Keyspace) deliver() {
	if MayHold() {
		go ks.deliverInBackground()
	} else {
		ks.deliverHere(true)
	}
}

// deliverAside delivers for a call that listeners might wait for.
func (ks *Keyspace) deliverAside() {
	if ks.config.Load().interest&Removals != 0 || ks.claims.heard.Load() != 0 {
		go ks.deliverInBackground()
	}
}

// deliverInBackground delivers where no caller could catch a panic.
func (ks *Keyspace) deliverInBackground() {
	defer func() {
		if v := recover(); v != nil {
			slog.Error("inred: a listener panicked", "panic", v)
		}
	}()
	ks.deliverHere(false)
}

func (ks *Keyspace) deliverHere(mayPause bool) {
	q, self := &ks.removals, goroutine.ID()
	q.mu.Lock()
	if q.deliverer != 0 || len(q.waiting) == 0 {
		if mayPause && len(q.waiting) > backlog && q.deliverer != self {
			q.pause()
		} else {
			q.mu.Unlock()
		}
		return
	}
	q.deliverer = self
	var left []Change
	defer func() {
		// After a panic, or a fair share of other calls' removals, pass the rest on.
		q.waiting, q.deliverer = slices.Insert(q.waiting, 0, left...), 0
		if len(q.waiting) > 0 {
			go ks.deliverInBackground()
		}
		q.mu.Unlock()
	}()
	for share := backlog + len(q.waiting); share > 0 && len(q.waiting) > 0; {
		batch := q.waiting
		q.waiting, q.spare, left = q.spare, nil, batch
		if q.taken != nil {
			close(q.taken)
			q.taken = nil
		}
		ks.tellAll(&left)
		q.spare, share = reuse(batch), share-len(batch)
	}
}

// pause unlocks the queue and gives the listeners time to catch up: the more, the
// further behind they are. It never waits for long, because a listener may be
// waiting for this goroutine.
func (q *removalQueue) pause() {
	const shortest, longest = time.Millisecond, 20 * time.Millisecond
	if q.taken == nil {
		q.taken = make(chan struct{})
	}
	taken, limit := q.taken, min(shortest*time.Duration(1+(len(q.waiting)-backlog)/1024), longest)
	q.mu.Unlock()
	select {
	case <-taken:
	case <-time.After(limit):
	}
}

// tellAll consumes removals, with the queue unlocked meanwhile.
func (ks *Keyspace) tellAll(removals *[]Change) {
	ks.removals.mu.Unlock()
	defer ks.removals.mu.Lock()
	for len(*removals) > 0 {
		c := (*removals)[0]
		*removals = (*removals)[1:]
		if c.flushed == nil {
			c.Name = c.entry.Name()
			c.entry.tell(c.Cause)
			for _, l := range ks.config.Load().removalListeners {
				if !c.private {
					l.Changed(c)
				}
			}
			continue
		}
		// Queue them one by one, so that a panic loses none of the rest.
		each := make([]Change, 0, c.flushed.Len()+len(*removals))
		for e := range c.flushed.Elements() {
			each = append(each, Change{Cause: Deleted, entry: e})
		}
		*removals = append(each, *removals...)
	}
}
