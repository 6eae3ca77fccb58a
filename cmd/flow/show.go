package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

func showCommand(a *app) *cobra.Command {
	var at string
	cmd := &cobra.Command{
		Use:   "show ID|PATH",
		Short: "Show a step, a requirement, an entry or a file",
		Long: `Show one thing in the plan: a step, a requirement (R1), a standard (S1), your
own words (V1), an entry (E-...) or a file.

A step comes with the work on it: its commits, evidence, rounds, summaries,
reviews and logs. For a file, the text goes to standard output and its revision
to standard error.`,
		Example: `  flow show search
  flow show R1
  flow show GOAL.md --at 3f2a9c1e`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeFirst(shownIDs),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			if at != "" {
				shown, err := p.Show(ctx, planPath(args[0]), at)
				return show(shown, a.printShown), err
			}
			found, err := p.Inspect(ctx, planPath(args[0]))
			return show(found, func(p *terminal.Printer, found *flow.Inspection) {
				if a.printShown(p, found.Shown); found.StepWork != nil {
					a.printWork(p, found.StepWork)
				}
			}), err
		}),
	}
	cmd.Flags().StringVar(&at, "at", "", "show it as it was at this `revision`")
	completeFlag(cmd, "at", a.complete(revisionIDs))
	return cmd
}

func (a *app) printShown(p *terminal.Printer, s *flow.Shown) {
	place := terminal.Dim.Of(s.Path + " at revision " + s.Revision)
	switch {
	case s.Kind == "file":
		a.log.Line("%s", place)
		p.Block("", s.Text)
	case s.Step != nil:
		p.Line("%s  %s  %s", terminal.Bold.Of(s.ID), terminal.State(s.Step.State), place)
		printStep(p, s.Step)
		p.Line("")
		p.Block("", s.Text)
	case s.Entry != nil:
		printEntry(p, *s.Entry)
	default:
		p.Line("%s  %s  %s", terminal.Bold.Of(s.ID), s.Kind, place)
		p.Block("  ", s.Text)
	}
	if len(s.Trace) > 0 {
		p.Line("")
	}
	for _, t := range s.Trace {
		indent, after := strings.Repeat("   ", t.Depth), ""
		if t.Depth > 0 {
			indent = indent[3:] + "└─ "
		}
		if t.Proof != nil {
			after = " (proof by " + t.Proof.By + " at " + t.Proof.At + ")"
		}
		if t.Evidence != "" {
			after += " [" + string(t.Evidence) + "]"
		}
		p.Line("%s%s %s: %s%s", indent, terminal.Bold.Of(t.ID), terminal.State(cmp.Or(t.State, t.Kind)), headline(t.Text), terminal.Dim.Of(after))
	}
	for _, t := range s.Trace {
		if v := t.Verdict; v != nil {
			p.Line("\n%s %s by %s at %s", terminal.Bold.Of(t.ID), terminal.State(verdictWord(v)), who(v.Author, v.Agent), v.Time)
			if p.Block("  ", v.Text); v.Source != "" {
				p.Line("  %s %s", terminal.Dim.Of("files:"), v.Source)
			}
		}
	}
}

func verdictWord(v *plan.Entry) string {
	if v.Rejects != "" {
		return plan.Rejected
	}
	return plan.Accepted
}

func printStep(p *terminal.Printer, step *flow.StepDetail) {
	rows := [][]any{{terminal.Dim.Of("why"), step.Why}}
	if len(step.Needs) > 0 {
		rows = append(rows, []any{terminal.Dim.Of("needs"), strings.Join(step.Needs, ", ")})
	}
	if len(step.NeededBy) > 0 {
		rows = append(rows, []any{terminal.Dim.Of("needed by"), strings.Join(step.NeededBy, ", ")})
	}
	for _, key := range [][2]string{{"part of", step.Parent}, {"parts", strings.Join(step.Parts, ", ")}, {"found in", step.FoundIn}} {
		if key[1] != "" {
			rows = append(rows, []any{terminal.Dim.Of(key[0]), key[1]})
		}
	}
	for i, box := range step.Acceptance {
		mark := "[ ] "
		if box.Ticked {
			mark = "[x] "
		}
		rows = append(rows, []any{terminal.Dim.Of(fmt.Sprint("box ", i+1)), mark + headline(box.Text)})
	}
	p.Table("  ", rows)
}
