package inred

import (
	"slices"
	"strings"
	"sync"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/format/glob"
)

// An Event is a change to a key: one of Redis's keyspace notifications.
type Event struct {
	Key  string
	Kind EventKind
}

// EventArgs select events.
type EventArgs struct {
	// Match is a glob pattern for keys. Empty matches all.
	Match string
	// Kinds lists the kinds wanted. Empty means all but EventNew, EventKeyMiss,
	// EventOverwritten and EventTypeChanged.
	Kinds []EventKind
	// Backlog is how many events may wait to be read; 4,096 if zero.
	Backlog int
}

// Events receives changes to keys from now on, in the order in which they
// happened, expiry and eviction included. Without a subscriber they cost nothing.
func (s *Store) Events(args EventArgs) (*Subscription[Event], error) {
	sub := new(Subscription[Event])
	if err := sub.init(args.Backlog); err != nil {
		return nil, err
	}
	ks, kinds := s.scope.Keyspace(), slices.Clone(args.Kinds)
	listener := &keyspace.Listener{Interest: keyspace.Events}
	for _, kind := range kinds {
		listener.Interest |= keyspace.InterestIn(keyspace.Event(kind))
	}
	var mu sync.Mutex // orders offers and the end
	ended := false
	end := func(why error) {
		mu.Lock()
		defer mu.Unlock()
		if !ended {
			ended = true
			sub.end(why)
		}
	}
	sub.cancel = func() {
		ks.Unlisten(listener)
		end(nil)
	}
	listener.Closed = func() { end(ErrClosed) }
	listener.Changed = func(c keyspace.Change) {
		if (len(kinds) > 0 && !slices.Contains(kinds, EventKind(c.Event))) || (args.Match != "" && !glob.Match(args.Match, c.Name)) {
			return
		}
		mu.Lock()
		defer mu.Unlock()
		if !ended && !sub.offer(Event{c.Name, EventKind(c.Event)}) {
			ended = true
			sub.end(ErrSlowSubscriber)
			go ks.Unlisten(listener) // this runs under a key's lock
		}
	}
	if err := ks.Listen(listener); err != nil {
		return nil, err
	}
	return sub, nil
}

// EventKind is Redis's name for a change to a key.
type EventKind string

// Events of any key.
const (
	EventDel        EventKind = "del"
	EventExpired    EventKind = "expired"
	EventEvicted    EventKind = "evicted"
	EventExpire     EventKind = "expire"
	EventPersist    EventKind = "persist"
	EventRenameFrom EventKind = "rename_from"
	EventRenameTo   EventKind = "rename_to"
	EventCopyTo     EventKind = "copy_to"
	EventRestore    EventKind = "restore"
)

// Events that a subscription gets only if EventArgs.Kinds lists them.
const (
	EventNew         EventKind = "new"
	EventKeyMiss     EventKind = "keymiss"
	EventOverwritten EventKind = "overwritten"
	EventTypeChanged EventKind = "type_changed"
)

// Events of strings, bitmaps and HyperLogLogs.
const (
	EventSet         EventKind = "set"
	EventSetRange    EventKind = "setrange"
	EventAppend      EventKind = "append"
	EventIncrBy      EventKind = "incrby"
	EventIncrByFloat EventKind = "incrbyfloat"
	EventSetBit      EventKind = "setbit"
	EventPFAdd       EventKind = "pfadd"
)

// Events of hashes.
const (
	EventHSet         EventKind = "hset"
	EventHDel         EventKind = "hdel"
	EventHIncrBy      EventKind = "hincrby"
	EventHIncrByFloat EventKind = "hincrbyfloat"
	EventHExpire      EventKind = "hexpire"
	EventHPersist     EventKind = "hpersist"
	EventHExpired     EventKind = "hexpired"
)

// Events of lists.
const (
	EventLPush     EventKind = "lpush"
	EventRPush     EventKind = "rpush"
	EventLPop      EventKind = "lpop"
	EventRPop      EventKind = "rpop"
	EventLInsert   EventKind = "linsert"
	EventLSet      EventKind = "lset"
	EventLRem      EventKind = "lrem"
	EventLTrim     EventKind = "ltrim"
	EventSortStore EventKind = "sortstore"
)

// Events of sets.
const (
	EventSAdd        EventKind = "sadd"
	EventSRem        EventKind = "srem"
	EventSPop        EventKind = "spop"
	EventSInterStore EventKind = "sinterstore"
	EventSUnionStore EventKind = "sunionstore"
	EventSDiffStore  EventKind = "sdiffstore"
)

// Events of sorted sets and places.
const (
	EventZAdd             EventKind = "zadd"
	EventZIncr            EventKind = "zincr"
	EventZRem             EventKind = "zrem"
	EventZRemRangeByRank  EventKind = "zremrangebyrank"
	EventZRemRangeByScore EventKind = "zremrangebyscore"
	EventZRemRangeByLex   EventKind = "zremrangebylex"
	EventZPopMin          EventKind = "zpopmin"
	EventZPopMax          EventKind = "zpopmax"
	EventZRangeStore      EventKind = "zrangestore"
	EventZInterStore      EventKind = "zinterstore"
	EventZUnionStore      EventKind = "zunionstore"
	EventZDiffStore       EventKind = "zdiffstore"
	EventGeoSearchStore   EventKind = "geosearchstore"
)

// Events of streams.
const (
	EventXAdd                 EventKind = "xadd"
	EventXDel                 EventKind = "xdel"
	EventXTrim                EventKind = "xtrim"
	EventXSetID               EventKind = "xsetid"
	EventXGroupCreate         EventKind = "xgroup-create"
	EventXGroupSetID          EventKind = "xgroup-setid"
	EventXGroupDestroy        EventKind = "xgroup-destroy"
	EventXGroupCreateConsumer EventKind = "xgroup-createconsumer"
	EventXGroupDelConsumer    EventKind = "xgroup-delconsumer"
)

// Events of cuckoo filters.
const (
	EventCFReserve   EventKind = "cf.reserve"
	EventCFAdd       EventKind = "cf.add"
	EventCFDel       EventKind = "cf.del"
	EventCFCompact   EventKind = "cf.compact"
	EventCFLoadChunk EventKind = "cf.loadchunk"
)

// Events of t-digests.
const (
	EventTDigestCreate EventKind = "tdigest.create"
	EventTDigestAdd    EventKind = "tdigest.add"
	EventTDigestReset  EventKind = "tdigest.reset"
	EventTDigestMerge  EventKind = "tdigest.merge"
)

// Events of Bloom filters.
const (
	EventBFReserve EventKind = "bf.reserve"
	EventBFAdd     EventKind = "bf.add"
)

// Events of top-k and count-min sketches.
const (
	EventTopKReserve EventKind = "topk.reserve"
	EventTopKAdd     EventKind = "topk.add"
	EventTopKIncrBy  EventKind = "topk.incrby"
	EventCMSInit     EventKind = "cms.init"
	EventCMSIncrBy   EventKind = "cms.incrby"
	EventCMSMerge    EventKind = "cms.merge"
)

// Cause says why a value left the store.
type Cause uint8

// The causes of a Removal.
const (
	// Dropped is never reported.
	//
	// Deprecated: no removal goes unheard.
	Dropped Cause = 0

	Deleted  = Cause(keyspace.Deleted)  // by a command, or by losing its last element
	Replaced = Cause(keyspace.Replaced) // by a command that stores a whole new value
	Expired  = Cause(keyspace.Expired)
	Evicted  = Cause(keyspace.Evicted)
	Renamed  = Cause(keyspace.Renamed) // the value lives on under another key
)

// String returns the cause in lower case, such as "evicted".
func (c Cause) String() string {
	if c > Renamed {
		return "unknown"
	}
	return [...]string{"dropped", "deleted", "replaced", "expired", "evicted", "renamed"}[c]
}

// A Removal tells Options.OnRemove that a value has left the store.
type Removal struct {
	Key   string
	Cause Cause
	Type  Type
	Value string // if it was a string
	// Lost is always zero.
	//
	// Deprecated: no removal goes unheard.
	Lost int
}

func removalListener(onRemove func(Removal)) *keyspace.Listener {
	return &keyspace.Listener{Interest: keyspace.Removals, Changed: func(c keyspace.Change) {
		value, _ := c.Entry().Value() // empty for a value that is no string
		onRemove(Removal{Key: strings.Clone(c.Name), Cause: Cause(c.Cause), Type: typeOf(c.Entry()), Value: value})
	}}
}
