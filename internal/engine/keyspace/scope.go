package keyspace

import (
	"github.com/inred-go/inred/internal/base/pace"
	"github.com/inred-go/inred/internal/engine/value"
)

// Mode says what a call does with the keys that it opens.
type Mode uint8

// The modes.
const (
	Inspect Mode = iota // looks, and leaves no trace
	Probe               // counts as a hit or a miss, but not as a use for eviction
	Read
	Write
	lead // writes to a keyspace that follows
)

func (m Mode) reads() bool { return m == Probe || m == Read }

// A Scope is where commands run: alone, each taking its own locks, or as steps
// of a batch or a hold.
type Scope struct {
	ks      *Keyspace
	op      *op      // nil for commands that run alone
	hold    *Hold    // keeps the user's function to its keys and its time
	receipt *Receipt // see Deferring
}

// Scope returns the scope of commands that run alone.
func (ks *Keyspace) Scope() Scope { return Scope{ks: ks} }

// Keyspace returns the keyspace that s acts on.
func (s *Scope) Keyspace() *Keyspace { return s.ks }

// InBatch reports whether commands run as steps of a batch or a hold.
func (s *Scope) InBatch() bool { return s.op != nil }

// Limits returns the thresholds at which values change their encoding.
func (s *Scope) Limits() *value.Limits { return &s.ks.config.Load().Limits }

// Err returns ErrTxDone if the scope is that of a hold which has ended.
func (s *Scope) Err() error {
	if s.hold != nil && !s.hold.task.Running() {
		return ErrTxDone
	}
	return nil
}

// accepts checks that the scope may use a key. If a hold names it, it returns its image.
func (s *Scope) accepts(hash uint64, name string, mode Mode) (*image, error) {
	if mode == Write && len(name) > MaxString {
		return nil, ErrTooLarge
	}
	if s.hold == nil {
		return nil, nil
	}
	return s.hold.accepts(hash, name)
}

// Open locks a key and looks it up. The caller must Close it, and may have only
// one key open.
func (s *Scope) Open(name string, mode Mode) (*Key, error) {
	return s.open(s.ks.hash(name), name, mode)
}

// OpenUnless is Open that returns ErrHeld if quit is closed while it waits for a hold.
func (s *Scope) OpenUnless(quit <-chan struct{}, name string, mode Mode) (*Key, error) {
	return s.openUnless(quit, s.ks.hash(name), name, mode)
}

func (s *Scope) open(hash uint64, name string, mode Mode) (*Key, error) {
	return s.openUnless(nil, hash, name, mode)
}

func (s *Scope) openUnless(quit <-chan struct{}, hash uint64, name string, mode Mode) (*Key, error) {
	img, err := s.accepts(hash, name, mode)
	if err != nil {
		return nil, err
	}
	if op := s.op; op != nil {
		if err := op.step(shardBit(hash), mode); err != nil {
			return nil, err
		}
		k := op.open(hash, name, mode)
		if img != nil {
			k.kept = img
		}
		return k, nil
	}
	for pacer := (pace.Pacer{}); ; pacer.Step() {
		op, err := s.ks.begin(shardBit(hash), mode)
		if err == nil && op.shardsHeld {
			op, err = op.waitForHolds(quit, mode, blockerOf(hash, name, mode), []string{name})
		}
		if err != nil {
			return nil, err
		}
		s.passReceipt(op)
		if op.key.open(hash, name, mode, partsPerOpen) {
			return &op.key, nil
		}
		_ = op.end(nil) // a failed log refuses the next try
	}
}

// lock begins a batch on shards, or a step of the scope's own batch. A new batch
// waits for each hold that blocker finds, unless that is nil, as waitForHolds does.
func (s *Scope) lock(shards uint64, mode Mode, blocker blockerFunc, wanted ...[]string) (*op, error) {
	if err := s.Err(); err != nil {
		return nil, err
	}
	if s.op != nil {
		return s.op, s.op.step(shards, mode)
	}
	op, err := s.ks.begin(shards, mode)
	if err == nil && op.shardsHeld && blocker != nil {
		op, err = op.waitForHolds(nil, mode, blocker, wanted...)
	}
	if err != nil {
		return nil, err
	}
	op.batch = true
	s.passReceipt(op)
	return op, nil
}

// lockWhole is lock for work on the whole keyspace, or on a walk over it.
func (s *Scope) lockWhole(shards uint64, mode Mode, blocker blockerFunc) (*op, error) {
	if h := s.hold; h != nil && h.task.Running() && !h.all {
		return nil, ErrKeyNotNamed
	}
	return s.lock(shards, mode, blocker)
}

// shardsOf checks names, and returns their shards.
func (s *Scope) shardsOf(mode Mode, lists ...[]string) (shards uint64, err error) {
	for _, names := range lists {
		for _, name := range names {
			hash := s.ks.expect(name)
			if _, err := s.accepts(hash, name, mode); err != nil {
				return 0, err
			}
			shards |= shardBit(hash)
		}
	}
	if shards == 0 {
		return 0, ErrNoKeys
	}
	return shards, nil
}

// Begin locks the keys of all the lists, and returns the scope in which to
// work on them as one batch. The caller must End it.
func (s *Scope) Begin(mode Mode, lists ...[]string) (Scope, error) {
	shards, err := s.shardsOf(mode, lists...)
	if err != nil {
		return Scope{}, err
	}
	op, err := s.lock(shards, mode, func(op *op) *Hold {
		h, _ := op.firstBlocker(mode, lists...)
		return h
	}, lists...)
	return Scope{ks: s.ks, op: op}, err
}

// BeginAll is Begin for every key.
func (s *Scope) BeginAll(mode Mode) (Scope, error) {
	op, err := s.lockWhole(allShards, mode, anyHold)
	return Scope{ks: s.ks, op: op}, err
}

// End commits a batch or a hold. It returns err, or else what went wrong afterwards.
func (s *Scope) End(err error) error { return s.op.end(err) }

// Lookup returns the live entry of one of a batch's keys, or nil. The entry is
// for reading, until the batch ends or changes the key.
func (s *Scope) Lookup(name string, mode Mode) *Entry {
	op, hash := s.op, s.ks.hash(name)
	if op.locked == 0 {
		op.relock(shardBit(hash))
		defer op.unlockShards()
	}
	return op.open(hash, name, mode).entry
}
