package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func nextCommand(a *app) *cobra.Command {
	var labels []string
	cmd := &cobra.Command{
		Use:   "next",
		Short: "Rank the steps that can be taken up, with the reason",
		Example: `  flow next
  flow next --label bug`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, _ []string) (*view, error) {
			status, err := p.WithLabels(labels...).Next(ctx)
			return show(status, func(p *terminal.Printer, status *flow.Status) {
				var rows [][]any
				for _, step := range status.Steps {
					rows = append(rows, []any{terminal.Bold.Of(step.ID), titleOf(step), terminal.Dim.Of(step.Reason)})
				}
				if p.Table("", rows); status.Idle != "" {
					p.Line("nothing to take up: %s", terminal.Bold.Of(status.Idle))
				}
				printNotes(p, status.Notes)
			}), err
		}),
	}
	labelFlag(cmd, &labels)
	return cmd
}
