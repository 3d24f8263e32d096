package inred

import (
	"errors"
	"fmt"

	"github.com/inred-go/inred/internal/engine/keyspace"
)

// Errors about what a key holds.
var (
	// ErrNotFound means that there is no such key, field, member or element.
	ErrNotFound = keyspace.ErrNotFound
	// ErrWrongType means that the key holds another type of value.
	ErrWrongType = keyspace.ErrWrongType
	// ErrExists means that the key must not exist yet, and does.
	ErrExists = errors.New("inred: key already exists")
	// ErrOutOfRange means that an index or an offset is not within the value.
	ErrOutOfRange = errors.New("inred: index or offset out of range")
	// ErrNotInteger means that the stored value is not a 64-bit integer.
	ErrNotInteger = errors.New("inred: value is not an integer")
	// ErrNotFloat means that the stored value is not a number.
	ErrNotFloat = errors.New("inred: value is not a number")
	// ErrOverflow means that the result would not fit in an int64.
	ErrOverflow = errors.New("inred: integer would overflow")
	// ErrNaN means that the result would be NaN, or infinite where that is not allowed.
	ErrNaN = errors.New("inred: result would not be a number")
)

// Errors about arguments.
var (
	// ErrInvalid wraps a description of arguments that make no sense.
	ErrInvalid = errors.New("inred: invalid argument")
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
	ErrNotTracked = errors.New("inred: the eviction policy does not track that")
	// ErrNotDurable means that a write was applied, but its log then failed.
	ErrNotDurable = keyspace.ErrNotDurable
	// ErrLogFailed means that a write was refused because the log failed earlier.
	ErrLogFailed = keyspace.ErrLogFailed
)

var (
	errNoElements = invalid("want one or more elements")
	errPairs      = invalid("want one or more pairs")
	errPositive   = invalid("count must be positive")
	errCount      = invalid("count must not be negative")
)

func invalid(why string) error { return fmt.Errorf("%w: %s", ErrInvalid, why) }
