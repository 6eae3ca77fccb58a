package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

func noteCommand(a *app) *cobra.Command {
	var opts flow.NoteOptions
	var kind string
	cmd := &cobra.Command{
		Use:   "note TEXT",
		Short: "Append a note, decision or fact to PROGRESS.md",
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
	cmd.Flags().StringVar(&opts.Source, "source", "", "where a fact can be checked; without it the fact is shown as unverified")
	cmd.Flags().StringVar(&opts.Supersedes, "supersedes", "", "the `entry` that this one replaces")
	completeFlag(cmd, "kind", oneOf("note", "decision", "fact"))
	completeFlag(cmd, "step", a.complete(stepIDs))
	completeFlag(cmd, "supersedes", a.complete(entryIDs(flow.EntryFilter{})))
	return takesText(cmd)
}

// takesText explains the error that a text gets if it opens with a dash, as a list or front matter does.
func takesText(cmd *cobra.Command) *cobra.Command {
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return flow.NewError(flow.Usage, "usage", phrase.Of("a text that starts with a dash goes last, after --; %s", helpHint(cmd.CommandPath())),
			"%s", headline(err.Error()))
	})
	return cmd
}

func entryView(d *flow.Draft, err error) (*view, error) {
	return show(d, func(p *terminal.Printer, d *flow.Draft) {
		if d.State != flow.DraftCommitted {
			printDraft(p, d, false)
			return
		}
		p.Line("recorded %s", terminal.Bold.Of(d.Entry))
		printNotes(p, d.Notes)
	}), err
}
