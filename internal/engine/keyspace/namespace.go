package keyspace

import (
	"errors"
	"iter"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/inred-go/inred/internal/engine/evict"
)

// ErrClaimed means that a prefix belongs to another namespace.
var ErrClaimed = errors.New("the prefix is in use")

// A Namespace is the part of a keyspace that one cache owns: the immutable values
// whose names have its prefix, however they came there.
type Namespace struct {
	ks     *Keyspace
	prefix string
	padded string        // the same, with a word of zeros
	policy *evict.Policy // nil without a bound of its own
	sealed atomic.Bool   // it takes no more values

	opts     NamespaceOptions
	bound    tally
	released atomic.Bool // and it has no more members
	listener Listener
	_        [cacheLine]byte

	used     sharedTally
	blanks   atomic.Int64 // members whose object has no size, and stands for no value
	unsorted atomic.Int64 // members that are not Tagged, if others are indexed
	evicted  atomic.Int64
	occupied atomic.Uint64 // the shards that have members
	_        [cacheLine]byte

	shards [shardCount]roster
}

// NamespaceOptions shape a Namespace.
type NamespaceOptions struct {
	MaxKeys, MaxMemory int64 // zero is no bound
	// Copies says that a loader can fetch the values again, so that
	// Settings.EvictCopies applies to them.
	Copies bool
	// Tagged has the members that are Tagged indexed.
	Tagged bool
	// Removed, if set, hears of each member that leaves, as a listener to Removals
	// does, and also when the keyspace closes.
	Removed func(*Entry, Cause)
	// Closed runs when the namespace is sealed or the keyspace closes.
	Closed func()
	// Owner is the cache, for those who list the namespaces.
	Owner any
}

// claims are a keyspace's namespaces.
type claims struct {
	byPrefix sync.Map
	strays   atomic.Int64 // immutable values in none of them
	heard    atomic.Int32 // how many have a listener
}

func (c *claims) all() iter.Seq[*Namespace] {
	return func(yield func(*Namespace) bool) {
		c.byPrefix.Range(func(_, ns any) bool { return yield(ns.(*Namespace)) })
	}
}

// Namespaces yields those that are not sealed, in no order. It takes no lock.
func (ks *Keyspace) Namespaces() iter.Seq[*Namespace] {
	return func(yield func(*Namespace) bool) {
		for ns := range ks.claims.all() {
			if !ns.Sealed() && !yield(ns) {
				return
			}
		}
	}
}

// Prefix returns what the names of the members start with.
func (ns *Namespace) Prefix() string { return ns.prefix }

// Options returns those given to Claim.
func (ns *Namespace) Options() NamespaceOptions { return ns.opts }

// of returns the namespace of a name, or nil.
func (c *claims) of(name string) *Namespace {
	if colon := strings.IndexByte(name[min(1, len(name)):], ':'); colon >= 0 {
		if ns, ok := c.byPrefix.Load(name[:colon+2]); ok && !ns.(*Namespace).released.Load() {
			return ns.(*Namespace)
		}
	}
	return nil
}

func (ks *Keyspace) copiedIf(name string) shape {
	if ks.config.Load().EvictCopies {
		if ns := ks.claims.of(name); ns != nil && ns.opts.Copies {
			return copied
		}
	}
	return 0
}

// Claim makes the namespace of a prefix, which ends in the only colon after its first byte.
func (ks *Keyspace) Claim(prefix string, opts NamespaceOptions) (*Namespace, error) {
	ns := &Namespace{
		ks: ks, prefix: prefix, padded: prefix + strings.Repeat("\x00", 8), opts: opts,
		bound: tally{orNever(opts.MaxMemory), orNever(opts.MaxKeys)}, listener: Listener{Closed: opts.Closed},
	}
	if opts.MaxKeys != 0 || opts.MaxMemory != 0 {
		ns.policy = evict.New(evict.Default, (*memberSpace)(ns))
	}
	var taken bool
	err := ks.reconfigure(func(c *config) {
		if _, taken = ks.claims.byPrefix.LoadOrStore(prefix, ns); !taken {
			ks.listeners.add(c, &ns.listener)
			ks.claims.heard.Add(ns.listeners())
		}
	})
	switch {
	case err != nil:
		return nil, err
	case taken:
		return nil, ErrClaimed
	}
	return ns, ns.gather()
}

func (ns *Namespace) listeners() int32 {
	if ns.opts.Removed != nil {
		return 1
	}
	return 0
}

// gather makes members of the values that a file or a log has left.
func (ns *Namespace) gather() error {
	ks := ns.ks
	if ks.claims.strays.Load() == 0 {
		return nil
	}
	defer ns.Trim(nil)
	s := ks.Scope()
	return s.Each(func(e *Entry) {
		if e.shape.form() == formImmutable && strings.HasPrefix(e.Name(), ns.prefix) {
			_, _ = s.Inspect(e.Name(), func(k *Key) (none struct{}, _ error) { // it may have gone
				if k.entry == e {
					k.store(ks.renamed(e, k.name, true), k.Deadline())
				}
				return none, nil
			})
		}
	})
}

// Seal makes the namespace serve and take no more values.
func (ns *Namespace) Seal() {
	ns.sealed.Store(true)
	ns.opts.Closed()
}

// Sealed reports whether Seal was called. Under a key's lock it is a promise,
// since Release locks every shard before it frees the prefix.
func (ns *Namespace) Sealed() bool { return ns.sealed.Load() }

// Release deletes the members of a sealed namespace, apart from those that are to
// stay as they are, and frees its prefix.
func (ns *Namespace) Release(stays func(*Entry) bool) error {
	if ns.released.Load() {
		return nil
	}
	err := ns.deleteEach(Inspect, everyone, true, func(e *Entry) bool { return !stays(e) })
	switch {
	case errors.Is(err, ErrClosed):
		return nil
	case err != nil || ns.released.Swap(true):
		return err
	}
	ks := ns.ks
	for i := range ns.shards {
		ks.shards[i].mu.Lock()
		for _, e := range ns.shards[i].members {
			e.member().space = nil
			ks.claims.strays.Add(1)
		}
		ns.shards[i] = roster{}
		ks.shards[i].mu.Unlock()
	}
	ns.forgetCounts()
	ks.Unlisten(&ns.listener)
	ks.claims.heard.Add(-ns.listeners())
	ks.claims.byPrefix.Delete(ns.prefix)
	return nil
}

// Len returns the number of members that stand for a value.
func (ns *Namespace) Len() int {
	ns.ks.sweepBacklog(ns.ks.deliver)
	keys, _ := ns.Used()
	return int(keys)
}

// Used is Len and Bytes under no lock, with the members that are dead and not collected yet.
func (ns *Namespace) Used() (keys, bytes int64) {
	return max(ns.used.keys.Load()-ns.blanks.Load(), 0), ns.used.bytes.Load()
}

// Bytes returns the heap that the members hold.
func (ns *Namespace) Bytes() int64 {
	ns.ks.sweepBacklog(ns.ks.deliver)
	return ns.used.bytes.Load()
}

// Evictions counts the members that made room, under either bound.
func (ns *Namespace) Evictions() int64 { return ns.evicted.Load() }

// CountsBytes reports whether a bound depends on the sizes of the members.
func (ns *Namespace) CountsBytes() bool {
	return ns.opts.MaxMemory != 0 || ns.ks.config.Load().MaxMemory != 0
}

// Report tells the namespace's listener of an entry from NewValue that was never stored.
func (ns *Namespace) Report(e *Entry, cause Cause) {
	if e.heard() {
		ns.ks.removals.push(Change{Cause: cause, private: true, entry: e})
		ns.ks.deliver()
	}
}

// ReportAside is Report for a call that the listener might wait for.
func (ns *Namespace) ReportAside(e *Entry, cause Cause) {
	ns.ks.removals.push(Change{Cause: cause, private: true, entry: e})
	go ns.ks.deliverInBackground()
}
