// Package fault has the one type of error that the engine returns, and the codes that it can carry.
package fault

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"syscall"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// Kind sorts errors by what the caller can do about them. Its values are the command's exit codes.
type Kind int

// The kinds of error.
const (
	Invalid    Kind = 1 // an invalid plan or draft, or a failed check
	Usage      Kind = 2 // a wrong call, or no such plan, step or draft
	Conflict   Kind = 3 // stale, conflicting or already claimed
	NotAllowed Kind = 4 // an approval is missing, or the caller may not do this
	IO         Kind = 5 // the disk, git or the store failed
)

// An Error says what went wrong and the way out.
type Error struct {
	Kind        Kind              `json:"-"`
	Code        string            `json:"code"`
	Message     string            `json:"message"`
	Hint        string            `json:"hint"`
	Diagnostics []plan.Diagnostic `json:"diagnostics,omitempty"`
	cause       error
}

func (e *Error) Error() string { return e.Message }

// Unwrap returns the error from the system that caused this one, if any.
func (e *Error) Unwrap() error { return e.cause }

// New returns an error. The hint says the way out.
func New(kind Kind, code, hint, format string, args ...any) *Error {
	return &Error{Kind: kind, Code: code, Message: fmt.Sprintf(format, args...), Hint: hint}
}

// With adds the diagnostics that explain an error. It is no method, since those of Error are public.
func With(e *Error, diagnostics []plan.Diagnostic) *Error {
	e.Diagnostics = diagnostics
	return e
}

// Because records the error from the system that caused this one.
func Because(e *Error, cause error) *Error {
	e.cause = cause
	return e
}

const sharingViolation = syscall.Errno(32) // on Windows

// Wrap makes any error an *Error.
func Wrap(err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	e := &Error{Kind: IO, Code: IOFailed, Message: err.Error(), Hint: "mend that and try again; `flow doctor` checks the store", cause: err}
	if stale, ok := errors.AsType[*revision.StaleError](err); ok {
		e.Kind, e.Code, e.Hint = Conflict, Stale, "look at that file before you try again; `flow check` shows the version that was set aside"
		if len(stale.Overlaid) == 0 {
			e.Message, e.Hint = "stale: someone saved "+words.List(stale.Paths)+" just now", "nothing was written, and no save is lost; try again"
		}
	}
	switch {
	case errors.Is(err, revision.ErrUnknown):
		e.Kind, e.Code, e.Hint = Usage, NoRevision, "`flow log` lists the revisions"
	case errors.Is(err, revision.ErrNewerFormat):
		e.Code, e.Hint = NewerFormat, "use that version of flow, or a later one"
	case errors.Is(err, revision.ErrInterrupted):
		e.Code, e.Hint = InterruptedCommit, "run any flow command where the plan's folder can be written"
	case errors.Is(err, revision.ErrDamaged):
		e.Code, e.Hint = DamagedHistory, "the plan's files are not affected; `flow doctor` says what is lost"
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		e.Code, e.Message, e.Hint = Interrupted, "stopped before it was finished: "+e.Message, "run the command again"
	case runtime.GOOS == "windows" && errors.Is(err, sharingViolation):
		e.Hint = "close the program that has the file open, and try again"
	case errors.Is(err, fs.ErrPermission):
		e.Hint = "give yourself access to it, and try again"
	}
	return e
}

// As is [Wrap], for a caller that reads the fields. It returns nil for nil.
func As(err error) *Error {
	e, _ := errors.AsType[*Error](Wrap(err))
	return e
}

// CodeOf returns an error's code, or "" for nil.
func CodeOf(err error) string {
	if err == nil {
		return ""
	}
	return As(err).Code
}
