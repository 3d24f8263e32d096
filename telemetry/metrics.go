package telemetry

import (
	"strconv"
	"unicode/utf8"

	"github.com/inred-go/inred/inspect"
)

// A kind says how a metric's values relate.
type kind uint8

const (
	total kind = iota // only grows
	level             // rises and falls, and can be summed over stores
	gauge             // cannot be summed
)

// A metric is one row of the table that both systems share.
type metric struct {
	prometheus, otel string // its names
	kind             kind
	unit, help       string // the unit is in OpenTelemetry's notation
	source
}

// A source yields a metric's values: none if the store lacks that part, and
// several only under a label.
type source struct {
	label label
	read  func(v *inspect.Vitals, yield func(value float64, labelled string))
}

type label struct{ prometheus, otel string }

var cacheLabel = label{"cache", "inred.cache.name"}

type (
	vitals  = inspect.Vitals
	cache   = inspect.Cache
	log     = inspect.Log
	replica = inspect.Replica
	number  = interface{ int | int64 | float64 }
)

var metrics = []metric{
	{"inred_keys", "inred.key.count", level, "{key}", "Keys in the store.", ofStore(func(v *vitals) int64 { return v.Keys })},
	{"inred_expiring_keys", "inred.key.expiring", level, "{key}", "Keys that have a TTL.", ofStore(func(v *vitals) int64 { return v.Expiring })},
	{"inred_max_keys", "inred.key.limit", level, "{key}", "The bound on keys.", unlessZero(ofStore(func(v *vitals) int64 { return v.MaxKeys }))},
	{"inred_memory_bytes", "inred.memory.usage", level, "By", "Live heap that counts against the bound.", ofStore(func(v *vitals) int64 { return v.Bytes })},
	{"inred_max_memory_bytes", "inred.memory.limit", level, "By", "The bound on memory.", unlessZero(ofStore(func(v *vitals) int64 { return v.MaxMemory }))},
	{"inred_hits_total", "inred.hits", total, "{read}", "Reads that found their key.", of(countingHits, func(v *vitals) int64 { return v.Hits })},
	{"inred_misses_total", "inred.misses", total, "{read}", "Reads that did not find their key.", of(countingHits, func(v *vitals) int64 { return v.Misses })},
	{"inred_expired_total", "inred.expirations", total, "{key}", "Keys that expired.", ofStore(func(v *vitals) int64 { return v.Expired })},
	{"inred_evicted_total", "inred.evictions", total, "{key}", "Keys that were evicted.", ofStore(func(v *vitals) int64 { return v.Evicted })},
	{"inred_refused_writes_total", "inred.refusals", total, "{write}", "Writes that were refused for memory.", ofStore(func(v *vitals) int64 { return v.Refused })},

	{"inred_cache_keys", "inred.cache.key.count", level, "{key}", "Values in the cache.", ofCaches(func(c *cache) int64 { return c.Keys })},
	{"inred_cache_max_keys", "inred.cache.key.limit", level, "{key}", "The cache's own bound on keys.", unlessZero(ofCaches(func(c *cache) int64 { return c.MaxKeys }))},
	{"inred_cache_memory_bytes", "inred.cache.memory.usage", level, "By", "Heap that the cache holds.", ofCaches(func(c *cache) int64 { return c.Bytes })},
	{"inred_cache_max_memory_bytes", "inred.cache.memory.limit", level, "By", "The cache's own bound on memory.", unlessZero(ofCaches(func(c *cache) int64 { return c.MaxMemory }))},
	{"inred_cache_hits_total", "inred.cache.hits", total, "{key}", "Keys answered from the cache.", ofCaches(func(c *cache) int64 { return c.Hits })},
	{"inred_cache_misses_total", "inred.cache.misses", total, "{key}", "Keys that the cache did not have.", ofCaches(func(c *cache) int64 { return c.Misses })},
	{"inred_cache_filtered_total", "inred.cache.filtered", total, "{key}", "Keys that the filter turned away.", ofCaches(func(c *cache) int64 { return c.Filtered })},
	{"inred_cache_stale_total", "inred.cache.stale", total, "{key}", "Keys answered with an expired value.", ofCaches(func(c *cache) int64 { return c.Stale })},
	{"inred_cache_evictions_total", "inred.cache.evictions", total, "{key}", "Values that made room.", ofCaches(func(c *cache) int64 { return c.Evictions })},
	{"inred_cache_loads_total", "inred.cache.loads", total, "{load}", "Calls of the loaders.", ofCaches(func(c *cache) int64 { return c.Loads })},
	{"inred_cache_load_errors_total", "inred.cache.load.errors", total, "{load}", "Calls of the loaders that failed.", ofCaches(func(c *cache) int64 { return c.LoadErrors })},
	{"inred_cache_load_seconds_total", "inred.cache.load.time", total, "s", "Time spent in the loaders.", ofCaches(func(c *cache) float64 { return c.LoadTime.Seconds() })},
	{"inred_cache_refreshes_total", "inred.cache.refreshes", total, "{key}", "Loads started ahead of expiry.", ofCaches(func(c *cache) int64 { return c.Refreshes })},
	{"inred_cache_discarded_total", "inred.cache.discarded", total, "{key}", "Values that were loaded and not stored.", ofCaches(func(c *cache) int64 { return c.Discarded })},

	{"inred_saves_total", "inred.saves", total, "{save}", "Saves that succeeded.", ofStore(func(v *vitals) int64 { return v.Saves.Succeeded })},
	{"inred_save_errors_total", "inred.save.errors", total, "{save}", "Saves that failed.", ofStore(func(v *vitals) int64 { return v.Saves.Failed })},
	{"inred_saves_running", "inred.save.active", level, "{save}", "Saves under way.", ofStore(func(v *vitals) int { return v.Saves.Running })},
	{"inred_last_save_timestamp_seconds", "inred.save.last.timestamp", gauge, "s", "Unix time of the last good save.", of(saved, func(v *vitals) int64 { return v.Saves.Last.Unix() })},
	{"inred_last_save_duration_seconds", "inred.save.last.duration", gauge, "s", "Time that the last good save took.", of(saved, func(v *vitals) float64 { return v.Saves.Took.Seconds() })},
	{"inred_last_save_bytes", "inred.save.last.size", gauge, "By", "Size of the last good save.", of(saved, func(v *vitals) int64 { return v.Saves.Bytes })},

	{"inred_log_snapshot_bytes", "inred.log.snapshot.size", level, "By", "Size of the log's snapshot.", of(logOf, func(l *log) int64 { return l.SnapshotBytes })},
	{"inred_log_command_bytes", "inred.log.commands.size", level, "By", "Size of the commands after the snapshot.", of(logOf, func(l *log) int64 { return l.CommandBytes })},
	{"inred_log_unsynced_bytes", "inred.log.unsynced.size", level, "By", "Writes that are not yet on the disk.", of(logOf, func(l *log) int64 { return l.UnsyncedBytes })},
	{"inred_log_rewrites_total", "inred.log.rewrites", total, "{rewrite}", "Rewrites that succeeded.", of(logOf, func(l *log) int64 { return l.Rewrites })},
	{"inred_log_rewriting", "inred.log.rewriting", gauge, "", "1 while a rewrite runs.", of(logOf, func(l *log) int { return oneIf(l.Rewriting) })},
	{"inred_log_failed", "inred.log.failed", gauge, "", "1 if the log takes no more writes.", of(logOf, func(l *log) int { return oneIf(l.Err != "") })},

	{"inred_replica_state", "inred.replica.status", level, "", "1 for the state that the link is in.", replicaStates},
	{"inred_replica_lag_seconds", "inred.replica.lag", gauge, "s", "How long the primary's writes take to show.", of(replicaOf, func(r *replica) float64 { return r.Lag.Seconds() })},
	{"inred_replica_lag_bytes", "inred.replica.backlog", gauge, "By", "Writes of the primary that do not show yet.", of(replicaOf, func(r *replica) int64 { return r.LagBytes })},
	{"inred_replica_stale", "inred.replica.stale", gauge, "", "1 while reads fail for staleness.", of(replicaOf, func(r *replica) int { return oneIf(r.Stale) })},
	{"inred_replica_copies_total", "inred.replica.copies", total, "{copy}", "Full copies of the primary.", of(replicaOf, func(r *replica) int64 { return r.Copies })},
	{"inred_replica_resumes_total", "inred.replica.resumes", total, "{link}", "Links that went on without a full copy.", of(replicaOf, func(r *replica) int64 { return r.Resumes })},
	{"inred_replica_skipped_keys", "inred.replica.skipped", level, "{key}", "Keys of the primary that a Store cannot hold.", of(replicaOf, func(r *replica) int { return r.Skipped })},
}

// of reads a part of the vitals, unless that is nil.
func of[P any, N number](part func(*vitals) *P, value func(*P) N) source {
	return source{read: func(v *vitals, yield func(float64, string)) {
		if p := part(v); p != nil {
			yield(float64(value(p)), "")
		}
	}}
}

func logOf(v *vitals) *log           { return v.Log }
func replicaOf(v *vitals) *replica   { return v.Replica }
func countingHits(v *vitals) *vitals { return onlyIf(v.CountsHits, v) }
func saved(v *vitals) *vitals        { return onlyIf(v.Saves.Succeeded > 0, v) }

func onlyIf(ok bool, v *vitals) *vitals {
	if !ok {
		return nil
	}
	return v
}

func ofStore[N number](value func(*vitals) N) source {
	return of(func(v *vitals) *vitals { return v }, value)
}

func ofCaches[N number](value func(*cache) N) source {
	return source{cacheLabel, func(v *vitals, yield func(float64, string)) {
		for i := range v.Caches {
			yield(float64(value(&v.Caches[i])), validText(v.Caches[i].Name))
		}
	}}
}

var replicaStates = source{label{"state", "inred.replica.state"}, func(v *vitals, yield func(float64, string)) {
	if v.Replica != nil {
		for _, state := range []string{"connecting", "copying", "streaming", "stopped"} {
			yield(float64(oneIf(state == v.Replica.State)), state)
		}
	}
}}

// unlessZero leaves out a bound that is not set, which a query would divide by.
func unlessZero(s source) source {
	return source{s.label, func(v *vitals, yield func(float64, string)) {
		s.read(v, func(value float64, labelled string) {
			if value != 0 {
				yield(value, labelled)
			}
		})
	}}
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

// validText quotes a name that is not UTF-8, which would fail the whole export.
func validText(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	return strconv.Quote(name)
}
