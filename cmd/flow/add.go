package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/flow"
)

func addCommand(a *app) *cobra.Command {
	var step flow.NewStep
	cmd := &cobra.Command{
		Use:   "add ID",
		Short: "Add a step to the plan",
		Long: `Add a step, as the file steps/ID/STEP.md. Give it a check: a command that fails
now, and passes once the work is done.

A person's step is added at once. An agent's is kept as a draft until someone
approves it, and flow exits with 4.`,
		Example: `  flow add greet --title 'Say hello' --check 'grep -q hello greeting.txt'
  flow add search --title 'Full-text search' --needs schema,api --serves R1 \
    --check 'go test ./search/...' --box 'A word in a title finds the post'
  flow add crash --title 'Empty query crashes' --label bug --priority high`,
		Args:              takes(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			return draftView(p.Add(ctx, args[0], step))
		}),
	}
	cmd.Flags().StringVar(&step.Title, "title", "", "the step's title (default: its id)")
	cmd.Flags().StringSliceVar(&step.Needs, "needs", nil, "the `ids` of the steps that must be done first")
	cmd.Flags().StringSliceVar(&step.Serves, "serves", nil, "the `ids` of the requirements that it helps to meet")
	cmd.Flags().StringArrayVar(&step.Checks, "check", nil, "a `command` that must pass; may be repeated")
	cmd.Flags().StringArrayVar(&step.Boxes, "box", nil, "the `text` of a box to tick; may be repeated")
	cmd.Flags().StringVar(&step.Text, "text", "", "what is to be done, in Markdown")
	cmd.Flags().StringVar(&step.Parent, "parent", "", "the `id` of the step that this one is a part of")
	cmd.Flags().StringVar(&step.Priority, "priority", "", "critical, high, medium (the default) or low, or P0 to P4")
	cmd.Flags().StringSliceVar(&step.Labels, "label", nil, "a `label`; may be repeated")
	completeFlag(cmd, "parent", a.complete(stepIDs))
	completeFlag(cmd, "needs", a.complete(stepIDs))
	completeFlag(cmd, "serves", a.complete(requirementIDs))
	return cmd
}
