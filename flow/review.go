package flow

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/plan"
)

// A Verdict is one reviewer's word on one version of a draft.
type Verdict struct {
	Reviewer string    `json:"reviewer"`
	Agent    bool      `json:"agent"`
	Approve  bool      `json:"approve"`
	Message  string    `json:"message"`
	Time     time.Time `json:"time"`
	Digest   string    `json:"digest"`
	// Started is set when flow itself started the reviewer, so that its name is more than a label.
	Started bool `json:"started"`
}

func (v Verdict) actor() Actor { return Actor{Name: v.Reviewer, Agent: v.Agent} }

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
func (e *Engine) Approve(ctx context.Context, id string, opts ReviewOptions) (*Draft, error) {
	return e.withDraft(ctx, id, func(s *scene, d *draft) error {
		if opts.Commit && d.Revision != "" {
			return nil
		}
		if err := s.giveVerdict(d, true, opts); err != nil || !opts.Commit {
			return err
		}
		return s.commitStored(d, CommitOptions{Rebase: true})
	})
}

// Reject records a rejection. It stands until its reviewer approves, the draft is amended, or a person approves.
func (e *Engine) Reject(ctx context.Context, id string, opts ReviewOptions) (*Draft, error) {
	if strings.TrimSpace(opts.Message) == "" || opts.Commit {
		return nil, refuse(Usage, "usage", "tell the author what to change: --reject -m WHY", "a rejection needs a reason, and commits nothing")
	}
	return e.withDraft(ctx, id, func(s *scene, d *draft) error { return s.giveVerdict(d, false, opts) })
}

func (s *scene) giveVerdict(d *draft, approve bool, opts ReviewOptions) error {
	if err := d.mustBeOpen(); err != nil {
		return err
	}
	switch {
	case s.actor.Agent && d.by(s.actor):
		return refuse(NotAllowed, "own-draft", "ask a person or another agent to run `flow review "+d.ID+"`", "%s wrote draft %s, and cannot review their own draft", s.actor.Name, d.ID)
	case opts.Seen != "" && opts.Seen != d.Digest:
		return refuse(Conflict, "amended", "read it again with `flow review "+d.ID+"`", "draft %s has changed since you read it", d.ID)
	case approve && len(d.Diagnostics) > 0 && d.Base == s.revision:
		return d.invalidError()
	}
	d.Verdicts = append(d.Verdicts, Verdict{Reviewer: s.actor.Name, Agent: s.actor.Agent, Approve: approve, Message: opts.Message, Time: now(), Digest: d.Digest})
	return s.save(d)
}

// standing returns each reviewer's last verdict on the draft's present bytes, oldest first.
func (d *draft) standing() []Verdict {
	var standing []Verdict
	for _, v := range d.Verdicts {
		if v.Digest != d.Digest {
			continue
		}
		standing = append(slices.DeleteFunc(standing, func(earlier Verdict) bool {
			return earlier.actor().is(v.actor()) || !earlier.Approve && v.Approve && !v.Agent
		}), v)
	}
	return standing
}

func (d *draft) rejection() *Verdict {
	standing := d.standing()
	if i := slices.IndexFunc(standing, func(v Verdict) bool { return !v.Approve }); i >= 0 {
		return &standing[i]
	}
	return nil
}

func (d *draft) approvers() (approvers []Verdict) {
	return slices.DeleteFunc(d.standing(), func(v Verdict) bool { return !v.Approve || v.Agent && d.by(v.actor()) })
}

func (d *draft) finishes() bool {
	return slices.ContainsFunc(d.Effects, func(e plan.Effect) bool { return e.Finishes })
}

// stateOf also says what approval the draft waits for, if any.
func (s *scene) stateOf(d *draft) (state DraftState, awaits string, err error) {
	switch {
	case d.Revision != "":
		return DraftCommitted, "", nil
	case d.Discarded:
		return DraftDiscarded, "", nil
	case d.Base != s.revision:
		return DraftStale, "", nil
	case len(d.Diagnostics) > 0:
		return DraftInvalid, "", nil
	case d.rejection() != nil:
		return DraftRejected, "", nil
	case !d.byAgent() || slices.ContainsFunc(d.approvers(), func(v Verdict) bool { return !v.Agent }):
		return DraftApproved, "", nil
	}
	policies, err := s.policies()
	for _, policy := range policies {
		if awaits = d.awaits(policy); awaits != "" {
			return DraftPending, awaits, err
		}
	}
	return DraftApproved, "", err
}

// awaits says what an agent's draft that no person has approved still needs under a policy.
func (d *draft) awaits(policy plan.Policy) string {
	reviewed := d.Class == plan.PlanClass || d.finishes() && (policy.ReviewDone || policy.Unreadable)
	switch {
	case d.Class == plan.ProtectedClass:
		return "a person's approval, because it loosens the plan"
	case !reviewed:
		return ""
	case policy.Unreadable:
		return "a person's approval, because the policy in IMPLEMENTATION.md cannot be read"
	}
	counted := slices.DeleteFunc(d.approvers(), func(v Verdict) bool {
		named := func(name string) bool { return strings.EqualFold(name, v.Reviewer) }
		return !v.Started && (policy.StartedOnly || slices.ContainsFunc(policy.Roles, named)) || len(policy.Reviewers) > 0 && !slices.ContainsFunc(policy.Reviewers, named)
	})
	switch {
	case len(counted) >= max(policy.Quorum, 1):
		return ""
	case len(policy.Reviewers) > 0:
		return fmt.Sprintf("approval by a person, or by %d of the roles %s when flow starts them", max(policy.Quorum, 1), listOf(policy.Reviewers))
	case policy.StartedOnly:
		return "approval by a person, or by a reviewer that flow starts"
	case len(d.approvers()) > 0:
		return "approval by a person or another agent; a role's name counts only when flow starts that role"
	}
	return "approval by a person or another agent"
}

// mustBeApproved refuses a draft that cannot be committed as it stands.
func (s *scene) mustBeApproved(d *draft) error {
	state, awaits, err := s.stateOf(d)
	switch {
	case err != nil:
		return err
	case state == DraftStale:
		return s.staleError(d)
	case state == DraftRejected:
		v := d.rejection()
		return refuse(NotAllowed, "rejected", "answer that with `flow propose --amend "+d.ID+"`, or drop it with `flow discard "+d.ID+"`", "%s rejected draft %s: %s", v.Reviewer, d.ID, v.Message)
	case state == DraftPending:
		return refuse(NotAllowed, "approval-required", "nothing is written until the reviewer runs `flow review "+d.ID+" --approve --commit`; go on with other work meanwhile",
			"draft %s is pending: it needs %s", d.ID, awaits)
	}
	return d.invalidError()
}
