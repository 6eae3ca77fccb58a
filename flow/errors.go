package flow

import (
	"github.com/flow/flow/flow/internal/fault"
)

// An Error says what went wrong and the way out.
type Error = fault.Error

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
