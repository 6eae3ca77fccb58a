package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func askCommand(a *app) *cobra.Command {
	var step string
	cmd := &cobra.Command{
		Use:   "ask TEXT",
		Short: "Leave a question for a person to answer",
		Long: `Leave a question in PROGRESS.md. With --step, that step is blocked until a
person runs "flow answer"; other steps go on.

If the same question was answered before, flow prints that answer. For TEXT, -
reads standard input.`,
		Example:           `  flow ask 'Should drafts be searchable?' --step search`,
		Args:              takes(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			text, err := a.textArg(args[0])
			if err != nil {
				return nil, err
			}
			asked, err := p.Ask(ctx, text, step)
			return show(asked, func(p *terminal.Printer, asked *flow.Asked) {
				if asked.Answer != nil {
					p.Line("%s was answered already:", asked.Entry)
					printEntry(p, *asked.Answer)
					return
				}
				p.Line("asked %s; a person answers with: flow answer %s TEXT", terminal.Bold.Of(asked.Entry), asked.Entry)
				printNotes(p, asked.Notes)
			}), err
		}),
	}
	cmd.Flags().StringVar(&step, "step", "", "block the step with this `id` until the answer")
	completeFlag(cmd, "step", a.complete(stepIDs))
	return takesText(cmd)
}
