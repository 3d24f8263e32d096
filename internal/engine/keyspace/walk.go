package keyspace

import (
	"slices"
	"strings"

	"github.com/inred-go/inred/dict"
	"github.com/inred-go/inred/internal/base/pace"
	"github.com/inred-go/inred/internal/engine/value"
)

// alive reports whether a key exists at the time of the call. It may collect
// the key, so the table must not be in the middle of All.
func (op *op) alive(sh *shard, e *Entry) bool {
	if !e.shape.has(timed) || !op.passed(e.Due()) {
		return true
	}
	if op.heldByOther(sh, e) {
		return !op.passed(orNever(e.Deadline()))
	}
	op.key.point(sh, op.ks.hash(e.Name()), e)
	op.key.expire(allParts)
	return op.key.entry != nil
}

// lockLive locks all the shards, and collects the dead keys that nobody holds.
func (s *Scope) lockLive() (*op, error) {
	if s.op == nil {
		s.ks.sweepBacklog(s.ks.deliver)
	}
	op, err := s.lockWhole(allShards, Probe, holdOfAll)
	if err == nil {
		op.collect()
	}
	return op, err
}

// committed returns a shard's entries, with those of held keys as they were before.
func (op *op) committed(sh *shard) []*Entry {
	hidden, shown := op.uncommitted(sh)
	hidden = op.hideDead(hidden, sh)
	entries := slices.AppendSeq(make([]*Entry, 0, sh.table.Len()), sh.table.Elements())
	if hidden != nil {
		entries = slices.DeleteFunc(entries, func(e *Entry) bool { return hidden[e] })
	}
	for _, img := range shown {
		entries = append(entries, img.entry)
	}
	return entries
}

// Each visits the keys that were live at one instant. Only an entry's name and
// kind may be read. No lock is held for longer than it takes to copy one shard's
// pointers: a writer who gets to a shard first makes that copy.
func (s *Scope) Each(visit func(*Entry)) error {
	const few = 256
	op, err := s.lockLive()
	if err != nil {
		return err
	}
	var lists [shardCount][]*Entry
	var later uint64
	for i := range lists {
		if sh := &s.ks.shards[i]; s.op != nil || len(sh.holds) > 0 || sh.table.Len() < few || (op.config.following && op.passed(sh.groups.soonest)) {
			lists[i] = op.committed(sh)
		} else {
			sh.listings, later = append(sh.listings, &lists[i]), later|1<<i
		}
	}
	err = op.end(nil)
	var pacer pace.Pacer
	for i := range lists {
		if sh := &s.ks.shards[i]; later&(1<<i) != 0 {
			sh.mu.Lock()
			sh.serveListings()
			sh.mu.Unlock()
			pacer.Step()
		}
		for _, e := range lists[i] {
			visit(e)
		}
		lists[i] = nil
	}
	return err
}

// serveListings gives the shard's entries to each call of Each that waits for them.
func (sh *shard) serveListings() {
	for _, list := range sh.listings {
		*list = slices.AppendSeq(make([]*Entry, 0, sh.table.Len()), sh.table.Elements())
	}
	sh.listings = nil
}

// scan appends about count entries from a cursor on, and returns the next cursor.
func (sh *shard) scan(dst []*Entry, from uint64, count int) (_ []*Entry, next uint64) {
	limit := len(dst) + count
	for dst, next = sh.table.Scan(dst, from); next != 0 && len(dst) < limit; {
		dst, next = sh.table.Scan(dst, next)
	}
	return dst, next
}

// scanStep appends about count live entries of one shard, and returns its next cursor.
func (op *op) scanStep(dst []*Entry, sh *shard, from uint64, count int) (_ []*Entry, next uint64) {
	start := len(dst)
	dst, next = sh.scan(dst, from, count)
	hidden, shown := op.uncommitted(sh)
	live := slices.DeleteFunc(dst[start:], func(e *Entry) bool { return (hidden != nil && hidden[e]) || !op.alive(sh, e) })
	dst = dst[:start+len(live)]
	for _, img := range shown {
		if !dict.Passed(from, img.hash) && (next == 0 || dict.Passed(next, img.hash)) {
			dst = append(dst, img.entry)
		}
	}
	return dst, next
}

// keysPerLock bounds the work that a walk does under one lock.
const keysPerLock = 256

// Scan visits about count live keys as Each does, and returns the next cursor. A
// scan starts and ends at zero, and visits each key that exists throughout exactly once.
func (s *Scope) Scan(cursor uint64, count int, visit func(*Entry)) (uint64, error) {
	return s.scan(cursor, count, Probe, nil, visit)
}

// KeyFacts is what Survey tells of a key.
type KeyFacts struct {
	Name     string
	Kind     *value.Kind
	Size     int // zero for a mutable value that another call holds
	Deadline int64
}

// Survey is Scan that also tells sizes and deadlines. Keys come in the order of a
// seeded hash, so the first of them are a uniform sample.
func (s *Scope) Survey(cursor uint64, count int, visit func(KeyFacts)) (uint64, error) {
	var sizes []int
	return s.scan(cursor, count, Inspect, func(op *op, sh *shard, entries []*Entry) {
		sizes = make([]int, len(entries))
		for i, e := range entries {
			if e.shape.form() != formMutable || !op.heldByOther(sh, e) {
				sizes[i] = e.Size()
			}
		}
	}, func(e *Entry) {
		visit(KeyFacts{e.Name(), e.Kind(), sizes[0], e.Deadline()})
		sizes = sizes[1:]
	})
}

// scan shows each step's entries to locked, unless that is nil, and then to visit under no lock.
func (s *Scope) scan(cursor uint64, count int, mode Mode, locked func(*op, *shard, []*Entry), visit func(*Entry)) (uint64, error) {
	entries := make([]*Entry, 0, 32)
	for i, at := cursor%shardCount, cursor/shardCount; ; {
		op, err := s.lockWhole(1<<i, mode, holdOfAll)
		if err != nil {
			return 0, err
		}
		entries, at = op.scanStep(entries[:0], &s.ks.shards[i], at, min(count, keysPerLock))
		if locked != nil {
			locked(op, &s.ks.shards[i], entries)
		}
		if err := op.end(nil); err != nil {
			return 0, err
		}
		for _, e := range entries {
			visit(e)
		}
		if at == 0 {
			i++
		}
		count -= len(entries)
		if i == shardCount {
			return 0, nil
		} else if count <= 0 {
			return at*shardCount + i, nil
		}
	}
}

// DeletePrefix deletes the keys that start with prefix, a few at a time, and
// voids the loads of such keys.
func (s *Scope) DeletePrefix(prefix string) (deleted int, err error) {
	entries := make([]*Entry, 0, keysPerLock+32)
	for i, at := 0, uint64(0); i < shardCount; {
		op, err := s.lockWhole(1<<i, Write, holdOfAll)
		if err != nil {
			return deleted, err
		}
		sh := &s.ks.shards[i]
		if at == 0 {
			sh.voidLoadsUnder(prefix)
		}
		var held []string
		entries, at = op.scanStep(entries[:0], sh, at, keysPerLock)
		for _, e := range entries {
			switch name := e.Name(); {
			case !strings.HasPrefix(name, prefix):
			case sh.holder(s.ks.hash(name), name, op.hold) != nil:
				held = append(held, name)
			case op.inspect(name).Delete():
				deleted++
			}
		}
		if at == 0 {
			i++
		}
		err = op.end(nil)
		for ; len(held) > 0 && err == nil; held = held[1:] {
			var existed bool
			existed, err = s.Update(held[0], func(k *Key) (bool, error) { return k.Delete(), nil })
			if existed {
				deleted++
			}
		}
		if err != nil {
			return deleted, err
		}
	}
	return deleted, nil
}

// Flush deletes every key. Unless it may be undone, its time does not depend on their number.
func (s *Scope) Flush() error {
	batch, err := s.BeginAll(Write)
	if err != nil {
		return err
	}
	op := batch.op
	if op.undo.on {
		op.deleteEach()
	} else {
		op.flushShards()
	}
	op.LogBare("FLUSHDB")
	return op.end(nil)
}

func (op *op) deleteEach() {
	for sh := range op.ks.each(allShards) {
		sh.voidLoadsUnder("")
		for _, e := range op.committed(sh) {
			op.key.point(sh, op.ks.hash(e.Name()), e)
			op.key.remove(Deleted)
			op.key.signalChange(true)
		}
	}
}

func (op *op) flushShards() {
	for i := range op.ks.shards {
		sh := &op.ks.shards[i]
		sh.voidLoadsUnder("")
		if sh.table.Len() > 0 {
			op.flushShard(sh, 1<<i)
		}
	}
	op.resetIndexes(true)
	op.reconfigure(func(c *config) { c.policy = nil })
	op.ks.forgetMembers()
}

func (op *op) flushShard(sh *shard, bit uint64) {
	op.signalExisting(sh)
	op.beginWrite(sh, bit)
	sh.serveListings()
	old := new(dict.Table[Entry])
	old.MoveFrom(&sh.table)
	if sh.save != nil {
		sh.save.detach(old, sh.used().bytes)
	}
	if op.config.interest&Removals != 0 || op.ks.claims.heard.Load() != 0 {
		op.emit(Change{flushed: old})
	}
	sh.forget()
}

// signalExisting tells those who wait on any key in a shard that it changed.
func (op *op) signalExisting(sh *shard) {
	for list := range sh.waitlists.Elements() {
		if e := sh.find(list.hash, string(list.name)); e != nil {
			op.signal(list.hash, e.Name(), true)
		}
	}
}
