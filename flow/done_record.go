package flow

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// unchanged returns the job's step as it is now, if the checks that ran are still the ones that count.
func (s *scene) unchanged(j *job) (*plan.Step, error) {
	step := s.plan.Step(j.step.ID)
	sameStandard := func(a, b plan.Item) bool { return slices.Equal(a.Checks, b.Checks) }
	if step == nil || s.plan.Asked(step) != j.asked || step.Round != j.step.Round || !slices.Equal(step.Watch, j.step.Watch) ||
		!slices.EqualFunc(s.plan.Items(plan.StandardsFile), j.standards, sameStandard) {
		return nil, refuse(Conflict, "stale", "read it again with `flow show "+j.step.ID+"`, then run the command again", "stale: %s, or a rule for it, changed while its checks ran", j.step.ID)
	}
	return step, nil
}

// finish records what the checks showed. ending is the error to return once that is committed.
func (ed *edit) finish(j *job, blocked *CheckResult) (ending, err error) {
	step, err := ed.unchanged(j)
	if err != nil {
		return nil, err
	}
	// The step may have been claimed, blocked, finished or unticked meanwhile.
	if _, err := ed.finishable(step.ID); err != nil {
		return nil, err
	}
	if blocked != nil {
		ed.logResult(step.ID, "Blocked: its command "+blocked.Problem+".")
		return refuse(Invalid, "check-failed", "mend the cause, then `flow set "+step.ID+" status=todo` and finish it again", "%s is blocked: `%s` %s, and no gate reads that", step.ID, step.Run, blocked.Problem),
			ed.set(step.Path, "status", text(string(plan.MarkedBlocked)))
	}
	if err := ed.mustFeedGates(j); err != nil {
		return nil, err
	}
	if step.Loop != nil {
		return ed.loop(step)
	}
	if j.output != nil {
		output, err := markdown.ParseValue(string(j.output))
		if err != nil {
			return nil, refuse(Invalid, "bad-value", "give a smaller or simpler output", "the output cannot be kept: %v", err)
		}
		if err := ed.set(step.Path, "output", output); err != nil {
			return nil, err
		}
	}
	ed.draft.Notes = ed.plan.StringFalse(plan.Given{Finished: map[string]json.RawMessage{step.ID: j.output}})
	ed.logResult(step.ID, "Finished.")
	return nil, ed.prove(step, j)
}

func (ed *edit) prove(step *plan.Step, j *job) error {
	if step.Status != plan.MarkedDone {
		if err := ed.set(step.Path, "status", text(string(plan.MarkedDone))); err != nil {
			return err
		}
	}
	proof := j.proof
	proof.Asked, proof.By, proof.At = j.asked, ed.actor.Name, now().Format(time.RFC3339)
	err := ed.seal(step.Path, proof)
	ed.draft.Finished = append(ed.draft.Finished, step.ID)
	return err
}

// loop goes round again, or asks a person once the rounds are used up.
func (ed *edit) loop(step *plan.Step) (ending, err error) {
	if step.Exhausted() {
		ed.draft.Message = "block " + step.ID
		ed.draft.Entry = ed.log(plan.Entry{Kind: plan.Question, Step: step.ID,
			Text: fmt.Sprintf("The loop back to %s has run %s without ending. Should it go on? An answer gives it as many again.", step.Loop.To, plural(step.Round, "round"))})
		return refuse(NotAllowed, "loop-exhausted", "a person can give it more with `flow answer "+ed.draft.Entry+" TEXT`; go on with other work meanwhile",
			"%s is blocked: its loop has used all %s", step.ID, plural(step.Loop.Max, "round")), nil
	}
	for _, earlier := range ed.plan.Following(ed.plan.Step(step.Loop.To)) {
		if earlier.Status == plan.MarkedDone && earlier.Gate == "" {
			if err := ed.reopen(earlier); err != nil {
				return nil, err
			}
		}
	}
	ed.logResult(step.ID, fmt.Sprintf("Finished round %d of %d, which reopens %s and what follows it.", step.Round+1, step.Loop.Max, step.Loop.To))
	err = ed.set(step.Path, "round", number(step.Round+1))
	ed.draft.Finished = append(ed.draft.Finished, step.ID)
	return nil, err
}
