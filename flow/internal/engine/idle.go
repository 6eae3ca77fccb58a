package engine

import (
	"cmp"
	"slices"

	"github.com/flow/flow/flow/plan"
)

// inReview gives, for each step whose finish waits for a reviewer, the draft that holds it.
func (tx *planTx) inReview() map[string]string {
	drafts := map[string]string{}
	open, _ := tx.openDrafts() // without them, a step is merely offered again
	for _, d := range open {
		if len(d.Finished) == 0 || len(d.Diagnostics) > 0 {
			continue
		}
		if r, _ := tx.ruleOnVerdicts(d); r.state != DraftRejected {
			for _, id := range d.Finished {
				drafts[id] = d.ID
			}
		}
	}
	return drafts
}

// AwaitsReview says that a step's finish waits in a draft.
func AwaitsReview(step, draft string) string {
	return "the finish of " + step + " waits for review as draft " + draft
}

// rankPicks ranks the steps to hand out. Work that only waits for its review is not handed out again.
func rankPicks(states *plan.States, inReview map[string]string) []plan.Pick {
	return slices.DeleteFunc(states.Rank(), func(pick plan.Pick) bool { return inReview[pick.Step.ID] != "" })
}

// idle says why there is nothing to hand out. It returns "" if there is something.
func (tx *planTx) idle(states *plan.States, inReview map[string]string) (reason, detail string) {
	first := map[plan.State]*plan.Step{}
	reviewed := ""
	for _, step := range slices.Backward(tx.plan.Steps) {
		state := states.Of(step)
		if first[state] = step; !state.Offered() {
			continue
		} else if inReview[step.ID] == "" {
			return "", ""
		}
		reviewed = AwaitsReview(step.ID, inReview[step.ID])
	}
	if step := first[plan.Doing]; step != nil {
		return "wait", states.Reason(step)
	} else if reviewed != "" {
		return "wait", reviewed
	} else if step := cmp.Or(first[plan.Blocked], first[plan.Waiting]); step != nil {
		return "needs-person", states.Reason(step)
	}
	// Steps may be missing from a plan that is broken or was loosened, so that is never called finished.
	if err := tx.planErrors(); err != nil {
		return "needs-person", err.Error()
	}
	if tx.actor.Agent {
		if unconfirmed, _ := tx.unconfirmed(); len(unconfirmed) > 0 {
			return "needs-person", "a hand edit is unconfirmed: " + unconfirmed[0].Text
		}
	}
	if len(tx.plan.Steps) == 0 {
		if ids, _ := tx.history.List(openFolder); len(ids) > 0 {
			return "wait", "the plan has no steps yet, and draft " + ids[0] + " is open"
		}
		return "needs-person", "the plan has no steps: agree on them with the user, and propose them"
	}
	detail = "every step is done, skipped or dropped"
	requirements := states.Requirements()
	if i := slices.IndexFunc(requirements, func(r plan.Requirement) bool { return r.State == "open" || r.State == "unserved" }); i >= 0 {
		detail += ", but " + requirements[i].ID + " is " + requirements[i].State
	}
	return "finished", detail
}
