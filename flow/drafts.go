package flow

import (
	"context"

	"github.com/flow/flow/flow/internal/dispatch"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/panel"
)

// A Draft is a proposed change to a plan.
type Draft = engine.Draft

// DraftState is where a draft stands.
type DraftState = engine.DraftState

// The states of a draft.
const (
	DraftInvalid   DraftState = engine.DraftInvalid   // it adds errors; amend it
	DraftPending   DraftState = engine.DraftPending   // it waits for approval
	DraftApproved  DraftState = engine.DraftApproved  // it can be committed
	DraftRejected  DraftState = engine.DraftRejected  // a rejection stands
	DraftStale     DraftState = engine.DraftStale     // the plan has changed since its base; rebase it
	DraftCommitted DraftState = engine.DraftCommitted // it is in the plan
	DraftDiscarded DraftState = engine.DraftDiscarded // it was withdrawn
)

// An Overlap is another draft that changes some of the same files.
type Overlap = engine.Overlap

// Propose validates a change and keeps it as a draft. It writes no plan file.
// A draft that is invalid or already stale is kept too, and is returned with the error.
func (e *Engine) Propose(ctx context.Context, p Proposal) (*Draft, error) {
	return e.core.Propose(ctx, p)
}

// A Proposal is a change to plan files. Paths are relative to the plan's folder.
type Proposal = engine.Proposal

// An Edit is one change to the graph or to a document. It says what is meant, so it can be made
// on any revision, and it changes no other byte.
type Edit = engine.Edit

// Drafts returns the drafts that are neither committed nor discarded, oldest first.
func (e *Engine) Drafts(ctx context.Context) ([]*Draft, error) {
	return e.core.Drafts(ctx)
}

// Review returns a draft with its diff.
func (e *Engine) Review(ctx context.Context, id string) (*Review, error) {
	return e.core.Review(ctx, id)
}

// A Review is all that a reviewer needs to see of a draft.
type Review = engine.Review

// Approve records an approval. An agent cannot approve a draft that it wrote or amended.
// Given a requirement's id, it records a person's acceptance of that, as Reject does their rejection.
func (e *Engine) Approve(ctx context.Context, id string, opts ReviewOptions) (*Draft, error) {
	return e.verdictOn(ctx, id, func(core *engine.Engine) (*Draft, error) { return core.Approve(ctx, id, opts) })
}

// Reject records a rejection. It stands until its reviewer approves, the draft is amended, or a person approves.
func (e *Engine) Reject(ctx context.Context, id string, opts ReviewOptions) (*Draft, error) {
	return e.verdictOn(ctx, id, func(core *engine.Engine) (*Draft, error) { return core.Reject(ctx, id, opts) })
}

func (e *Engine) verdictOn(ctx context.Context, id string, give func(*engine.Engine) (*Draft, error)) (*Draft, error) {
	if engine.IsRequirementID(id) {
		return dispatch.Steer(ctx, e.core, give)
	}
	return give(e.core)
}

// ReviewOptions go with a verdict.
type ReviewOptions = engine.ReviewOptions

// A Verdict is one reviewer's word on one version of a draft.
type Verdict = panel.Verdict

// Commit validates an approved draft again and writes it atomically. Once it has returned,
// the change survives a power cut. Committing a draft again gives the same answer.
func (e *Engine) Commit(ctx context.Context, id string, opts CommitOptions) (*Draft, error) {
	return e.core.Commit(ctx, id, opts)
}

// CommitOptions change how a draft is committed.
type CommitOptions = engine.CommitOptions

// Rebase carries a stale draft onto the current revision by a three-way merge, and validates it there.
// Approvals survive if the draft's own changes and its class are as they were. On a conflict, nothing changes.
func (e *Engine) Rebase(ctx context.Context, id string) (*Draft, error) {
	return e.core.Rebase(ctx, id)
}

// Discard withdraws a draft. Its author or a person can. [Engine.Review] still shows it for some time.
func (e *Engine) Discard(ctx context.Context, id string) (*Draft, error) {
	return e.core.Discard(ctx, id)
}

// Revert makes the plan's files what they were at a revision, as a new revision. It is a shortcut,
// so an agent's revert needs whatever approval its changes do.
func (e *Engine) Revert(ctx context.Context, rev string) (*Draft, error) {
	return e.core.Revert(ctx, rev)
}

// RevertOnly undoes what one revision changed, as a new revision, and keeps all that came after it.
// If later changes conflict with that, nothing is written. An agent's needs whatever approval its changes do.
func (e *Engine) RevertOnly(ctx context.Context, rev string) (*Draft, error) {
	return e.core.RevertOnly(ctx, rev)
}

// RevertSeen is [Engine.Revert] for someone who was shown the plan at the revision seen, and refuses if it has changed since.
func (e *Engine) RevertSeen(ctx context.Context, rev, seen string) (*Draft, error) {
	return e.core.RevertSeen(ctx, rev, seen)
}

// RevertWith is [Engine.Revert] with options. The Digest of its result names the diff.
func (e *Engine) RevertWith(ctx context.Context, rev string, opts RevertOptions) (*Review, error) {
	return e.core.RevertWith(ctx, rev, opts)
}

// RevertOptions say what to take back. With none, the whole plan goes back to the revision.
type RevertOptions = engine.RevertOptions

// RebaseWith is [Engine.Rebase] with options.
func (e *Engine) RebaseWith(ctx context.Context, id string, opts RebaseOptions) (*Draft, error) {
	return e.core.RebaseWith(ctx, id, opts)
}

// RebaseOptions change how a draft is rebased.
type RebaseOptions = engine.RebaseOptions

// A Clash is a part of a file that a draft or an edit changed in one way, and the plan in another.
type Clash = engine.Clash

// DiscardWith is [Engine.Discard] with options.
func (e *Engine) DiscardWith(ctx context.Context, id string, opts DiscardOptions) (*Draft, error) {
	return e.core.DiscardWith(ctx, id, opts)
}

// DiscardOptions change how a draft is discarded.
type DiscardOptions = engine.DiscardOptions

// TurnedDown returns the caller's drafts that a person rejected, and that were discarded in the last day, oldest first.
func (e *Engine) TurnedDown(ctx context.Context) ([]*Draft, error) {
	return e.core.TurnedDown(ctx)
}
