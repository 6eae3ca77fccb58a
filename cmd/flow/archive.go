package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func archiveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "archive [ID...]",
		Short: "Move finished steps and their met requirements out of the way",
		Long: `Move finished steps, all of them if none is named, and their met requirements to archive/.
Their ids still resolve, their decisions still hold, and verify --archived still runs their checks.`,
		Example: `  flow archive
  flow archive index search`,
		Args:              takes(0, -1),
		ValidArgsFunction: a.complete(stepIDs),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			archived, err := p.Archive(ctx, args...)
			return show(archived, printArchived), err
		}),
	}
}

func printArchived(p *terminal.Printer, a *flow.Archived) {
	const mostKept = 10
	switch {
	case len(a.Archives) == 0:
		p.Line("nothing to archive")
	case a.State != flow.DraftCommitted:
		printDraft(p, a.Draft, false)
	default:
		p.Line("archived %s and %s in %s", plural(len(a.Steps), "step"), plural(len(a.Requirements), "requirement"), strings.Join(a.Archives, ", "))
		p.Line("the plan is at revision %s; `flow revert %s` brings them back", a.Revision, a.Base)
		printNotes(p, a.Notes)
	}
	for _, kept := range a.Kept[:min(len(a.Kept), mostKept)] {
		p.Line("  %s stays: %s", kept.ID, kept.Why)
	}
	if more := len(a.Kept) - mostKept; more > 0 {
		p.Line("  and %s more, which --json lists", more)
	}
}
