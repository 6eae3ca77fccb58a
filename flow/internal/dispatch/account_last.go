package dispatch

import (
	"context"

	"github.com/flow/flow/flow/internal/dispatch/worktree"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/plan"
)

// lastRun returns the records from the last run's start on. One that was killed goes on in the next on its branch.
func lastRun(records []journal.Record) (last []journal.Record) {
	open := false
	for i, r := range records {
		if r.Kind == journal.Started && (!open || r.Branch != last[0].Branch) {
			last = records[i:]
		}
		open = last != nil && r.Kind != journal.Ended
	}
	return last
}

func (a *Account) addWarnings(records []journal.Record) {
	for _, r := range records {
		switch r.Kind {
		case journal.Flaky:
			a.Flaky = append(a.Flaky, eventOf(r))
		case journal.Outside:
			a.Outside = append(a.Outside, eventOf(r))
		}
	}
}

// addLastRun fills in what the last run has to tell. isNew says which of the steps that are done belong in New.
func (a *Account) addLastRun(ctx context.Context, e *engine.Engine, last []journal.Record) (isNew func(id string) bool, err error) {
	finished := map[string]bool{}
	for _, r := range last {
		switch r.Kind {
		case journal.Delivery:
			a.Delivery = r.Text
		case journal.Ended:
			a.Ending, a.Remedy = r.Text, r.Detail
		case journal.Finished:
			// A text says that it was finished elsewhere.
			finished[r.Step] = r.Text == ""
		}
	}
	if e.Home() == e {
		return func(id string) bool { return finished[id] }, nil
	}
	var home *plan.Plan
	doneAtHome := map[string]bool{}
	err = e.Home().View(ctx, func(v *engine.View) error {
		home = v.Plan
		states := v.Plan.States(plan.Given{})
		for _, step := range v.Plan.Steps {
			doneAtHome[step.ID] = states.Of(step) == plan.Done
		}
		return nil
	})
	return func(id string) bool { return !doneAtHome[id] && home.ArchiveOf(id) == nil }, err
}

// branchOfLastRun returns nil unless the last run worked on a branch of its own, which has something that the checkout lacks.
func branchOfLastRun(ctx context.Context, e *engine.Engine, records []journal.Record) *worktree.Worktree {
	if last := lastRun(records); last != nil && last[0].Branch != "" {
		if w, err := worktree.For(ctx, e, last[0].Branch); err == nil && w.Matters(ctx) {
			return w
		}
	}
	return nil
}

func accountOfBranch(ctx context.Context, w *worktree.Worktree, records []journal.Record, in period) (a *Account, err error) {
	if err := w.Read(ctx, false, func(e *engine.Engine) (err error) {
		a, err = accountIn(ctx, e, records, in)
		return err
	}); err != nil {
		return nil, err
	}
	a.Branch = w.Name
	kept := w.Plan(ctx)
	if kept == nil {
		return a, nil
	}
	// Drafts are in the worktree alone, even if the branch has moved on without it.
	a.Plan, a.Drafts = kept.Dir(), []string{}
	return a, kept.View(ctx, a.addDrafts)
}
