package main

import (
	"context"
	"math"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func compactCommand(a *app) *cobra.Command {
	var keep uint32
	cmd := &cobra.Command{
		Use:   "compact",
		Short: "Move old entries out of PROGRESS.md",
		Long: `Move old entries from PROGRESS.md to PROGRESS.archive.md, which you commit with
the plan. Decisions, lessons and questions stay. "flow entries" and "flow show"
still find all of them.`,
		Example: `  flow compact
  flow compact --keep 20`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, _ []string) (*view, error) {
			c, err := p.Compact(ctx, int(min(keep, math.MaxInt32)))
			return show(c, func(p *terminal.Printer, c *flow.Compaction) {
				switch {
				case c.Moved == 0:
					p.Line("nothing to archive: decisions, lessons, questions and the newest %s entries stay", keep)
				case c.State != flow.DraftCommitted:
					printDraft(p, c.Draft, false)
				default:
					p.Line("archived %s of the entries; the plan is at revision %s", c.Moved, c.Revision)
				}
			}), err
		}),
	}
	cmd.Flags().Uint32Var(&keep, "keep", 100, "also leave the newest `N` entries")
	return cmd
}
