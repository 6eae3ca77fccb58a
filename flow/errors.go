package flow

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"strings"
	"syscall"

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

func refuse(kind Kind, code, hint, format string, args ...any) *Error {
	return &Error{Kind: kind, Code: code, Message: fmt.Sprintf(format, args...), Hint: hint}
}

func (e *Error) with(diagnostics []plan.Diagnostic) *Error {
	e.Diagnostics = diagnostics
	return e
}

const sharingViolation = syscall.Errno(32) // on Windows

// typed makes any error an *Error.
func typed(err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	e := &Error{Kind: IO, Code: "io", Message: err.Error(), Hint: "mend that and try again; `flow doctor` checks the store", cause: err}
	if stale, ok := errors.AsType[*revision.StaleError](err); ok {
		e.Kind, e.Code, e.Hint = Conflict, "stale", "look at that file before you try again; `flow check` shows the version that was set aside"
		if len(stale.Overlaid) == 0 {
			e.Message, e.Hint = "stale: someone saved "+listOf(stale.Paths)+" just now", "nothing was written, and no save is lost; try again"
		}
	}
	switch {
	case errors.Is(err, revision.ErrUnknown):
		e.Kind, e.Code, e.Hint = Usage, "no-revision", "`flow log` lists the revisions"
	case errors.Is(err, revision.ErrNewerFormat):
		e.Code, e.Hint = "newer-format", "use that version of flow, or a later one"
	case errors.Is(err, revision.ErrInterrupted):
		e.Code, e.Hint = "interrupted-commit", "run any flow command where the plan's folder can be written"
	case errors.Is(err, revision.ErrDamaged):
		e.Code, e.Hint = "damaged-history", "the plan's files are not affected; `flow doctor` says what is lost"
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		e.Code, e.Message, e.Hint = "interrupted", "stopped before it was finished: "+e.Message, "run the command again"
	case runtime.GOOS == "windows" && errors.Is(err, sharingViolation):
		e.Hint = "close the program that has the file open, and try again"
	case errors.Is(err, fs.ErrPermission):
		e.Hint = "give yourself access to it, and try again"
	}
	return e
}

// asError is typed, for a caller that reads the fields. It returns nil for nil.
func asError(err error) *Error {
	e, _ := errors.AsType[*Error](typed(err))
	return e
}

func codeOf(err error) string {
	if err == nil {
		return ""
	}
	return asError(err).Code
}

// listOf names a few things, and counts the rest.
func listOf(names []string) string {
	const most = 6
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// orEmpty keeps a list from being null in JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
