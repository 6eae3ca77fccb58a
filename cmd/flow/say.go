package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/flow"
)

func sayCommand(a *app) *cobra.Command {
	return takesText(&cobra.Command{
		Use:   "say TEXT",
		Short: "Record a wish in your own words (a person only)",
		Long: `Record your exact words in VOICE.md, which is committed with the plan. They get
an id, such as V2.

So that no wish is lost, "flow check" complains until a requirement or a
decision mentions that id. If the plan has a planner, it takes the words up in
the next run, or in the one under way.`,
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
