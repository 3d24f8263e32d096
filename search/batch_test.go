package search_test

import (
	"fmt"
	"maps"
	"strings"
	"sync/atomic"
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

// A script's queries see its writes, and nobody else sees those that it takes back.
func TestABatchAloneSeesItsOwnWrites(t *testing.T) {
	s, x := newShop(t, inred.Options{})
	must(s.HSet("p:old", "sku", "a"))

	batch := must(bridge.Scope(s).BeginAll(keyspace.Write))
	batch.KeepUndo()
	inside := (*inred.Store)(command.TxIn(batch))
	require.NoError(t, inside.Rename("p:old", "p:new"))
	assert.Equal(t, []string{"p:new"}, find(must(search.Open(inside, "shop")), search.All()))
	found := make(chan []string)
	go func() { found <- find(x, search.All()) }()
	time.Sleep(20 * time.Millisecond) // for a query that would not wait
	require.NoError(t, batch.Abort(nil))
	assert.Equal(t, []string{"p:old"}, <-found)
}

func TestAQueryInsideAtomicSeesWhatIsCommitted(t *testing.T) {
	large := strings.Repeat("x", 100)
	keys := []string{"p:large", "p:small", "p:deleted", "p:lapsed", "p:unwritten", "p:dead", "p:new"}
	for _, all := range []bool{false, true} {
		var passed atomic.Int64
		s := newStore(t, inred.Options{Now: func() time.Time { return time.Unix(2e9, passed.Load()) }})
		stock(s, 3000) // so that the build outlasts the transaction's start
		for _, key := range keys[:6] {
			must(s.HSet(key, "tags", "old"))
		}
		must(s.HSet("p:large", "note", large))
		for _, key := range keys[3:5] {
			must(s.HSet(key, "note", large, "price", "-1"))
			must(s.HExpire(key, time.Hour, 0, "price"))
		}
		must(s.HExpire("p:dead", time.Hour, 0, "tags"))
		want := map[string]hash{"p:small": {"tags": "old"}, "p:deleted": {"tags": "old"}}
		for _, key := range []string{"p:large", "p:lapsed", "p:unwritten"} {
			want[key] = hash{"tags": "old", "note": large}
		}
		x := must(search.Create(s, shop))
		check := func() {
			got := map[string]hash{}
			for _, hit := range must(x.Search(search.Is("tags", "old", "new"), search.Options{AllFields: true})).Hits {
				got[hit.Key] = maps.Collect(hit.All())
			}
			assert.Equal(t, want, got)
			assert.Empty(t, find(x, search.Below("price", 0)))
		}
		transaction := func(tx *inred.Tx) error {
			for _, key := range []string{"p:large", "p:small", "p:lapsed", "p:new"} {
				must(tx.HSet(key, "tags", "new"))
			}
			must(tx.Expire("p:large", time.Minute))
			must(tx.Del("p:deleted"))
			passed.Add(int64(2 * time.Hour))
			check()
			return errUndo
		}
		if all {
			require.ErrorIs(t, s.AtomicAll(transaction), errUndo)
		} else {
			require.ErrorIs(t, s.Atomic(keys, transaction), errUndo)
		}
		check()
	}
}

func TestAHugeHashThatTheTransactionHasChangedCannotBeRead(t *testing.T) {
	s, x := newShop(t, inred.Options{})
	for i := range 5000 {
		must(s.HSet("p:1", fmt.Sprint("field", i), "value"))
	}
	read := func() error { return only(x.Search(search.All(), search.Options{AllFields: true})) }
	require.NoError(t, s.Atomic([]string{"p:1"}, func(tx *inred.Tx) error {
		assert.NoError(t, read())
		must(tx.HSet("p:1", "sku", "new"))
		assert.Equal(t, []string{"p:1"}, find(x, search.Not(search.Is("sku", "new"))))
		assert.ErrorIs(t, read(), inred.ErrDeadlock)
		return nil
	}))
}
