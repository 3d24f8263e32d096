package keyspace

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/inred-go/inred/internal/base/pace"
	"github.com/inred-go/inred/internal/engine/value"
)

const (
	// After a sweep the next waits ten times as long as it took, within these.
	minSweepPause = 100 * time.Millisecond
	maxSweepPause = time.Second

	// partsPerSweep is the most parts of an object that one step of a sweep removes.
	partsPerSweep = 128
	// partsPerOpen is the same for a call that meets them before the sweep does.
	partsPerOpen = 1024
)

// expire removes the open key if it is dead, or else up to limit dead parts.
func (k *Key) expire(limit int) {
	if k.config.following {
		k.hide()
		return
	}
	e := k.entry
	if k.passed(orNever(e.Deadline())) {
		k.discard(Expired, EventExpired)
		if k.undo.on {
			k.undo.expired++
		} else {
			count(&k.shard.expired, 1)
		}
		return
	}
	if !k.passed(orNever(e.partDeadline())) {
		return
	}
	o := k.Edit().(value.Expiring)
	parts, command, event := o.Expire(k.Now(), limit)
	k.LogAside(command).Text(parts...)
	k.endEdit()
	k.signalLapse()
	k.Notify(Event(event))
	if o.Empty() {
		k.remove(Expired)
		k.Notify(EventDel)
	}
}

// schedule notes that a key falls due.
func (ks *Keyspace) schedule(sh *shard, hash uint64, due int64) {
	if due == never {
		return
	}
	if group := sh.groups.of(hash); due < *group {
		*group = due
	}
	if due < sh.groups.soonest {
		sh.groups.soonest = due
		ks.sweeper.wake(&ks.clock, due)
	}
}

// A sweeper collects dead keys that nobody reads. Its timer runs only while
// some key has a deadline, and holds the keyspace weakly.
type sweeper struct {
	due     atomic.Int64 // what the timer is set for
	soonest atomic.Int64 // no key is due before this, even during a sweep
	used    atomic.Bool  // some key has had a deadline

	mu      sync.Mutex
	timer   *time.Timer
	resting time.Time // no sweep starts before this
	running bool
	paused  bool
	stopped bool
}

func (s *sweeper) init(ks *Keyspace) {
	s.due.Store(never)
	s.soonest.Store(never)
	ref := weak.Make(ks)
	// Made now, so that it belongs to the keyspace's synctest bubble, or to none.
	s.timer = time.AfterFunc(time.Hour, func() {
		if ks := ref.Value(); ks != nil {
			ks.sweepInBackground()
		}
	})
	s.timer.Stop()
}

func (s *sweeper) wake(c *clock, due int64) {
	if due >= s.due.Load() {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.used.Store(true)
	s.soonest.Store(min(due, s.soonest.Load()))
	// A real timer cannot be set by a bubble's clock.
	if due < s.due.Load() && isReal(time.Now()) == isReal(c.start) {
		s.due.Store(due)
		s.arm(c)
	}
}

func (s *sweeper) arm(c *clock) {
	const longest = 1 << 40 // milliseconds that fit in a Duration
	due := s.due.Load()
	if s.running || s.stopped || due == never {
		return
	}
	wait := minSweepPause // a caller's clock may jump at any time
	if c.custom == nil {
		wait = time.Duration(min(max(due-c.now(), 0), longest)+1) * time.Millisecond
	}
	s.timer.Reset(max(wait, time.Until(s.resting)))
}

func (s *sweeper) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopped = true
	s.timer.Stop()
}

// CollectThrough removes what is due at or before a time, within a batch of all keys.
func (s *Scope) CollectThrough(deadline int64) {
	s.op.now = moment(deadline + 1)
	s.op.collect()
}

// PauseSweeps leaves dead keys to be collected by whoever meets them, or resumes.
func (ks *Keyspace) PauseSweeps(paused bool) {
	s := &ks.sweeper
	s.mu.Lock()
	defer s.mu.Unlock()
	s.paused = paused
	s.arm(&ks.clock)
}

func (ks *Keyspace) sweepInBackground() {
	s := &ks.sweeper
	s.mu.Lock()
	if s.running || s.paused {
		s.mu.Unlock()
		return
	}
	s.running = true
	s.due.Store(never)
	s.mu.Unlock()

	start := time.Now()
	var pacer pace.Pacer
	due := ks.sweep(func(bool) bool {
		ks.deliverInBackground()
		pacer.Step()
		return true
	})

	s.mu.Lock()
	defer s.mu.Unlock()
	s.running = false
	s.resting = time.Now().Add(min(max(10*time.Since(start), minSweepPause), maxSweepPause))
	s.due.Store(min(due, s.due.Load()))
	s.soonest.Store(s.due.Load())
	s.arm(&ks.clock)
}

// sweep collects what is dead now, and returns when more falls due. It holds
// one lock for one group at a time, and goes round the shards, so that no
// other call waits long. After each round it tells pause whether that freed
// anything, and stops if pause returns false.
func (ks *Keyspace) sweep(pause func(freed bool) bool) (due int64) {
	var next [shardCount]int // the group to look at, or -1 when done
	now, due := ks.clock.now(), int64(never)
	for left := shardCount; left > 0; {
		var rest followUp
		freed := false
		for i := range ks.shards {
			if next[i] < 0 {
				continue
			}
			op, err := ks.begin(1<<i, Inspect)
			if err != nil {
				return never
			}
			op.now = moment(now)
			sh := &ks.shards[i]
			next[i] = op.sweepNext(sh, next[i])
			if next[i] < 0 {
				due, left = min(due, sh.groups.soonest), left-1
			}
			freed = freed || op.writing != 0
			op.release(&rest)
		}
		rest.deliver = false
		_ = ks.settle(&rest) // a failed log refuses the next write
		if !pause(freed) {
			return now
		}
	}
	if p := ks.config.Load().policy; p != nil {
		p.Fit()
	}
	return due
}

// sweepBacklog removes most of what collect would, in steps that hold nobody up.
func (ks *Keyspace) sweepBacklog(deliver func()) {
	if ks.mayHoldDead() {
		ks.sweep(func(bool) bool {
			deliver()
			return true
		})
	}
}

// reclaim collects some dead keys, and reports false if there are none to collect.
func (ks *Keyspace) reclaim() (some bool) {
	if ks.mayHoldDead() {
		ks.sweep(func(freed bool) bool {
			ks.deliver()
			some = freed
			return !freed
		})
	}
	return some
}

func (ks *Keyspace) mayHoldDead() bool {
	due := ks.sweeper.soonest.Load()
	return due != never && ks.clock.now() > due
}

// collect removes all that is dead and not held. All the shards must be locked.
func (op *op) collect() {
	for sh := range op.ks.each(allShards) {
		for next := 0; next >= 0; {
			next = op.sweepNext(sh, next)
		}
	}
}

// sweepNext sweeps the first due group from start on. It returns where to go on,
// or -1 if the shard has nothing more to collect.
func (op *op) sweepNext(sh *shard, start int) int {
	g := &sh.groups
	if !op.passed(g.soonest) || slices.ContainsFunc(sh.holds, func(h *Hold) bool { return h.all && h != op.hold }) {
		return -1
	}
	for i := start; i < len(g.due); i++ {
		if op.passed(g.due[i]) && op.sweepGroup(sh, uint64(i)) {
			return i
		}
	}
	// Groups merge as the table shrinks, so one that is due may lie behind.
	g.soonest = slices.Min(g.due)
	if start > 0 && op.passed(g.soonest) {
		return 0
	}
	return -1
}

func (sh *shard) appendGroup(dst []*Entry, group uint64) []*Entry {
	mask := uint64(len(sh.groups.due) - 1)
	for cursor := group; ; {
		dst, cursor = sh.table.Scan(dst, cursor)
		if cursor == 0 || cursor&mask != group {
			return dst
		}
	}
}

// sweepGroup reports false if all that is dead in a group is held, or left to the primary.
// The group then stays due.
func (op *op) sweepGroup(sh *shard, group uint64) bool {
	entries := sh.appendGroup(make([]*Entry, 0, 6*groupKeys), group)
	// Take the note first: removals may merge this group with another.
	due, dead := int64(never), entries[:0]
	for _, e := range entries {
		if d := e.Due(); op.passed(d) && !op.heldByOther(sh, e) && !op.config.following {
			dead = append(dead, e)
		} else {
			due = min(due, d)
		}
	}
	sh.groups.due[group] = due
	for _, e := range dead {
		op.key.point(sh, op.ks.hash(e.Name()), e)
		op.key.expire(partsPerSweep)
	}
	return len(dead) > 0 || !op.passed(due)
}
