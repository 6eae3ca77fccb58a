package flow

import (
	"fmt"
	"slices"

	"github.com/flow/flow/flow/plan"
)

// A ruling is what the policy makes of a draft's verdicts.
type ruling struct {
	state DraftState
	// veto is the rejection that stands.
	veto *Verdict
	// awaits is what a pending draft needs; code and hint are for the refusal to commit it.
	awaits, code, hint string
	// dissents are the roles whose rejection does not stand, and has no reply.
	dissents []string
}

func (s *scene) rulingOn(d *draft) (ruling, error) {
	switch {
	case d.Revision != "":
		return ruling{state: DraftCommitted}, nil
	case d.Discarded:
		return ruling{state: DraftDiscarded}, nil
	case d.Base != s.revision:
		return ruling{state: DraftStale}, nil
	case len(d.Diagnostics) > 0:
		return ruling{state: DraftInvalid}, nil
	}
	return s.weigh(d)
}

// weigh rules on the verdicts alone, under the stricter of the written and the confirmed policy.
func (s *scene) weigh(d *draft) (ruling, error) {
	standing := d.standing()
	if i := slices.IndexFunc(standing, func(v Verdict) bool { return !v.Approve && !v.Started }); i >= 0 {
		return ruling{state: DraftRejected, veto: &standing[i]}, nil
	}
	if !d.byAgent() && len(standing) == 0 || slices.ContainsFunc(d.approvers(), func(v Verdict) bool { return !v.Agent }) {
		return ruling{state: DraftApproved}, nil
	}
	policies, err := s.policies()
	r := ruling{state: DraftApproved}
	for _, v := range standing {
		switch {
		case v.Approve:
		case slices.ContainsFunc(policies, func(p plan.Policy) bool { return d.vetoes(v, p) }):
			return ruling{state: DraftRejected, veto: &v}, err
		case v.Reply == nil:
			r.dissents = append(r.dissents, v.Reviewer)
		}
	}
	if !d.byAgent() {
		return ruling{state: DraftApproved}, err
	}
	for _, policy := range policies {
		if r.awaits = d.awaits(policy); r.awaits != "" {
			r.state, r.code, r.hint = DraftPending, "approval-required", d.wayToApproval(policy)
			return r, err
		}
	}
	if len(r.dissents) > 0 {
		r.state, r.awaits, r.code = DraftPending, "a written reply to the dissent of "+listOf(r.dissents), "reply-required"
		r.hint = "say why the draft should go ahead all the same: flow review " + d.ID + " --reply " + r.dissents[0] + " -m TEXT"
	}
	return r, err
}

// voters are the panel's roles that are not advisory.
func voters(policy plan.Policy) []string {
	return slices.DeleteFunc(slices.Clone(policy.Reviewers), func(name string) bool { return policy.Role(name).Advisory })
}

func quorum(policy plan.Policy) int {
	switch n := len(voters(policy)); policy.Need {
	case "all":
		return max(n, 1)
	case "majority":
		return n/2 + 1
	}
	return 1
}

// vetoes reports whether a role's rejection stands. It does unless the role is advisory, or a majority can still outvote it.
func (d *draft) vetoes(v Verdict, policy plan.Policy) bool {
	role, panel := policy.Role(v.Reviewer), voters(policy)
	switch {
	case v.Advisory || role != nil && role.Advisory:
		return false
	case role == nil || policy.Need != "majority" || !slices.Contains(panel, role.Name):
		return true
	}
	undeterred := slices.DeleteFunc(panel, func(name string) bool {
		given := d.verdictOf(name, true)
		return given != nil && !given.Approve
	})
	return len(undeterred) < quorum(policy)
}

func counts(v Verdict, policy plan.Policy) bool {
	role := policy.Role(v.Reviewer)
	if role == nil {
		return !v.Started && !policy.StartedOnly && len(policy.Reviewers) == 0
	}
	return v.Started && !role.Advisory && (len(policy.Reviewers) == 0 || slices.Contains(policy.Reviewers, role.Name))
}

func (d *draft) finishes() bool {
	return slices.ContainsFunc(d.Effects, func(e plan.Effect) bool { return e.Finishes })
}

// awaits says what approval an agent's draft that no person has approved still needs under a policy.
func (d *draft) awaits(policy plan.Policy) string {
	reviewed := d.Class == plan.PlanClass || d.finishes() && (policy.ReviewDone || policy.Unreadable)
	counted := slices.DeleteFunc(d.approvers(), func(v Verdict) bool { return !counts(v, policy) })
	switch panel := voters(policy); {
	case d.Class == plan.ProtectedClass:
		return "a person's approval, because it loosens the plan"
	case !reviewed:
		return ""
	case policy.Unreadable:
		return "a person's approval, because the policy in IMPLEMENTATION.md cannot be read"
	case policy.PersonOnly:
		return "a person's approval, because the policy gives no role a vote"
	case len(counted) >= quorum(policy):
		return ""
	case len(panel) == 1:
		return "approval by a person, or by the role " + panel[0] + " when flow starts it"
	case len(panel) > 1:
		return fmt.Sprintf("approval by a person, or by %d of the roles %s when flow starts them", quorum(policy), listOf(panel))
	case policy.StartedOnly:
		return "approval by a person, or by a reviewer that flow starts"
	case len(d.approvers()) > 0:
		return "approval by a person or another agent; a role's name counts only when flow starts that role"
	}
	return "approval by a person or another agent"
}

// wayToApproval points to the configured roles when they could decide.
func (d *draft) wayToApproval(policy plan.Policy) string {
	unheard := slices.ContainsFunc(defaultPanel(policy), func(name string) bool {
		return !policy.Role(name).Advisory && d.verdictOf(name, true) == nil && !d.by(Actor{Name: name, Agent: true})
	})
	if absent := d.absences(); unheard && len(absent) > 0 {
		return "`flow review " + d.ID + " --run --commit` tries the missing roles again; if they cannot be started, ask a person to review it"
	}
	if unheard && d.Class != plan.ProtectedClass && !policy.Unreadable && !policy.PersonOnly {
		return "nothing is written until it is approved; `flow review " + d.ID + " --run --commit` starts the reviewers that have not answered"
	}
	return "nothing is written until the reviewer runs `flow review " + d.ID + " --approve --commit`; go on with other work meanwhile"
}
