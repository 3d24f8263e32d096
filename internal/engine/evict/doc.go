// Package evict chooses which key a full store gives up. It offers Redis's
// eight policies, which rank a random sample, and a default one that balances
// recency against frequency by itself.
//
// # Layout
//
// A policy keeps one [Word] in each entry and no pointer to any. The top bits
// tell the forms apart, so the policy can change while the store runs:
//
//	default  00 | epoch of last use (22)       | credit (8)
//	LFU      01 | 0 (6) | minute of last use (16) | counter (8)
//	LRU      1  | time of last use, in units of 4 ms (31)
//
// # The default policy
//
// Time is counted in new keys. An epoch is a sixteenth of the resident keys
// (more of a very small store), and a key's word changes on its first hit in
// each epoch only, so a hot key is read without a write and a burst of hits
// counts once. Epoch plus credit is the key's score: its uses, each fading with
// age, as in LRFU (Lee et al.).
//
// A new key waits in a window, as in W-TinyLFU (Einziger, Friedman and Manes).
// When it leaves, it is evicted if nothing more is known of it. Otherwise it
// meets the weakest of a random sample, and stays if its score before its last
// use was the higher. That test is LIRS's (Jiang and Zhang), and is why loops
// and scans do not flush the store.
//
// An evicted key leaves a ghost of 21 bits, which restores its score if it
// returns. As in ARC (Megiddo and Modha), ghosts that are soon read or
// written also move the window, between 1% and all of the keys. The ring that
// orders the window holds an eighth of them; past that, victims come from
// samples alone, and the policy shades into LRU.
//
// Under a bound in bytes, an entry of over eight times the mean size is large.
// A sixteenth of the bytes in new large entries also makes an epoch. They wait
// in a queue, and one that has waited is evicted before any other key, unless
// it was used again and often enough for its size; then it waits once more.
//
// # Invariants
//
//  1. No more keys have left the window than have arrived.
//  2. The history's allocated chunks are a prefix of its directory.
//  3. The history suits the last count of keys, at no more than 7 bytes a key
//     and a constant.
//  4. Size is the heap that the history and the queue hold. There is no history
//     before the first eviction.
package evict
