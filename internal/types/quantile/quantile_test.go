package quantile

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/types/internal/versiontest"
)

func change(r *rand.Rand, d *Digest) any {
	switch r.IntN(50) {
	case 0:
		d.Clear()
	case 1:
		return d.Merge(&d.Digest)
	}
	for range r.IntN(1 << r.IntN(8)) {
		_ = d.Add(r.ExpFloat64())
	}
	return d.Size()
}

func TestVersionsAgreeWithCopies(t *testing.T) {
	for seed, compression := range []int{1, 10, 100} {
		empty, err := newDigest(compression)
		require.NoError(t, err)
		versiontest.Model[*Digest]{
			Value:    copyOf(empty),
			Change:   change,
			Contents: func(d *Digest) any { data, _ := d.MarshalBinary(); return data },
			Read:     func(d *Digest) { d.Quantile(0.5) },
		}.Run(t, uint64(seed), versiontest.Steps(1500))
	}
}
