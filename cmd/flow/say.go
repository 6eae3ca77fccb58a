package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/flow"
)

func sayCommand(a *app) *cobra.Command {
	return takesText(&cobra.Command{
		Use:   "say TEXT",
		Short: "Record your words verbatim in VOICE.md (a person only)",
		Long: `Record your words verbatim in VOICE.md, which is committed with the plan. "flow check" fails
until a requirement or a decision mentions their id, so that nothing you said is lost.`,
		Example:           `  flow say 'It has to work offline'`,
		Args:              takes(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			text, err := a.textArg(args[0])
			if err != nil {
				return nil, err
			}
			return entryView(p.Say(ctx, text))
		}),
	})
}
