package flow

import (
	"context"
	"io"

	"github.com/flow/flow/flow/internal/dispatch"
	"github.com/flow/flow/flow/internal/engine"
)

// Run works through the plan until every step is settled and a full verify passes, or nothing more can be done.
// In that case the Outcome comes with an error that says why. A run that was cut off is carried on by the next.
func (e *Engine) Run(ctx context.Context, opts WorkOptions) (*Outcome, error) {
	return dispatch.Run(ctx, e.core, opts)
}

// WorkOptions change how [Engine.Run] goes through a plan.
type WorkOptions = dispatch.WorkOptions

// An Event is one thing that happened in a run.
type Event = dispatch.Event

// An Outcome is how a run ended.
type Outcome = dispatch.Outcome

// A Cost is what some work took, by its agents' own reports.
type Cost = dispatch.Cost

// Rehearse says what [Engine.Run] would do. It starts nothing, and writes nothing.
func (e *Engine) Rehearse(ctx context.Context, opts WorkOptions) (*Rehearsal, error) {
	return dispatch.Rehearse(ctx, e.core, opts)
}

// A Rehearsal is what a run would do, as far as that can be known without doing it.
type Rehearsal = dispatch.Rehearsal

// Rehearsed is how a run would get one step done.
type Rehearsed = dispatch.Rehearsed

// Account reads the record that runs keep. It works while one is running, and before any has.
func (e *Engine) Account(ctx context.Context) (*Account, error) {
	return dispatch.ReadAccount(ctx, e.core, AccountOptions{})
}

// An Account shows what runs cost, what they finished, and what is left.
type Account = dispatch.Account

// A StepAccount is what runs have spent on a step.
type StepAccount = dispatch.StepAccount

// A FinishedStep is a step that was finished in the period of an [Account].
type FinishedStep = dispatch.FinishedStep

// A RequirementAccount is what runs have spent on the steps that serve a requirement.
// A step that serves several counts in each.
type RequirementAccount = dispatch.RequirementAccount

// ClearWorkspaces removes the workspaces that runs keep warm, and is refused while one is at work. [Engine.Doctor] shows their size.
func (e *Engine) ClearWorkspaces(ctx context.Context) error {
	return dispatch.ClearWorkspaces(ctx, e.core)
}

// TryRoles starts each role once, as a run would, on a tiny task. That costs tokens. A role with tools is asked to run one of the
// plan's checks. If a finding is an error, it returns the findings and an error.
func (e *Engine) TryRoles(ctx context.Context, progress io.Writer) ([]Finding, error) {
	return dispatch.TryRoles(ctx, e.core, progress)
}

// A WeakFinish is a finish that deserves a look: one below proven, or whose work changed tests that now fail.
type WeakFinish = dispatch.WeakFinish

// Stop asks the plan's run to start nothing new, and to end once the steps under way have. With now, the run stops those
// too, keeping their work, and Stop waits for its end.
func (e *Engine) Stop(ctx context.Context, now bool) (*Stopping, error) {
	return dispatch.Stop(ctx, e.core, now)
}

// Stopping is what came of [Engine.Stop].
type Stopping = dispatch.Stopping

// Start opens the plan that dir is in, or starts one there, and records a person's words for the planner to work from.
// It can be repeated, and needs no words once there is a plan. [Engine.Run] does the rest.
func Start(ctx context.Context, dir, words string, actor Actor) (*Engine, *Started, error) {
	core, started, err := engine.Start(ctx, dir, words, actor)
	if core == nil {
		return nil, nil, err
	}
	return &Engine{core: core}, started, err
}

// Started is what [Start] did.
type Started = engine.Started
