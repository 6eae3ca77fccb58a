package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/flow"
)

func discardCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "discard DRAFT",
		Short: "Withdraw a draft",
		Long: `Withdraw a draft, and leave the plan as it is. The draft's author or a person
can do this.`,
		Example:           `  flow discard d4k2m9q7x`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeFirst(draftIDs),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			return draftView(p.Discard(ctx, args[0]))
		}),
	}
}
