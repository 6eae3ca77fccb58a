// Package fault has the one type of error that the engine returns, and the codes that it can carry.
package fault

import (
	"context"
	"errors"
	"io/fs"
	"runtime"
	"syscall"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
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
	// Wording is what Message and Hint were made from, for a front end that translates them or offers the hint's commands.
	Wording phrase.Wording `json:"wording,omitzero"`
	cause   error
}

func (e *Error) Error() string { return e.Message }

// Unwrap returns the error from the system that caused this one, if any.
func (e *Error) Unwrap() error { return e.cause }

// New returns an error. The hint says the way out.
func New[Hint ~string](kind Kind, code string, hint Hint, template string, values ...any) *Error {
	wording := phrase.Wording{Message: phrase.Of(template, values...), Hint: phrase.Text(hint)}
	return &Error{Kind: kind, Code: code, Message: wording.Message.String(), Hint: wording.Hint.String(), Wording: wording}
}

// Reword returns a copy of an error with another hint and message.
func Reword(e *Error, hint phrase.Text, template string, values ...any) *Error {
	return Because(With(New(e.Kind, e.Code, hint, template, values...), e.Diagnostics), e.cause)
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
	return Because(explain(err), err)
}

// explain gives an error from the system or the store its code and its hint.
func explain(err error) *Error {
	stale, isStale := errors.AsType[*revision.StaleError](err)
	switch {
	case errors.Is(err, revision.ErrUnknown):
		return New(Usage, NoRevision, "`{flow log}` lists the revisions", "%v", err)
	case errors.Is(err, revision.ErrNewerFormat):
		return New(IO, NewerFormat, "use that version of flow, or a later one", "%v", err)
	case errors.Is(err, revision.ErrInterrupted):
		return New(IO, InterruptedCommit, "run any flow command with write access to the plan's folder, and flow completes that commit", "%v", err)
	case errors.Is(err, revision.ErrDamaged):
		return New(IO, DamagedHistory, "the plan's files are not affected; `{flow doctor}` says what is lost", "%v", err)
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return New(IO, Interrupted, "run the command again", "stopped before it was finished: %v", err)
	case isStale && len(stale.Overlaid) == 0:
		return New(Conflict, Stale, "nothing was written, and no save is lost; try again", "stale: someone saved %s just now", words.List(stale.Paths))
	case isStale:
		return New(Conflict, Stale, "look at that file before you try again; `{flow check}` shows the version that was set aside", "%v", err)
	case runtime.GOOS == "windows" && errors.Is(err, sharingViolation):
		return New(IO, IOFailed, "close the program that has the file open, and try again", "%v", err)
	case errors.Is(err, fs.ErrPermission):
		return New(IO, IOFailed, "give yourself access to it, and try again", "%v", err)
	}
	return New(IO, IOFailed, "fix that and try again; `{flow doctor}` checks flow's own files in .flow/", "%v", err)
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
