package engine

import (
	"context"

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
		inReview := tx.inReview()
		for i, r := range reasons {
			if draft := inReview[r.Step]; draft != "" && !r.State.Settled() {
				reasons[i].Text += "; " + AwaitsReview(r.Step, draft)
			}
		}
		return err
	})
	return reasons, err
}
