package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func confirmCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               "confirm",
		Short:             "Accept hand edits that loosen the plan (a person only)",
		Example:           `  flow confirm`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, _ []string) (*view, error) {
			c, err := p.Confirm(ctx)
			return show(c, func(p *terminal.Printer, c *flow.Confirmation) {
				p.Line("confirmed the plan at revision %s", c.Revision)
				printEffects(p, c.Confirmed, len(c.Confirmed))
			}), err
		}),
	}
}
