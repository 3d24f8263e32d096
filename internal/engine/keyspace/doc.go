// Package keyspace maps names to values for a Store: it owns the locks, the
// clock, expiry, the memory bound, and everything that follows from a change. It
// knows plain strings itself, and any other value only through package value.
//
// A [Scope] is where commands run, and has the verbs: View, Update, Batch, Gather,
// Transact, Block and Scan. A [Key] is one name while it is locked. An [Entry] is
// a key and its value as the table holds them.
//
// # Layout
//
// A name's hash picks one of 64 shards. A shard is a lock and a dict.Table of
// entries. An entry is one allocation that starts with an 8-byte header:
//
//	short string   header | deadline? |                   key | bytes          no pointers
//	flat value     header | deadline? |                   key | kind, bytes    no pointers
//	counter        header | deadline? | int64           | key                  no pointers
//	box            header | deadline  | value*          | key
//	mutable box    header | deadline  | value*, readers | key
//
// Only the header's eviction word, the deadline, the counter and the value of a
// mutable box ever change. Any other write makes a new entry.
//
// # Reads
//
// A read takes no lock. Each shard has two sequence numbers that are odd while a
// change is under way: one for changes of several steps, which a hit checks, and
// one for all changes, which a miss checks. If the check fails, the read takes the
// lock. The reader of a mutable value also claims a slot that writers look at.
//
// # Writes
//
// A write goes through these steps, and makes its changes through a Key:
//
//	lock     its shards in ascending order, once no other call holds its keys
//	admit    not closed, the log works, the result can fit
//	keep     the old state, if a snapshot or an undo log needs it
//	change   and account for the new size
//	commit   void watches, append to the log, send events, queue removals
//	unlock
//	settle   serve blocked readers, evict, await the log, tell of removals
//
// A Set, an Incr or an EditValue that has nothing to keep or to report takes a short cut.
//
// # Holds
//
// A shard's lock is brief. The user's function, or long work on large values,
// runs in a [Hold] instead: its keys are marked in their shards, and each step
// locks one shard for a moment. Calls on those keys wait; walks and snapshots see
// them as they were before the hold; expiry, eviction and blocked readers come
// back to them after it.
//
// # Invariants
//
//  1. Each entry is in the shard and the bucket of its name's hash, once.
//  2. A shard's tallies are the sums over its entries.
//  3. While a policy is set, the shared totals are the sums over the shards.
//  4. No entry is due before the time noted for its group.
//  5. A namespace lists and counts the entries that name it, and no others.
package keyspace
