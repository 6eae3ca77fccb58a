package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/flow"
)

func statusCommand(a *app) *cobra.Command {
	var labels []string
	var all bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show the state of every step and requirement",
		Long: `Show the state of every step and requirement. A big plan is cut to one screen,
leaving out finished steps first; --all and --json list everything.

A step is:
  ready     it can be done now
  waiting   a step that it needs is not done yet
  doing     someone has claimed it
  blocked   a question or an error holds it up; "flow why ID" says which
  done      it is finished, with the evidence that is shown beside it
  outdated  it was done, but what it asks has changed since
  skipped   a gate took the other branch
  dropped   it is not to be done`,
		Example: `  flow status
  flow status --label bug --all`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, _ []string) (*view, error) {
			status, err := p.WithLabels(labels...).Status(ctx)
			return show(status, statusPrinter{all: all, filtered: len(labels) > 0}.print), err
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "list every step, however many there are")
	labelFlag(cmd, &labels)
	return cmd
}
