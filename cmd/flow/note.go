package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

func noteCommand(a *app) *cobra.Command {
	var opts flow.NoteOptions
	var kind string
	cmd := &cobra.Command{
		Use:   "note TEXT",
		Short: "Record a note, a decision or a fact in PROGRESS.md",
		Long: `Add an entry to PROGRESS.md, for whoever works on the plan later. Agents are
told the decisions that concern their step, even while they work on it.

For TEXT, - reads standard input. A text that starts with a dash goes last,
after --.`,
		Example: `  flow note 'Index on save, not on a timer' --kind decision --step search
  flow note 'The API allows 60 calls a minute' --kind fact --source docs/api.md
  flow note - < report.md`,
		Args:              takes(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			text, err := a.textArg(args[0])
			if err != nil {
				return nil, err
			}
			opts.Kind = plan.EntryKind(kind)
			return entryView(p.Note(ctx, text, opts))
		}),
	}
	cmd.Flags().StringVar(&kind, "kind", "", "note (the default), decision or fact")
	cmd.Flags().StringVar(&opts.Step, "step", "", "the `id` of the step that it concerns (default: the whole plan)")
	cmd.Flags().StringVar(&opts.Source, "source", "", "where a fact can be checked; else it counts as unverified")
	cmd.Flags().StringVar(&opts.Supersedes, "supersedes", "", "the `entry` that this one replaces")
	completeFlag(cmd, "kind", oneOf("note", "decision", "fact"))
	completeFlag(cmd, "step", a.complete(stepIDs))
	completeFlag(cmd, "supersedes", a.complete(entryIDs(flow.EntryFilter{})))
	return takesText(cmd)
}
