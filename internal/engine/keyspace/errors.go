package keyspace

import (
	"errors"

	"github.com/inred-go/inred/internal/base/goroutine"
)

// The facade exports and documents these.
var (
	ErrNotFound    = errors.New("inred: not found")
	ErrWrongType   = errors.New("inred: key holds another type of value")
	ErrClosed      = errors.New("inred: store is closed")
	ErrOutOfMemory = errors.New("inred: the write does not fit within the store's bound")
	ErrTooLarge    = errors.New("inred: key, value or result is too large")
	ErrNotDurable  = errors.New("inred: the write was applied but may not be logged")
	ErrLogFailed   = errors.New("inred: writes are refused because the log has failed")
	ErrReadOnly    = errors.New("inred: the store is a read-only replica")
	ErrNoKeys      = errors.New("inred: no keys given")
	ErrKeyNotNamed = errors.New("inred: key was not named in the call to Atomic")
	ErrTxDone      = errors.New("inred: Tx used after its function returned")
	ErrDeadlock    = goroutine.ErrDeadlock
	ErrNotEmpty    = errors.New("inred: store is not empty")
	ErrSaveBudget  = errors.New("inred: writes during the save outgrew its memory budget")
)
