package inred

import (
	"errors"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
)

// Errors about what a key holds.
var (
	// ErrNotFound means that there is no such key, field, member or element.
	ErrNotFound = keyspace.ErrNotFound
	// ErrWrongType means that the key holds another type of value.
	ErrWrongType = keyspace.ErrWrongType
	// ErrExists means that the key must not exist yet, and does.
	ErrExists = types.ErrExists
	// ErrOutOfRange means that an index or an offset is not within the value.
	ErrOutOfRange = types.ErrOutOfRange
	// ErrNotInteger means that the stored value is not a 64-bit integer.
	ErrNotInteger = types.ErrNotInteger
	// ErrNotFloat means that the stored value is not a number.
	ErrNotFloat = types.ErrNotFloat
	// ErrOverflow means that the result would not fit in an int64.
	ErrOverflow = types.ErrOverflow
	// ErrNaN means that the result would be NaN, or infinite where that is not allowed.
	ErrNaN = types.ErrNaN
)

// Errors about arguments.
var (
	// ErrInvalid means that the arguments make no sense. The error's text says why.
	ErrInvalid = types.ErrInvalid
	// ErrInvalidTTL means that a TTL is not positive, or a deadline out of range.
	ErrInvalidTTL = errors.New("inred: invalid TTL or deadline")
	// ErrTooLarge means that a key, a value or a result would pass 512 MiB.
	ErrTooLarge = keyspace.ErrTooLarge
	// ErrNoKeys means that a call which needs a key was given none.
	ErrNoKeys = keyspace.ErrNoKeys
)

// Errors about the store.
var (
	// ErrClosed means that the store has been closed.
	ErrClosed = keyspace.ErrClosed
	// ErrOutOfMemory means that a write would pass MaxMemory or MaxKeys even
	// after evicting all that the policy allows.
	ErrOutOfMemory = keyspace.ErrOutOfMemory
	// ErrNotTracked means that the eviction policy does not keep that figure.
	ErrNotTracked = types.ErrNotTracked
	// ErrNotDurable means that a write was applied, but its log then failed.
	ErrNotDurable = keyspace.ErrNotDurable
	// ErrLogFailed means that a write was refused because the log failed earlier.
	ErrLogFailed = keyspace.ErrLogFailed
	// ErrReadOnly means that a write was refused because the store is a replica.
	ErrReadOnly = keyspace.ErrReadOnly
)

var (
	errNoElements = invalid("want one or more elements")
	errPairs      = invalid("want one or more pairs")
	errPositive   = invalid("count must be positive")
	errCount      = invalid("count must not be negative")
)

func invalid(why string) error { return types.Invalid(why) }

// only drops a result that the caller has no use for.
func only[T any](_ T, err error) error { return err }
