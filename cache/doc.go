// Package cache keeps Go values in a Store, and loads those that it lacks.
//
// [NewKeyed] adds a cache to a store, [New] does so for keys that are strings, and
// [Standalone] makes one with a store of its own.
//
// Values are kept as they are, with no serialization, under the store's bound,
// policy and listener. So a cached pointer, slice or map is shared with everyone
// who gets it: treat it as read-only.
//
// A Cache shields its source in three ways. However many callers want a key, it
// is loaded once, and can be refreshed before it expires. Keys that do not exist
// are remembered for a moment, or turned away by a filter. And TTLs are spread,
// so that keys which were loaded together do not expire together.
//
// # Layout
//
// The key k of a cache is the store's key "namespace:k", of type
// [inred.TypeValue]. Entry, key and value are one allocation. The deadline of
// the store's key includes the time for which a stale value may be served:
//
//	stored                                      deadline
//	|--------------- TTL, less jitter ---|------------|
//	| served              | RefreshAhead |  StaleFor  |
//
// Strings are spelled as they are, and integers in decimal. Any other key is its
// parts in order: integers little-endian, and each string but the last part after
// its length. The key {Tenant: "acme", ID: int32(7)} is
//
//	04 | 61 63 6d 65 | 07 00 00 00
//
// A load in flight is a watch on its key. Callers join a load by finding the
// watch, and any write or delete of the key, through the cache or not, voids it.
// So does a caller who finds it after LoadTimeout.
//
// # Invariants
//
//  1. A key has at most one load whose watch is not void.
//  2. A load stores its result only if its watch is not void.
//  3. Loaders, codecs, listeners and all other functions of the caller run under no lock.
package cache
