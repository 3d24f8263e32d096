package command

import (
	"errors"
	"fmt"
	"strings"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/bitmap"
	"github.com/inred-go/inred/bloom"
	"github.com/inred-go/inred/hll"
	"github.com/inred-go/inred/internal/databases"
	"github.com/inred-go/inred/internal/types/str"
	"github.com/inred-go/inred/stream"
)

// An Error is the text of an error reply, starting with a code such as ERR.
type Error string

func (e Error) Error() string { return string(e) }

// Errorf formats an Error.
func Errorf(format string, args ...any) error { return Error(fmt.Sprintf(format, args...)) }

// WrongArity returns the error for a command with too many or too few arguments.
func WrongArity(name string) error {
	return Error("ERR wrong number of arguments for '" + name + "' command")
}

// badSubcommand is for a subcommand whose arguments make no sense.
func (c *Call) badSubcommand() error {
	return Errorf("ERR unknown subcommand or wrong number of arguments for '%s'. Try %s HELP.", c.Args[1], strings.ToUpper(c.Args[0]))
}

// Errors that many commands share.
const (
	ErrSyntax        Error = "ERR syntax error"
	ErrNotInteger    Error = "ERR value is not an integer or out of range"
	ErrReplyTooLarge Error = "ERR reply is too large"

	errNotFloat  Error = "ERR value is not a valid float"
	errWrongType Error = "WRONGTYPE Operation against a key holding the wrong kind of value"
	errNoKey     Error = "ERR no such key"
	errTooLong   Error = "ERR string exceeds maximum allowed size (proto-max-bulk-len)"
)

// wordings are Redis's texts for the facade's errors, where a handler has no better one.
var wordings = []struct {
	err  error
	text Error
}{
	{hll.ErrNotSketch, "WRONGTYPE Key is not a valid HyperLogLog string value."},
	{hll.ErrCorrupt, "INVALIDOBJ Corrupted HLL object detected"},
	{str.ErrDigest, "ERR must be exactly 16 hexadecimal characters"},
	{inred.ErrWrongType, errWrongType},
	{inred.ErrNotFound, errNoKey},
	{inred.ErrNotInteger, ErrNotInteger},
	{inred.ErrNotFloat, errNotFloat},
	{inred.ErrOverflow, "ERR increment or decrement would overflow"},
	{inred.ErrNaN, "ERR increment would produce NaN or Infinity"},
	{inred.ErrOutOfRange, "ERR index out of range"},
	{inred.ErrTooLarge, errTooLong},
	{inred.ErrOutOfMemory, "OOM command not allowed when used memory > 'maxmemory'."},
	{inred.ErrReadOnly, "READONLY You can't write against a read only replica."},
	{inred.ErrChecksum, "ERR DUMP payload version or checksum are wrong"},
	{inred.ErrCorrupt, "ERR Bad data format"},
	{bitmap.ErrOffset, errBitOffset},
	{bitmap.ErrFieldType, "ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is."},
	{bloom.ErrFull, "ERR non scaling filter is full"},
	{stream.ErrInvalidID, "ERR Invalid stream ID specified as stream command argument"},
	{stream.ErrZeroID, "ERR The ID specified in XADD must be greater than 0-0"},
	{stream.ErrRangeStart, "ERR invalid start ID for the interval"},
	{stream.ErrRangeEnd, "ERR invalid end ID for the interval"},
	{stream.ErrTooLarge, "ERR Elements are too large to be stored"},
	{stream.ErrIDTooSmall, "ERR The ID specified in XADD is equal or smaller than the target stream top item"},
	{stream.ErrIDsExhausted, "ERR The stream has exhausted the last possible ID, unable to add more items"},
	{stream.ErrIDBelowTop, "ERR The ID specified in XSETID is smaller than the target stream top item"},
	{stream.ErrIDBelowDeleted, "ERR The ID specified in XSETID is smaller than current max_deleted_entry_id"},
	{stream.ErrIDBelowGivenDeleted, "ERR The ID specified in XSETID is smaller than the provided max_deleted_entry_id"},
	{stream.ErrEntriesAdded, "ERR The entries_added specified in XSETID is smaller than the target stream length"},
	{stream.ErrGroupExists, "BUSYGROUP Consumer Group name already exists"},
}

// Text returns an error as a client sees it, starting with its code.
func Text(err error) string {
	var text Error
	if errors.As(err, &text) {
		return string(text)
	}
	for _, w := range wordings {
		if errors.Is(err, w.err) {
			return string(w.text)
		}
	}
	code := "ERR "
	if errors.Is(err, inred.ErrNotDurable) || errors.Is(err, inred.ErrLogFailed) {
		code = "MISCONF "
	} else if errors.Is(err, databases.ErrStale) || errors.Is(err, databases.ErrStopped) {
		code = "MASTERDOWN "
	}
	return code + strings.TrimPrefix(err.Error(), "inred: ")
}

// reword gives one kind of error a command's own text.
func reword(err, kind error, text Error) error {
	if err != nil && errors.Is(err, kind) {
		return text
	}
	return err
}
