package keyspace

import (
	"runtime"
	"slices"
)

// Mode says what a call does with the keys that it opens.
type Mode uint8

// The modes.
const (
	Inspect Mode = iota // looks, and leaves no trace
	Consult             // counts as a hit or a miss, but not as a use
	Read
	Write
	Edit // a Write, for Open alone, that will change the object in place
)

func (m Mode) reads() bool { return m == Consult || m == Read }

// A Scope is where commands run: alone, each taking its own locks, or as steps
// of a batch that holds them already.
type Scope struct {
	ks    *Keyspace
	op    *Op    // nil outside a batch
	guard *Guard // nil unless a caller's function runs the batch, or the scope is Deferring
}

// A Guard keeps a caller's function to the keys that it named, and to its time.
type Guard struct {
	names []string // nil for all
	index map[string]struct{}
	done  bool
	owed  *Debt // outside a batch, see Deferring
}

func (g *Guard) open() bool { return g == nil || !g.done }

func (g *Guard) check(name string) error {
	if g == nil {
		return nil
	}
	named := g.names == nil
	switch {
	case g.done:
		return ErrTxDone
	case g.index != nil:
		_, named = g.index[name]
	case !named:
		named = slices.Contains(g.names, name)
	}
	if !named {
		return ErrKeyNotNamed
	}
	return nil
}

// Scope returns the scope of commands that run alone.
func (ks *Keyspace) Scope() Scope { return Scope{ks: ks} }

// Keyspace returns the keyspace that s acts on.
func (s *Scope) Keyspace() *Keyspace { return s.ks }

// InBatch reports whether commands run as steps of a batch.
func (s *Scope) InBatch() bool { return s.op != nil }

// Open locks a key and looks it up. The caller must Close it, and may have only
// one key open.
func (s *Scope) Open(name string, mode Mode) (*Key, error) {
	if mode >= Write && len(name) > MaxString {
		return nil, ErrTooLarge
	}
	return s.open(s.ks.hash(name), name, mode)
}

// OpenToSet is Open for writing that also makes an entry for Put.
func (s *Scope) OpenToSet(name, value string, willExpire bool) (*Key, *Entry, error) {
	hash, e := s.ks.prepareSet(name, value, willExpire)
	if e == nil {
		return nil, nil, ErrTooLarge
	}
	k, err := s.open(hash, name, Write)
	return k, e, err
}

// prepareSet makes an entry while its bucket is on the way from memory. It
// returns nil if either string is too long.
func (ks *Keyspace) prepareSet(name, value string, willExpire bool) (hash uint64, e *Entry) {
	if len(name) > MaxString || len(value) > MaxString {
		return 0, nil
	}
	hash = ks.expect(name)
	return hash, newString(name, value, ks.flags(name)|timedIf(willExpire))
}

func (s *Scope) open(hash uint64, name string, mode Mode) (*Key, error) {
	edits := mode == Edit
	mode = min(mode, Write)
	// A call that runs alone lets go of the lock during long preparations.
	for s.op == nil {
		op, err := s.ks.lock(shardBit(hash), mode)
		if err != nil {
			return nil, err
		}
		s.lend(op)
		switch k := &op.key; {
		case !k.open(hash, name, mode, openedParts):
			_ = op.end(nil) // a failed log refuses the next try
			runtime.Gosched()
		case edits && k.shard.save != nil && k.unshare():
			edits = false
		default:
			return k, nil
		}
	}
	if err := s.guard.check(name); err != nil {
		return nil, err
	}
	op, err := s.step(shardBit(hash), mode)
	if err != nil {
		return nil, err
	}
	return op.open(hash, name, mode), nil
}

// step begins one more step of the batch, on some of its shards.
func (s *Scope) step(shards uint64, mode Mode) (*Op, error) {
	switch {
	case !s.guard.open():
		return nil, ErrTxDone
	case shards&^s.op.shards != 0:
		return nil, ErrKeyNotNamed
	}
	if err := s.op.config.refuses(mode); err != nil {
		return nil, err
	}
	s.op.depth++
	return s.op, nil
}

func (s *Scope) lock(shards uint64, mode Mode) (*Op, error) {
	if s.op != nil {
		return s.step(shards, mode)
	}
	op, err := s.ks.lock(shards, mode)
	if err == nil {
		op.batch = true
		s.lend(op)
	}
	return op, err
}

func (s *Scope) lockAll(mode Mode) (*Op, error) {
	if g := s.guard; g != nil && !g.done && g.names != nil {
		return nil, ErrKeyNotNamed
	}
	return s.lock(allShards, mode)
}

func (s *Scope) accepts(name string, mode Mode) error {
	if mode == Write && len(name) > MaxString {
		return ErrTooLarge
	}
	return s.guard.check(name)
}

// Begin locks the keys of all the lists, and returns the scope in which to
// work on them as one batch. The caller must End it.
func (s *Scope) Begin(mode Mode, lists ...[]string) (Scope, error) {
	var shards uint64
	for _, names := range lists {
		for _, name := range names {
			if err := s.accepts(name, mode); err != nil {
				return Scope{}, err
			}
			shards |= shardBit(s.ks.expect(name))
		}
	}
	if shards == 0 {
		return Scope{}, ErrNoKeys
	}
	op, err := s.lock(shards, mode)
	return Scope{ks: s.ks, op: op}, err
}

// BeginAll is Begin for every key.
func (s *Scope) BeginAll(mode Mode) (Scope, error) {
	op, err := s.lockAll(mode)
	return Scope{ks: s.ks, op: op}, err
}

// End finishes a batch. It returns err, or else what went wrong in settling.
func (s *Scope) End(err error) error {
	if s.guard != nil {
		s.guard.done = true
	}
	return s.op.end(err)
}

// Guarded returns the batch's scope for a caller's function, which may use only
// these names, or any if they are nil. End the result in place of s.
func (s *Scope) Guarded(g *Guard, names []string) Scope {
	const linearSearch = 16
	g.names = names
	if len(names) > linearSearch {
		g.index = make(map[string]struct{}, len(names))
		for _, name := range names {
			g.index[name] = struct{}{}
		}
	}
	return Scope{ks: s.ks, op: s.op, guard: g}
}

// Lookup returns the live entry of one of the batch's keys, or nil. The entry
// is for reading, until the batch ends or changes the key.
func (s *Scope) Lookup(name string, mode Mode) *Entry {
	return s.Key(name, mode).entry
}

// Key opens one of the batch's keys until the next is opened. It needs no
// Close, and so must not be used to Edit or Stage.
func (s *Scope) Key(name string, mode Mode) *Key { return s.op.open(s.ks.hash(name), name, mode) }

// Op returns the call that runs the batch.
func (s *Scope) Op() *Op { return s.op }
