package keyspace

import (
	"iter"
	"slices"
)

// A selection appends some of a shard's members.
type selection func(dst []*Entry, r *roster) []*Entry

func everyone(dst []*Entry, r *roster) []*Entry { return append(dst, r.members...) }

// list returns a selection from one shard, and the members that a transaction
// has taken out and may put back. No key comes twice. It can void the shard's loads.
func (ns *Namespace) list(i int, pick selection, voids bool) ([]*Entry, error) {
	s, sh := ns.ks.Scope(), &ns.ks.shards[i]
	op, err := s.lockWhole(1<<i, Inspect, holdOfAll)
	if err != nil {
		return nil, err
	}
	if voids {
		sh.voidLoadsUnder(ns.prefix)
	}
	entries := pick(nil, &ns.shards[i])
	_, shown := op.uncommitted(sh)
	for _, img := range shown {
		if ns.has(img.entry) && !slices.ContainsFunc(entries, func(e *Entry) bool { return e.Name() == img.name }) {
			entries = append(entries, img.entry)
		}
	}
	return entries, op.end(nil)
}

func (ns *Namespace) names(pick selection) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range ns.shards {
			entries, _ := ns.list(i, pick, false) // a closed keyspace has none
			for _, e := range entries {
				if !yield(e.Name()) {
					return
				}
			}
		}
	}
}

// Names yields, under no lock, each name that has a member throughout, once.
func (ns *Namespace) Names() iter.Seq[string] { return ns.names(everyone) }

// Unsorted is Names for the members that are not Tagged.
func (ns *Namespace) Unsorted() iter.Seq[string] {
	if ns.unsorted.Load() == 0 {
		return func(func(string) bool) {}
	}
	return ns.names(func(dst []*Entry, r *roster) []*Entry { return r.unsorted.appendTo(dst) })
}

// Clear deletes every member, and voids every load.
func (ns *Namespace) Clear() error {
	if ns.Sealed() {
		return ErrClosed
	}
	return ns.deleteEach(Write, everyone, true, func(*Entry) bool { return true })
}

// DeleteTag deletes the members that have a tag.
func (ns *Namespace) DeleteTag(tag string) error {
	if ns.Sealed() {
		return ErrClosed
	}
	pick := func(dst []*Entry, r *roster) []*Entry { return r.tags[tag].appendTo(dst) }
	return ns.deleteEach(Write, pick, false, func(e *Entry) bool {
		o, ok := e.member().object.(Tagged)
		return ok && slices.Contains(o.Tags(), tag)
	})
}

// deleteEach deletes the keys of a selection, a few at a time, if they are still doomed.
func (ns *Namespace) deleteEach(mode Mode, pick selection, voids bool, doomed func(*Entry) bool) error {
	remove := func(k *Key) (bool, error) { return ns.has(k.entry) && doomed(k.entry) && k.Delete(), nil }
	s := ns.ks.Scope()
	for i := range ns.shards {
		entries, err := ns.list(i, pick, voids)
		if err != nil {
			return err
		}
		var held []string
		for group := range slices.Chunk(entries, keysPerLock) {
			op, err := s.lockWhole(1<<i, mode, holdOfAll)
			if err != nil {
				return err
			}
			for _, e := range group {
				if op.heldByOther(&ns.ks.shards[i], e) {
					held = append(held, e.Name())
				} else {
					_, _ = remove(op.inspect(e.Name())) // it cannot fail
				}
			}
			if err := op.end(nil); err != nil {
				return err
			}
		}
		for _, name := range held {
			if _, err := s.Update(name, remove); err != nil {
				return err
			}
		}
	}
	return nil
}
