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
		Short: "List the steps that can be done now, best first",
		Long: `List the steps that can be done now, best first, each with the reason for its
place. Priority counts most, then requirements that have nothing done yet, then
how many steps wait for it.`,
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
					p.Line("no step can be done now: %s%s", terminal.Bold.Of(status.Idle), map[string]string{
						"wait":         " (for work that is under way)",
						"needs-person": " (for an answer, an approval, a fix or more steps)",
					}[status.Idle])
				}
				printNotes(p, status.Notes)
			}), err
		}),
	}
	labelFlag(cmd, &labels)
	return cmd
}
