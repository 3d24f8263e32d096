package search_test

import (
	"context"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/replica"
	"github.com/inred-go/inred/search"
	"github.com/inred-go/inred/test/redistest"
)

func TestOnAReplica(t *testing.T) {
	primary := redistest.Start(t, "--repl-diskless-sync-delay", "0")
	for _, key := range []string{"p:key", "p:field", "p:fields"} {
		primary.Do("HSET", key, "sku", "a", "price", "1")
	}
	var ahead atomic.Int64
	r := must(replica.Open(t.Context(), replica.Options{
		Addr: "primary:6379",
		Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", primary.Socket)
		},
		Store: inred.Options{Now: func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }},
	}))
	defer r.Close()
	x := must(search.Create(r.Store, shop))
	check := func(all, priced []string) {
		t.Helper()
		require.NoError(t, r.CatchUp(t.Context()))
		assert.ElementsMatch(t, all, keysOf(must(x.Search(search.Is("sku", "a"), search.Options{AllFields: true}))))
		assert.ElementsMatch(t, priced, find(x, search.Above("price", 0)))
		assert.Equal(t, len(all), must(x.Count(search.All())))
	}
	all := []string{"p:key", "p:field", "p:fields"}
	primary.Do("EXPIRE", "p:key", "1000")
	primary.Do("HEXPIRE", "p:field", "1000", "FIELDS", "1", "price")
	primary.Do("HEXPIRE", "p:fields", "1000", "FIELDS", "2", "sku", "price")
	check(all, all)

	// By the replica's clock these are dead, and then the primary prolongs them.
	ahead.Store(int64(time.Hour))
	check([]string{"p:field"}, nil)
	primary.Do("PERSIST", "p:key")
	primary.Do("HPERSIST", "p:field", "FIELDS", "1", "price")
	primary.Do("HPERSIST", "p:fields", "FIELDS", "1", "sku")
	check(all, all[:2])

	// A new history forces a full copy.
	primary.Pipeline([][]string{
		{"MULTI"}, {"DEBUG", "CHANGE-REPL-ID"}, {"CLIENT", "KILL", "TYPE", "replica"}, {"RENAME", "p:key", "p:new"}, {"DEL", "p:fields"}, {"EXEC"},
	})
	require.Eventually(t, func() bool { return r.Status().Copies == 2 }, time.Minute, time.Millisecond)
	check([]string{"p:new", "p:field"}, []string{"p:new", "p:field"})
}
