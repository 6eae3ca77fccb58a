package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func compactCommand(a *app) *cobra.Command {
	var keep int
	cmd := &cobra.Command{
		Use:   "compact",
		Short: "Move old entries to an archive beside the plan",
		Example: `  flow compact
  flow compact --keep 20`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, _ []string) (*view, error) {
			c, err := p.Compact(ctx, keep)
			return show(c, func(p *terminal.Printer, c *flow.Compaction) {
				if c.State != flow.DraftCommitted || c.Moved == 0 {
					printDraft(p, c.Draft, false)
				} else {
					p.Line("archived %s of the entries; the plan is at revision %s", c.Moved, c.Revision)
				}
			}), err
		}),
	}
	cmd.Flags().IntVar(&keep, "keep", 100, "leave the newest `N` entries, besides decisions, lessons and questions")
	return cmd
}
