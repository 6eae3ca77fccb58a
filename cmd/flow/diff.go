package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func diffCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               "diff DRAFT",
		Short:             "Show a draft as a unified diff",
		Example:           `  flow diff d4k2m9q7x`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeFirst(draftIDs),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			review, err := p.Review(ctx, args[0])
			return show(review, func(p *terminal.Printer, r *flow.Review) { p.Diff(r.Diff) }), err
		}),
	}
}
