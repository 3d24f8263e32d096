// Package cache times a bounded inred.Store beside otter, theine, ristretto,
// phuslu/lru and freecache.
//
// Keys have 16 bytes and values 32 unless a row says otherwise. Every cache is
// bounded, counts no hits where that can be switched off, and is alone on the
// heap while it is timed. It is asked with keys that equal the stored ones but
// lie elsewhere in memory, in the order of the requests.
//
// inred and freecache copy what they are given. The others keep the caller's
// strings, and the timed rows do not charge them for making those.
//
// BenchmarkHitRatio replays the files in the folder that INRED_TRACES names.
package cache
