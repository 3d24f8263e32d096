package dict

import (
	"math"
	"math/bits"
)

// A shape is a table's number of buckets, which alone decides where a hash
// lives. Growing by one splits one bucket; shrinking by one joins two.
type shape uint32

// Mean elements in a bucket at which a table resizes. A bucket that waits for
// its split holds up to twice the mean, so four keeps overflow rare.
const (
	shrinkLoad  = 2
	growLoad    = 4
	crowdedLoad = 7
)

const (
	// More than one, so that a presized table also ends at one bucket.
	joinsPerRemoval = 2

	maxLen = min(growLoad<<31, math.MaxInt)
)

func grownLen(length, n int) int {
	if n < 0 || n > maxLen-length {
		panic("dict: Grow out of range")
	}
	return length + n
}

// shapeFor returns the fewest buckets that are not too few for so many elements.
func shapeFor(elements int) shape {
	if elements <= slots {
		return 1
	}
	return shape((elements-1)/growLoad + 1)
}

// powerOfTwo returns the first that is not below n, which must be positive.
func powerOfTwo(n uint32) uint32 { return 1 << bits.Len32(n-1) }

func (n shape) tooFewFor(elements int) bool { return elements > max(int(n)*growLoad, slots) }

func (n shape) tooManyFor(elements int) bool { return n > 1 && elements < int(n)*shrinkLoad }

// mask covers the hash bits that the buckets already split look at.
func (n shape) mask() uint32 { return uint32(uint64(1)<<bits.Len32(uint32(n)-1) - 1) }

// index returns the bucket of a hash.
func (n shape) index(hash uint64) uint32 { return n.indexUnder(n.mask(), hash) }

// indexUnder is index for a caller who has kept the mask.
func (n shape) indexUnder(mask uint32, hash uint64) uint32 {
	i := uint32(hash) & mask
	// Arithmetic, because a branch here would be a coin toss.
	unsplit := (uint64(n) - 1 - uint64(i)) >> 63
	return i & (mask >> unsplit)
}

// parent returns the bucket that the last one was split from.
func (n shape) parent() uint32 { return (uint32(n) - 1) & (n.mask() >> 1) }

// step returns the bucket that holds a cursor's position, and the cursor just
// past that bucket. If the cursor points into the middle of the bucket, whole
// is false and only the hashes that have not Passed it are new.
func (n shape) step(cursor uint64) (i uint32, next uint64, whole bool) {
	i = n.index(cursor)
	mask := uint64(n.mask())
	if uint64(i)|(mask&^(mask>>1)) >= uint64(n) {
		mask >>= 1
	}
	return i, bits.Reverse64(bits.Reverse64(cursor|^mask) + 1), cursor&^mask == 0
}

// Passed reports whether a [Table.Scan] that stands at cursor has gone by the
// place of hash, so that it will not return an element with that hash any more.
func Passed(cursor, hash uint64) bool { return bits.Reverse64(hash) < bits.Reverse64(cursor) }

const (
	lowBits  = 0x0101010101010101
	highBits = 0x0080808080808080 // of the seven tags
)

// tagOf returns the byte that stands for a hash in its bucket. Zero is no tag,
// and nor is one, which matchTag could mistake an empty slot for.
func tagOf(hash uint64) uint64 { return max(hash>>56, 2) }

// A match has the high bit set in the byte of each slot worth looking at.
type match uint64

// matchTag finds the slots that carry tag. The first is exact; later ones may
// include a neighbour whose tag differs in the lowest bit.
func matchTag(tags, tag uint64) match {
	x := tags ^ tag*lowBits
	return match((x - lowBits) &^ x & highBits)
}

func (m match) first() int { return bits.TrailingZeros64(uint64(m)) >> 3 }

func (m match) rest() match { return m & (m - 1) }
