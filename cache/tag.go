package cache

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/inred-go/inred/internal/base/alloc"
)

// DeleteTag is Delete for every value to which Options.Tags gave a tag, in time
// that follows their number. That includes values which are still being loaded.
func (c *Keyed[K, V]) DeleteTag(tag string) error {
	if c.opts.Tags == nil {
		return invalid("DeleteTag needs Options.Tags")
	}
	c.deletions.add(tag)
	for name := range c.space.Unsorted() { // what a file left has no tags until it is decoded
		if it, _, _ := c.inspect(nil, name); it != nil && slices.Contains(it.Tags(), tag) {
			if _, err := c.store.Del(name); err != nil {
				return err
			}
		}
	}
	return c.space.DeleteTag(tag)
}

// tag gives a record's item its tags, and returns about the heap that they take.
func (c *Keyed[K, V]) tag(r *record[V]) (bytes int64) {
	const indexed = 64 // a tag's share of the index
	key := c.keyOf(r.entry.Name())
	tags := c.opts.Tags(key, r.item.value)
	if len(tags) == 0 {
		return 0
	}
	own := c.form
	own.tags, r.item.form = slices.Clone(tags), &own
	for _, tag := range tags {
		bytes += int64(indexed + alloc.Bytes(len(tag)))
	}
	return bytes + int64(alloc.Of[form[V]]()+alloc.Slice(own.tags))
}

// tagDeletions is a chain of the calls of DeleteTag. A load's tags are not known
// until it ends, so it notes where the chain ended when it began. The collector
// takes the links that no load can reach.
type tagDeletions struct {
	mu   sync.Mutex
	last atomic.Pointer[tagDeletion]
}

type tagDeletion struct {
	tag  string
	next atomic.Pointer[tagDeletion]
}

func (all *tagDeletions) add(tag string) {
	d := &tagDeletion{tag: tag}
	all.mu.Lock()
	defer all.mu.Unlock()
	all.last.Load().next.Store(d)
	all.last.Store(d)
}

// followedBy reports whether one of some tags was deleted after d.
func (d *tagDeletion) followedBy(tags []string) bool {
	for d = d.next.Load(); d != nil; d = d.next.Load() {
		if slices.Contains(tags, d.tag) {
			return true
		}
	}
	return false
}
