package aof

import (
	"errors"
	"fmt"
)

// ErrLocked means that another Store, in any process, has the directory open.
var ErrLocked = errors.New("aof: the directory is in use")

// A DamageError names a file that Open cannot use: it is damaged, has content that a
// Store cannot hold, or is one of several that could be the log. Open has altered
// nothing.
type DamageError struct {
	File   string // its path
	Offset int64  // in a file of commands, those before this are intact
	Err    error
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("aof: %s at offset %d: %v", e.File, e.Offset, e.Err)
}

// Unwrap returns Err.
func (e *DamageError) Unwrap() error { return e.Err }
