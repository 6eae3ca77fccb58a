package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/flow"
)

func rebaseCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "rebase DRAFT",
		Short: "Bring a stale draft up to date with the plan",
		Long: `A draft is stale if the plan has changed since it was made. This merges the two,
and validates the result. Approvals are kept if the draft still does the same.

On a conflict nothing changes: rewrite the file, and send it with "flow propose
--amend".`,
		Example:           `  flow rebase d4k2m9q7x`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeFirst(draftIDs),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			return draftView(p.Rebase(ctx, args[0]))
		}),
	}
}
