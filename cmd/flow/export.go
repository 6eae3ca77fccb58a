package main

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func exportCommand(a *app) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Print the plan as JSON that flow import reads back",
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
			return &view{data, func(p *terminal.Printer) { p.Block("", printableJSON(string(data))) }}, nil
		}),
	}
	cmd.Flags().StringVar(&format, "format", "flow", "flow or deepseek")
	completeFlag(cmd, "format", oneOf("flow", "deepseek"))
	return cmd
}

// printableJSON escapes in JSON's way what the printer would otherwise escape in its own.
func printableJSON(text string) string {
	var out strings.Builder
	for _, c := range text {
		if c == '\n' || !terminal.Unsafe(c) {
			out.WriteRune(c)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, c) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}
