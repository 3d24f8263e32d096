// Package bridge lets the optional packages reach the keyspace behind a Store,
// so that package inred need export no hooks.
package bridge

import (
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/pubsub"
)

// Store is an *inred.Store, which cannot be named here because package inred
// imports this one to fill in the functions.
type Store interface{ Close() error }

// Tx is an *inred.Tx or an *inred.Store.
type Tx interface {
	Get(key string) (string, error)
}

var (
	// Scope returns where the commands of a Store or a Tx run.
	Scope func(Tx) *keyspace.Scope

	// Hub returns a store's channels.
	Hub func(Store) *pubsub.Hub

	// Within returns a Tx whose commands run in a scope of the store.
	Within func(Store, keyspace.Scope) Tx
)
