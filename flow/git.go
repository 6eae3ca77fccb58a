package flow

import (
	"context"

	"github.com/flow/flow/flow/internal/engine"
)

// CheckStaged checks what is in git's index, for each plan in dir's repository that the next commit
// touches. For an agent, an unconfirmed hand edit is an error. Paths start from the top of the work tree.
func CheckStaged(ctx context.Context, dir string, actor Actor, opts CheckOptions) (*Report, error) {
	return engine.CheckStaged(ctx, dir, actor, opts)
}

// InstallHook makes git run `flow check --staged` before each commit in dir's repository. A hook that is there
// already keeps running. program is the flow to use when there is none on the PATH. It also does what
// [InstallMergeDriver] does.
func InstallHook(ctx context.Context, dir, program string) (*Hook, error) {
	return engine.InstallHook(ctx, dir, program)
}

// InstallMergeDriver makes git merge the files of the plans in dir's repository with [MergeForGit], and leaves
// the pre-commit hook as it is. It writes only to git's own folder, so each clone needs it once.
func InstallMergeDriver(ctx context.Context, dir, program string) (*Hook, error) {
	return engine.InstallMergeDriver(ctx, dir, program)
}

// UninstallHook undoes InstallHook, and puts back the hook that was there. Only a person can.
func UninstallHook(ctx context.Context, dir string, actor Actor) (*Hook, error) {
	return engine.UninstallHook(ctx, dir, actor)
}

// A Hook is the state of a repository's pre-commit hook.
type Hook = engine.Hook

// HandEdits returns what waits to be confirmed. It lists nothing if all of it comes from errors, as in a file that is half typed.
func (e *Engine) HandEdits(ctx context.Context) (edits *HandEdits, err error) {
	return e.core.HandEdits(ctx)
}

// HandEdits are all that [Engine.Confirm] would accept.
type HandEdits = engine.HandEdits

// Confirm accepts the plan and its protected files as they are, hand edits and all. Only a person can.
func (e *Engine) Confirm(ctx context.Context) (*Confirmation, error) {
	return e.core.Confirm(ctx)
}

// ConfirmSeen is [Engine.Confirm] for someone who was shown the [HandEdits] with this digest, and refuses any others.
// The plan's revision will do too, as long as all the edits are in the plan's own files.
func (e *Engine) ConfirmSeen(ctx context.Context, seen string) (*Confirmation, error) {
	return e.core.ConfirmSeen(ctx, seen)
}

// ConfirmFiles keeps, or takes back, the hand edits of some files, and leaves the others as they are. Only a person can.
// What it takes back of a plan file stays in the history, and of a protected file in a git commit.
func (e *Engine) ConfirmFiles(ctx context.Context, opts ConfirmOptions) (*Confirmation, error) {
	return e.core.ConfirmFiles(ctx, opts)
}

// ConfirmOptions say which hand edits [Engine.ConfirmFiles] is about, and what becomes of them.
type ConfirmOptions = engine.ConfirmOptions

// A Confirmation is what a person confirmed, or took back.
type Confirmation = engine.Confirmation
