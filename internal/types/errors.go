package types

import (
	"errors"
	"fmt"

	"github.com/inred-go/inred/internal/engine/keyspace"
)

// The facade exports and documents these.
var (
	ErrExists     = errors.New("inred: key already exists")
	ErrOutOfRange = errors.New("inred: index or offset out of range")
	ErrNotInteger = errors.New("inred: value is not an integer")
	ErrNotFloat   = errors.New("inred: value is not a number")
	ErrOverflow   = errors.New("inred: integer would overflow")
	ErrNaN        = errors.New("inred: result would not be a number")
	ErrInvalid    = errors.New("inred: invalid argument")
	ErrNotTracked = errors.New("inred: the eviction policy does not track that")
)

// Invalid returns ErrInvalid with a reason.
func Invalid(why string) error { return fmt.Errorf("%w: %s", ErrInvalid, why) }

// Found turns an absence into ErrNotFound.
func Found[T any](v T, ok bool) (T, error) {
	if !ok {
		return v, keyspace.ErrNotFound
	}
	return v, nil
}

// Picked gives the one error of a random pick its public name.
func Picked[T any](picks []T, err error) ([]T, error) {
	if err != nil {
		return nil, keyspace.ErrTooLarge
	}
	return picks, nil
}

// None is the result of a command that has none.
type None = struct{}

// Only drops a result that the caller has no use for.
func Only[T any](_ T, err error) error { return err }

// Maybe is one of several results, any of which may be missing.
type Maybe[T any] struct {
	Value T
	Found bool
}

// An Increment is an item of a sketch, and how often to count it.
type Increment struct {
	Item string
	By   int64
}
