package engine

import (
	"context"
	"time"

	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// Why explains a step's state in plain words, back to the cause.
func (e *Engine) Why(ctx context.Context, id string) ([]plan.Reason, error) {
	var reasons []plan.Reason
	err := e.view(ctx, func(tx *planTx) (err error) {
		if reasons, err = tx.whyArchived(id); reasons != nil || err != nil {
			return err
		}
		step, err := tx.step(id)
		if err != nil {
			return err
		}
		states, _, err := tx.states(plan.Given{})
		reasons = states.Why(step)
		inReview, paused := tx.inReview(), tx.pausedByRun()
		for i, r := range reasons {
			if draft := inReview[r.Step]; draft != "" && !r.State.Settled() {
				reasons[i].Text += "; " + AwaitsReview(r.Step, draft)
			} else if why := paused[r.Step]; why != "" && (r.State.Offered() || r.State == plan.Doing) {
				reasons[i].Text += "; " + why.String()
			}
		}
		return err
	})
	return reasons, err
}

// pausedByRun says, for each step, why a run last put it aside, unless the step has moved on since.
func (tx *planTx) pausedByRun() map[string]phrase.Text {
	records, _ := journal.Read(tx.JournalPath()) // without it, the step's state is still explained
	running, last := tx.Running(), map[string]journal.Record{}
	var started time.Time
	for _, r := range records {
		if r.Kind == journal.Started {
			started = r.Time
		} else if r.Kind != journal.Spent {
			last[r.Step] = r
		}
	}
	for _, m := range tx.plan.Memos {
		if at, _ := time.Parse(time.RFC3339, m.Time); m.Kind == plan.Result && !at.Before(last[m.About].Time.Truncate(time.Second)) {
			delete(last, m.About)
		}
	}
	paused := map[string]phrase.Text{}
	for id, r := range last {
		switch current := running && !r.Time.Before(started); {
		case r.Kind == "retrying" && current:
			paused[id] = phrase.Of("the run has paused it for the role %s: %s", r.Role, r.Text)
		case r.Kind != journal.Stopped || r.Text == "":
		case current:
			paused[id] = phrase.Of("the run has paused it: %s", r.Text)
		default:
			paused[id] = phrase.Of("a run left it unfinished: %s", r.Text)
		}
	}
	return paused
}
