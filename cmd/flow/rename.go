package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/flow"
)

func renameCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "rename OLD NEW",
		Short: "Rename a step, and update what refers to it",
		Long: `Give a step a new id. Other steps and WORKFLOW.md are updated to match, and its
proof, entries and claim follow it.`,
		Example:           `  flow rename search full-text`,
		Args:              takes(2, 2),
		ValidArgsFunction: a.completeFirst(stepIDs),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			return draftView(p.Rename(ctx, args[0], args[1]))
		}),
	}
}
