package store_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/bitmap"
)

func TestBitOpReplacesAValueWhoseBytesItReuses(t *testing.T) {
	var heard []string
	s := newStore(t, inred.Options{OnRemove: func(r inred.Removal) { heard = append(heard, r.Value) }})
	low, high := strings.Repeat("\x0f", 1000), strings.Repeat("\xf0", 1001)
	must(0, s.Set("high", high))
	must(s.SetRange("dst", 0, low))
	must(s.Expire("dst", time.Hour))
	kept := must(s.Get("dst"))

	require.Equal(t, 1001, must(s.BitOp(bitmap.Or, "dst", "dst", "high")))
	both := strings.Repeat("\xff", 1000) + "\xf0"
	require.Equal(t, both, must(s.Get("dst")))
	require.False(t, must(s.Persist("dst")))

	must(0, s.Set("low", low))
	require.Equal(t, 1000, must(s.BitOp(bitmap.Not, "dst", "low")))
	require.Equal(t, high[:1000], must(s.Get("dst")))
	require.Equal(t, []string{low, both}, heard)
	require.Equal(t, low, kept)
}

func TestBitOpLeavesASaveItsValues(t *testing.T) {
	s, keys := newStore(t, inred.Options{}), series("bits", 400)
	for _, key := range keys {
		must(s.SetRange(key, 0, strings.Repeat(key, 200)))
	}
	want, writes := contents(s), 0
	w := &watchedWriter{before: func() error {
		for _, key := range keys {
			must(s.BitOp(bitmap.Xor, key, key, key))
		}
		writes++
		return nil
	}}
	must(s.Save(w))
	require.Greater(t, writes, 2)
	require.Equal(t, want, contents(loaded(t, w.Bytes(), inred.Options{})))
}

func TestBitOpDuringASaveCountsItsBytes(t *testing.T) {
	s, keys := newStore(t, inred.Options{}), series("bits", 400)
	must(0, s.Set("long", strings.Repeat("x", 1000)))
	for _, key := range keys {
		must(s.SetRange(key, 0, strings.Repeat("y", 400)))
		must(s.Append(key, strings.Repeat("y", 100))) // leaves room that a copy lacks
	}
	must(s.Save(&watchedWriter{before: func() error {
		for _, key := range keys {
			must(s.BitOp(bitmap.Or, key, "long"))
		}
		return nil
	}}))
	require.NoError(t, invariantsOf(s))
}

func TestARefusedBitOpChangesNothing(t *testing.T) {
	s := newStore(t, inred.Options{Policy: inred.NoEviction})
	old := strings.Repeat("x", 100_000)
	must(s.SetRange("dst", 0, old))
	require.NoError(t, s.AtomicAll(func(tx *inred.Tx) error {
		require.NoError(t, setMaxMemory(tx, 50_000))
		_, err := tx.BitOp(bitmap.Not, "dst", "dst")
		require.ErrorIs(t, err, inred.ErrOutOfMemory)
		require.Zero(t, must(tx.Exists("other")))
		return nil
	}))
	require.NoError(t, invariantsOf(s))
	require.Equal(t, old, must(s.Get("dst")))
}
