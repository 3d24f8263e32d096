package search_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/search"
)

// MULTI, and a replica's full copy, empty the store and fill it again in one batch.
func TestAFlushShowsOnlyWithTheRestOfItsBatch(t *testing.T) {
	s := newStore(t, inred.Options{})
	x := must(search.Create(s, shop))
	must(s.HSet("p:old", "sku", "a"))

	batch := must(bridge.Scope(s).BeginAll(keyspace.Write))
	require.NoError(t, batch.Flush())
	counts := make(chan int, 2)
	go func() { counts <- must(x.Count(search.All())) }()
	go func() { counts <- must(x.Info()).Hashes }()
	time.Sleep(50 * time.Millisecond) // for a query that would not wait
	must(command.TxIn(batch).HSet("p:new", "sku", "a"))
	require.NoError(t, batch.End(nil))
	assert.Equal(t, []int{1, 1}, []int{<-counts, <-counts})
}

func TestAQueryInsideAtomicAfterAFlush(t *testing.T) {
	s := newStore(t, inred.Options{})
	x := must(search.Create(s, shop))
	require.NoError(t, bridge.Scope(s).Flush())
	require.NoError(t, s.AtomicAll(func(*inred.Tx) error { return only(x.Count(search.All())) }))
}
