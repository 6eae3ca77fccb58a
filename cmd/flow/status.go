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

func statusCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Show the state of every step and requirement",
		Example: `  flow status
  flow status --json`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, _ []string) (*view, error) {
			status, err := p.Status(ctx)
			return show(status, printStatus), err
		}),
	}
}

func printStatus(p *terminal.Printer, status *flow.Status) {
	p.Line("%s  %s", terminal.Bold.Of(cmp.Or(status.Title, "Plan")), terminal.Dim.Of("revision "+status.Revision))
	p.Line("")
	counts := map[plan.State]int{}
	rows := make([][]any, len(status.Steps))
	for i, step := range status.Steps {
		if step.Gate == "" {
			counts[step.State]++
		}
		rows[i] = []any{terminal.State(step.State), step.ID, titleOf(step), terminal.Dim.Of(aside(step))}
	}
	if p.Table("  ", rows); len(rows) == 0 {
		p.Line("  There are no steps yet. Add one with: flow add ID")
	}
	printRequirements(p, status.Requirements)
	var summary []string
	for _, state := range []plan.State{plan.Done, plan.Outdated, plan.Doing, plan.Ready, plan.Blocked, plan.Waiting, plan.Skipped, plan.Dropped} {
		if counts[state] > 0 {
			summary = append(summary, fmt.Sprint(counts[state], " ", state))
		}
	}
	if summary != nil {
		p.Line("\n%s", strings.Join(summary, ", "))
	}
	printNotes(p, status.Notes)
}

func titleOf(step flow.Step) string {
	if step.Title == step.ID {
		return ""
	}
	return headline(step.Title)
}

func aside(step flow.Step) string {
	switch {
	case step.Value != nil:
		return fmt.Sprintf("%s gate: %t", step.Gate, *step.Value)
	case step.Gate != "":
		return fmt.Sprintf("%s gate", step.Gate)
	case step.Evidence != "":
		return gradeText(step.Evidence, step.TestsChanged)
	case step.State == plan.Waiting:
		return headline("needs " + strings.Join(step.Needs, ", "))
	case step.State.Settled() || step.Boxes == 0:
		return step.Holder
	}
	return strings.TrimSpace(fmt.Sprintf("%s %d/%d ticked", step.Holder, step.Ticked, step.Boxes))
}

func gradeText(grade plan.Grade, testsChanged bool) string {
	if testsChanged {
		return string(grade) + ", tests-changed"
	}
	return string(grade)
}

func printRequirements(p *terminal.Printer, requirements []plan.Requirement) {
	var rows [][]any
	for _, r := range requirements {
		progress := ""
		if len(r.Steps) > 0 {
			progress = fmt.Sprintf("%d/%d", r.Done, r.Done+r.Open)
		}
		rows = append(rows, []any{terminal.State(r.State), r.ID, progress, headline(r.Text), terminal.Dim.Of(r.Evidence)})
	}
	if rows != nil {
		p.Line("")
		p.Table("  ", rows)
	}
}
