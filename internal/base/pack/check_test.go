package pack

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAGlanceAgreesWithAFullCheck(t *testing.T) {
	r, edges := rand.New(rand.NewPCG(1, 2)), []byte{0, 1, 0x0f, 0x10, '-', '0', '9', ':', 0x7f, 0x80, 0xef, 0xf0, 0xff}
	for tag, size := range sizes {
		for range 300 {
			b := []byte{byte(tag)}
			for len(b) < int(size)-1 {
				if last := b[len(b)-1]; len(b) > 1 && r.IntN(2) == 0 {
					b = append(b, last)
				} else {
					b = append(b, edges[r.IntN(len(edges))])
				}
			}
			b = append(b, size-1)
			v, n := ReadChecked(b)
			sound := size != 0 && n == len(b) && v.Size() == n && v.IsInt != isString(b[0])
			_, plain := skipPlain(b, 0)
			if plain == 1 && !sound || plain == 0 && sound && v.IsInt {
				require.Failf(t, "a glance is wrong", "% x", b)
			}
		}
	}
}
