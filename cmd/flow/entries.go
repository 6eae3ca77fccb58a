package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

func entriesCommand(a *app) *cobra.Command {
	var filter flow.EntryFilter
	var kind string
	cmd := &cobra.Command{
		Use:   "entries [WORD...]",
		Short: "List and search the notes, decisions and questions",
		Long: `List the entries of PROGRESS.md: notes, decisions, facts, questions, answers and
results. With words, list only those that have every word.`,
		Example: `  flow entries --kind decision
  flow entries --step search -n 5
  flow entries 索引`,
		Args:              takes(0, -1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			filter.Kind, filter.Search = plan.EntryKind(kind), strings.Join(args, " ")
			entries, err := p.Entries(ctx, filter)
			if err != nil {
				return nil, err
			}
			return &view{map[string]any{"entries": entries}, func(p *terminal.Printer) {
				for _, e := range entries {
					printEntry(p, e)
				}
				if len(entries) == 0 {
					p.Line("no entries")
				}
			}}, nil
		}),
	}
	cmd.Flags().StringVar(&kind, "kind", "", "only entries of this `kind`, such as decision or question")
	cmd.Flags().StringVar(&filter.Step, "step", "", "only entries about the step with this `id`")
	cmd.Flags().StringVar(&filter.Author, "author", "", "only entries by this `name`")
	cmd.Flags().BoolVar(&filter.All, "all", false, "include entries that newer ones have replaced")
	cmd.Flags().IntVarP(&filter.Limit, "limit", "n", 0, "only the newest `N`")
	completeFlag(cmd, "kind", oneOf("note", "decision", "fact", "question", "answer", "result", "verdict", "retraction", "restoration"))
	completeFlag(cmd, "step", a.complete(stepIDs))
	return cmd
}
