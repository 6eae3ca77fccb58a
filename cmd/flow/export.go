package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func exportCommand(a *app) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Print the whole plan as JSON",
		Long: `Print the whole plan as JSON, which "flow import" reads back. With --format
deepseek, print it as DeepSeek Flow's flow.json.`,
		Example: `  flow export > plan.json
  flow export --format deepseek > ../canvas/flow.json`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, _ []string) (*view, error) {
			data, notes, err := p.Export(ctx, format)
			if err != nil {
				return nil, err
			}
			printNotes(a.log, notes)
			return &view{data, func(p *terminal.Printer) { p.Block("", string(escapeControls(data))) }}, nil
		}),
	}
	cmd.Flags().StringVar(&format, "format", "flow", "flow or deepseek")
	completeFlag(cmd, "format", oneOf("flow", "deepseek"))
	return cmd
}
