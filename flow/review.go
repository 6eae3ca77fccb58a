package flow

import (
	"context"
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
	// Advisory is set for a role that had no vote.
	Advisory bool `json:"advisory,omitempty"`
	// Statement is a role's whole answer, word for word, when it said more than the Message.
	Statement string `json:"statement,omitempty"`
	// Reply is the written answer to a dissent.
	Reply *Reply `json:"reply,omitempty"`
	// Absent marks the stored record of a role that gave no verdict. A [Draft] has those under Missing.
	Absent *Absence `json:"absent,omitempty"`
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
		return d.amendedError()
	case s.actor.Agent && d.verdictOf(s.actor.Name, true) != nil && d.verdictOf(s.actor.Name, false) == nil:
		return refuse(NotAllowed, "role-verdict", "amend the draft and run the review again, or ask a person", "flow started the role %s on draft %s, and its verdict cannot be changed by using its name", s.actor.Name, d.ID)
	case approve && len(d.Diagnostics) > 0 && d.Base == s.revision:
		return d.invalidError()
	}
	if approve && s.actor.Agent {
		if _, err := s.recallRejections(d); err != nil {
			return err
		}
	}
	d.Verdicts = append(d.Verdicts, Verdict{Reviewer: s.actor.Name, Agent: s.actor.Agent, Approve: approve, Message: opts.Message, Time: now(), Digest: d.Digest})
	return s.save(d)
}

func (d *draft) amendedError() error {
	return refuse(Conflict, "amended", "read it again with `flow review "+d.ID+"`", "draft %s has changed since you read it", d.ID)
}

// standing returns each reviewer's last verdict on the draft's present bytes, oldest first.
// A role that flow started and an agent that only uses its name are two reviewers.
func (d *draft) standing() []Verdict {
	var standing []Verdict
	for _, v := range d.Verdicts {
		if v.Digest != d.Digest || v.Absent != nil {
			continue
		}
		standing = append(slices.DeleteFunc(standing, func(earlier Verdict) bool {
			// What a role said is still shown after a person has overruled it.
			overruled := !earlier.Approve && !earlier.Started && v.Approve && !v.Agent
			return overruled || earlier.actor().is(v.actor()) && earlier.Started == v.Started
		}), v)
	}
	return standing
}

// verdictOf returns an agent's standing verdict, or nil.
func (d *draft) verdictOf(name string, started bool) *Verdict {
	for _, v := range d.standing() {
		if v.Started == started && v.actor().is(Actor{Name: name, Agent: true}) {
			return &v
		}
	}
	return nil
}

func (d *draft) approvers() (approvers []Verdict) {
	return slices.DeleteFunc(d.standing(), func(v Verdict) bool {
		return !v.Approve || v.Advisory || v.Agent && d.by(v.actor()) || v.Started && d.Class == plan.ProtectedClass
	})
}

// mustBeApproved refuses a draft that cannot be committed as it stands.
func (s *scene) mustBeApproved(d *draft) error {
	r, err := s.rulingOn(d)
	switch {
	case err != nil:
		return err
	case r.state == DraftStale:
		return s.staleError(d)
	}
	return r.refusal(d)
}

func (r ruling) refusal(d *draft) error {
	switch r.state {
	case DraftRejected:
		return refuse(NotAllowed, "rejected", "answer that with `flow propose --amend "+d.ID+"`, or drop it with `flow discard "+d.ID+"`", "%s rejected draft %s: %s", r.veto.Reviewer, d.ID, r.veto.Message)
	case DraftPending:
		return refuse(NotAllowed, r.code, r.hint, "draft %s is pending: it needs %s", d.ID, r.awaits)
	}
	return d.invalidError()
}
