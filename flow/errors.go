package flow

import (
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/phrase"
)

// An Error says what went wrong and the way out.
type Error = fault.Error

// NewError returns an error for a front end's own refusals. Package [phrase] says how to write the hint and the message's template.
func NewError(kind Kind, code string, hint phrase.Text, template string, values ...any) *Error {
	return fault.New(kind, code, hint, template, values...)
}

// Kind sorts errors by what the caller can do about them. Its values are the command's exit codes.
type Kind = fault.Kind

// The kinds of error.
const (
	Invalid    Kind = fault.Invalid    // an invalid plan or draft, or a failed check
	Usage      Kind = fault.Usage      // a wrong call, or no such plan, step or draft
	Conflict   Kind = fault.Conflict   // stale, conflicting or already claimed
	NotAllowed Kind = fault.NotAllowed // an approval is missing, or the caller may not do this
	IO         Kind = fault.IO         // the disk, git or the store failed
)
