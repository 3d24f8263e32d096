package keyspace

import (
	"fmt"
	"maps"
	"slices"

	"github.com/inred-go/inred/internal/engine/evict"
	"github.com/inred-go/inred/internal/engine/value"
)

// A member is what the box of an immutable value holds.
type member struct {
	object value.Object
	space  *Namespace // nil for a stray; it stays when the entry leaves, for the listener
	word   evict.Word // of the namespace's own policy
	index  uint32     // in its roster
}

// A Tagged value can be found by its tags, which never change.
type Tagged interface{ Tags() []string }

// A roster is a namespace's part of one shard, whose lock guards it.
type roster struct {
	members  []*Entry
	tags     map[string]entrySet
	unsorted entrySet
	spare    *heldKey
}

// rosterShare is about what a member takes in a roster, which has room to grow.
const rosterShare = 12

// An entrySet needs no map for a single entry.
type entrySet struct {
	one  *Entry
	more map[*Entry]struct{}
}

// set adds or removes an entry, and reports whether any is left.
func (s *entrySet) set(e *Entry, present bool) bool {
	switch {
	case !present && s.one == e:
		s.one = nil
	case !present:
		delete(s.more, e)
	case s.one == nil || s.one == e:
		s.one = e
	case s.more == nil:
		s.more = map[*Entry]struct{}{e: {}}
	default:
		s.more[e] = struct{}{}
	}
	if len(s.more) == 0 {
		s.more = nil
	}
	return s.one != nil || s.more != nil
}

func (s entrySet) appendTo(dst []*Entry) []*Entry {
	if s.one != nil {
		dst = append(dst, s.one)
	}
	return slices.AppendSeq(dst, maps.Keys(s.more))
}

func (e *Entry) immutable() bool { return e != nil && e.shape.form() == formImmutable }

// namespace returns the one that an entry is or was in, or nil.
func (e *Entry) namespace() *Namespace {
	if e.shape.form() != formImmutable {
		return nil
	}
	return e.member().space
}

func (ns *Namespace) has(e *Entry) bool { return e != nil && e.namespace() == ns }

// heard reports whether a namespace listens for the removal of an entry.
func (e *Entry) heard() bool {
	ns := e.namespace()
	return ns != nil && ns.opts.Removed != nil
}

func (e *Entry) tell(cause Cause) {
	if e.heard() {
		e.member().space.opts.Removed(e, cause)
	}
}

// sealed reports whether an entry was made for a namespace that takes no more.
func (e *Entry) sealed() bool {
	ns := e.namespace()
	return ns != nil && ns.sealed.Load()
}

func (e *Entry) countEviction() {
	if ns := e.namespace(); ns != nil {
		ns.evicted.Add(1)
	}
}

// track keeps the namespaces up to date when a key's entry changes. Either may be nil.
func (ks *Keyspace) track(hash uint64, old, e *Entry) {
	if old.immutable() || e.immutable() {
		ks.trackMembers(hash, old, e)
	}
}

func (ks *Keyspace) trackMembers(hash uint64, old, e *Entry) {
	var from, to *Namespace
	if old.immutable() {
		if from = old.member().space; from == nil {
			ks.claims.strays.Add(-1)
		}
	}
	if e.immutable() {
		if m := e.member(); m.space == nil || m.space.released.Load() {
			m.space = ks.claims.of(e.Name())
		}
		if to = e.member().space; to == nil {
			ks.claims.strays.Add(1)
		}
	}
	switch i := shardIndex(hash); {
	case from == nil && to == nil:
	case from == to:
		to.replace(i, hash, old, e)
	default:
		if from != nil {
			from.leave(i, old)
		}
		if to != nil {
			to.enter(i, hash, e)
		}
	}
}

func (ns *Namespace) enter(i uint, hash uint64, e *Entry) {
	r, m := &ns.shards[i], e.member()
	m.index, r.members = uint32(len(r.members)), append(r.members, e)
	if m.index == 0 {
		ns.occupied.Or(1 << i)
	}
	ns.used.add(tally{ns.enrol(r, e, 1), 1}, 1)
	if ns.policy != nil {
		ns.policy.Insert(&m.word, hash)
		ns.policy.Resize(hash, 0, int64(e.Size()))
	}
}

func (ns *Namespace) replace(i uint, hash uint64, old, e *Entry) {
	r := &ns.shards[i]
	ns.succeed(r, old, e)
	ns.used.add(tally{bytes: ns.enrol(r, old, -1) + ns.enrol(r, e, 1)}, 1)
	if ns.policy != nil {
		ns.policy.Resize(hash, int64(old.Size()), int64(e.Size()))
	}
}

// succeed gives an entry the place and the history of the one before it.
func (ns *Namespace) succeed(r *roster, old, e *Entry) {
	m := e.member()
	m.index = old.member().index
	r.members[m.index] = e
	if ns.policy != nil {
		m.word.Store(old.member().word.Load())
		ns.policy.Touch(&m.word)
	}
}

func (ns *Namespace) leave(i uint, e *Entry) {
	const alwaysKept = 16
	r, index := &ns.shards[i], e.member().index
	last := len(r.members) - 1
	moved := r.members[last]
	r.members[index], moved.member().index = moved, index
	r.members[last] = nil
	if r.members = r.members[:last]; cap(r.members) > alwaysKept && last < cap(r.members)/4 {
		r.members = append(make([]*Entry, 0, 2*last), r.members...)
	}
	if last == 0 {
		ns.occupied.And(^(uint64(1) << i))
	}
	ns.used.add(tally{ns.enrol(r, e, -1), -1}, 1)
}

// enrol adds a member to the blanks and the tags, or with a sign of -1 takes it
// out. It returns the change in bytes.
func (ns *Namespace) enrol(r *roster, e *Entry, sign int64) int64 {
	o := e.member().object
	size := o.Size()
	if size == 0 {
		ns.blanks.Add(sign)
	}
	if ns.opts.Tagged {
		ns.index(r, e, sign)
	}
	return sign * int64(e.boxSize()+size)
}

func (ns *Namespace) index(r *roster, e *Entry, sign int64) {
	o, ok := e.member().object.(Tagged)
	if !ok {
		r.unsorted.set(e, sign > 0)
		ns.unsorted.Add(sign)
		return
	}
	for _, tag := range o.Tags() {
		switch set := r.tags[tag]; {
		case !set.set(e, sign > 0):
			delete(r.tags, tag)
		case r.tags == nil:
			r.tags = map[string]entrySet{tag: set}
		default:
			r.tags[tag] = set
		}
	}
	if len(r.tags) == 0 {
		r.tags = nil // a map never shrinks
	}
}

// trackAll tracks the entries that a shard has just taken over from a stage.
func (ks *Keyspace) trackAll(sh *shard, stage *Keyspace) {
	if stage.claims.strays.Load() != 0 {
		for e := range sh.table.Elements() {
			ks.track(ks.hash(e.Name()), nil, e)
		}
	}
}

// forgetMembers follows the emptying of every shard, under all their locks.
func (ks *Keyspace) forgetMembers() {
	ks.claims.strays.Store(0)
	for ns := range ks.claims.all() {
		ns.shards = [shardCount]roster{}
		ns.forgetCounts()
	}
}

func (ns *Namespace) forgetCounts() {
	ns.used.store(tally{})
	ns.blanks.Store(0)
	ns.unsorted.Store(0)
	ns.occupied.Store(0)
}

// dismissMembers is forgetMembers for a keyspace that closes, which tells only the namespaces.
func (ks *Keyspace) dismissMembers() {
	for ns := range ks.claims.all() {
		for i := 0; i < shardCount && ns.opts.Removed != nil; i++ {
			for _, e := range ns.shards[i].members {
				ks.removals.push(Change{Cause: Deleted, private: true, entry: e})
			}
		}
	}
	ks.forgetMembers()
}

func (ks *Keyspace) checkMembers() error {
	sums := map[*Namespace]tally{}
	for i := range ks.shards {
		for e := range ks.shards[i].table.Elements() {
			if !e.immutable() {
				continue
			}
			ns, index := e.member().space, int(e.member().index)
			if ns != nil && (index >= len(ns.shards[i].members) || ns.shards[i].members[index] != e) {
				return fmt.Errorf("invariant 5: %q is not listed", e.Name())
			}
			sums[ns] = sums[ns].plus(tally{int64(e.Size()), 1})
		}
	}
	for ns := range ks.claims.all() {
		if got := ns.used.load(); got != sums[ns] {
			return fmt.Errorf("invariant 5: %q counts %v, and has %v", ns.prefix, got, sums[ns])
		}
	}
	if got := ks.claims.strays.Load(); got != sums[nil].keys {
		return fmt.Errorf("invariant 5: %d strays are counted, of %d", got, sums[nil].keys)
	}
	return nil
}
