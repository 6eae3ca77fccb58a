package flow

import (
	"context"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/panel"
)

// RunReview starts each of the panel's roles that has no verdict on the draft yet, and records what they say.
// A role that crashes, times out or cannot be understood is listed as missing, and is started by the next run.
// Unless the draft ends up approved, it is returned with an error that says what it needs.
func (e *Engine) RunReview(ctx context.Context, id string, opts RunOptions) (*Draft, error) {
	return e.core.RunReview(ctx, id, opts)
}

// RunOptions change how [Engine.RunReview] goes about a review.
type RunOptions = engine.RunOptions

// An Absence is a role that gave no answer that could be used.
type Absence = panel.Absence

// Reply answers a dissent: a rejection by a role that is advisory, or that a majority can outvote.
// An agent's draft is not committed while one is unanswered. The draft's author or a person can reply.
func (e *Engine) Reply(ctx context.Context, id, role, text string) (*Draft, error) {
	return e.core.Reply(ctx, id, role, text)
}

// A Reply is the written answer to a role's dissent.
type Reply = panel.Reply

// Vote puts a question to a panel, and records the option with the most votes as a decision. More than half of
// the voters must vote, or all if the policy needs all. A tie or too few votes is recorded as a note, and is an error.
func (e *Engine) Vote(ctx context.Context, question string, opts VoteOptions) (*VoteResult, error) {
	return e.core.Vote(ctx, question, opts)
}

// VoteOptions say what a panel chooses between.
type VoteOptions = engine.VoteOptions

// A VoteResult is how a panel voted.
type VoteResult = panel.VoteResult

// A Tally is how many votes an option got. Advisory ones are not counted.
type Tally = panel.Tally

// A Ballot is one role's choice.
type Ballot = panel.Ballot

// Improve has a role rewrite one file of the plan, and keeps the result as that role's draft, which
// needs approval as any agent's does. A save made meanwhile is kept: the draft is then stale.
func (e *Engine) Improve(ctx context.Context, file string, opts ImproveOptions) (*Draft, error) {
	return e.core.Improve(ctx, file, opts)
}

// ImproveOptions say who is to improve a document, and how.
type ImproveOptions = engine.ImproveOptions
