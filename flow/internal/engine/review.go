package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

func reviewerOf(v panel.Verdict) Actor { return Actor{Name: v.Reviewer, Agent: v.Agent} }

// ReviewOptions go with a verdict.
type ReviewOptions struct {
	// Message is the reason. A rejection needs one.
	Message string
	// Seen is the Digest of the draft as the reviewer read it. If it is given and the draft has changed, the verdict is refused.
	Seen string
	// Commit makes an approval also rebase the draft, if that is clean, and commit it.
	Commit bool
}

// Approve records an approval. An agent cannot approve a draft that it wrote or amended.
// Given a requirement's id, it records a person's acceptance of that.
func (e *Engine) Approve(ctx context.Context, id string, opts ReviewOptions) (*Draft, error) {
	if IsRequirementID(id) {
		return e.AsSeen(id, opts.Seen).judge(ctx, id, true, opts.Message)
	}
	return e.withDraft(ctx, id, func(tx *planTx, d *draft) error {
		if opts.Commit && d.Revision != "" {
			return nil
		}
		if err := tx.giveVerdict(d, true, opts); err != nil || !opts.Commit {
			return err
		}
		return tx.commitStored(d, CommitOptions{Rebase: true})
	})
}

// Reject records a rejection. It stands until its reviewer approves, the draft is amended, or a person approves.
// Given a requirement's id, it records a person's rejection of that.
func (e *Engine) Reject(ctx context.Context, id string, opts ReviewOptions) (*Draft, error) {
	if IsRequirementID(id) {
		return e.AsSeen(id, opts.Seen).judge(ctx, id, false, opts.Message)
	}
	if strings.TrimSpace(opts.Message) == "" || opts.Commit {
		return nil, fault.New(fault.Usage, fault.BadUsage, "tell the author what to change: {--reject -m WHY}", "a rejection needs a reason, and commits nothing")
	}
	ofGoal := false
	d, err := e.withDraft(ctx, id, func(tx *planTx, d *draft) error {
		ofGoal = d.Class == plan.ProtectedClass && d.Authors[0].is(Actor{tx.plan.Policy().Run.Planner, true})
		return tx.giveVerdict(d, false, opts)
	})
	// What the user wants changed in the planner's goal is as much their wish as their first sentence, and the judge must hear it too.
	if err == nil && ofGoal && !e.actor.Agent {
		_, err = e.Say(ctx, opts.Message)
	}
	return d, err
}

func (tx *planTx) giveVerdict(d *draft, approve bool, opts ReviewOptions) error {
	if err := d.mustBeOpen(); err != nil {
		return err
	}
	switch changed := d.mustBeAsSeen(opts.Seen); {
	case tx.actor.Agent && d.by(tx.actor):
		return fault.New(fault.NotAllowed, fault.OwnDraft, phrase.Of("ask a person or another agent to run `{person: flow review %s}`", d.ID), "%s wrote draft %s, and cannot review their own draft", tx.actor.Name, d.ID)
	case changed != nil:
		return changed
	case tx.actor.Agent && d.verdictOf(tx.actor.Name, true) != nil && d.verdictOf(tx.actor.Name, false) == nil:
		return fault.New(fault.NotAllowed, fault.RoleVerdict, "amend the draft and run the review again, or ask a person", "the role %s has given its verdict on draft %s, and an agent that uses the role's name cannot change it", tx.actor.Name, d.ID)
	case approve && len(d.Diagnostics) > 0 && d.Base == tx.revision:
		return d.invalidError()
	}
	if approve && tx.actor.Agent {
		if _, err := tx.recallRejections(d); err != nil {
			return err
		}
	}
	d.Verdicts = append(d.Verdicts, panel.Verdict{Reviewer: tx.actor.Name, Agent: tx.actor.Agent, Approve: approve, Message: opts.Message, Time: now(), Digest: d.Digest})
	return tx.save(d)
}

// mustBeAsSeen refuses a draft whose digest is not the one that the caller read, if they say which that was.
func (d *draft) mustBeAsSeen(seen string) error {
	if seen != "" && seen != d.Digest {
		return fault.New(fault.Conflict, fault.Amended, phrase.Of("read it again with `{flow review %s}`", d.ID), "draft %s has changed since you read it", d.ID)
	}
	return nil
}

// standing returns each reviewer's last verdict on the draft's present bytes, oldest first.
// A role that flow started and an agent that only uses its name are two reviewers.
func (d *draft) standing() []panel.Verdict {
	var standing []panel.Verdict
	for _, v := range d.Verdicts {
		if v.Digest != d.Digest || v.Absent != nil {
			continue
		}
		standing = append(slices.DeleteFunc(standing, func(earlier panel.Verdict) bool {
			// What a role said is still shown after a person has overruled it.
			overruled := !earlier.Approve && !earlier.Started && v.Approve && !v.Agent
			return overruled || reviewerOf(earlier).is(reviewerOf(v)) && earlier.Started == v.Started
		}), v)
	}
	return standing
}

// verdictOf returns an agent's standing verdict, or nil.
func (d *draft) verdictOf(name string, started bool) *panel.Verdict {
	for _, v := range d.standing() {
		if v.Started == started && reviewerOf(v).is(Actor{Name: name, Agent: true}) {
			return &v
		}
	}
	return nil
}

func (d *draft) approvers() (approvers []panel.Verdict) {
	return slices.DeleteFunc(d.standing(), func(v panel.Verdict) bool {
		return !v.Approve || v.Advisory || v.Agent && d.by(reviewerOf(v)) || v.Started && d.Class == plan.ProtectedClass
	})
}

// mustBeApproved refuses a draft that cannot be committed as it stands.
func (tx *planTx) mustBeApproved(d *draft) error {
	r, err := tx.rulingOn(d)
	switch {
	case err != nil:
		return err
	case r.state == DraftStale:
		return tx.staleError(d)
	}
	return r.refusal(d)
}

func (r ruling) refusal(d *draft) error {
	switch r.state {
	case DraftRejected:
		return fault.New(fault.NotAllowed, fault.Rejected, phrase.Of("change the draft with `{flow propose --amend %s --put PATH=FILE}`, or drop it with `{flow discard %s}`", d.ID, d.ID), "%s rejected draft %s: %s", r.veto.Reviewer, d.ID, r.veto.Message)
	case DraftPending:
		return fault.New(fault.NotAllowed, r.code, r.hint, "draft %s is pending: it needs %s", d.ID, r.awaits)
	}
	return d.invalidError()
}
