package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/flow"
)

func retractCommand(a *app) *cobra.Command {
	var why string
	cmd := &cobra.Command{
		Use:   "retract ENTRY -m WHY",
		Short: "Mark an entry as wrong, and keep it as a lesson",
		Long: `Mark an entry of PROGRESS.md as wrong. Agents are still shown it, with your
reason, so that they do not repeat the mistake. "flow restore" undoes this.`,
		Example:           `  flow retract E-4k2m9q7xcd -m 'The limit is per token, not per user'`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeFirst(entryIDs(flow.EntryFilter{})),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			return entryView(p.Retract(ctx, args[0], why))
		}),
	}
	cmd.Flags().StringVarP(&why, "message", "m", "", "why it was wrong")
	return cmd
}
