package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/flow"
)

func removeCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "remove ID",
		Short: "Remove a step from the plan",
		Long: `Delete a step's file, and its links in WORKFLOW.md. This is refused while
another step needs it. To keep the file and only leave the work out, use "flow
set ID status=dropped".`,
		Example:           `  flow remove search`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeFirst(stepIDs),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			return draftView(p.Remove(ctx, args[0]))
		}),
	}
}
