package soak

import (
	"bytes"
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/types/list"
)

// A slowList is a large list whose copying waits for the test.
type slowList struct {
	*list.List
	copying atomic.Bool
	proceed chan struct{}
}

func (*slowList) Size() int { return 1 << 30 }

func (l *slowList) Clone() value.Object {
	l.copying.Store(true)
	<-l.proceed
	return l.List.Clone()
}

func TestCopyingForASaveHoldsNoLock(t *testing.T) {
	for name, meanwhile := range map[string]func(*inred.Store){
		"others write": func(s *inred.Store) { must(0, s.AtomicAll(func(tx *inred.Tx) error { return tx.Set("other", "v") })) },
		"replaced":     func(s *inred.Store) { must(0, s.Set(giant, "small")) },
		"flushed":      func(s *inred.Store) { must(0, s.FlushAll()) },
		"closed":       func(s *inred.Store) { must(0, s.Close()) },
	} {
		t.Run(name, func(t *testing.T) {
			s := duringCopy(t, func(s *inred.Store) { _, _ = s.RPush(giant, "late") }, meanwhile)
			if name != "closed" {
				require.NoError(t, invariantsOf(s))
				left, _ := s.LRange(giant, 0, -1)
				require.Equal(t, map[string][]string{"others write": {"a", "b", "late"}, "flushed": {"late"}}[name], left)
			}
		})
	}
}

func TestEveryWriteCopiesWithoutTheLock(t *testing.T) {
	ended, end := context.WithCancel(t.Context())
	end()
	group := inred.XReadGroupArgs{Group: "g", Consumer: "c", Keys: []string{giant}}
	// The copy comes before the key's type is looked at, so a list serves for all.
	for name, write := range map[string]func(*inred.Store){
		"LPop":            func(s *inred.Store) { _, _ = s.LPop(giant) },
		"LMPop":           func(s *inred.Store) { _, _, _ = s.LMPop(inred.Left, 1, "absent", giant) },
		"BLPop":           func(s *inred.Store) { _, _, _ = s.BLPop(ended, giant) },
		"LMove":           func(s *inred.Store) { _, _ = s.LMove(giant, "other", inred.Left, inred.Left) },
		"BLMove":          func(s *inred.Store) { _, _ = s.BLMove(ended, giant, "other", inred.Left, inred.Left) },
		"SMove":           func(s *inred.Store) { _, _ = s.SMove(giant, "other", "m") },
		"Rename":          func(s *inred.Store) { _ = s.Rename(giant, "other") },
		"Append":          func(s *inred.Store) { _, _ = s.Append(giant, "v") },
		"SetBit":          func(s *inred.Store) { _, _ = s.SetBit(giant, 0, true) },
		"BFAdd":           func(s *inred.Store) { _, _ = s.BFAdd(giant, "v") },
		"XReadGroup":      func(s *inred.Store) { _, _ = s.XReadGroup(group) },
		"XReadGroupBlock": func(s *inred.Store) { _, _ = s.XReadGroupBlock(ended, group) },
	} {
		t.Run(name, func(t *testing.T) { duringCopy(t, write, func(s *inred.Store) { s.Stats() }) })
	}
}

// duringCopy starts a snapshot, has write copy the giant, and requires that
// meanwhile returns before the copy does.
func duringCopy(t *testing.T, write, meanwhile func(*inred.Store)) *inred.Store {
	s := must(inred.New(inred.Options{}))
	t.Cleanup(func() { s.Close() })
	must(s.RPush(giant, "a", "b"))
	k := must(bridge.Scope(s).Open(giant, keyspace.Write))
	list := &slowList{List: k.Entry().Object().(*list.List), proceed: make(chan struct{})}
	require.NoError(t, k.Close(k.Put(k.NewObject(list), 0)))
	snapshot := must(bridge.Scope(s).Keyspace().Snapshot(t.Context(), 1<<40, nil))

	var (
		wg   sync.WaitGroup
		done atomic.Bool
	)
	wg.Go(func() { write(s) })
	assert.True(t, await(list.copying.Load), "nothing was copied")
	wg.Go(func() {
		meanwhile(s)
		done.Store(true)
		snapshot.Close()
	})
	assert.True(t, await(done.Load), "the copy holds a lock")
	close(list.proceed)
	wg.Wait()
	return s
}

func TestWritesToAGiantDuringASaveAreKeptAndNotSaved(t *testing.T) {
	const each = 50
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			y, length := newYard(t, k, 1), lengths[k.name]
			elements := 1
			for ; must(y.MemoryUsage(template)) < 300<<10; elements++ { // large enough to be copied without the lock
				require.NoError(t, k.add(y.Store, template, elements))
			}
			var saved bytes.Buffer
			resume := stallSave(y.Store, &saved)
			var wg sync.WaitGroup
			for w := range writers {
				wg.Go(func() {
					for i := range each {
						assert.NoError(t, k.add(y.Store, template, elements+w*each+i))
						if i == 0 && w == 0 {
							assert.NoError(t, resume())
						}
					}
				})
			}
			wg.Wait()
			require.Equal(t, elements+writers*each, must(length(y.Store, template)))
			require.NoError(t, invariantsOf(y.Store))

			require.NoError(t, y.FlushAll())
			must(y.Load(&saved))
			require.Equal(t, elements, must(length(y.Store, template)))
		})
	}
}

var lengths = map[string]func(*inred.Store, string) (int, error){
	"hash": (*inred.Store).HLen, "list": (*inred.Store).LLen, "set": (*inred.Store).SCard,
	"zset": (*inred.Store).ZCard, "stream": (*inred.Store).XLen,
}

// Events are delivered under no lock, so one for each step shows that it was let go.
func TestManyDeadFieldsAreCollectedInSteps(t *testing.T) {
	const fields = 6000
	y := newYard(t, kinds[0], fields)
	bridge.Scope(y.Store).Keyspace().PauseSweeps(true)
	must(y.HExpire(template, time.Hour, 0, must(y.HKeys(template))[1:]...))
	events := must(y.Events(inred.EventArgs{Kinds: []inred.EventKind{inred.EventHExpired}}))
	y.skipped.Add(int64(2 * time.Hour))

	require.Equal(t, 1, must(y.HLen(template)))
	require.True(t, await(func() bool { return len(events.C()) >= 5 }))
	require.NoError(t, invariantsOf(y.Store))
}
