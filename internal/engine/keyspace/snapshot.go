package keyspace

import (
	"context"
	"math/bits"
	"strings"
	"sync"

	"github.com/inred-go/inred/dict"
	"github.com/inred-go/inred/internal/engine/value"
)

// A Snapshot yields the live keys as they were at one instant, beside writers. It
// walks the tables with a cursor. A writer who gets ahead of the cursor hands
// over the old entry first, and one who would change an object that the
// snapshot holds changes a copy.
type Snapshot struct {
	// Keys and Expiring count the keys, and those with deadlines.
	Keys, Expiring int64
	// Perishing reports whether any object has a part with a deadline.
	Perishing bool

	ks      *Keyspace
	shards  uint64 // yet to be walked to their end
	turn    int
	entries []*Entry
	lent    []Record // by the last call of Next

	objects sync.Map // that writers must not change

	mu     sync.Mutex
	handed []Record
	budget int64 // what is left of it
}

// A Record is a key at the instant of a snapshot.
type Record struct {
	Entry    *Entry // whose deadline is not to be trusted
	Deadline int64
	cost     int64
}

// shardSave is a snapshot's place in a shard. The shard's lock guards it.
type shardSave struct {
	snapshot *Snapshot
	flushed  *dict.Table[Entry] // to walk in place of the shard's table
	cursor   uint64
	done     bool
	changed  dict.Dict[string, struct{}] // ahead of the cursor
	cost     int64                       // of changed and flushed
	copying  *copying
}

// Snapshot starts a snapshot, which the caller must Close. It may hold budget
// bytes for the sake of writers. If started is not nil, it runs at the instant
// of the snapshot, under every lock.
func (ks *Keyspace) Snapshot(ctx context.Context, budget int64, started func()) (*Snapshot, error) {
	ks.sweepBacklog(ks.deliverAside)
	if err := ks.awaitSnapshot(ctx); err != nil {
		return nil, err
	}
	op, err := ks.lock(allShards, Inspect)
	if err != nil {
		<-ks.saving
		return nil, err
	}
	op.collect()
	s := &Snapshot{ks: ks, budget: budget, shards: allShards}
	for i := range ks.shards {
		sh := &ks.shards[i]
		sh.save = &shardSave{snapshot: s}
		s.Keys += sh.used().keys
		s.Expiring += sh.tallies[classVolatile].keys
		s.Perishing = s.Perishing || sh.perishing > 0
	}
	if started != nil {
		started()
	}
	var rest aftermath
	op.release(&rest)
	rest.deliver = false
	_ = ks.settle(&rest) // only the readers that it served can care
	ks.deliverAside()
	return s, nil
}

// deliverAside delivers changes for a call that listeners might wait for.
func (ks *Keyspace) deliverAside() {
	if ks.config.Load().interest != 0 {
		go ks.deliverInBackground()
	}
}

// Close ends the snapshot.
func (s *Snapshot) Close() {
	for i := range s.ks.shards {
		sh := &s.ks.shards[i]
		sh.mu.Lock()
		for c := sh.save.copying; c != nil; c = sh.save.copying {
			sh.mu.Unlock()
			<-c.done
			sh.mu.Lock()
		}
		sh.save = nil
		sh.mu.Unlock()
	}
	<-s.ks.saving
}

// awaitSnapshot waits for a running snapshot to close, and takes its token.
func (ks *Keyspace) awaitSnapshot(ctx context.Context) error {
	select {
	case ks.saving <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// record fixes what may yet change in an entry.
func (s *Snapshot) record(e *Entry) Record {
	r := Record{Entry: e, Deadline: e.Deadline()}
	if _, ok := e.Counter(); ok {
		r.Entry = e.renamed(e.Name(), 0)
	}
	if o := e.Object(); o != nil && !o.Kind().Immutable {
		s.objects.Store(o, nil)
	}
	return r
}

// holds reports whether the snapshot, or a writer who copies, may still read an object.
func (save *shardSave) holds(o value.Object) bool {
	_, held := save.snapshot.objects.Load(o)
	return held || (save.copying != nil && save.copying.object == o)
}

// spend takes from the budget, and reports whether any is left.
func (s *Snapshot) spend(bytes int64, records ...Record) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.budget < 0 {
		return false
	}
	if s.budget -= bytes; s.budget < 0 {
		s.handed = nil
		return false
	}
	s.handed = append(s.handed, records...)
	return true
}

// preserve hands the key's entry to the snapshot, unless it has no more need of it.
func (k *Key) preserve() {
	const noteCost, recordCost = 48, 24
	save := k.shard.save
	if save.done || save.flushed != nil || dict.Passed(save.cursor, k.hash) {
		return
	}
	if _, changed := save.changed.Get(k.name); changed {
		return
	}
	s, note := save.snapshot, int64(noteCost+len(k.name))
	if save.done = !s.spend(note); save.done {
		return
	}
	save.changed.Set(strings.Clone(k.name), struct{}{})
	save.cost += note
	if k.entry != nil {
		r := s.record(k.entry)
		r.cost = int64(k.entry.Size() + recordCost)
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
	for _, r := range s.lent {
		refund += r.cost
		if o := r.Entry.Object(); o != nil && !o.Kind().Immutable {
			s.objects.Delete(o)
		}
	}
	clear(s.lent)
	s.lent = s.lent[:0]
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
	s.lent, s.handed = append(s.lent, s.handed...), reuse(s.handed)
	s.mu.Unlock()
	return s.lent, more || len(s.lent) > 0, nil
}

// nextShard goes round a few shards. A writer would starve for a lock that the
// snapshot took again at once, and a shard's notes are kept until it is done.
func (s *Snapshot) nextShard() int {
	const width = 8
	first := bits.TrailingZeros64(s.shards) &^ (width - 1)
	for {
		if s.turn = (s.turn + 1) % width; s.shards&(1<<(first+s.turn)) != 0 {
			return first + s.turn
		}
	}
}

// advance moves the cursor on, and returns the cost of what it no longer needs.
func (s *Snapshot) advance() (refund int64, err error) {
	const perLock = 128
	i := s.nextShard()
	op, err := s.ks.lock(1<<i, Inspect)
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
		if _, changed := save.changed.Get(e.Name()); !changed {
			s.lent = append(s.lent, s.record(e))
		}
	}
	if save.done {
		refund, save.flushed = save.cost, nil
		save.changed.Clear()
		s.shards &^= 1 << i
	}
	return refund, op.end(nil)
}
