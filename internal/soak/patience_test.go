package soak

import (
	"bytes"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/keyspace"
	"github.com/inred-go/inred/internal/object"
)

// A slowList is a large list whose copying waits for the test.
type slowList struct {
	*object.List
	copying, proceed chan struct{}
}

func (slowList) Size() int { return 1 << 30 }

func (l slowList) Clone() object.Object {
	close(l.copying)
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
			s := must(inred.New(inred.Options{}))
			defer s.Close()
			scope := bridge.Scope(s)
			list := slowList{new(object.List), make(chan struct{}), make(chan struct{})}
			k := must(scope.Open(giant, keyspace.Write))
			require.NoError(t, k.Close(k.Put(k.NewObject(list), 0)))
			snapshot := must(scope.Keyspace().Snapshot(t.Context(), 1<<40, nil))

			var wg sync.WaitGroup
			wg.Go(func() {
				if k, err := scope.Open(giant, keyspace.Edit); err == nil {
					if k.Entry() != nil && k.Entry().Object() != nil {
						k.Edit() // a second copy would panic
					}
					assert.NoError(t, k.Close(nil))
				}
			})
			<-list.copying
			var done atomic.Bool
			wg.Go(func() {
				meanwhile(s)
				done.Store(true)
				snapshot.Close()
			})
			assert.True(t, await(done.Load), "the copy holds a lock")
			close(list.proceed)
			wg.Wait()

			if name != "closed" {
				require.NoError(t, invariantsOf(s))
				kind, _ := s.Type(giant)
				require.Equal(t, name == "others write", kind == inred.TypeList)
			}
		})
	}
}

func TestWritesToAGiantDuringASaveAreKeptAndNotSaved(t *testing.T) {
	const elements, each = 50_000, 50
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			y, length := newYard(t, k, elements), lengths[k.name]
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
	const fields = 20_000
	y := newYard(t, kinds[0], fields)
	bridge.Scope(y.Store).Keyspace().PauseSweeps(true)
	must(y.HExpire(template, time.Hour, 0, must(y.HKeys(template))[1:]...))
	events := must(y.Events(inred.EventArgs{Kinds: []inred.EventKind{inred.EventHExpired}}))
	y.skipped.Add(int64(2 * time.Hour))

	require.Equal(t, 1, must(y.HLen(template)))
	require.True(t, await(func() bool { return len(events.C()) >= 10 }))
	require.NoError(t, invariantsOf(y.Store))
}
