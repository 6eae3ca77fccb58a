package share

import (
	"context"
	"slices"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/plan"
)

// newResults returns the results that git's HEAD lacks, oldest first.
func (b *Branch) newResults(v *engine.View) (results []*plan.Memo, err error) {
	head, err := v.InHead()
	if err != nil {
		return nil, err
	}
	for _, m := range v.Plan.Memos {
		if m.Kind == plan.Result && (head == nil || head.Memo(m.ID) == nil) {
			results = append(results, m)
		}
	}
	return results, nil
}

// unpushed returns, for each step, the first result that the run has recorded and git's HEAD lacks.
func (b *Branch) unpushed(v *engine.View) (map[string]string, error) {
	results, err := b.newResults(v)
	first := map[string]string{}
	for _, m := range slices.Backward(results) {
		if m.Author == engine.RunName {
			first[m.Step] = m.ID
		}
	}
	return first, err
}

// withdraw takes back the run's results for steps that another clone has taken or moved on before they were pushed.
func (b *Branch) withdraw(ctx context.Context) error {
	for {
		var step, entry string
		if err := b.Agent.View(ctx, func(v *engine.View) error {
			rivals := v.TakenElsewhere()
			if !slices.ContainsFunc(v.Plan.Memos, func(m *plan.Memo) bool { return m.Kind == plan.Result && rivals[m.Step] }) {
				return nil
			}
			results, err := b.unpushed(v)
			for id := range results {
				// What was sent is on the branch, though HEAD is not there yet.
				if rivals[id] && b.sent == nil {
					step, entry = id, results[id]
				}
			}
			return err
		}); err != nil || entry == "" {
			return err
		}
		if err := b.undo(ctx, step, entry); err != nil {
			return err
		}
		b.Record(journal.Record{Kind: journal.Reopened, Step: step, Text: "another clone got there first, so the result here is withdrawn"})
	}
}

// undo reverts the revision that added an entry.
func (b *Branch) undo(ctx context.Context, step, entry string) error {
	return b.absorb(ctx, "withdraw the result of "+step, func(v *engine.View) (map[string]*engine.Change, error) { return v.Undoing(entry) }, func(p *engine.Prepared) error {
		if len(p.Files) == 0 {
			return b.cannotPull("put the plan's files back with `git restore`", "another clone has taken over %s, and flow cannot withdraw the result that it recorded here", step)
		}
		return p.Write(nil)
	})
}
