// Package nearcache puts a Store in front of Redis or Valkey, for programs that
// have outgrown one process. The server may stand alone, be watched by Sentinel
// or be a Cluster; replication, failover and sharding are its job.
//
// A [Cache] answers from the Store. A miss goes to the server and then to the
// loader, which runs in one process while the others wait for its result. The
// server's client tracking tells each process when its copy has changed. While
// the server is down, each process asks the loader itself.
// [Copy] moves an existing Store into the server.
//
// # Layout
//
// The key k is "namespace:k", on the server and in the Store. On the server it
// is a string that holds the codec's bytes, so other programs can read and
// write it. Three other forms start with "\x00inred:":
//
//	lease:TOKEN   a process is loading the key, and renews this until it is done
//	none          the source has no such key
//	value:BYTES   a value that itself starts with that prefix
//
// A loader's result replaces only its own lease, so a write or a delete that
// comes during the load wins.
//
// # Invariants
//
//  1. A local copy is of a key that existed on the server, read through a
//     connection that tracks it. When a Cluster's slot moves, the server invalidates
//     only such keys.
//     The exception is a fallback load's copy, which lives a second at most.
//  2. A read watches its local key from before the request, so an invalidation that
//     overtakes the reply keeps the reply from being stored.
//  3. After a connection is lost or an outage ends, no copy that was requested
//     earlier is served.
package nearcache
