package store_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/databases"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

func TestACycleThroughTwoDatabasesIsAnErrorAndNoHang(t *testing.T) {
	first := newStore(t, inred.Options{})
	set, _ := databases.Of(first)
	second := must(set.Store(1))
	for range 20 {
		held, locked := make(chan struct{}), make(chan struct{})
		var errs [2]error
		together(2, func(i int) {
			if i == 0 {
				errs[0] = second.Atomic([]string{"key"}, func(*inred.Tx) error {
					close(held)
					<-locked
					return first.Set("other", "v")
				})
				return
			}
			<-held
			session := databases.Session{Set: set}
			errs[1] = session.Together(keyspace.Write, func() error {
				must(session.Scope(0))
				close(locked)
				return errorOf(session.Scope(1))
			})
		})
		require.ErrorIs(t, errors.Join(errs[:]...), inred.ErrDeadlock)
		require.Contains(t, errs, nil, "one of them goes on")
	}
}
