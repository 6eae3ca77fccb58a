package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

func answerCommand(a *app) *cobra.Command {
	return takesText(&cobra.Command{
		Use:   "answer ENTRY TEXT",
		Short: "Answer a question that waits for you (a person only)",
		Long: `Answer a question. If it blocked a step, that step can go on, and its agent is
told your answer. A second answer replaces the first.

"flow report" lists the open questions, and "flow review" asks them one by one.
For TEXT, - reads standard input.`,
		Example:           `  flow answer E-4k2m9q7xcd 'No, only published posts'`,
		Args:              takes(2, 2),
		ValidArgsFunction: a.completeFirst(entryIDs(flow.EntryFilter{Kind: plan.Question})),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			text, err := a.textArg(args[1])
			if err != nil {
				return nil, err
			}
			return entryView(p.Answer(ctx, args[0], text))
		}),
	})
}
