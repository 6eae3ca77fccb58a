package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// undonePrefix starts the result that records an undo.
const undonePrefix = "Reopened: it was undone"

// An Undoing is the plan's part in `flow undo`.
type Undoing struct {
	Step string
	// Commits are those whose code is taken back, and Reason is the person's word for the next worker.
	Commits []string
	Reason  string
	// Require runs first under the lock, and can refuse.
	Require func(*View) error
}

// MustBeAbleToUndo refuses an agent.
func (e *Engine) MustBeAbleToUndo() error {
	return e.requirePerson("undo a step", "say what is wrong with `{flow ask TEXT}`; a person can then run `{person: flow undo STEP}`")
}

// Undo prepares the draft that reopens a step with its boxes open, and hands it to land, which writes it or not.
// It returns the id of the result that records the undo.
func (e *Engine) Undo(ctx context.Context, u Undoing, land func(*Prepared) error) (entry string, err error) {
	if err := e.MustBeAbleToUndo(); err != nil {
		return "", err
	}
	err = e.update(ctx, func(tx *planTx) error {
		if err := u.Require(tx.asView()); err != nil {
			return err
		}
		d, err := tx.compose("undo "+u.Step, func(ed *edit) error { return ed.undo(u) })
		if err != nil {
			return err
		}
		entry = d.Entry
		return tx.submitWith(d, land)
	})
	return entry, err
}

func (ed *edit) undo(u Undoing) error {
	step, err := ed.step(u.Step)
	if err != nil {
		return err
	} else if step.Unreadable {
		return ed.cannotEdit(step.Path, "it has errors")
	}
	// One that a person has dropped or blocked since stays so.
	if step.Status == plan.MarkedDone {
		if err := ed.reopen(step); err != nil {
			return err
		}
	}
	// With the tests of the work gone, their count is no standard for the next attempt.
	if u.Commits != nil && step.Proof != nil {
		if err := ed.writeProof(step, step.Path, plan.Proof{}); err != nil {
			return err
		}
	}
	for i, box := range step.Boxes {
		if !box.Ticked {
			continue
		}
		if err := ed.setBox(step, i, false); err != nil {
			return err
		}
	}
	text := undonePrefix + "."
	if u.Commits != nil {
		text = undonePrefix + ", and the code of commit " + strings.Join(u.Commits, " and ") + " was taken back."
	}
	ed.draft.Entry = ed.log(plan.Entry{Kind: plan.Result, Step: step.ID, Text: text})
	if u.Reason != "" {
		// A decision is never cut from a brief.
		ed.log(plan.Entry{Kind: plan.Decision, Step: step.ID, Text: "Earlier work on this step was undone. The reason: " + u.Reason})
	}
	return nil
}

// mustNotBeUndone refuses to carry a finish past an undo of its step. The work that it vouches for is gone.
func (tx *planTx) mustNotBeUndone(d *draft) error {
	for _, m := range tx.plan.Memos {
		if !slices.Contains(d.Finished, m.About) || m.Kind != plan.Result || !strings.HasPrefix(m.Text, undonePrefix) {
			continue
		}
		if base, err := tx.at(d.Base); err != nil || base.plan.Memo(m.ID) == nil {
			return fault.New(fault.Conflict, fault.Stale, phrase.Of("drop it with `{flow discard %s}`", d.ID), "draft %s is stale: since it was made, %s was undone", d.ID, m.About)
		}
	}
	return nil
}
