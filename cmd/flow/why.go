package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func whyCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "why ID",
		Short: "Explain why a step is in its state",
		Long: `Explain why a step is waiting, blocked, skipped or outdated, back to the first
cause. For a finished step, say how well that was shown.`,
		Example:           `  flow why deploy`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeFirst(stepIDs),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			reasons, err := p.Why(ctx, args[0])
			if err != nil {
				return nil, err
			}
			return &view{map[string]any{"step": reasons[0].Step, "state": reasons[0].State, "reasons": reasons}, func(p *terminal.Printer) {
				const deepest = 12
				for _, r := range reasons {
					p.Line("%s%s", strings.Repeat("  ", min(r.Depth, deepest)), r.Text)
				}
			}}, nil
		}),
	}
}
