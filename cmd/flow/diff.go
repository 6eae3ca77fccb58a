package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/phrase"
)

func diffCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "diff DRAFT|STEP",
		Short: "Show what a draft or a step's code changes",
		Long: `Show a draft, or the code change of a step, as a unified diff.

For a step it shows the commits, and then any work that is not merged yet. The
commits' ids go to standard error.`,
		Example: `  flow diff d4k2m9q7x
  flow diff search`,
		Args: takes(1, 1),
		ValidArgsFunction: a.completeFirst(func(cmd *cobra.Command, p *flow.Engine) [][2]string {
			return slices.Concat(draftIDs(cmd, p), stepIDs(cmd, p))
		}),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			review, err := p.Review(ctx, args[0])
			if !hasCode(err, "no-draft") {
				return show(review, func(p *terminal.Printer, r *flow.Review) { p.Diff(r.Diff) }), err
			}
			diff, err := p.DiffStep(ctx, args[0])
			if failure, is := errors.AsType[*flow.Error](err); is && failure.Code == "no-step" {
				err = flow.NewError(flow.Usage, "no-draft", phrase.Of("`{flow drafts}` lists the drafts; %s", failure.Wording.Hint), "there is no draft %q, and no such step", args[0])
			}
			return show(diff, a.printStepDiff), err
		}),
	}
}

func (a *app) printStepDiff(p *terminal.Printer, d *flow.StepDiff) {
	if d.Branch != "" {
		a.log.Line("%s", terminal.Dim.Of("on the branch "+d.Branch+", where the last run worked"))
	}
	for _, c := range d.Commits {
		a.log.Line("%s", terminal.Dim.Of("commit "+commitText(c)))
	}
	if d.Diff == "" {
		a.log.Line("%s has no code change that flow knows of, or it was undone", d.Step)
	} else if d.Truncated {
		a.log.Line("the diff stops at 16 MiB; `git show` has the rest")
	}
	_ = a.log.Flush() // so that it comes first on a terminal
	p.Diff(d.Diff)
}
