package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/flow"
)

func commitCommand(a *app) *cobra.Command {
	var opts flow.CommitOptions
	cmd := &cobra.Command{
		Use:   "commit DRAFT",
		Short: "Validate an approved draft again and write it atomically",
		Example: `  flow commit d4k2m9q7x
  flow commit d4k2m9q7x --rebase`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeFirst(draftIDs),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			return draftView(p.Commit(ctx, args[0], opts))
		}),
	}
	cmd.Flags().BoolVar(&opts.Rebase, "rebase", false, "carry the draft onto the current revision first")
	return cmd
}
