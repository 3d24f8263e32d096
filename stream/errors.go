package stream

import "errors"

// Errors from reading IDs.
var (
	ErrInvalidID  = errors.New("stream: invalid ID")
	ErrZeroID     = errors.New("stream: the ID of an entry must be greater than 0-0")
	ErrRangeStart = errors.New("stream: no ID follows the start of the range")
	ErrRangeEnd   = errors.New("stream: no ID precedes the end of the range")
)

// Errors from adding and trimming.
var (
	ErrFields       = errors.New("stream: an entry needs one or more pairs of name and value")
	ErrTooLarge     = errors.New("stream: entry is too large")
	ErrIDTooSmall   = errors.New("stream: ID is not greater than the last one")
	ErrIDsExhausted = errors.New("stream: the last possible ID has been used")
	ErrTrimBound    = errors.New("stream: a trim takes one of MaxLen, MinID and All")
	ErrTrimLimit    = errors.New("stream: only an approximate trim takes a limit")
	ErrNegative     = errors.New("stream: length or count is negative")
)

// Errors from [Stream.SetID].
var (
	ErrIDBelowTop          = errors.New("stream: ID is smaller than that of the last entry")
	ErrIDBelowDeleted      = errors.New("stream: ID is smaller than the greatest deleted ID")
	ErrIDBelowGivenDeleted = errors.New("stream: ID is smaller than the given MaxDeletedID")
	ErrEntriesAdded        = errors.New("stream: EntriesAdded is smaller than the length")
)

// Errors from consumer groups.
var (
	ErrNoGroup     = errors.New("stream: no such consumer group")
	ErrGroupExists = errors.New("stream: consumer group already exists")
)

// ErrCorrupt is returned for a [Snapshot] that breaks an invariant.
var ErrCorrupt = errors.New("stream: corrupt data")
