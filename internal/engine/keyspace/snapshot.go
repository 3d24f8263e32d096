package keyspace

import (
	"cmp"
	"context"
	"math/bits"
	"strings"
	"sync"

	"github.com/inred-go/inred/dict"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
)

// A Snapshot yields the live keys as they were at one instant, beside writers. It
// walks the tables with a cursor. A writer who gets ahead of the cursor hands
// over the old entry first. A mutable value is pinned until it has been encoded.
type Snapshot struct {
	// Keys and Expiring count the keys, and those with deadlines.
	Keys, Expiring int64
	// Perishing reports whether any object has a part with a deadline.
	Perishing bool

	ks      *Keyspace
	shards  uint64 // yet to be walked to their end
	turn    int
	entries []*Entry
	batch   []Record // from the last call of Next

	pins sync.Map // from value.Object to *pin

	mu     sync.Mutex
	handed []Record
	budget int64 // what is left of it
}

// A Record is a key at the instant of a snapshot.
type Record struct {
	Entry    *Entry // whose deadline is not to be trusted
	Deadline int64
	cost     int64
	pin      *pin
}

// A pin keeps a mutable value as it was for a snapshot. Without a version, the
// value must not change, and a writer changes a copy instead.
type pin struct {
	version *version

	mu       sync.Mutex // keeps writes of the value and calls of the version apart
	cost     int64      // of the version
	released bool
}

// Versioned reports whether the record's value must be read through Encode.
func (r *Record) Versioned() bool { return r.pin != nil && r.pin.version != nil }

// Encode writes some more of a Versioned record's value, and reports whether there is more.
func (r *Record) Encode(e *rdb.Encoder) (more bool) {
	r.pin.mu.Lock()
	defer r.pin.mu.Unlock()
	return r.pin.version.Encode(e)
}

// shardSave is a snapshot's place in a shard. The shard's lock guards it.
type shardSave struct {
	snapshot *Snapshot
	flushed  *dict.Table[Entry] // to walk in place of the shard's table
	cursor   uint64
	done     bool
	changed  map[string]struct{} // ahead of the cursor
	cost     int64               // of changed and flushed
}

// Snapshot starts a snapshot, which the caller must Close. It may hold budget
// bytes for the sake of writers. If started is not nil, it runs at the instant
// of the snapshot, under every lock.
func (ks *Keyspace) Snapshot(ctx context.Context, budget int64, started func()) (*Snapshot, error) {
	ks.sweepBacklog(ks.deliverAside)
	op, err := ks.lockAsSaver(ctx, Inspect, holdOfAll)
	if err != nil {
		return nil, err
	}
	op.collect()
	s := &Snapshot{ks: ks, budget: budget, shards: allShards}
	for i := range ks.shards {
		sh := &ks.shards[i]
		sh.save = &shardSave{snapshot: s, changed: map[string]struct{}{}}
		s.Keys += sh.used().keys
		s.Expiring += sh.sum(^untimedClasses).keys
		s.Perishing = s.Perishing || sh.perishing > 0
	}
	s.takeHeldKeys()
	if started != nil {
		started()
	}
	var rest followUp
	op.release(&rest)
	rest.deliver = false
	_ = ks.settle(&rest) // only the readers that it served can care
	ks.deliverAside()
	return s, nil
}

// takeHeldKeys takes the keys that transactions have changed as they were before.
func (s *Snapshot) takeHeldKeys() {
	for sh := range s.ks.each(allShards) {
		for _, h := range sh.holds {
			for i := range h.keys {
				if img := &h.keys[i]; img.taken && s.ks.shardOf(img.hash) == sh {
					s.Perishing = s.Perishing || img.perishing
					sh.save.handOver(img)
				}
			}
		}
	}
}

// Own notes that the calling goroutine will write the snapshot out and close it. If
// its writer then starts another, that gets ErrDeadlock.
func (s *Snapshot) Own() { s.ks.saver.Start() }

// Close ends the snapshot.
func (s *Snapshot) Close() {
	eachLocked := func(fn func(*shard)) {
		for sh := range s.ks.each(allShards) {
			sh.mu.Lock()
			fn(sh)
			sh.mu.Unlock()
		}
	}
	eachLocked(func(sh *shard) { sh.save.done = true })
	for o, p := range s.pins.Range {
		s.unpin(o.(value.Object), p.(*pin))
	}
	eachLocked(func(sh *shard) { sh.save = nil })
	s.ks.saver.Finish()
	<-s.ks.saving
}

// lockAsSaver waits for a running snapshot to close, takes its token and locks all
// the shards. It never keeps the token while it waits for a hold, whose owner may want it.
func (ks *Keyspace) lockAsSaver(ctx context.Context, mode Mode, blocker blockerFunc) (*op, error) {
	for {
		if err := ks.awaitSaver(ctx); err != nil {
			return nil, err
		}
		op, err := ks.begin(allShards, mode)
		if err == nil && blocker(op) == nil {
			return op, nil
		}
		<-ks.saving
		if err == nil {
			op, err = op.waitForHolds(nil, mode, blocker)
		}
		if err != nil {
			return nil, err
		}
		select {
		case ks.saving <- struct{}{}:
			return op, nil
		default:
			_ = op.end(nil) // a failed log refuses the next try
		}
	}
}

// awaitSaver takes the token, unless the snapshot that has it is waiting for this goroutine.
func (ks *Keyspace) awaitSaver(ctx context.Context) (err error) {
	deadlock := ks.saver.Wait(func() {
		select {
		case ks.saving <- struct{}{}:
		case <-ctx.Done():
			err = ctx.Err()
		}
	})
	return cmp.Or(deadlock, err)
}

// record fixes what may yet change in a key.
func (s *Snapshot) record(img *image) Record {
	e := img.entry
	r := Record{Entry: e, Deadline: img.deadline}
	switch e.shape.form() {
	case formCounter:
		r.Entry = newCounter(e.Name(), img.counter, 0)
	case formMutable:
		r.pin = &pin{version: img.version}
		if img.version != nil {
			img.version.users.Add(1)
			img.version.Rewind() // an earlier snapshot may have read it
		} else {
			r.pin.version = versionOf(e.object())
		}
		s.pins.Store(e.object(), r.pin)
	}
	return r
}

// unpin lets a value change freely again, and returns what its pin has cost.
func (s *Snapshot) unpin(o value.Object, p *pin) int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.version != nil {
		p.version.release()
	}
	p.released = true
	s.pins.Delete(o)
	return p.cost
}

// pinOf returns the pin that a running snapshot has on an object, or nil.
func (sh *shard) pinOf(o value.Object) *pin {
	if sh.save != nil {
		if p, ok := sh.save.snapshot.pins.Load(o); ok {
			return p.(*pin)
		}
	}
	return nil
}

// lockPin keeps a running snapshot off an object until unlock is called.
func (sh *shard) lockPin(o value.Object) (unlock func()) {
	p := sh.pinOf(o)
	if p == nil {
		return func() {}
	}
	p.mu.Lock()
	return p.mu.Unlock
}

// unlockAfterEdit charges the budget for the old parts that an edit has left in a pin.
func (s *Snapshot) unlockAfterEdit(p *pin) {
	if !p.released {
		s.charge(p, int64(p.version.Size()))
	}
	p.mu.Unlock()
}

func (s *Snapshot) charge(p *pin, cost int64) {
	s.spend(cost - p.cost)
	p.cost = cost
}

// retain charges the budget for the whole of a versioned value that has left its key.
func (save *shardSave) retain(e *Entry) {
	if e.shape.form() != formMutable {
		return
	}
	if p, ok := save.snapshot.pins.Load(e.object()); ok && p.(*pin).version != nil {
		p := p.(*pin)
		p.mu.Lock()
		defer p.mu.Unlock()
		if !p.released {
			save.snapshot.charge(p, int64(e.Size()+p.version.Size()))
		}
	}
}

// spend takes from the budget, and reports whether any is left.
func (s *Snapshot) spend(bytes int64, records ...Record) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.budget < 0 {
		return false
	}
	s.budget -= bytes
	if s.budget < 0 {
		s.handed = nil
		return false
	}
	s.handed = append(s.handed, records...)
	return true
}

// preserve hands the key's entry to the snapshot, unless it has no more need of it.
func (k *Key) preserve() {
	save := k.shard.save
	if save.done || save.flushed != nil || dict.Passed(save.cursor, k.hash) {
		return
	}
	if _, changed := save.changed[k.name]; !changed {
		img := image{name: k.name}
		img.take(k.entry)
		save.handOver(&img)
	}
}

// handOver gives the snapshot a key that is ahead of its cursor.
func (save *shardSave) handOver(img *image) {
	const noteCost, recordCost = 48, 32
	s, note := save.snapshot, int64(noteCost+len(img.name))
	if !s.spend(note) {
		save.done = true
		return
	}
	save.changed[strings.Clone(img.name)] = struct{}{}
	save.cost += note
	if img.entry != nil {
		r := s.record(img)
		r.cost = recordCost
		if !r.Versioned() {
			r.cost += int64(img.entry.Size())
		}
		s.spend(r.cost, r)
	}
}

// detach gives the snapshot a table that is being flushed.
func (save *shardSave) detach(table *dict.Table[Entry], bytes int64) {
	if !save.done && save.flushed == nil && save.snapshot.spend(bytes) {
		save.flushed, save.cost = table, save.cost+bytes
	}
}

// Next returns some more keys, which are valid until the next call, and
// may be none. After the last it reports false.
func (s *Snapshot) Next() (records []Record, more bool, err error) {
	var refund int64
	for _, r := range s.batch {
		refund += r.cost
		if r.pin != nil {
			refund += s.unpin(r.Entry.object(), r.pin)
		}
	}
	clear(s.batch)
	s.batch = s.batch[:0]
	if s.shards != 0 {
		cost, err := s.advance()
		if err != nil {
			return nil, false, err
		}
		refund, more = refund+cost, true
	}
	if !s.spend(-refund) {
		return nil, false, ErrSaveBudget
	}
	s.mu.Lock()
	s.batch, s.handed = append(s.batch, s.handed...), reuse(s.handed)
	s.mu.Unlock()
	return s.batch, more || len(s.batch) > 0, nil
}

// nextShard goes round a few shards. A writer would starve for a lock that the
// snapshot took again at once, and a shard's notes are kept until it is done.
func (s *Snapshot) nextShard() int {
	const width = 8
	first := bits.TrailingZeros64(s.shards) &^ (width - 1)
	for {
		s.turn = (s.turn + 1) % width
		if s.shards&(1<<(first+s.turn)) != 0 {
			return first + s.turn
		}
	}
}

// advance moves the cursor on, and returns the cost of what it no longer needs.
func (s *Snapshot) advance() (refund int64, err error) {
	const perLock = 128
	i := s.nextShard()
	op, err := s.ks.begin(1<<i, Inspect)
	if err != nil {
		return 0, err
	}
	sh := &s.ks.shards[i]
	save, table := sh.save, &sh.table
	if save.flushed != nil {
		table = save.flushed
	}
	for s.entries = s.entries[:0]; !save.done && len(s.entries) < perLock; save.done = save.cursor == 0 {
		s.entries, save.cursor = table.Scan(s.entries, save.cursor)
	}
	for _, e := range s.entries {
		prefetchEntry(e)
	}
	for _, e := range s.entries {
		if _, changed := save.changed[e.Name()]; !changed {
			var img image
			img.take(e)
			s.batch = append(s.batch, s.record(&img))
		}
	}
	if save.done {
		refund, save.flushed, save.changed = save.cost, nil, nil
		s.shards &^= 1 << i
	}
	return refund, op.end(nil)
}
