package bitmap_test

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/bits-and-blooms/bitset"
	kelindar "github.com/kelindar/bitmap"

	"github.com/inred-go/inred/bitmap"
)

var sizes = []int{48, 1000, 16 << 10, 1 << 20, 64 << 20}

// A trio holds the same bits in each library.
type trio struct {
	inred    bitmap.Bitmap
	bitset   *bitset.BitSet
	kelindar kelindar.Bitmap
}

// newTrio fills n bytes, a word at a time.
func newTrio(n int, word func(i int) uint64) trio {
	words, ours := make([]uint64, n/8), make(bitmap.Bitmap, n)
	for i := range words {
		words[i] = word(i)
		binary.BigEndian.PutUint64(ours[8*i:], bits.Reverse64(words[i]))
	}
	return trio{ours, bitset.From(slices.Clone(words)), words}
}

func random(seed uint64, n int) trio {
	rng := rand.NewPCG(seed, seed)
	return newTrio(n, func(int) uint64 { return rng.Uint64() })
}

// compare times one function for each library, on what prepare makes for each size.
func compare(b *testing.B, sizes []int, prepare func(n int) (inred, bitset, kelindar func())) {
	for _, n := range sizes {
		b.Run(fmt.Sprintf("n=%d", n), func(b *testing.B) {
			var fs [3]func()
			fs[0], fs[1], fs[2] = prepare(n)
			for i, impl := range []string{"inred", "bitset", "kelindar"} {
				b.Run("impl="+impl, func(b *testing.B) {
					for b.Loop() {
						fs[i]()
					}
				})
			}
		})
	}
}

var sink int

func BenchmarkCount(b *testing.B) {
	compare(b, sizes, func(n int) (_, _, _ func()) {
		x := random(1, n)
		return func() { sink = int(x.inred.Count()) },
			func() { sink = int(x.bitset.Count()) },
			func() { sink = x.kelindar.Count() }
	})
}

// BenchmarkFirst finds a set bit in the last word.
func BenchmarkFirst(b *testing.B) {
	compare(b, sizes[:4], func(n int) (_, _, _ func()) {
		x := newTrio(n, func(i int) uint64 { return uint64((i + 1) / (n / 8) << 20) })
		return func() { sink = int(x.inred.Next(true, 0)) },
			func() { at, _ := x.bitset.NextSet(0); sink = int(at) },
			func() { at, _ := x.kelindar.Min(); sink = int(at) }
	})
}

func BenchmarkAnd(b *testing.B) {
	compare(b, sizes, func(n int) (_, _, _ func()) {
		x, y := random(1, n), random(2, n)
		return func() { x.inred.And(y.inred) },
			func() { x.bitset.InPlaceIntersection(y.bitset) },
			func() { x.kelindar.And(y.kelindar) }
	})
}

func BenchmarkOr(b *testing.B) {
	compare(b, sizes, func(n int) (_, _, _ func()) {
		x, y := random(1, n), random(2, n)
		return func() { x.inred.Or(y.inred) },
			func() { x.bitset.InPlaceUnion(y.bitset) },
			func() { x.kelindar.Or(y.kelindar) }
	})
}

func BenchmarkXor(b *testing.B) {
	compare(b, sizes, func(n int) (_, _, _ func()) {
		x, y := random(1, n), random(2, n)
		return func() { x.inred.Xor(y.inred) },
			func() { x.bitset.InPlaceSymmetricDifference(y.bitset) },
			func() { x.kelindar.Xor(y.kelindar) }
	})
}

// BenchmarkWalk visits the set bits, of which there is one in every so many.
func BenchmarkWalk(b *testing.B) {
	for _, every := range []int{2, 100, 10_000} {
		b.Run(fmt.Sprintf("every=%d", every), func(b *testing.B) {
			compare(b, []int{1 << 20}, func(n int) (_, _, _ func()) {
				rng := rand.New(rand.NewPCG(1, 1))
				words := make([]uint64, n/8)
				for at := 0; at < 8*n; at += 1 + rng.IntN(2*every-1) {
					words[at/64] |= 1 << (at % 64)
				}
				x := newTrio(n, func(i int) uint64 { return words[i] })
				return func() { walkInred(x.inred) }, func() { walkBitset(x.bitset) }, func() { walkKelindar(x.kelindar) }
			})
		})
	}
}

func walkInred(x bitmap.Bitmap) {
	sum := 0
	for at := range x.All() {
		sum += int(at)
	}
	sink = sum
}

func walkBitset(x *bitset.BitSet) {
	sum := 0
	for at := range x.EachSet() {
		sum += int(at)
	}
	sink = sum
}

func walkKelindar(x kelindar.Bitmap) {
	sum := 0
	x.Range(func(at uint32) { sum += int(at) })
	sink = sum
}

// BenchmarkSetAndGet sets one bit and reads another, a thousand times.
func BenchmarkSetAndGet(b *testing.B) {
	compare(b, []int{1 << 20}, func(n int) (inred, bitset, kelindar func()) {
		x, rng, offsets := random(1, n), rand.New(rand.NewPCG(1, 1)), make([]uint32, 1000)
		for i := range offsets {
			offsets[i] = rng.Uint32N(uint32(8 * n))
		}
		found := make([]bool, len(offsets))
		inred = func() {
			for i, at := range offsets {
				_, _ = x.inred.Set(int64(at), true)
				found[i] = x.inred.Get(int64(at / 2))
			}
		}
		bitset = func() {
			for i, at := range offsets {
				x.bitset.Set(uint(at))
				found[i] = x.bitset.Test(uint(at / 2))
			}
		}
		kelindar = func() {
			for i, at := range offsets {
				x.kelindar.Set(at)
				found[i] = x.kelindar.Contains(at / 2)
			}
		}
		return inred, bitset, kelindar
	})
}
