package dispatch

import (
	"context"
	"strings"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/journal"
)

// A StepDiff is the code change of a step.
type StepDiff struct {
	Step string `json:"step"`
	// Branch and Commits are as in [StepWork].
	Branch  string       `json:"branch,omitempty"`
	Commits []StepCommit `json:"commits"`
	// Diff has the changes of each commit that is not undone, in turn, without the plan's files. Truncated is set if it stops at 16 MiB.
	Diff      string `json:"diff"`
	Truncated bool   `json:"truncated,omitempty"`
}

// DiffStep returns a step's code change: what is merged, and then what is kept on its branch.
func DiffStep(ctx context.Context, e *engine.Engine, id string) (*StepDiff, error) {
	const most = 16 << 20
	d := &StepDiff{}
	if err := whereWorkIs(ctx, e, id, func(there *engine.Engine, branch string, _ []journal.Record) error {
		var g gitPast
		if err := g.read(ctx, there, id); err != nil {
			return err
		}
		step, err := engine.FindStep(g.plan, id)
		if err != nil {
			return err
		}
		d.Step, d.Branch = step.ID, branch
		if d.Commits, err = g.workOn(ctx, step); err != nil {
			return err
		}
		for _, c := range d.Commits {
			if c.UndoneBy != "" || len(c.Files) == 0 || len(d.Diff) > most {
				continue
			}
			patch, err := g.Repo.PatchWithout(ctx, c.parent, c.Commit, c.ofPlan, most-len(d.Diff))
			if err != nil {
				return err
			}
			d.Diff += patch
		}
		return nil
	}); err != nil {
		return nil, fault.Wrap(err)
	}
	if d.Truncated = len(d.Diff) > most; d.Truncated {
		d.Diff = d.Diff[:strings.LastIndexByte(d.Diff[:most], '\n')+1]
	}
	return d, nil
}
