package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func graphCommand(a *app) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "graph",
		Short: "Draw the plan, coloured by state",
		Long: `Print the plan as a graph, with each step coloured by its state: as Mermaid, as
Graphviz's dot, or as an SVG picture.`,
		Example: `  flow graph
  flow graph --format svg > plan.svg`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, _ []string) (*view, error) {
			drawing, err := p.Graph(ctx, format)
			if drawing == "" {
				return nil, err
			}
			return &view{map[string]string{"format": format, "graph": drawing}, func(p *terminal.Printer) { p.Block("", drawing) }}, err
		}),
	}
	cmd.Flags().StringVar(&format, "format", "mermaid", "mermaid, dot or svg")
	completeFlag(cmd, "format", oneOf("mermaid", "dot", "svg"))
	return cmd
}
