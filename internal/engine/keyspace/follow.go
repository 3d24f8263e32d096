package keyspace

import (
	"context"
	"strings"

	"github.com/inred-go/inred/internal/engine/evict"
	"github.com/inred-go/inred/internal/engine/value"
)

// A keyspace that follows is a copy of a primary, and changes only as that says. The
// primary may yet prolong what is dead by our clock, so nothing expires here: a dead
// key is hidden, and dead parts are set aside until the primary next uses their key.

// Follow refuses every later write with ErrReadOnly, except through Lead and Replace.
func (ks *Keyspace) Follow() error {
	return ks.reconfigure(func(c *config) { c.following = true })
}

// Lead locks keys, or all for nil, as one batch in which writes are allowed,
// nothing is dead and nothing is refused for memory. The caller must End it.
func (ks *Keyspace) Lead(names []string) (batch Scope, err error) {
	s := ks.Scope()
	if names == nil {
		batch, err = s.BeginAll(lead)
	} else {
		batch, err = s.Begin(lead, names)
	}
	if err == nil {
		batch.op.config = batch.op.config.leader
	}
	return batch, err
}

// leading returns the twin of a following configuration for the primary's writes.
func (c *config) leading() *config {
	twin := *c
	twin.replaying, twin.readFailure, twin.leader = true, nil, nil
	return &twin
}

// neverEvict returns the settings that a keyspace which follows goes by.
func (s Settings) neverEvict() Settings {
	s.Policy, s.EvictCopies = evict.NoEviction, false
	return s
}

// Over reports whether the bound has been passed.
func (ks *Keyspace) Over() bool { return ks.over(ks.config.Load()) }

// Replace drops every key and takes those of a stage, at one instant.
func (ks *Keyspace) Replace(ctx context.Context, stage *Stage) error {
	op, err := ks.lockToAdopt(ctx, stage, lead)
	if err != nil {
		return err
	}
	op.flushShards()
	op.adopt(stage, nil)
	return op.end(nil)
}

// FailReads makes reads return an error, or work again if that is nil.
func (ks *Keyspace) FailReads(failure error) {
	op, err := ks.begin(allShards, Inspect)
	if err != nil {
		return // they get ErrClosed
	}
	// An open batch sends readers to the lock, where they learn of the failure.
	if failing := failure != nil; failing != (op.config.readFailure != nil) {
		for i := range ks.shards {
			sh := &ks.shards[i]
			op.beginWrite(sh, 1<<i)
			if failing {
				sh.beginBatch()
			} else {
				sh.endBatch()
			}
		}
	}
	op.reconfigure(func(c *config) { c.readFailure = failure })
	_ = op.end(nil) // nothing was logged
}

// An aside is a value as it was before its dead parts were taken out.
type aside struct {
	version *version
	whole   value.Object // if the value is too small for a version
}

// hide is expire for a keyspace that follows.
func (k *Key) hide() {
	if k.passed(orNever(k.entry.Deadline())) {
		k.entry = nil
		return
	}
	o, sh := k.Edit().(value.Expiring), k.shard
	if _, ok := sh.asides[k.name]; !ok {
		a := aside{version: versionOf(o)}
		if a.version == nil {
			a.whole = o.Clone()
		}
		if sh.asides == nil {
			sh.asides = map[string]aside{}
		}
		sh.asides[strings.Clone(k.name)] = a
	}
	o.Expire(k.Now(), allParts)
	k.endEdit()
	if o.Empty() { // no key may hold an empty collection
		k.putBack()
		k.entry = nil
	}
}

// putBack gives the key's value the parts that have been set aside, if any.
func (k *Key) putBack() {
	a, ok := k.shard.asides[k.name]
	if !ok {
		return
	}
	delete(k.shard.asides, k.name)
	if a.version == nil {
		k.store(k.ks.newObject(k.name, a.whole), k.Deadline())
		return
	}
	k.Edit()
	a.version.Restore()
	a.version.release()
	k.endEdit()
}

// hideDead adds the entries of a shard that are dead but stay to a set.
func (op *op) hideDead(hidden map[*Entry]bool, sh *shard) map[*Entry]bool {
	if !op.config.following || !op.passed(sh.groups.soonest) {
		return hidden
	}
	if hidden == nil {
		hidden = map[*Entry]bool{}
	}
	var entries []*Entry
	for group, due := range sh.groups.due {
		if !op.passed(due) {
			continue
		}
		entries = sh.appendGroup(entries[:0], uint64(group))
		for _, e := range entries {
			if !op.alive(sh, e) {
				hidden[sh.find(op.ks.hash(e.Name()), e.Name())] = true // hiding may have renewed the entry
			}
		}
	}
	return hidden
}
