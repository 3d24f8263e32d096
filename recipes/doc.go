// Package recipes has a lease lock, a rate limiter and a job queue that keep their
// state in a Store.
//
// That state exists nowhere else, so it must never be evicted. Each recipe has
// a name. A store with no bound, or with the policy NoEviction, needs nothing more,
// and from then on refuses settings under which it would evict. Any other must pin
// the keys under that name, or the recipe returns [ErrNotPinned]:
//
//	store, err := inred.New(inred.Options{MaxMemory: 256 << 20, Pinned: []string{"jobs:"}})
//	queue, err := recipes.NewQueue(store, "jobs", recipes.QueueOptions{})
//
// All state is in the store, so it is saved and logged with the rest, and two
// values with one name are one recipe. When the store is full, calls that add to
// it return [inred.ErrOutOfMemory], and those that renew, release, claim, fail or
// acknowledge still work.
//
// Time is the store's clock. If that steps back, nobody is kept waiting for the
// length of the step. A step forward is time that has passed: it refills bursts,
// ends leases and makes jobs due.
//
// # Layout
//
//	name:lock:<lock>  string      the owner's token, which ends in "/" and its first ttl in
//	                              milliseconds; the TTL is the lease
//	name:term:<lock>  string      a longer ttl from Renew, such as 1m30s, with that TTL
//	name:fence        string      the last fencing number
//
//	name:keys         hash        a field for each limited key, with three big-endian numbers of
//	                              8 bytes: the Unix nanosecond at which its burst is refilled, the
//	                              nanoseconds until then when it was written, and a fraction of a
//	                              nanosecond in units of 1/Rate. The first alone, in decimal, is
//	                              also read. The field expires soon after the refill
//	name:shared       string      refill times in cells of 8 bytes, for keys that had no room
//
//	name:due          sorted set  job to the Unix millisecond of its next delivery, or +inf if dead
//	name:clock        string      the Unix millisecond that the queue last noted
//	name:jobs         hash        last      the number of the last job, whose ID is that in hexadecimal
//	                              <job>     its payload
//	                              <job>#    its count of deliveries, and "/" and Job.Resets unless
//	                                        that is zero; or "@" if it awaits a time from PushAt.
//	                                        Then a space and its key, if any. Missing means "0"
//	                              <job>!    the Unix millisecond of its death, a space, the reason
//	                              =<key>    the live job that has the key
//	                              *<key>    the time that Repeat has reached, in RFC 3339
//
// # Invariants
//
//  1. A lock has one token at a time, and fencing numbers rise in the order of the grants.
//  2. A limited key's refill time is in its field or else in its cell, and is never
//     earlier than it would be if every key had a field.
//  3. A job is in name:due and name:jobs from its push until it is acknowledged,
//     cancelled or replaced.
//  4. A key names one job at most, which is not dead.
package recipes
