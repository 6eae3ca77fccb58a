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
		Short: "List, filter and search the entries of PROGRESS.md",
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
	cmd.Flags().StringVar(&kind, "kind", "", "only entries of this kind")
	cmd.Flags().StringVar(&filter.Step, "step", "", "only entries about the step with this `id`")
	cmd.Flags().StringVar(&filter.Author, "author", "", "only entries by this `name`")
	cmd.Flags().BoolVar(&filter.All, "all", false, "include superseded entries")
	cmd.Flags().IntVarP(&filter.Limit, "limit", "n", 0, "only the newest `N`")
	completeFlag(cmd, "kind", oneOf("note", "decision", "fact", "question", "answer", "result", "verdict", "retraction", "restoration"))
	completeFlag(cmd, "step", a.complete(stepIDs))
	return cmd
}

func printEntry(p *terminal.Printer, e flow.Entry) {
	about := []string{e.Time, who(e.Author, e.Agent)}
	for _, part := range [][2]string{{"accepts ", e.Accepts}, {"rejects ", e.Rejects}, {"step ", e.Step}, {"about ", e.Ref}, {"source ", e.Source}} {
		if part[1] != "" {
			about = append(about, part[0]+part[1])
		}
	}
	kind := string(e.Kind)
	if e.Unverified {
		kind = "unverified " + kind
	}
	if e.State != "current" {
		kind = e.State + " " + kind
	}
	p.Line("%s  %s  %s", terminal.Bold.Of(e.ID), terminal.Cyan.Of(kind), terminal.Dim.Of(strings.Join(about, ", ")))
	p.Block("    ", e.Text)
	if e.By != "" {
		p.Line("    %s", terminal.Dim.Of(e.State+" by "+e.By+": "+headline(e.Because)))
	}
}
