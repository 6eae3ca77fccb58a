package flow

import (
	"context"

	"github.com/flow/flow/flow/internal/dispatch"
	"github.com/flow/flow/flow/internal/engine"
)

// Undo takes a step's code back with a new commit, and reopens the step. Both happen or neither does, and a run may be at work meanwhile.
// The next worker on the step is told the reason. Only a person can undo.
func (e *Engine) Undo(ctx context.Context, id, reason string) (*Undone, error) {
	return dispatch.Undo(ctx, e.core, id, reason)
}

// Undone is what came of undoing a step.
type Undone = dispatch.Undone

// Inspect is [Engine.Show] for the plan as it is now, with all that is known of the work on a step.
func (e *Engine) Inspect(ctx context.Context, name string) (*Inspection, error) {
	return dispatch.Inspect(ctx, e.core, name)
}

// An Inspection is one thing in a plan, and for a step the work on it.
type Inspection = dispatch.Inspection

// StepWork is what has been done on a step.
type StepWork = dispatch.StepWork

// A StepCommit holds work on a step.
type StepCommit = dispatch.StepCommit

// A StepResult is an entry that says how a step was finished, blocked or reopened.
type StepResult = dispatch.StepResult

// A Round is one attempt at a step in a run, with what its worker and its reviewers said.
type Round = dispatch.Round

// DiffStep returns a step's code change: what is merged, and then what is kept on its branch.
func (e *Engine) DiffStep(ctx context.Context, id string) (*StepDiff, error) {
	return dispatch.DiffStep(ctx, e.core, id)
}

// A StepDiff is the code change of a step.
type StepDiff = dispatch.StepDiff

// AccountWith is [Engine.Account] for a stretch of time, such as that since the caller last looked.
func (e *Engine) AccountWith(ctx context.Context, opts AccountOptions) (*Account, error) {
	return dispatch.ReadAccount(ctx, e.core, opts)
}

// AccountOptions narrow an account to a stretch of time.
type AccountOptions = dispatch.AccountOptions

// A PlanSummary says how far another plan has come, and what waits there for a person.
type PlanSummary = engine.PlanSummary

// A RunAccount is what one run has spent.
type RunAccount = dispatch.RunAccount

// A RoleAccount is what one role has spent.
type RoleAccount = dispatch.RoleAccount

// A Remark is something that an entry says, such as a worker's doubt.
type Remark = dispatch.Remark

// AsSeen returns an engine that writes nothing unless a step or a requirement still has the digest that it was [Shown] with.
func (e *Engine) AsSeen(id, digest string) *Engine { return &Engine{core: e.core.AsSeen(id, digest)} }

// KeptFiles returns the paths of the files that are kept in the folder of one turn, such as a verdict's source.
func (e *Engine) KeptFiles(folder string) []string { return e.core.KeptFiles(folder) }

// ReadKept returns a file that a role left in FLOW_EVIDENCE. It reads no other file, and follows no symbolic link.
func (e *Engine) ReadKept(file string) ([]byte, error) { return e.core.ReadKept(file) }

// ReadTranscript returns a log by its path in the plan's folder, with an agent's events put into words.
func (e *Engine) ReadTranscript(file string) (*Transcript, error) { return e.core.ReadTranscript(file) }

// A Transcript is a log, and what its agent said and did.
type Transcript = engine.Transcript
