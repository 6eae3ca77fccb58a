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
		Short: "Write an approved draft into the plan",
		Long: `Validate an approved draft again, and write all of it into the plan's files, or
none of it. This makes no git commit.

If the plan has changed since the draft was made, the draft is stale: flow
writes nothing and exits with 3. Add --rebase to merge the two.`,
		Example: `  flow commit d4k2m9q7x
  flow commit d4k2m9q7x --rebase`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeFirst(draftIDs),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			return draftView(p.Commit(ctx, args[0], opts))
		}),
	}
	cmd.Flags().BoolVar(&opts.Rebase, "rebase", false, "first merge the draft with what has changed since")
	return cmd
}
