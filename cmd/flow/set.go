package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/flow"
)

func setCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "set ID KEY=VALUE...",
		Short: "Change keys of a step, and nothing else in its file",
		Long: `Change keys in a step's front matter, whether flow knows them or not. A value that starts
with a bracket, brace or quote is YAML; any other is taken as typed. An empty one removes the key.`,
		Example: `  flow set search needs=schema,api owner=sam
  flow set search status=blocked
  flow set search 'watch=["search/**"]' timeout=`,
		Args:              takes(2, -1),
		ValidArgsFunction: a.completeFirst(stepIDs),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			settings, err := flow.ParseSettings(args[1:])
			if err != nil {
				return nil, err
			}
			return draftView(p.Set(ctx, args[0], settings...))
		}),
	}
}
