package cuckoo

import (
	"math"
	"math/bits"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/undo"
)

const golden = 0x9e3779b97f4a7c15

// A layer is an array of buckets. Buckets and slots are named by the position of
// their first bit. A bucket is a part of one word, or some whole words.
type layer struct {
	words      []uint64
	mask       uint64 // keeps the bits of a hash that name a bucket
	bucketBits uint64
	slotBits   uint64
	slotMask   uint64 // also the greatest fingerprint
	low, high  uint64 // the lowest and the highest bit of each slot in a bucket's first word
	count      int
	old        undo.Chain[undo.Pages[uint64]] // for checkpoints
}

func newLayer(o Options, words []uint64) *layer {
	l := &layer{words: words, slotBits: uint64(o.Bits), slotMask: 1<<o.Bits - 1}
	l.bucketBits = uint64(o.slots()) * l.slotBits
	l.mask = (64*uint64(len(words)) - 1) &^ (l.bucketBits - 1)
	l.low = math.MaxUint64 >> (64 - min(l.bucketBits, 64)) / l.slotMask
	l.high = l.low << (l.slotBits - 1)
	return l
}

func layerSize(words int) int { return alloc.Bytes(8*words) + alloc.Of[layer]() + 2*alloc.Word }

func (l *layer) size() int { return layerSize(len(l.words)) }

func (l *layer) slots() int { return len(l.words) * int(64/l.slotBits) }

// fingerprint is the same in all layers. It uses bits that no mask keeps.
func (l *layer) fingerprint(hash uint64) uint64 { return (hash>>32)*l.slotMask>>32 + 1 }

// other returns a fingerprint's other bucket, which is never the same one.
func (l *layer) other(bucket, fp uint64) uint64 { return bucket ^ (fp*golden>>32|l.bucketBits)&l.mask }

// from returns the bits from a position to the end of its word.
func (l *layer) from(at uint64) uint64 { return l.words[at/64] >> (at % 64) }

// matches compares all the slots in one word of a bucket with fp. The lowest bit
// of the result is the highest of the first that is equal.
func (l *layer) matches(at, fp uint64) uint64 {
	x := l.from(at) ^ fp*l.low
	return (x - l.low) &^ x & l.high
}

// find returns the first slot of a bucket that holds fp, which is zero for a free one.
func (l *layer) find(bucket, fp uint64) (slot uint64, ok bool) {
	for at := bucket; at < bucket+l.bucketBits; at += 64 {
		if m := l.matches(at, fp); m != 0 {
			return at + uint64(bits.TrailingZeros64(m)) + 1 - l.slotBits, true
		}
	}
	return 0, false
}

// findEither is find in both buckets of a key. Of free slots it takes that of the
// emptier bucket, which keeps them even, so that fewer adds find both full.
func (l *layer) findEither(hash, fp, wanted uint64) (slot uint64, ok bool) {
	a := hash & l.mask
	b := l.other(a, fp)
	for at := uint64(0); at < l.bucketBits; at += 64 {
		if inA, inB := l.matches(a+at, wanted), l.matches(b+at, wanted); inA|inB != 0 {
			return l.earlier(a+at, inA, b+at, inB), true
		}
	}
	return 0, false
}

// flip inverts some bits of a slot.
func (l *layer) flip(slot, bits uint64) { l.words[slot/64] ^= bits << (slot % 64) }

// swap puts fp in a slot, and returns what was there.
func (l *layer) swap(slot, fp uint64) uint64 {
	if !l.old.Empty() {
		l.save(int(slot / 64))
	}
	old := l.from(slot) & l.slotMask
	l.flip(slot, old^fp)
	return old
}

// earlier picks, from the matches in one word of two buckets, the slot that comes
// sooner. It has no branch, which would be a toss-up.
func (l *layer) earlier(a, inA, b, inB uint64) uint64 {
	first := (inA | inB) & -(inA | inB)
	bucket := b ^ (a^b)&uint64(-int64(first&inA>>1)>>63)
	return bucket + uint64(bits.Len64(first)) - l.slotBits
}

// place puts a fingerprint in a free slot of its buckets, if there is one.
func (l *layer) place(hash, fp uint64) bool {
	slot, ok := l.findEither(hash, fp, 0)
	if ok {
		l.swap(slot, fp)
		l.count++
	}
	return ok
}

// displace makes room for a fingerprint whose buckets are full, in so many moves
// at most. If it cannot, it changes nothing.
func (l *layer) displace(hash, fp uint64, moves int) bool {
	// Each move's victim follows from its number, so the way back needs no record.
	victim := func(bucket uint64, move int) uint64 {
		x := (hash + uint64(move)) * golden
		return bucket + (x^x>>32)*golden>>32&(l.bucketBits-l.slotBits)
	}
	bucket := hash & l.mask
	for move := range moves {
		if l.shiftOne(bucket, fp) {
			l.count++
			return true
		}
		fp = l.swap(victim(bucket, move), fp)
		bucket = l.other(bucket, fp)
		if slot, ok := l.find(bucket, 0); ok { // only in a bucket that shiftOne searched in part
			l.swap(slot, fp)
			l.count++
			return true
		}
	}
	for move := moves - 1; move >= 0; move-- {
		bucket = l.other(bucket, fp)
		fp = l.swap(victim(bucket, move), fp)
	}
	return false
}

// shiftOne looks among the first slots of a full bucket for a fingerprint whose
// other bucket has room. It moves that one there, and puts fp in its place.
func (l *layer) shiftOne(bucket, fp uint64) bool {
	// No branch waits for a bucket, so they all load at once. The last word of each is the last to fill.
	residents, lastWord, movable := l.from(bucket), (l.bucketBits-1)&^63, uint64(0)
	for at, end := uint64(0), min(l.bucketBits, 64); at < end; at += l.slotBits {
		room := l.matches(l.other(bucket, residents>>(at%64)&l.slotMask)+lastWord, 0)
		movable |= (room | -room) >> 63 << (at % 64)
	}
	if movable == 0 {
		return false
	}
	resident := l.swap(bucket+uint64(bits.TrailingZeros64(movable)), fp)
	free, _ := l.find(l.other(bucket, resident), 0)
	l.swap(free, resident)
	return true
}

// copies counts the slots of a bucket that hold fp.
func (l *layer) copies(bucket, fp uint64) (n int) {
	for slot := bucket; slot < bucket+l.bucketBits; slot += l.slotBits {
		if l.from(slot)&l.slotMask == fp {
			n++
		}
	}
	return n
}

// taken counts the slots that are not zero.
func (l *layer) taken() (n int) {
	high := math.MaxUint64 / l.slotMask << (l.slotBits - 1)
	for _, w := range l.words {
		n += bits.OnesCount64(((w&^high + ^high) | w) & high)
	}
	return n
}
