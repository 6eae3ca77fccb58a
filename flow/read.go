package flow

import (
	"context"
	"encoding/json"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/plan"
)

// Status returns every step, in the plan's order. If the plan has errors, it returns both.
func (e *Engine) Status(ctx context.Context) (*Status, error) {
	return e.core.Status(ctx)
}

// A Status is the state of a plan's steps and requirements.
type Status = engine.Status

// A Step is one step as it stands.
type Step = engine.Step

// Next returns the steps that can be taken up, best first, each with the reason for its rank.
func (e *Engine) Next(ctx context.Context) (*Status, error) {
	return e.core.Next(ctx)
}

// WithMemory returns an engine for a program that lasts, such as a server. It keeps the plan between calls,
// and reads again only what has changed.
func (e *Engine) WithMemory() *Engine { return &Engine{core: e.core.WithMemory()} }

// WithLabels returns an engine whose Status, Next and Claim look only at the steps that have all these labels.
// To them, "finished" then means that none of those steps is left.
func (e *Engine) WithLabels(labels ...string) *Engine {
	return &Engine{core: e.core.WithLabels(labels...)}
}

// Eval returns the status that the plan would have if these steps had finished with these outputs. It writes nothing.
func (e *Engine) Eval(ctx context.Context, outputs map[string]json.RawMessage) (*Status, error) {
	return e.core.Eval(ctx, outputs)
}

// Why explains a step's state in plain words, back to the cause.
func (e *Engine) Why(ctx context.Context, id string) ([]plan.Reason, error) {
	return e.core.Why(ctx, id)
}

// Graph draws the plan, coloured by state, as "mermaid", "dot" or "svg". If the plan has errors, it returns both.
func (e *Engine) Graph(ctx context.Context, format string) (string, error) {
	return e.core.Graph(ctx, format)
}

// Show returns a step, an item or an entry by its id, or a plan file by its path. at is a revision, or "" for now.
func (e *Engine) Show(ctx context.Context, name, at string) (*Shown, error) {
	return e.core.Show(ctx, name, at)
}

// Shown is one thing in a plan.
type Shown = engine.Shown

// A StepDetail is all that flow reads in a step.
type StepDetail = engine.StepDetail

// Traced is one link in the chain from words to proof.
type Traced = engine.Traced

// Check finds every problem in the plan. It runs no command from the plan and records nothing.
// When the check fails, it returns the report and an error.
func (e *Engine) Check(ctx context.Context, opts CheckOptions) (*Report, error) {
	return e.core.Check(ctx, opts)
}

// CheckOptions widen or sharpen a check.
type CheckOptions = engine.CheckOptions

// A Report is the result of a check.
type Report = engine.Report

// Watch checks the plan now and after each save that changes the result, until ctx ends or fn fails.
// fn gets what Check returns.
func (e *Engine) Watch(ctx context.Context, opts CheckOptions, fn func(*Report, error) error) error {
	return e.core.Watch(ctx, opts, fn)
}

// Doctor verifies the store, the hook and the configuration, and changes nothing. If a finding
// is an error, it returns the findings and an error.
func (e *Engine) Doctor(ctx context.Context) ([]Finding, error) {
	return e.core.Doctor(ctx)
}

// A Finding is the health of one part of the set-up.
type Finding = engine.Finding

// Log returns the newest revisions, newest first; all of them if limit is 0.
// If the history is damaged, it returns what can be read and an error.
func (e *Engine) Log(ctx context.Context, limit int) ([]Revision, error) {
	return e.core.Log(ctx, limit)
}

// A Revision is one entry of the plan's history.
type Revision = engine.Revision

// Diff returns the unified diff that leads from one revision to another; "" stands for now.
func (e *Engine) Diff(ctx context.Context, from, to string) (diff string, err error) {
	return e.core.Diff(ctx, from, to)
}
