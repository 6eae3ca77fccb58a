package engine

import (
	"fmt"
	"slices"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// A ruling is what the policy makes of a draft's verdicts.
type ruling struct {
	state DraftState
	// veto is the rejection that stands.
	veto *panel.Verdict
	// awaits is what a pending draft needs; code and hint are for the refusal to commit it.
	awaits, code string
	hint         phrase.Text
	// dissents are the roles whose rejection does not stand, and has no reply.
	dissents []string
}

func (tx *planTx) rulingOn(d *draft) (ruling, error) {
	switch {
	case d.Revision != "":
		return ruling{state: DraftCommitted}, nil
	case d.Discarded:
		return ruling{state: DraftDiscarded}, nil
	case d.Base != tx.revision:
		return ruling{state: DraftStale}, nil
	case len(d.Diagnostics) > 0:
		return ruling{state: DraftInvalid}, nil
	}
	return tx.ruleOnVerdicts(d)
}

// ruleOnVerdicts rules on the verdicts alone, under the stricter of the written and the confirmed policy.
func (tx *planTx) ruleOnVerdicts(d *draft) (ruling, error) {
	standing := d.standing()
	if i := slices.IndexFunc(standing, func(v panel.Verdict) bool { return !v.Approve && !v.Started }); i >= 0 {
		return ruling{state: DraftRejected, veto: &standing[i]}, nil
	}
	if !d.byAgent() && len(standing) == 0 || slices.ContainsFunc(d.approvers(), func(v panel.Verdict) bool { return !v.Agent }) {
		return ruling{state: DraftApproved}, nil
	}
	policies, err := tx.policies()
	r := ruling{state: DraftApproved}
	for _, v := range standing {
		switch {
		case v.Approve:
		case slices.ContainsFunc(policies, func(p plan.Policy) bool { return panel.Vetoes(v, standing, p) }):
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
			r.state, r.code, r.hint = DraftPending, fault.ApprovalRequired, d.wayToApproval(policy)
			return r, err
		}
	}
	if len(r.dissents) > 0 {
		r.state, r.awaits, r.code = DraftPending, "a written reply to the dissent of "+words.List(r.dissents), fault.ReplyRequired
		r.hint = phrase.Of("say why the draft should go ahead all the same: {flow review %s --reply %s -m TEXT}", d.ID, r.dissents[0])
	}
	return r, err
}

func (d *draft) finishes() bool {
	return slices.ContainsFunc(d.Effects, func(e plan.Effect) bool { return e.Finishes })
}

// protectedFinish reports whether the draft finishes a step and needs a person, though it loosens nothing.
func (d *draft) protectedFinish() bool {
	return d.Class == plan.ProtectedClass && d.finishes() && !slices.ContainsFunc(d.Effects, func(e plan.Effect) bool { return e.Loosens })
}

// whyProtected says why a draft of the protected class needs a person. Few would call a new goal a loosening.
func (d *draft) whyProtected() string {
	setsGoal := slices.ContainsFunc(d.Effects, func(e plan.Effect) bool { return e.SetsGoal })
	rest := slices.DeleteFunc(slices.Clone(d.Effects), func(e plan.Effect) bool { return e.Class != plan.ProtectedClass || e.SetsGoal })
	switch {
	case setsGoal && len(rest) == 0:
		return "a person's approval, because it sets the goal"
	case setsGoal && !slices.ContainsFunc(rest, func(e plan.Effect) bool { return plan.RoleOf(e.File) != plan.RulesFile }):
		return "a person's approval, because it sets the goal and changes the rules"
	}
	return "a person's approval, because it loosens the plan"
}

// awaits says what approval an agent's draft that no person has approved still needs under a policy.
func (d *draft) awaits(policy plan.Policy) string {
	reviewed := d.Class == plan.PlanClass || d.finishes() && (policy.ReviewDone || policy.Unreadable)
	counted := slices.DeleteFunc(d.approvers(), func(v panel.Verdict) bool { return !panel.Counts(v, policy) })
	switch roles := panel.Voters(policy); {
	case d.protectedFinish():
		return "a person's approval, because " + d.Effects[0].Text // the strictest
	case d.Class == plan.ProtectedClass:
		return d.whyProtected()
	case !reviewed:
		return ""
	case policy.Unreadable:
		return "a person's approval, because the policy in IMPLEMENTATION.md cannot be read"
	case policy.PersonOnly:
		return "a person's approval, because the policy gives no role a vote"
	case len(counted) >= panel.Quorum(policy):
		return ""
	case len(roles) == 1:
		return "approval by a person, or by the role " + roles[0] + " when flow starts it"
	case len(roles) > 1:
		return fmt.Sprintf("approval by a person, or by %d of the roles %s when flow starts them", panel.Quorum(policy), words.List(roles))
	case policy.StartedOnly:
		return "approval by a person, or by a reviewer that flow starts"
	case len(d.approvers()) > 0:
		return "approval by a person or another agent; a role's name counts only when flow starts that role"
	}
	return "approval by a person or another agent"
}

// wayToApproval points to the configured roles when they could decide.
func (d *draft) wayToApproval(policy plan.Policy) phrase.Text {
	if d.protectedFinish() && d.Effects[0].Step != "" { // the step is below its least grade
		return phrase.Of("fix that, usually with a test that fails without the work, and run `{flow done %s}` again; or go on with other work until a person accepts it with `{person: flow review %s --approve --commit}`", d.Effects[0].Step, d.ID)
	}
	unheard := slices.ContainsFunc(policy.Panel(), func(name string) bool {
		return !policy.Role(name).Advisory && d.verdictOf(name, true) == nil && !d.by(Actor{Name: name, Agent: true})
	})
	if absent := d.absences(); unheard && len(absent) > 0 {
		return phrase.Of("`{flow review %s --run --commit}` tries the missing roles again; if they cannot be started, ask a person to review it", d.ID)
	}
	if unheard && d.Class != plan.ProtectedClass && !policy.Unreadable && !policy.PersonOnly {
		return phrase.Of("nothing is written until it is approved; `{flow review %s --run --commit}` starts the reviewers that have not answered", d.ID)
	}
	return phrase.Of("nothing is written until the reviewer runs `{person: flow review %s --approve --commit}`; go on with other work meanwhile", d.ID)
}
