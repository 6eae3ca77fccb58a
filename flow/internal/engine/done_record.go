package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
	"github.com/flow/flow/revision"
)

// mustStillFinish refuses a finish if, while it waited for review, its step changed so that it cannot be finished.
func (tx *planTx) mustStillFinish(d *draft, after *plan.Plan) error {
	if !d.stored || len(d.Finished) == 0 {
		return nil
	}
	states := tx.plan.States(plan.Given{})
	for _, id := range d.Finished {
		step, why := tx.plan.Step(id), ""
		switch {
		case step == nil || after.Step(id) == nil:
			why = id + " is gone"
		case !states.Of(step).Offered() && states.Of(step) != plan.Done:
			why = states.Reason(step)
		case tx.openBoxes(step) != nil:
			why = id + " has an open box"
		case d.Standards != checks.DigestStandards(tx.plan.Items(plan.StandardsFile)):
			why = "the standards' checks have changed"
		default:
			continue
		}
		return fault.New(fault.Conflict, fault.Stale, phrase.Of("discard it, and run `{flow done %s}` again", id), "draft %s is stale: since it was made, %s", d.ID, why)
	}
	return nil
}

// finish records the results of the checks. ending is the error to return once that is committed.
func (ed *edit) finish(j *checks.Job, blocked *checks.Result) (ending, err error) {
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
		return fault.New(fault.Invalid, fault.CheckFailed, phrase.Of("fix the cause, run `{flow set %s status=todo}`, and finish it again", step.ID), "%s is blocked: `%s` %s, and no gate handles that failure", step.ID, step.Run, blocked.Problem),
			ed.set(step.Path, "status", text(string(plan.MarkedBlocked)))
	}
	if err := ed.mustFeedGates(j); err != nil {
		return nil, err
	}
	if step.Loop != nil {
		return ed.loop(step, j.HandOver)
	}
	if j.Output != nil {
		output, err := markdown.ParseValue(string(j.Output))
		if err != nil {
			return nil, fault.New(fault.Invalid, fault.BadValue, "give a smaller or simpler output", "the output cannot be kept: %v", err)
		}
		if err := ed.set(step.Path, "output", output); err != nil {
			return nil, err
		}
	}
	ed.draft.Notes = ed.plan.StringFalse(plan.Given{Finished: map[string]json.RawMessage{step.ID: j.Output}})
	if len(step.Watch) > 0 && j.Proof.Watched == digestFiles(nil, nil) {
		ed.draft.note("watch matches no file, so flow will not notice later changes: %s", words.List(step.Watch))
	}
	if err := ed.reopenParents(step); err != nil {
		return nil, err
	}
	result := "Finished."
	if ending, err = ed.leaveToPerson(step, j.HandOver.Files); err != nil {
		return nil, err
	} else if ending != nil {
		result = "Finished, except for the boxes that a person has to tick."
	}
	ed.logResult(step.ID, result+j.Credit+j.HandOver.Markdown())
	proof := j.Proof
	proof.By, proof.At = ed.actor.Name, now().Format(time.RFC3339)
	j.Evidence.Apply(&proof)
	return ending, ed.prove(step, j, proof)
}

// renew gives a step whose checks have passed again a new proof, which keeps who finished it and when.
// It keeps the grade too, unless the step now asks for something else than was shown.
func (ed *edit) renew(step *plan.Step, j *checks.Job) error {
	proof := j.Proof
	proof.By, proof.At = ed.actor.Name, now().Format(time.RFC3339)
	checks.Untried(step, false).Apply(&proof)
	if old := step.Proof; old != nil && old.Asked != "" {
		if proof.By, proof.At = old.By, old.At; ed.plan.Proven(step) {
			proof.Evidence, proof.Because, proof.TestsChanged = old.Evidence, old.Because, old.TestsChanged
		}
	}
	return ed.prove(step, j, proof)
}

func (ed *edit) prove(step *plan.Step, j *checks.Job, proof plan.Proof) error {
	if step.Status != plan.MarkedDone {
		if err := ed.set(step.Path, "status", text(string(plan.MarkedDone))); err != nil {
			return err
		}
	}
	proof.Asked, proof.Parts = j.Asked, j.Step.PartsDigest()
	data, err := ed.read(step.Path)
	if err != nil {
		return err
	}
	proof.Output = plan.Parse(step.Path, data).Step.OutputDigest()
	err = ed.writeProof(step, step.Path, proof)
	ed.draft.Finished = append(ed.draft.Finished, step.ID)
	return err
}

// loop starts the loop's next round, or asks a person once the rounds are used up.
func (ed *edit) loop(step *plan.Step, h plan.HandOver) (ending, err error) {
	if step.Exhausted() {
		ed.draft.Message = "block " + step.ID
		ed.draft.Entry = ed.log(plan.Entry{Kind: plan.Question, Step: step.ID,
			Text: fmt.Sprintf("The loop back to %s has run %s without ending. Should it go on? Answering allows %s more.", step.Loop.To, words.Plural(step.Round, "round"), words.Plural(step.Loop.Max, "round")) + h.Markdown()})
		return fault.New(fault.NotAllowed, fault.LoopExhausted, phrase.Of("a person can allow more rounds with `{person: flow answer %s TEXT}`; go on with other work meanwhile", ed.draft.Entry),
			"%s is blocked: its loop has used all %s", step.ID, phrase.Count(step.Loop.Max, "round")), nil
	}
	for _, earlier := range ed.plan.Following(ed.plan.Step(step.Loop.To)) {
		if earlier.Status == plan.MarkedDone && earlier.Gate == "" {
			if err := ed.reopen(earlier); err != nil {
				return nil, err
			}
		}
	}
	ed.logResult(step.ID, fmt.Sprintf("Finished round %d of %d, which reopens %s and what follows it.", step.Round+1, step.Loop.Max, step.Loop.To)+h.Markdown())
	err = cmp.Or(ed.untickForPerson(step), ed.set(step.Path, "round", number(step.Round+1)))
	ed.draft.Finished = append(ed.draft.Finished, step.ID)
	return nil, err
}

// discardEarlierTries returns the records that close the author's other drafts which finish the same step. Those could never be committed now.
func (tx *planTx) discardEarlierTries(d *draft) revision.State {
	state := revision.State{}
	if len(d.Finished) == 0 {
		return state
	}
	open, _ := tx.openDrafts() // one that stays open is only stale
	for _, earlier := range open {
		if earlier.ID != d.ID && earlier.Message == d.Message && len(earlier.Finished) > 0 && len(earlier.Authors) == 1 && d.by(earlier.Authors[0]) && strings.HasPrefix(d.Message, "finish ") {
			earlier.Discarded = true
			maps.Copy(state, tx.closingRecords(earlier))
		}
	}
	return state
}
