package observe

import (
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/inred-go/inred/internal/engine/keyspace"
)

const (
	period = 50 * time.Millisecond // between deliveries
	// An idle store is looked at seldom. Following a weak pointer while the
	// collector marks keeps its target for that cycle, so frequent looks could keep
	// a dropped store for good.
	idlePeriod = 10 * time.Second

	quota     = 256 // samples that a period aims for
	maxStride = 32

	// Each use of a key costs tens of nanoseconds while the tap is open, sampled or
	// not. So only this many a second find it open, after a burst of maxCredit.
	creditPerSecond = quota * maxStride * float64(time.Second/period)
	maxCredit       = 1 << 18
)

// A Use is one sampled use of a key.
type Use struct {
	Key   ShortName
	Write bool
	// Weight is how many uses it stands for. It is 1 if none was skipped.
	Weight float64
}

// A Watcher hears what a Sampler finds. It must not refer to the keyspace.
type Watcher struct {
	// Sampled gets the uses since its last call, and must not keep the slice. The
	// calls come one at a time, also now and then when there were no uses.
	Sampled func(*keyspace.Keyspace, []Use)
	// Slow, if set, is as for Keyspace.TimeCalls.
	Slow       func(keyspace.SlowCall)
	SlowerThan time.Duration

	stopped atomic.Bool
}

// Stop ends the watch at the next delivery. It takes no lock.
func (w *Watcher) Stop() { w.stopped.Store(true) }

// Stopped reports whether Stop was called.
func (w *Watcher) Stopped() bool { return w.stopped.Load() }

// A Sampler shares a keyspace's tap among watchers. It runs on a timer that ends
// with the last of them or with the keyspace, which it does not keep alive.
//
// It takes one use in stride at random, and doubles the stride when samples come
// too fast. If the traffic outruns the credit, it closes the tap until the next
// period, and takes what it saw to be typical of the rest.
type Sampler struct {
	ks       weak.Pointer[keyspace.Keyspace]
	closed   atomic.Bool
	watchers atomic.Pointer[[]*Watcher] // replaced under turn
	turn     sync.Mutex                 // of a delivery
	spare    []Use

	_      [64]byte
	stride atomic.Uint32 // a power of two, which every use reads
	_      [64]byte

	mu           sync.Mutex // taken under a shard's lock
	timer        *time.Timer
	uses         []Use
	room         int // the number of samples at which the stride doubles
	credit       float64
	opened, shut time.Time // shut is zero while the tap is open
	idle         bool
}

// SamplerOf returns a keyspace's sampler.
func SamplerOf(ks *keyspace.Keyspace) *Sampler {
	b := Of(ks)
	if b.sampler.Load() == nil {
		s := &Sampler{ks: weak.Make(ks), credit: maxCredit, opened: time.Now()}
		s.watchers.Store(new([]*Watcher))
		if b.sampler.CompareAndSwap(nil, s) && ks.Listen(&keyspace.Listener{Closed: func() { s.closed.Store(true) }}) != nil {
			s.closed.Store(true)
		}
	}
	return b.sampler.Load()
}

// Keyspace returns the keyspace, or nil once it is closed or collected.
func (s *Sampler) Keyspace() *keyspace.Keyspace {
	if s.closed.Load() {
		return nil
	}
	return s.ks.Value()
}

// Watch adds a watcher.
func (s *Sampler) Watch(w *Watcher) { s.deliver(w) }

// Flush delivers now what has been sampled.
func (s *Sampler) Flush() { s.deliver() }

func (s *Sampler) deliver(newcomers ...*Watcher) {
	ks := s.Keyspace()
	s.turn.Lock()
	timed := s.slowerThan()
	staying := slices.DeleteFunc(slices.Clone(*s.watchers.Load()), func(w *Watcher) bool { return ks == nil || w.Stopped() })
	all := slices.Concat(staying, newcomers)
	s.watchers.Store(&all)
	uses := s.endPeriod(ks, len(all) > 0)
	for _, w := range staying {
		w.Sampled(ks, uses)
	}
	clear(uses)
	s.spare = uses[:0]
	s.turn.Unlock()

	// TimeCalls may run a listener, so it comes under no lock, and repeats if it was overtaken.
	for ks != nil && timed != s.slowerThan() {
		timed = s.slowerThan()
		if timed == 0 {
			ks.TimeCalls(0, nil)
		} else {
			ks.TimeCalls(timed, s.slow)
		}
	}
}

// endPeriod returns the period's samples, and starts the next one if that is wanted.
func (s *Sampler) endPeriod(ks *keyspace.Keyspace, wanted bool) []Use {
	s.mu.Lock()
	defer s.mu.Unlock()
	now, uses, scale, total := time.Now(), s.uses, 1.0, 0.0
	length := now.Sub(s.opened)
	if !s.shut.IsZero() && s.shut.After(s.opened) {
		scale = float64(length) / float64(s.shut.Sub(s.opened))
	}
	for i := range uses {
		uses[i].Weight *= scale
		total += uses[i].Weight
	}
	stride, expected := uint32(1), total*min(float64(period)/float64(max(length, 1)), 1)
	for stride < maxStride && expected > float64(stride*quota) {
		stride *= 2
	}
	s.stride.Store(stride)
	s.credit = min(max(s.credit, 0)+length.Seconds()*creditPerSecond, maxCredit)
	s.uses, s.room, s.opened, s.shut, s.idle = s.spare, quota, now, time.Time{}, len(uses) == 0

	if s.timer != nil {
		s.timer.Stop()
	}
	switch {
	case ks == nil:
		s.timer = nil
	case !wanted:
		s.timer = nil
		ks.Sample(nil)
	case s.idle:
		s.timer = time.AfterFunc(idlePeriod, s.Flush)
		ks.Sample(s.tap)
	default:
		s.timer = time.AfterFunc(period, s.Flush)
		ks.Sample(s.tap)
	}
	return uses
}

func (s *Sampler) tap(name string, write bool) {
	stride := s.stride.Load()
	if rand.Uint32()&(stride-1) == 0 {
		s.take(Use{Shorten(name), write, float64(stride)})
	}
}

func (s *Sampler) take(u Use) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.timer == nil || !s.shut.IsZero() {
		return
	}
	if s.idle {
		now := time.Now()
		s.credit = min(s.credit+now.Sub(s.opened).Seconds()*creditPerSecond, maxCredit)
		s.idle, s.opened = false, now
		s.timer.Reset(period)
	}
	s.uses, s.credit = append(s.uses, u), s.credit-u.Weight
	if s.credit <= 0 {
		s.shut = time.Now()
		if ks := s.ks.Value(); ks != nil {
			ks.Sample(nil)
		}
	} else if len(s.uses) >= s.room {
		s.room += quota / 2
		s.stride.Store(min(2*s.stride.Load(), maxStride))
	}
}

// slowerThan returns the least of the watchers' thresholds, or zero if none has one.
func (s *Sampler) slowerThan() (least time.Duration) {
	for _, w := range *s.watchers.Load() {
		if w.Slow != nil && (least == 0 || w.SlowerThan < least) {
			least = w.SlowerThan
		}
	}
	return least
}

func (s *Sampler) slow(call keyspace.SlowCall) {
	for _, w := range *s.watchers.Load() {
		if w.Slow != nil && call.Took >= w.SlowerThan {
			w.Slow(call)
		}
	}
}
