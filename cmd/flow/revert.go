package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/flow"
)

func revertCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               "revert REV",
		Short:             "Go back to how the plan was at a revision",
		Long:              `Make the plan's files what they were at a revision. That is a new revision, so it can be undone too.`,
		Example:           `  flow revert 3f2a9c1e`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeFirst(revisionIDs),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			return draftView(p.Revert(ctx, args[0]))
		}),
	}
}
