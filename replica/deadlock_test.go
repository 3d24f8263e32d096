package replica

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/test/redistest"
)

func TestCatchUpInsideATransactionThatHoldsUpTheStream(t *testing.T) {
	t.Parallel()
	primary := startPrimary(t, redistest.Redis)
	r := open(t, Options{Addr: primary.Addr})
	require.NoError(t, r.Atomic([]string{"held"}, func(*inred.Tx) error {
		write(t, primary, script("SET other 1")...)
		require.NoError(t, r.CatchUp(soon(t)))
		write(t, primary, script("SET held 1")...)
		require.ErrorIs(t, r.CatchUp(soon(t)), inred.ErrDeadlock)
		return nil
	}))
	requireEqual(t, primary, r)
}

func TestAListenerMayCallCatchUpAndClose(t *testing.T) {
	t.Parallel()
	primary := startPrimary(t, redistest.Redis)
	var opened atomic.Pointer[Replica]
	results := make(chan error, 2)
	r := open(t, Options{Addr: primary.Addr, Store: inred.Options{OnRemove: func(inred.Removal) {
		r := opened.Load()
		results <- r.CatchUp(soon(t))
		results <- r.Close()
	}}})
	opened.Store(r)
	write(t, primary, script("SET k 1; DEL k")...)
	await(t, "the listener to return", func() bool { return len(results) == 2 })
	// The listener may also run on a goroutine of its own, for which no write waits.
	if err := <-results; err != nil {
		require.ErrorIs(t, err, inred.ErrDeadlock)
	}
	require.NoError(t, <-results)
	await(t, "the replica to stop", func() bool { return r.Status().State == Stopped })
}
