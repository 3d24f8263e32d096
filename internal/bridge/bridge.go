// Package bridge lets the optional packages reach the keyspace behind a Store,
// so that package inred need export no hooks.
package bridge

import "github.com/inred-go/inred/internal/engine/keyspace"

// Tx is an *inred.Tx or an *inred.Store, which cannot be named here because
// package inred imports this one.
type Tx interface {
	Get(key string) (string, error)
}

// Scope returns where the commands of a Store or a Tx run. To run commands in
// another scope, assign that to the scope of a new Tx.
var Scope func(Tx) *keyspace.Scope
