package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func releaseCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "release ID",
		Short: "Give back a step that you have claimed",
		Long: `Give back a step that you have claimed, so that someone else can take it. A
person can release anyone's claim.`,
		Example:           `  flow release search --as builder`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeFirst(stepIDs),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			released, err := p.Release(ctx, args[0])
			if err != nil {
				return nil, err
			}
			return &view{map[string]any{"step": args[0], "released": released}, func(p *terminal.Printer) {
				if released {
					p.Line("released %s", args[0])
				} else {
					p.Line("%s was not claimed", args[0])
				}
			}}, nil
		}),
	}
}
