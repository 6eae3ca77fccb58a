package flow

import (
	"context"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/plan"
)

// OpenFile finds the one plan that a file can be part of, and returns the file's path in it. Neither the file
// nor its folder need exist. A STEP.md outside steps/ is part of that plan only while WORKFLOW.md links to it.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
func OpenFile(file string, actor Actor) (*Engine, string, error) {
	core, path, err := engine.OpenFile(file, actor)
	if err != nil {
		return nil, path, err
	}
	return &Engine{core}, path, nil
}

// Checkouts returns the top folder of each worktree of dir's repository, its own first. For a run's workspace it also has the user's checkout.
// Outside git it returns dir alone. The paths are absolute, with links resolved.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
func Checkouts(ctx context.Context, dir string) ([]string, error) {
	return engine.Checkouts(ctx, dir)
}

// Files returns the paths of the plan's files, in order.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
func (e *Engine) Files(ctx context.Context) ([]string, error) {
	return e.core.Files(ctx)
}

// Follow calls changed once it is watching, and again whenever something that the engine reports may have
// changed: a plan file, a draft, a claim, a run's record or git's HEAD. It returns when ctx ends.
// changed is called from more than one goroutine.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
func (e *Engine) Follow(ctx context.Context, changed func()) error {
	return e.core.Follow(ctx, changed)
}

// RecordEdits adds the plan to the history, if it was edited by hand since its last revision. It renews no claim.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
func (e *Engine) RecordEdits(ctx context.Context) error {
	return e.core.RecordEdits(ctx)
}

// Preview returns the plan as it would be with these files put, by their paths in the plan; nil bytes
// delete a file. It records nothing and runs no command, and errors in the plan are only diagnostics.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
func (e *Engine) Preview(ctx context.Context, files map[string][]byte) (*Preview, error) {
	return e.core.Preview(ctx, files)
}

// A Preview is the plan as it would be if some files were saved.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
type Preview = engine.Preview

// SuggestFixes returns, for each diagnostic that Preview gave for these files, the mechanical ways to fix it, likeliest first.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
func (e *Engine) SuggestFixes(ctx context.Context, files map[string][]byte, diagnostics []plan.Diagnostic) ([][]Suggestion, error) {
	return e.core.SuggestFixes(ctx, files, diagnostics)
}

// SuggestRename returns what Rename would change if these files were saved, which are as for Preview.
// A finished step's proof is renewed in it, and stays good once all of it is saved.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
func (e *Engine) SuggestRename(ctx context.Context, files map[string][]byte, oldID, newID string) (*Suggestion, error) {
	return e.core.SuggestRename(ctx, files, oldID, newID)
}

// A Suggestion is a change that flow has worked out, but not made. Whoever makes it edits by hand.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
type Suggestion = engine.Suggestion

// Sketch validates changes without keeping them, and runs no command. [Proposal] takes the same edits.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
func (e *Engine) Sketch(ctx context.Context, opts SketchOptions) (*Sketch, error) {
	return e.core.Sketch(ctx, opts)
}

// A Sketch is what some changes would make of the plan as it is now.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
type Sketch = engine.Sketch

// SketchOptions say what to suppose. The zero value gives the plan as it is.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
type SketchOptions = engine.SketchOptions

// LastLog returns the path of the newest log of a step's checks, or "" if this checkout has none.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
func (e *Engine) LastLog(step string) string {
	return e.core.LastLog(step)
}

// ReadLog returns a log of checks or a worker's transcript by its path in the plan's folder, without
// the middle of a long one. It reads no other file, and follows no symbolic link.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
func (e *Engine) ReadLog(file string) (string, error) {
	return e.core.ReadLog(file)
}

// EditRules gives IMPLEMENTATION.md, whose front matter is the policy, the bytes that rewrite makes of it.
// Nil stands for no file. It is a shortcut, so an agent's edit stays pending until a person approves.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
func (e *Engine) EditRules(ctx context.Context, message string, rewrite func(old []byte) ([]byte, error)) (*Draft, error) {
	return e.core.EditRules(ctx, message, rewrite)
}

// Held returns the unfinished steps that the caller has claimed in this checkout. It renews no claim.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
func (e *Engine) Held(ctx context.Context) (ids []string, err error) {
	return e.core.Held(ctx)
}

// Remember keeps a short value about an agent's session from one call of its hooks to the next, and returns the
// value that it replaces, or "". It is no part of the plan, waits for no lock, and is forgotten after 30 days.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
func (e *Engine) Remember(session, about, value string) (before string, err error) {
	return e.core.Remember(session, about, value)
}

// AllowPrompts lets [Engine.RecordPrompt] work for the named agent in this checkout, or stops it. Only a person can do either.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
func (e *Engine) AllowPrompts(ctx context.Context, agent string, allow bool) error {
	return e.core.AllowPrompts(ctx, agent, allow)
}

// PromptsAllowed reports whether [Engine.AllowPrompts] is on for the named agent.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
func (e *Engine) PromptsAllowed(ctx context.Context, agent string) (allowed bool, err error) {
	return e.core.PromptsAllowed(ctx, agent)
}

// RecordPrompt is [Engine.Say] for words that a person typed to the calling agent. It is refused,
// with the code "needs-person", unless a person has allowed it.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
func (e *Engine) RecordPrompt(ctx context.Context, words string) (*Draft, error) {
	return e.core.RecordPrompt(ctx, words)
}

// CheckWrite refuses an agent's wish to write or delete what is at path
// behind flow's back: a file that is or would be part of the plan, a folder that holds one, the store,
// git's hook, or a file that would hide the plan. It does not follow a symbolic link at path itself.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
func (e *Engine) CheckWrite(ctx context.Context, path string) error {
	return e.core.CheckWrite(ctx, path)
}

// InRepository reports whether path, which need not exist, is in the repository whose hook checks the plan:
// in one of its worktrees or its git folder. With no repository, the project's folder stands for it.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
func (e *Engine) InRepository(ctx context.Context, path string) bool {
	return e.core.InRepository(ctx, path)
}

// HookSite returns nil outside git. It changes nothing.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
func (e *Engine) HookSite(ctx context.Context) (site *HookSite, err error) {
	return e.core.HookSite(ctx)
}

// A HookSite is where a repository's pre-commit hook is, or would be.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
type HookSite = engine.HookSite

// SetUpHook is [InstallHook], or with install false [UninstallHook], as part of an agent's set-up.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
func (e *Engine) SetUpHook(ctx context.Context, install bool, program string) (*Hook, error) {
	return e.core.SetUpHook(ctx, install, program)
}

// MergeForGit is a git merge driver. It merges the files base, ours and theirs, which are versions of the plan's
// file name, and writes the result over ours. A conflict is written with git's markers, and is an error of the kind
// Conflict. After any other error, as when name is in no plan, ours is as it was.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
func MergeForGit(base, ours, theirs, name string) error {
	return engine.MergeForGit(base, ours, theirs, name)
}

// RestoreEnv returns getenv with the variables put back that say who a run's command is, if this process
// descends from one and dir is in that run's repository or workspaces. [Open] needs no such help.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
func RestoreEnv(dir string, getenv func(string) string) func(string) string {
	return engine.RestoreEnv(dir, getenv)
}

// ExplainCaller adds to a refusal that rests on who is calling which variable made [DetectActor] find an agent, and what a person can do.
// shown are the diagnostics of the report that came with it, if any.
//
// Deprecated: this serves flow's own front ends. It keeps working, and new programs should not need it.
func ExplainCaller(refusal *Error, shown []plan.Diagnostic, getenv func(string) string) *Error {
	return engine.ExplainCaller(refusal, shown, getenv)
}
