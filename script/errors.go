package script

import (
	"errors"

	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/script/internal/lua"
)

// Causes of an Error, for errors.Is. What a script wrote before it was stopped
// is undone.
var (
	// ErrNoScript means that no cached script has the digest.
	ErrNoScript = errors.New("script: not in the cache")
	// ErrTimeout means that a script was stopped at Options.Timeout.
	ErrTimeout = lua.ErrTimeout
	// ErrMemory means that a script was stopped at Options.MaxMemory.
	ErrMemory = lua.ErrMemory
	// ErrKilled means that a script was stopped by Kill.
	ErrKilled = lua.ErrKilled
)

// An Error is an error reply. If a command failed the script, errors.Is also
// finds that command's error, such as inred.ErrWrongType.
type Error struct {
	Text  string // as a client sees it, starting with a code such as ERR
	cause error
}

func (e *Error) Error() string { return e.Text }

// Unwrap returns the reply and its cause.
func (e *Error) Unwrap() []error {
	if e.cause == nil {
		return []error{command.Error(e.Text)}
	}
	return []error{command.Error(e.Text), e.cause}
}

func refusal(text string) error { return &Error{Text: text} }

func errNoScript() error { return &Error{"NOSCRIPT No matching script. Please use EVAL.", ErrNoScript} }

var stopTexts = map[error]string{
	ErrTimeout: "ERR Script stopped at its deadline",
	ErrMemory:  "ERR Script stopped at its memory limit",
	ErrKilled:  "ERR Script killed by user with SCRIPT KILL...",
}
