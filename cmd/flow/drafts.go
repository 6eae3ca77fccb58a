package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func draftsCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "drafts",
		Short: "List the drafts that are still open",
		Long: `List the open drafts. A draft is a change to the plan that has been proposed and
not yet written. "flow review DRAFT" shows one.`,
		Example:           `  flow drafts`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, _ []string) (*view, error) {
			drafts, err := p.Drafts(ctx)
			if err != nil {
				return nil, err
			}
			turnedDown, err := p.TurnedDown(ctx)
			if err != nil {
				return nil, err
			}
			result := map[string]any{"drafts": drafts}
			if turnedDown != nil {
				result["discarded"] = turnedDown
			}
			return &view{result, func(p *terminal.Printer) { printDrafts(p, drafts, turnedDown) }}, nil
		}),
	}
}

func printDrafts(p *terminal.Printer, open, turnedDown []*flow.Draft) {
	var rows [][]any
	for _, d := range open {
		state := terminal.State(d.State)
		if d.Standing != "" && d.Standing != flow.DraftPending {
			state = terminal.State(d.Standing + ", stale")
		}
		rows = append(rows, []any{terminal.Bold.Of(d.ID), state, terminal.State(d.Class), d.Author, headline(d.Message), terminal.Dim.Of(d.Branch)})
	}
	if p.Table("", rows); rows == nil {
		p.Line("no open drafts")
	}
	for _, d := range open {
		if d.Conflicts != nil {
			p.Line("%s conflicts with the plan in %s", d.ID, strings.Join(d.Conflicts, ", "))
		}
	}
	for _, d := range turnedDown {
		p.Line("your draft %s was discarded: %s", terminal.Bold.Of(d.ID), headline(d.Message))
		printVerdicts(p, d)
	}
}
