package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/flow"
)

func rebaseCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               "rebase DRAFT",
		Short:             "Carry a stale draft onto the current revision",
		Example:           `  flow rebase d4k2m9q7x`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeFirst(draftIDs),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			return draftView(p.Rebase(ctx, args[0]))
		}),
	}
}
