package keyspace

import (
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred/dict"
	"github.com/inred-go/inred/internal/base/goroutine"
	"github.com/inred-go/inred/internal/base/hashing"
	"github.com/inred-go/inred/internal/engine/evict"
	"github.com/inred-go/inred/internal/engine/pubsub"
	"github.com/inred-go/inred/internal/engine/value"
)

const (
	shardCount = 64 // so that a set of shards is one word
	allShards  = math.MaxUint64
	cacheLine  = 64
	golden     = 0x9e3779b97f4a7c15 // spreads the bits of an address
)

// Settings can change while the keyspace is in use.
type Settings struct {
	MaxMemory, MaxKeys int64 // zero is no bound
	Policy             evict.Kind
	Limits             value.Limits
	CountHits          bool
	// EvictCopies lets NoEviction give up the values of namespaces that are copies.
	EvictCopies bool
}

// config is what every call consults. It is replaced, under all locks, but
// never changed.
type config struct {
	Settings
	bound            tally         // MaxMemory and MaxKeys, with no bound as the largest number
	policy           *evict.Policy // nil if nothing needs one
	protected        classSet      // that the policy may not evict
	journal          Journal
	removalListeners []*Listener
	interest         Interest // of all the listeners
	replaying        bool     // nothing expires, and nothing is evicted or refused
	closed           bool
	indexes          []*Index
	indexedPrefixes  []string // of all those
	timer            *timer

	following   bool
	leader      *config // for the writes that it follows
	readFailure error

	mayRefuse       bool
	sparesOriginals bool
	quiet           bool // open, not replaying, and with nobody interested in events
	unobserved      bool // and with no journal
	untimed         bool // and with no timer
}

// Keyspace is one database. It is safe for concurrent use.
type Keyspace struct {
	_      [cacheLine - 8]byte // with the allocator's header, puts the shards on a line
	shards [shardCount]shard

	seed     hashing.Seed
	config   atomic.Pointer[config]
	sampler  atomic.Pointer[func(name string, write bool)]
	siblings atomic.Pointer[[]*Keyspace] // with itself; nil if it has none
	pinned   []string
	clock    clock
	_        [cacheLine]byte

	totals    totals
	counts    counts
	sweeper   sweeper
	listeners listenerSet
	compactor compactor
	refused   atomic.Int64 // writes, for memory
	heavy     atomic.Int32 // calls that have much to evict to make up for their growth
	_         [cacheLine]byte
	removals  removalQueue
	_         [cacheLine]byte
	saving    chan struct{}  // holds a token during a snapshot
	saver     goroutine.Task // of whoever writes that snapshot out
	claims    claims
	barriers  barriers
	closing   sync.Mutex
	spared    atomic.Pointer[string] // a prefix; see Spare

	// Hub routes published messages.
	Hub pubsub.Hub
	// Databases belongs to package databases.
	Databases atomic.Value
	// Inspector belongs to package inspect.
	Inspector atomic.Value
	// Search belongs to package search.
	Search sync.Map

	definitions atomic.Pointer[map[string]string] // replaced under all locks
}

// A shard's first cache line is all that a hit reads, and few writes change it.
type shard struct {
	batches sequence // of changes that take several steps
	_       [cacheLine - 24]byte
	table   dict.Table[Entry]

	// With the table's counts, these are all that a plain write changes.
	mu      sync.Mutex
	writes  sequence // of all changes
	evicted atomic.Int64
	tallies [classes]sharedTally
	expired atomic.Int64
	hand    uint64 // where the search for a victim of last resort goes on

	overhead    atomic.Int64 // the table and the groups, as last accounted for
	perishing   int          // entries with a part that has a deadline
	groups      groups
	asides      map[string]aside
	openBatches uint32
	waitlists   dict.Table[waitlist]
	save        *shardSave
	holds       []*Hold
	stalled     []string    // keys whose blocked readers wait for one of the holds
	listings    []*[]*Entry // to fill with the entries before they change
}

// New returns an empty keyspace. Keys with a pinned prefix are never evicted.
// If now is nil it uses the system's clock.
func New(settings Settings, pinned []string, now func() time.Time) *Keyspace {
	ks := &Keyspace{seed: hashing.NewSeed(), pinned: slices.Clone(pinned), saving: make(chan struct{}, 1)}
	ks.clock.init(now)
	ks.sweeper.init(ks)
	ks.config.Store(new(config))
	ks.initTables()
	ks.setConfig(func(c *config) { c.Settings = settings })
	return ks
}

func (ks *Keyspace) initTables() {
	seed := ks.seed // not ks itself, because tables move between keyspaces
	hash := func(e *Entry) uint64 { return seed.String(e.Name()) }
	for i := range ks.shards {
		sh := &ks.shards[i]
		sh.table.Init(hash)
		sh.waitlists.Init(func(list *waitlist) uint64 { return list.hash })
		sh.forget()
	}
}

func (ks *Keyspace) hash(name string) uint64 { return ks.seed.String(name) }

// expect hashes a name and starts loading its bucket, so that the wait for it
// overlaps other work.
func (ks *Keyspace) expect(name string) uint64 {
	hash := ks.hash(name)
	ks.shardOf(hash).table.Home(hash).Load()
	return hash
}

// shardIndex uses bits that the table does not.
func shardIndex(hash uint64) uint { return uint(hash>>48) % shardCount }

func shardBit(hash uint64) uint64 { return 1 << shardIndex(hash) }

func (ks *Keyspace) shardOf(hash uint64) *shard { return &ks.shards[shardIndex(hash)] }

// find returns the entry of a name, dead or alive.
func (sh *shard) find(hash uint64, name string) *Entry {
	if e := sh.table.Seek(hash).Load(); e == nil || e.Name() == name {
		return e
	}
	return sh.table.Find(hash, func(e *Entry) bool { return e.Name() == name })
}

// flags returns the shape that a name gives its entries.
func (ks *Keyspace) flags(name string) shape {
	if hasPrefix(name, ks.pinned) {
		return pinned
	}
	return 0
}

func hasPrefix(name string, prefixes []string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}

// Settings returns the current settings.
func (ks *Keyspace) Settings() Settings { return ks.config.Load().Settings }

// Configure changes the settings, and evicts down to the new bound. The
// function runs under every lock.
func (s *Scope) Configure(change func(*Settings) error) error {
	op, err := s.lockWhole(allShards, Inspect, nil)
	if err != nil {
		return err
	}
	settings := op.config.Settings
	err = change(&settings)
	if err == nil {
		err = s.ks.checkSpared(&settings)
	}
	if err == nil {
		op.reconfigure(func(c *config) { c.Settings = settings })
	}
	if s.op == nil {
		defer s.ks.shareSettings()
	}
	return op.end(err)
}

// reconfigure needs all the locks.
func (op *op) reconfigure(change func(*config)) {
	leading := op.config.following && op.config.replaying
	op.config = op.ks.setConfig(change)
	if leading {
		op.config = op.config.leader
	}
	op.grew, op.growth = true, tally{never / 2, never / 2}
}

// reconfigure changes the configuration of an open keyspace.
func (ks *Keyspace) reconfigure(change func(*config)) error {
	op, err := ks.begin(allShards, Inspect)
	if err != nil {
		return err
	}
	op.reconfigure(change)
	return op.end(nil)
}

func (ks *Keyspace) setConfig(change func(*config)) *config {
	old := ks.config.Load()
	c := *old
	change(&c)
	if c.following {
		c.Settings = c.neverEvict()
	}
	c.bound = tally{orNever(c.MaxMemory), orNever(c.MaxKeys)}
	kind := c.Policy
	c.protected, c.sparesOriginals = pinnedClasses, kind <= evict.Adaptive
	switch {
	case kind == evict.NoEviction && c.EvictCopies:
		c.protected, kind = allClasses&^copyClasses, evict.Default
	case kind == evict.NoEviction:
		c.protected = allClasses
	case kind.Volatile():
		c.protected |= untimedClasses
	}
	switch {
	case c.MaxMemory == 0 && c.MaxKeys == 0 && kind <= evict.NoEviction: // these track nothing without a bound
		c.policy, c.protected, c.sparesOriginals = nil, 0, false
	case c.policy == nil || c.Policy != old.Policy || c.EvictCopies != old.EvictCopies:
		c.policy = evict.New(kind, (*space)(ks))
	}
	c.quiet = c.interest&^Removals == 0 && !c.replaying && !c.closed && !c.following
	c.unobserved = c.quiet && c.journal == nil
	c.untimed = c.unobserved && c.timer == nil
	c.mayRefuse = c.closed || c.journal != nil || c.following || c.readFailure != nil
	if c.following {
		c.leader = c.leading()
	}
	ks.recount(&c)
	ks.config.Store(&c)
	return &c
}

// Close frees the data, wakes blocked readers, and closes the listeners and the
// journal. Later calls get ErrClosed, except that Close only waits for the first.
func (ks *Keyspace) Close() error {
	scope := ks.Scope()
	batch, err := scope.BeginAll(Inspect)
	if errors.Is(err, ErrDeadlock) {
		return err
	}
	defer ks.deliver() // last, since a listener may call Close
	ks.closing.Lock()
	defer ks.closing.Unlock()
	if err != nil {
		return nil //nolint:nilerr // already closed
	}
	op, old := batch.op, batch.op.config
	listeners := ks.listeners.all
	ks.listeners = listenerSet{}
	ks.dismissMembers()
	op.resetIndexes(true)
	op.reconfigure(func(c *config) { *c = config{closed: true, removalListeners: old.removalListeners} })
	for i := range ks.shards {
		sh := &ks.shards[i]
		sh.dismissWaiters()
		// Odd for good: readers go to the lock, and learn of the closing there.
		sh.beginBatch()
		sh.beginWrite()
		sh.serveListings()
		sh.table.Clear()
		sh.forget()
	}
	ks.sweeper.stop()
	_ = op.end(nil) // nothing was logged
	ks.Hub.Close(ErrClosed)
	for _, l := range listeners {
		if l.Closed != nil {
			l.Closed()
		}
	}
	if old.journal != nil {
		return old.journal.Close()
	}
	return nil
}

// emptyOverhead is the size of an empty table, which is not counted as use.
var emptyOverhead = func() int64 {
	var t dict.Table[Entry]
	t.Init(nil)
	return int64(t.Size())
}()
