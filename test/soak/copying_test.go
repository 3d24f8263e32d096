package soak

import (
	"bytes"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
)

func TestWritesToAGiantDuringASaveAreKeptAndNotSaved(t *testing.T) {
	const each = 50
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			y, length := newYard(t, k, 1), lengths[k.name]
			elements := 1
			for ; must(y.MemoryUsage(template)) < 300<<10; elements++ {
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
