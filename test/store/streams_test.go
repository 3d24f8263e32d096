package store_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/stream"
)

func groupRead(consumer string) inred.XReadGroupArgs {
	return inred.XReadGroupArgs{Group: "group", Consumer: consumer, Keys: []string{"log"}, Count: 3}
}

func TestEveryEntryEndsAcknowledgedOrPending(t *testing.T) {
	const producers, consumers = 8, 8
	s, each := newStore(t, inred.Options{MaxMemory: 1 << 30}), work(1000)
	require.NoError(t, s.XGroupCreateMkStream("log", "group", stream.Position{}))
	ctx, finish := context.WithCancel(t.Context())
	defer finish()

	var mu sync.Mutex
	delivered, ended := map[stream.ID]int{}, map[stream.ID]int{}
	count := func(in map[stream.ID]int, id stream.ID, n int) {
		mu.Lock()
		defer mu.Unlock()
		in[id] += n
	}
	var working sync.WaitGroup
	for c := range consumers {
		working.Go(func() {
			for r, name := seeded(c), numbered("consumer", c); ctx.Err() == nil; {
				wait, cancel := context.WithTimeout(ctx, pick(r, 0, 20*time.Microsecond, time.Hour))
				var entries []stream.Entry
				if read, err := s.XReadGroupBlock(wait, groupRead(name)); err == nil {
					entries = read[0].Entries
				} else {
					assert.ErrorIs(t, err, wait.Err())
				}
				cancel()
				for _, e := range entries {
					count(delivered, e.ID, 1)
				}
				if r.IntN(4) == 0 {
					entries = append(entries, must(s.XAutoClaim("log", "group", name, stream.AutoClaimOptions{Count: 2})).Entries...)
				}
				for _, e := range entries {
					if r.IntN(3) > 0 {
						count(ended, e.ID, must(s.XAck("log", "group", e.ID)))
					}
				}
			}
		})
	}
	together(producers, func(p int) {
		for range each {
			must(s.XAdd("log", "from", numbered("producer", p)))
		}
	})
	assert.Eventually(t, func() bool { return must(s.XInfoGroups("log"))[0].Lag == 0 }, time.Minute, time.Millisecond)
	finish()
	working.Wait()

	for _, p := range must(s.XPendingExt("log", "group", stream.PendingOptions{})) {
		ended[p.ID]++
	}
	entries := must(s.XRange("log", stream.ID{}, stream.MaxID(), 0))
	require.Len(t, entries, producers*each)
	for _, e := range entries {
		require.Equal(t, [2]int{1, 1}, [2]int{delivered[e.ID], ended[e.ID]}, "times that %v was delivered, and ended", e.ID)
	}
}

func TestAllReadersHearOfANewEntry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStore(t, inred.Options{})
		must(s.XAdd("log", "f", "old"))
		read := func() []inred.XEntries {
			return must(s.XReadBlock(t.Context(), 0, inred.XFrom{Key: "other", New: true}, inred.XFrom{Key: "log", New: true}))
		}
		first, second := waiting(read), waiting(read)
		must(s.XTrim("log", stream.Trim{All: true}))
		requireBlocked(t, first)
		want := []inred.XEntries{{Key: "log", Entries: []stream.Entry{{ID: must(s.XAdd("log", "f", "new")), Fields: []string{"f", "new"}}}}}
		require.Equal(t, want, <-first)
		require.Equal(t, want, <-second)
	})
}

func TestAConsumerWakesWhenItsGroupIsGone(t *testing.T) {
	for name, remove := range map[string]func(s *inred.Store) error{
		"Del":           func(s *inred.Store) error { return errorOf(s.Del("log")) },
		"DelPrefix":     func(s *inred.Store) error { return errorOf(s.DelPrefix("l")) },
		"Rename":        func(s *inred.Store) error { return s.Rename("log", "other") },
		"FlushAll":      (*inred.Store).FlushAll,
		"XGroupDestroy": func(s *inred.Store) error { return errorOf(s.XGroupDestroy("log", "group")) },
		"expiry":        func(s *inred.Store) error { return errorOf(s.Expire("log", time.Second)) },
		"eviction":      func(s *inred.Store) error { return s.Set("other", "v") },
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newStore(t, inred.Options{MaxKeys: 1})
			require.NoError(t, s.XGroupCreateMkStream("log", "group", stream.Position{}))
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
			defer cancel()
			read := waiting(func() error { return errorOf(s.XReadGroupBlock(ctx, groupRead("consumer"))) })
			require.NoError(t, remove(s))
			assert.ErrorIs(t, <-read, stream.ErrNoGroup, name)
		})
	}
}
