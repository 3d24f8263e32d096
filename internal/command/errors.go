package command

import (
	"errors"
	"fmt"
	"strings"

	"github.com/inred-go/inred"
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
	{inred.ErrWrongType, errWrongType},
	{inred.ErrNotFound, errNoKey},
	{inred.ErrNotInteger, ErrNotInteger},
	{inred.ErrNotFloat, errNotFloat},
	{inred.ErrOverflow, "ERR increment or decrement would overflow"},
	{inred.ErrNaN, "ERR increment would produce NaN or Infinity"},
	{inred.ErrOutOfRange, "ERR index out of range"},
	{inred.ErrTooLarge, errTooLong},
	{inred.ErrOutOfMemory, "OOM command not allowed when used memory > 'maxmemory'."},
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
