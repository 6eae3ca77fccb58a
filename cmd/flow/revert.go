package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/flow"
)

func revertCommand(a *app) *cobra.Command {
	var only bool
	cmd := &cobra.Command{
		Use:   "revert REV",
		Short: "Take the plan back to an earlier revision",
		Long: `Make the plan's files what they were at a revision, which "flow log" lists. With
--only, undo just what that revision changed, and keep all that came after it.

Either makes a new revision, so it can be undone too. Your code is not touched:
"flow undo" takes back a step's code.`,
		Example: `  flow revert 3f2a9c1e
  flow revert 3f2a9c1e --only`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeFirst(revisionIDs),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			if only {
				return draftView(p.RevertOnly(ctx, args[0]))
			}
			return draftView(p.Revert(ctx, args[0]))
		}),
	}
	cmd.Flags().BoolVar(&only, "only", false, "undo that one revision, and keep later ones")
	return cmd
}
