package inred

import "github.com/inred-go/inred/internal/engine/keyspace"

// EventKind is Redis's name for a change to a key. It is a string type.
type EventKind = keyspace.Event

// Events of any key.
const (
	EventDel                  = keyspace.EventDel
	EventExpired              = keyspace.EventExpired
	EventEvicted              = keyspace.EventEvicted
	EventExpire     EventKind = "expire"
	EventPersist    EventKind = "persist"
	EventRenameFrom EventKind = "rename_from"
	EventRenameTo   EventKind = "rename_to"
	EventCopyTo     EventKind = "copy_to"
	EventRestore    EventKind = "restore"
)

// Events that are raised only for those who name them.
const (
	EventNew         = keyspace.EventNew
	EventKeyMiss     = keyspace.EventKeyMiss
	EventOverwritten = keyspace.EventOverwritten
	EventTypeChanged = keyspace.EventTypeChanged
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
	EventHExpired               = keyspace.EventHExpired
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

// Events of Bloom filters.
const (
	EventBFReserve EventKind = "bf.reserve"
	EventBFAdd     EventKind = "bf.add"
)
