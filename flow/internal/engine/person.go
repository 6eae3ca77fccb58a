package engine

import (
	"context"
	"slices"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// mayDo reports whether the caller may take a step up. A run is no person, whoever started it.
func (tx *planTx) mayDo(step *plan.Step) bool {
	return !tx.actor.Agent && tx.actor.Name != RunName || !tx.plan.ForPerson(step)
}

// LeftToPerson is the refusal for a step with `role: person`.
func LeftToPerson(step *plan.Step) *fault.Error {
	finish := phrase.Of("{person: flow done %s}", step.ID)
	if i := slices.IndexFunc(step.Boxes, func(b plan.Box) bool { return !b.Ticked }); i >= 0 {
		finish = phrase.Of("{person: flow tick %s %d}", step.ID, i+1)
	}
	return fault.New(fault.NotAllowed, fault.NeedsPerson, phrase.Of("`{flow show %s}` says what is asked; other steps can go on meanwhile", step.ID),
		"%s is for a person to do, who then runs `%s`", step.ID, finish)
}

func (tx *planTx) mustBeAllowedToTick(step *plan.Step, n int) error {
	if !tx.actor.Agent || !tx.plan.BoxForPerson(step, step.Boxes[n-1]) {
		return nil
	} else if tx.plan.ForPerson(step) {
		return LeftToPerson(step)
	}
	return fault.New(fault.NotAllowed, fault.NeedsPerson, "nothing was ticked; tick the other boxes and leave this one open: a person is asked once the rest is done",
		"box %d of %s is for a person to tick", n, step.ID)
}

// tickHint says who ticks an open box. A person's box does not block the rest of the step, unless that starts a loop's next round.
func (tx *planTx) tickHint(step *plan.Step, n int) (hint phrase.Text, blocks bool) {
	switch persons := tx.plan.BoxForPerson(step, step.Boxes[n-1]) && !tx.plan.ForPerson(step); {
	case !persons:
		return phrase.Of("when it is true: {flow tick %s %d}", step.ID, n), true
	case step.Loop != nil:
		return phrase.Of("a person has to tick it: {person: flow tick %s %d}", step.ID, n), true
	}
	return "", false
}

// leaveToPerson returns what a finish ends with if the step will wait for a person's tick, or nil.
func (ed *edit) leaveToPerson(step *plan.Step, files []string) (ending, err error) {
	if ed.needsPersonAgain(step) {
		if err := ed.untickForPerson(step); err != nil {
			return nil, err
		}
		data, _ := ed.read(step.Path) // it has just been read
		step = plan.Parse(step.Path, data).Step
	}
	if !step.AwaitsTick() {
		return nil, nil
	}
	return fault.New(fault.NotAllowed, fault.NeedsPerson, "the step is done once they tick it; go on with other work meanwhile", "%s waits: %s", step.ID, step.AskForTick(files)), nil
}

// afterTick records who gave the tick that a finished step waited for. It reports whether a person's own step now only lacks `flow done`.
func (ed *edit) afterTick(step *plan.Step) (complete bool, err error) {
	c := ed.draft.Files[step.Path]
	if c == nil || ed.actor.Agent {
		return false, nil
	}
	ticked := plan.Parse(step.Path, c.New).Step
	if step.Status == plan.MarkedDone && ed.plan.Proven(step) && step.AwaitsTick() && !ticked.AwaitsTick() {
		ed.log(plan.Entry{Kind: plan.Note, Step: step.ID, Text: "Ticked the last box that was left to a person, which finishes the step."})
		ed.draft.note("that finishes %s", step.ID)
		return false, nil
	}
	if !ed.plan.ForPerson(step) || slices.ContainsFunc(ticked.Boxes, func(b plan.Box) bool { return !b.Ticked }) {
		return false, nil
	}
	states, claims, err := ed.states(plan.Given{})
	_, refusal := ed.available(states, claims, step.ID)
	return refusal == nil, err
}

// finishTicked finishes a person's step whose last box they have just ticked.
func (e *Engine) finishTicked(ctx context.Context, id string, tick *Draft) (*Draft, error) {
	attempt, err := e.Done(ctx, id, DoneOptions{})
	if attempt != nil && attempt.Draft != nil {
		return attempt.Draft, err
	}
	failure := fault.As(err)
	return tick, fault.Reword(failure, failure.Wording.Hint, "the box is ticked, but %s", failure.Wording.Message)
}

// needsPersonAgain reports whether a person's ticks are for earlier work: the step is outdated, or was reopened in an editor.
func (tx *planTx) needsPersonAgain(step *plan.Step) bool {
	again := step.Status == plan.MarkedDone && !tx.plan.Proven(step) || step.Status != plan.MarkedDone && step.Proof != nil && step.Proof.Asked != ""
	return again && tx.actor.Agent && (tx.plan.ForPerson(step) || slices.ContainsFunc(step.Boxes, func(b plan.Box) bool { return tx.plan.BoxForPerson(step, b) }))
}

// untickForPerson opens the boxes by which a person accepted work that is now to be done again.
func (ed *edit) untickForPerson(step *plan.Step) (err error) {
	for i, box := range step.Boxes {
		if err == nil && box.Ticked && ed.plan.BoxForPerson(step, box) {
			err = ed.setBox(step, i, false)
		}
	}
	return err
}
