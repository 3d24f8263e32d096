package topk

import "math/bits"

const (
	countBits       = 40
	fingerprintBits = 64 - countBits

	certain = 1 << 31 // a probability of one
	upset   = 16      // a bucket is lost outright once in upset*count attacks

	// multiplier steps both the generator of chance and a hash from row to row.
	// Only the high bits of either are used.
	multiplier = 0xd1342543de82ef95
)

// powers uses multiplication alone, which rounds the same on every processor.
func powers(decay float64) (odds [256]uint32) {
	p := float64(certain)
	for i := range odds {
		odds[i] = uint32(p)
		p *= decay
	}
	return odds
}

// fingerprint returns a bucket that belongs to h and counts zero.
func fingerprint(h uint64) uint64 { return h << countBits }

// owns reports whether a bucket belongs to h.
func owns(h, bucket uint64) bool { return bucket^fingerprint(h) <= MaxCount }

// choose returns the bucket that h owns, or else the one of its buckets that
// counts least. Here and in compete, each if becomes a conditional move: no
// processor could predict these branches.
func (t *state) choose(h uint64) (at int, bucket uint64) {
	own, buckets, width := fingerprint(h), t.buckets, t.Width
	least, owned := ^uint64(0), uint64(0)
	for row := 0; row < len(buckets); row += width {
		i := row + int(h>>32*uint64(width)>>32)
		h *= multiplier
		other := buckets[i] ^ own
		rank := bits.RotateLeft64(other, fingerprintBits) // by count first
		if other <= MaxCount {
			rank, owned = 0, other
		}
		if rank <= least {
			least, at = rank, i
		}
	}
	return at, (bits.RotateLeft64(least, -fingerprintBits) | owned) ^ own
}

// compete adds n for h, and returns its count.
func (t *state) compete(h, n uint64) uint64 {
	at, bucket := t.choose(h)
	own, held := fingerprint(h), bucket&MaxCount
	exponent := held
	if n != 1 {
		exponent /= n
	}
	t.chance = t.chance*multiplier + 1
	draw, _ := bits.Mul64(t.chance, upset*exponent)
	count, taken, raised := n, own|n, min(held+n, MaxCount)

	next := bucket - n
	if held <= n {
		next = taken
	}
	if uint32(t.chance>>33) >= t.odds[capped(exponent)] {
		next = bucket
	}
	if draw == 0 {
		next = taken
	}
	if owns(h, bucket) {
		next, count = own|raised, raised
	}
	t.put(at, next)
	return count
}

// capped is min(x, 255) for a count. The compiler would make min a branch, as it
// does any choice of an index.
func capped(x uint64) uint8 { return uint8(x | uint64((255-int64(x))>>63)) }

func (t *state) put(at int, bucket uint64) {
	if !t.checkpoints.Empty() {
		t.saveBucket(at)
	}
	t.buckets[at] = bucket
}

// estimate returns the count in the bucket that h owns, or zero.
func (t *state) estimate(h uint64) uint64 {
	if _, bucket := t.choose(h); owns(h, bucket) {
		return bucket & MaxCount
	}
	return 0
}

// vacate empties the bucket that h owns, if any.
func (t *state) vacate(h uint64) {
	if at, bucket := t.choose(h); owns(h, bucket) {
		t.put(at, 0)
	}
}

// lodge gives an expelled item a bucket, unless all of its buckets count more.
func (t *state) lodge(h, count uint64) {
	if at, bucket := t.choose(h); bucket&MaxCount <= count {
		t.put(at, fingerprint(h)|count)
	}
}
