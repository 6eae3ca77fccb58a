package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/flow"
)

func restoreCommand(a *app) *cobra.Command {
	var why string
	cmd := &cobra.Command{
		Use:   "restore ENTRY",
		Short: "Bring back an entry that was replaced or retracted",
		Long: `Make an entry count again that was replaced or retracted. "flow entries --all"
lists them.`,
		Example:           `  flow restore E-4k2m9q7xcd`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeFirst(entryIDs(flow.EntryFilter{All: true})),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			return entryView(p.Restore(ctx, args[0], why))
		}),
	}
	cmd.Flags().StringVarP(&why, "message", "m", "", "why it counts again")
	return cmd
}
