package flow

import (
	"context"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/engine"
)

// Add creates steps/ID/STEP.md. Like every shortcut, it commits at once if the draft needs no
// approval; otherwise it returns the pending draft and a NotAllowed error.
func (e *Engine) Add(ctx context.Context, id string, step NewStep) (*Draft, error) {
	return e.core.Add(ctx, id, step)
}

// A NewStep is what Add puts in a step's file. All of it is optional.
type NewStep = engine.NewStep

// Set changes keys of a step, known to flow or not, and no other byte of its file.
func (e *Engine) Set(ctx context.Context, id string, settings ...Setting) (*Draft, error) {
	return e.core.Set(ctx, id, settings...)
}

// A Setting gives a key of a step's front matter a value. Value is read as YAML if it starts with
// a bracket, a brace or a quote, or is a number, true, false or null; otherwise it is text, which for
// needs, serves and labels is split at commas. An empty Value removes the key.
type Setting = engine.Setting

// ParseSettings reads settings that are written as KEY=VALUE.
func ParseSettings(pairs []string) ([]Setting, error) {
	return engine.ParseSettings(pairs)
}

// Rename gives a step a new id, and updates the needs, loops and links that refer to it
// in WORKFLOW.md and in other steps. Its proof and its entries follow it.
func (e *Engine) Rename(ctx context.Context, oldID, newID string) (*Draft, error) {
	return e.core.Rename(ctx, oldID, newID)
}

// Remove deletes a step and its links in WORKFLOW.md. The draft is invalid while another step names it.
func (e *Engine) Remove(ctx context.Context, id string) (*Draft, error) {
	return e.core.Remove(ctx, id)
}

// Claim takes a step for the caller, or with id "" the one that Next ranks first. A claim is a lease that
// all worktrees of a repository share, and all clones if the policy names a remote for claims.
// The holder's calls renew it; otherwise it expires.
func (e *Engine) Claim(ctx context.Context, id string) (*Claim, error) {
	return e.core.Claim(ctx, id)
}

// ClaimInSession is [Engine.Claim] for one of several sessions that share the caller's name, such as two windows
// of one agent. It refuses a step that the name holds already, unless this session took it.
func (e *Engine) ClaimInSession(ctx context.Context, id, session string) (*Claim, error) {
	return e.core.ClaimInSession(ctx, id, session)
}

// A Claim is a step that the caller now holds, or the reason why there is none.
type Claim = engine.Claim

// Release gives up the caller's claim on a step. A person can release anyone's. It reports whether there was one.
func (e *Engine) Release(ctx context.Context, id string) (released bool, err error) {
	return e.core.Release(ctx, id)
}

// Tick ticks a step's acceptance boxes, which count from 1.
func (e *Engine) Tick(ctx context.Context, id string, boxes ...int) (*Draft, error) {
	return e.core.Tick(ctx, id, boxes...)
}

// Done finishes a step that is ready, outdated or claimed by the caller, and has every box ticked. It runs the
// step's command and checks and the standards' checks, and writes the proof if the step is still what it was.
func (e *Engine) Done(ctx context.Context, id string, opts DoneOptions) (*Attempt, error) {
	return e.core.Done(ctx, id, opts)
}

// DoneOptions go with finishing a step.
type DoneOptions = engine.DoneOptions

// An Attempt is what came of trying to finish a step.
type Attempt = engine.Attempt

// A CheckResult is how one command went.
type CheckResult = checks.Result

// Verify runs the checks of finished steps and of the standards again, an identical command once.
// A run step's own command is not repeated. Without Update it writes nothing.
func (e *Engine) Verify(ctx context.Context, opts VerifyOptions) (*Verification, error) {
	return e.core.Verify(ctx, opts)
}

// VerifyOptions say what Verify checks, and whether it writes.
type VerifyOptions = engine.VerifyOptions

// A Verification is the result of running finished steps' checks again.
type Verification = engine.Verification

// Verified is the verdict on one step.
type Verified = engine.Verified
