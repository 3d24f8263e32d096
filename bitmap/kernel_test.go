package bitmap

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func random(seed byte, n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(b)
	return b
}

// Past this length every kernel has been through its head, its blocks, its
// single vectors and its tail.
const longest = 512 + 256 + 64 + 1

func TestCountKernel(t *testing.T) {
	data := random(1, longest+64)
	full := bytes.Repeat([]byte{0xff}, 1<<20+77)
	eachKernel(t, func(t *testing.T) {
		for shift := range 64 {
			for n := range longest {
				if b := data[shift:][:n]; count(b) != countPlain(b) {
					require.Equal(t, countPlain(b), count(b), "%d bytes from %d", n, shift)
				}
			}
		}
		require.Equal(t, int64(len(full))*8, count(full), "no partial sum overflows")
	})
}

func TestSpanKernel(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		for _, fill := range []byte{0, 0xff} {
			data := bytes.Repeat([]byte{fill}, longest+64)
			check := func(shift, n, odd int) {
				data[shift+odd] ^= 1 << (odd % 8)
				got := span(data[shift:][:n], fill)
				data[shift+odd] = fill
				if want := min(odd, n); got != want {
					require.Equal(t, want, got, "%d bytes of %#x from %d", n, fill, shift)
				}
			}
			for shift := range 64 {
				for n := range longest {
					check(shift, longest, n)
					check(shift, n, max(n-1, 0))
					check(shift, n, n+1)
				}
			}
		}
	})
}

func TestApplyKernel(t *testing.T) {
	xs, ys, old := random(1, longest+64), random(2, longest+64), random(3, longest+128)
	want := make([]byte, longest)
	eachKernel(t, func(t *testing.T) {
		for _, op := range []Op{And, Or, Xor, Diff} {
			for shift := range 64 {
				x, y := xs[shift*3%64:][:longest], ys[shift*7%64:][:longest]
				applyPlain(op, want, x, y)
				got := bytes.Clone(old)
				for n := range longest {
					dst := got[shift:][:n]
					apply(op, dst, x[:n], y[:n])
					same := bytes.Equal(dst, want[:n])
					if copy(dst, old[shift:]); !same || !bytes.Equal(got[shift+n:][:64], old[shift+n:][:64]) {
						require.Failf(t, "wrong or stray bytes", "op %d, %d bytes to %d", op, n, shift)
					}
				}
				require.Equal(t, old, got)
			}
		}
	})
}

func TestChunksJoinUp(t *testing.T) {
	xs, ys := random(1, 2*chunk+1), random(2, 2*chunk+1)
	edges := []int{0, chunk - 1, chunk, chunk + 1, 2 * chunk, 2*chunk + 1}
	eachKernel(t, func(t *testing.T) {
		for i, n := range edges {
			x, y, got, want := xs[:n], ys[:n], make([]byte, n), make([]byte, n)
			require.Equal(t, countPlain(x), count(x), n)
			apply(Diff, got, x, y)
			applyPlain(Diff, want, x, y)
			require.True(t, bytes.Equal(want, got), n)
			for _, short := range edges[:i+1] {
				copy(got, y)
				copyPadded(got, x[:short])
				require.True(t, bytes.Equal(x[:short], got[:short]), "%d of %d", short, n)
				require.Zero(t, countPlain(got[short:]), "%d of %d", short, n)

				clear(got[:short])
				copy(got[short:], []byte{1})
				require.Equal(t, short, span(got, 0), "%d of %d", short, n)
			}
		}
	})
}
