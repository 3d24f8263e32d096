package store_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/test/storetest"
)

// A write that nobody observes takes a short cut, and a step of a transaction never does.
func TestShortCutsLeaveWhatTheStepsLeave(t *testing.T) {
	for _, opts := range []inred.Options{{}, {MaxMemory: 64 << 20}, {MaxMemory: 64 << 20, Pinned: []string{"hash"}}} {
		clock := new(manualClock)
		opts.Now = clock.now
		direct, stepped, r := newStore(t, opts), newStore(t, opts), seeded(1)
		for step := range work(30_000) {
			// Collections swell through every form, and then drain until their keys go.
			adding := r.IntN(10) < []int{8, 1, 1}[step/2500%3]
			key, element := pick(r, "hash", "set", "zset", "list", "text"), numbered(pick(r, "", "e"), r.IntN(1+step/7500*100))
			value, score, expires := strings.Repeat("v", r.IntN(30)), float64(r.IntN(50)), r.IntN(500) == 0
			write := func(tx *inred.Tx) string {
				switch {
				case expires:
					return fmt.Sprint(tx.Expire(key, time.Second))
				case key == "hash" && adding:
					return fmt.Sprint(tx.HSet(key, element, value))
				case key == "hash":
					return fmt.Sprint(tx.HDel(key, element))
				case key == "set" && adding:
					return fmt.Sprint(tx.SAdd(key, element))
				case key == "set":
					return fmt.Sprint(tx.SRem(key, element))
				case key == "zset" && adding:
					return fmt.Sprint(tx.ZAdd(key, inred.Z{Member: element, Score: score}))
				case key == "zset":
					return fmt.Sprint(tx.ZRem(key, element))
				case key == "list" && adding:
					return fmt.Sprint(tx.RPush(key, value))
				case key == "list":
					return fmt.Sprint(tx.LPop(key))
				case adding:
					return fmt.Sprint(tx.SetNX(key, value, time.Duration(score)*time.Millisecond))
				}
				return fmt.Sprint(tx.HDel(pick(seeded(step), "set", "list", "text"), element)) // the wrong type
			}
			got := write((*inred.Tx)(direct))
			require.NoError(t, stepped.AtomicAll(func(tx *inred.Tx) error {
				require.Equal(t, write(tx), got, "step %d", step)
				return nil
			}))
			clock.advance(time.Millisecond)
			if step%500 == 0 {
				require.Equal(t, storetest.Logged(stepped), storetest.Logged(direct), "step %d", step)
				require.NoError(t, invariantsOf(direct))
			}
		}
	}
}

func TestAWriteThatShrinksEvictsNothingForAnOpenTransaction(t *testing.T) {
	s, fields := newStore(t, inred.Options{MaxMemory: 4 << 20}), series("field", 2000)
	setAll(t, s, series("key", 5000), 0)
	for _, field := range fields {
		must(s.HSet("hash", field, strings.Repeat("v", 100)))
	}
	require.ErrorIs(t, s.Atomic([]string{"a", "b"}, func(tx *inred.Tx) error {
		must(tx.RPush("a", strings.Repeat("v", 3<<20)))
		must(tx.RPush("b", strings.Repeat("v", 3<<20)))
		for _, field := range fields {
			must(s.HDel("hash", field))
		}
		return io.EOF
	}), io.EOF)
	require.Zero(t, s.Stats().Evicted)
}
