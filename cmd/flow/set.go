package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/flow"
)

func setCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "set ID KEY=VALUE...",
		Short: "Change a step's settings, such as its check or what it needs",
		Long: `Change keys in a step's front matter, and nothing else in its file. The usual
keys are check, needs, serves, parent, priority, labels, evidence and status;
you can add your own.

A value that starts with a bracket, a brace or a quote is read as YAML, and any
other is taken as typed. An empty value removes the key.`,
		Example: `  flow set search check='go test ./search/...'
  flow set search needs=schema,api priority=high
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
