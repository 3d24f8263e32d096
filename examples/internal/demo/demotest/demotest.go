// Package demotest serves the tests of the example programs.
package demotest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
)

// Store returns an empty Store that is closed when the test ends.
func Store(t *testing.T) *inred.Store {
	t.Helper()
	s := Must(inred.New(inred.Options{}))
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

// Must returns v, and panics if there is an error.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
