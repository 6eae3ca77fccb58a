package engine

import (
	"cmp"
	"slices"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// inReview gives, for each step whose finish waits for a reviewer, the draft that holds it.
func (tx *planTx) inReview() map[string]string { return tx.inReviewAmong(tx.openDrafts) }

func (tx *planTx) inReviewAmong(openDrafts func() ([]*draft, error)) map[string]string {
	drafts := map[string]string{}
	open, _ := openDrafts() // without them, a step is merely offered again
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

// rankPicks ranks the steps to hand out to the caller. Work that only waits for its review is not handed out again.
func (tx *planTx) rankPicks(states *plan.States, inReview map[string]string) []plan.Pick {
	return slices.DeleteFunc(states.Rank(), func(pick plan.Pick) bool {
		return inReview[pick.Step.ID] != "" || !tx.selects(pick.Step) || !tx.mayDo(pick.Step)
	})
}

// Unmet returns the ids of the requirements that are open or unserved. A plan with any is not finished.
func Unmet(requirements []plan.Requirement) []string {
	ids := []string{}
	for _, r := range requirements {
		if r.State == "open" || r.State == "unserved" {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

// idle says why there is nothing to hand out. It returns "" if there is something.
func (tx *planTx) idle(states *plan.States, inReview map[string]string) (reason, detail string) {
	if tx.labels != nil {
		return tx.idleForLabels(states, inReview)
	}
	reason, detail, settled := tx.idleSteps(states, inReview)
	if !settled {
		return reason, detail
	}
	if requirements := states.Requirements(); len(Unmet(requirements)) > 0 {
		return "needs-person", WhyUnmet(requirements).String()
	} else if ids := tx.unjudged(states, requirements); ids != nil {
		return "needs-person", notAccepted(ids).String()
	} else if i := slices.IndexFunc(tx.plan.Diagnostics, func(d plan.Diagnostic) bool { return d.Code == "unclaimed-words" }); i >= 0 {
		return "needs-person", tx.plan.Diagnostics[i].Message
	}
	detail = "every step is done, skipped or dropped"
	// Such as a bug that was filed on the way: it holds nothing up, and must not be forgotten.
	if ids, _ := tx.history.List(openFolder); len(ids) > 0 {
		detail += phrase.Of("; `{flow drafts}` has %s", phrase.Count(len(ids), "open draft")).String()
	}
	return "finished", detail
}

// WhyUnmet says why a plan whose steps are all settled is not finished.
func WhyUnmet(requirements []plan.Requirement) phrase.Text {
	var unserved, rejected, unjudged []string
	for _, r := range requirements {
		switch {
		case r.Verdict == plan.Rejected:
			rejected = append(rejected, r.ID)
		case r.State == "open" && r.ReadyToJudge():
			unjudged = append(unjudged, r.ID)
		case r.State == "open" || r.State == "unserved":
			unserved = append(unserved, r.ID)
		}
	}
	switch {
	case rejected != nil:
		return phrase.Of("no step is left, but the goal is not met: the judge or a person has rejected %s", words.List(rejected))
	case unserved != nil:
		return phrase.Of("no step is left, but the goal is not met: no finished step serves %s", words.List(unserved))
	}
	return notAccepted(unjudged)
}

func notAccepted(ids []string) phrase.Text {
	return phrase.Of("no step is left, but the judge has not accepted %s as the code is now; `{person: flow run}` starts the judge", words.List(ids))
}

// idleSteps is idle without regard to the requirements. settled is set, with no reason, once no step is left.
func (tx *planTx) idleSteps(states *plan.States, inReview map[string]string) (reason, detail string, settled bool) {
	return tx.idleAmong(tx.plan.Steps, states, inReview)
}

func (tx *planTx) idleAmong(steps []*plan.Step, states *plan.States, inReview map[string]string) (reason, detail string, settled bool) {
	first := map[plan.State]*plan.Step{}
	var reviewed, persons string
	for _, step := range slices.Backward(steps) {
		state := states.Of(step)
		if first[state] = step; !state.Offered() {
			continue
		} else if !tx.mayDo(step) {
			persons = LeftToPerson(step).Error()
			continue
		} else if inReview[step.ID] == "" {
			return "", "", false
		}
		reviewed = AwaitsReview(step.ID, inReview[step.ID])
	}
	if step := first[plan.Doing]; step != nil {
		return "wait", states.Reason(step), false
	} else if reviewed != "" {
		return "wait", reviewed, false
	} else if persons != "" {
		return "needs-person", persons, false
	} else if step := cmp.Or(first[plan.Blocked], first[plan.Waiting]); step != nil {
		return "needs-person", states.Reason(step), false
	}
	// Steps may be missing from a plan that is broken or was loosened, so that is never called finished.
	if err := tx.planErrors(); err != nil {
		return "needs-person", err.Error(), false
	}
	if tx.actor.Agent {
		if unconfirmed, _ := tx.unconfirmed(); len(unconfirmed) > 0 {
			return "needs-person", "a hand edit is unconfirmed: " + unconfirmed[0].Text, false
		}
	}
	if !tx.plan.HasSteps() {
		if ids, _ := tx.history.List(openFolder); len(ids) > 0 {
			return "wait", "the plan has no steps yet, and draft " + ids[0] + " is open", false
		}
		return "needs-person", "the plan has no steps: agree on them with the user, and propose them", false
	}
	return "", "", true
}
