// Package nearcache times a local hit beside rueidis's own client-side cache.
//
// Keys have 16 bytes and values 32, all with a TTL, and are asked for in random
// order. Both sides return a string, so rueidis is not charged for the decoding
// that any other type would need at each hit. A row fails if a request reaches
// the server while it is timed. It needs redis-server on PATH.
package nearcache
