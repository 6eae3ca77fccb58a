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
		Short: "Move finished work out of the way (a person only)",
		Long: `Move finished steps, and the requirements that they have met, to archive/. With
no ID it moves all that are finished.

Nothing is lost: other steps can still refer to them, their decisions still
hold, and "flow verify --archived" still runs their checks.`,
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
