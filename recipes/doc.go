// Package recipes builds a lease lock, a rate limiter and a delay queue from a
// Store's public commands.
//
// Their state is no copy of anything, so it must never be evicted. Each recipe
// has a name, and refuses to start unless the store pins the keys under it:
//
//	store, err := inred.New(inred.Options{MaxMemory: 256 << 20, Pinned: []string{"jobs:"}})
//	queue, err := recipes.NewQueue(store, "jobs", recipes.QueueOptions{})
//
// All state is in the store, so it is saved and logged with the rest, and two
// values with one name are one recipe. When pinned keys fill the store, calls
// that add to them return [inred.ErrOutOfMemory], and those that renew, release,
// claim or acknowledge still work.
//
// Time is the store's clock. If that steps back, nobody is kept waiting for the
// length of the step. A step forward is time that has passed: it refills bursts,
// ends leases and makes jobs due.
//
// # Layout
//
//	name:lock:<lock>  string      the owner's token; its TTL is the lease
//	name:term:<lock>  string      the length of the lease, such as 1m30s, with the same TTL
//	name:fence        string      the last fencing number
//
//	name:keys         hash        key to the time at which its burst is whole again,
//	                              in Unix nanoseconds; the field expires then. After
//	                              spaces, if known: the nanoseconds that it owed when
//	                              written, and a further part of one, in units of 1/Rate
//	name:shared       string      such times in cells of 8 bytes, for keys that had no room
//
//	name:due          sorted set  job to the Unix millisecond of its next delivery
//	name:jobs         hash        job to payload, job+"#" to deliveries, "last" to the last job;
//	                              job+"@" exists if it came from PushAt
//	name:clock        string      the Unix millisecond that the queue last noted
//
// # Invariants
//
//  1. A lock has one token at a time, and fencing numbers rise in the order of the grants.
//  2. A key's time is its field or else its cell, and is never earlier than it
//     would be if every key had a field.
//  3. A job is in name:due and name:jobs from Push to Ack.
package recipes
