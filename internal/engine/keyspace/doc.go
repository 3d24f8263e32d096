// Package keyspace maps names to values for a Store: it owns the locks, the
// clock, expiry, the memory bound, and everything that follows from a change.
//
// # Layout
//
// A name's hash picks one of 64 shards. A shard is a lock and a dict.Table of
// entries. An entry is one allocation that starts with an 8-byte header:
//
//	short string   header | deadline? |          key | value     no pointers
//	counter        header | deadline? | int64  | key             no pointers
//	box            header | deadline  | value* | key
//
// A box points to a long string or an object. Key and value bytes never change
// once published. The policy bits, the deadline and the counter are atomics.
//
// # Reads
//
// A read of a short string takes no lock. Each shard has two counters that are
// odd while a change is under way: batches, for changes of several steps, which
// a hit checks; and writes, for every change, which a miss or a read of several
// keys checks. When the check fails the read takes the lock.
//
// # Writes
//
// A command that locks runs as an Op, and makes its changes through a Key:
//
//	lock    shards in ascending order
//	admit   not closed, the log works, the result can fit
//	before  a running snapshot takes the old value
//	mutate  and account for the change in size
//	emit    void tickets; queue events and effects, if anyone wants them
//	unlock
//	settle  serve blocked readers, evict, await the log, deliver events
//
// The one exception is a Set that nobody would hear of. It has nothing to do
// before or to emit, and locks, admits, mutates and evicts without an Op.
//
// # Invariants
//
//  1. Each entry is in the shard and the bucket of its name's hash, once.
//  2. A shard's tallies are the sums over its entries.
//  3. While a policy is set, the shared totals are the sums over the shards.
//  4. No entry is due before the time noted for its group.
package keyspace
