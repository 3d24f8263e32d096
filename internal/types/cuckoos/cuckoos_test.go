package cuckoos

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/types/internal/versiontest"
	"github.com/inred-go/inred/sketch/cuckoo"
)

func empty(t *testing.T, o cuckoo.Options) Filter {
	f, err := cuckoo.New(o)
	require.NoError(t, err)
	return Filter{f}
}

func change(r *rand.Rand, f Filter) any {
	switch r.IntN(60) {
	case 0:
		f.Clear()
	case 1:
		data, _ := f.MarshalBinary()
		return f.UnmarshalBinary(data)
	case 2, 3, 4:
		f.Compact()
	}
	removing := r.IntN(2) == 0
	for range r.IntN(1 << r.IntN(8)) {
		if item := strconv.Itoa(r.IntN(500)); removing {
			f.Remove(item)
		} else {
			_ = f.Add(item)
		}
	}
	return f.Info()
}

func TestVersionsAgreeWithCopies(t *testing.T) {
	for seed, o := range []cuckoo.Options{
		{Capacity: 4}, {Capacity: 64, BucketSize: 16, Expansion: 2}, {Capacity: 100, Bits: 8, NonScaling: true}, {Capacity: 60_000},
	} {
		versiontest.Model[Filter]{
			Value:    empty(t, o),
			Change:   change,
			Contents: func(f Filter) any { data, _ := f.MarshalBinary(); return data },
			Read:     func(f Filter) { _, _, _ = f.Contains("1"), f.Count("2"), f.Info() },
		}.Run(t, uint64(seed), versiontest.Steps(1500))
	}
}

func TestVersionKeepsWhatChanged(t *testing.T) {
	f := empty(t, cuckoo.Options{Capacity: 1_000_000})
	v := f.Version()
	assert.Zero(t, v.Size())
	require.NoError(t, f.Add("a"))
	assert.InDelta(t, 100, v.Size(), 50)
	size := f.Size()
	f.Clear()
	assert.InEpsilon(t, size, v.Size(), 0.01)
}
