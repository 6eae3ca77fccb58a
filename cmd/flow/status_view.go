package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

// A statusPrinter folds a big plan unless all is set.
type statusPrinter struct{ all, filtered bool }

func (s statusPrinter) print(p *terminal.Printer, status *flow.Status) {
	p.Line("%s  %s", terminal.Bold.Of(cmp.Or(status.Title, "Plan")), terminal.Dim.Of("revision "+status.Revision))
	p.Line("")
	steps, requirements := stepTree(status.Steps), status.Requirements
	var foldedSteps []*stepRow
	var foldedRequirements string
	if !s.all {
		requirements, foldedRequirements = foldRequirements(requirements, max(requirementRows, screenRows-len(steps)))
		steps, foldedSteps = foldSteps(steps, screenRows-len(requirements))
	}
	rows := make([][]any, len(steps))
	for i, row := range steps {
		rows[i] = []any{terminal.State(row.State), strings.Repeat("  ", row.depth) + row.ID, titleOf(*row.Step), terminal.Dim.Of(lastColumn(row))}
	}
	if p.Table("  ", rows); len(status.Steps) == 0 && !s.filtered && status.Archived > 0 {
		p.Line("  Every step is archived. Add another with: flow add ID")
	} else if len(status.Steps) == 0 && !s.filtered {
		p.Line("  There are no steps yet. Add one with: flow add ID")
	}
	printFolded(p, "steps", foldedText(foldedSteps))
	printRequirements(p, requirements)
	printFolded(p, "requirements", foldedRequirements)
	counts := map[plan.State]int{}
	for _, step := range status.Steps {
		if step.Gate == "" {
			counts[step.State]++
		}
	}
	if len(counts) > 0 {
		p.Line("\n%s", countsText(counts, stateOrder...))
	}
	printNotes(p, status.Notes)
}

func printFolded(p *terminal.Printer, what, counts string) {
	if counts != "" {
		p.Line("  %s", terminal.Dim.Of("… "+what+" not shown: "+counts+"; --all lists them"))
	}
}

func titleOf(step flow.Step) string {
	if step.Title == step.ID {
		return ""
	}
	return headline(step.Title)
}

// lastColumn says how far a step has come, and for an open one what marks it out.
func lastColumn(row *stepRow) string {
	notes := []string{progressText(row)}
	if len(row.parts) > 0 {
		left := len(slices.DeleteFunc(slices.Clone(row.parts), func(part *stepRow) bool { return part.State.Settled() }))
		notes = append(notes, fmt.Sprintf("%d/%d parts", len(row.parts)-left, len(row.parts)))
	}
	if !row.State.Settled() {
		if row.Priority != "" {
			notes = append(notes, string(row.Priority)+" priority")
		}
		labels := slices.DeleteFunc(slices.Clone(row.Labels), func(label string) bool { return row.parent != nil && slices.Contains(row.parent.Labels, label) })
		if len(labels) > 0 {
			notes = append(notes, headline("["+strings.Join(labels, ", ")+"]"))
		}
		if row.FoundIn != "" {
			notes = append(notes, headline("found in "+row.FoundIn))
		}
	}
	return strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "; ")
}

func progressText(step *stepRow) string {
	switch {
	case step.Value != nil:
		return fmt.Sprintf("%s gate: %t", step.Gate, *step.Value)
	case step.Gate != "":
		return fmt.Sprintf("%s gate", step.Gate)
	case step.Evidence != "":
		return gradeText(step.Evidence, step.TestsChanged)
	case step.State == plan.Waiting && len(step.Needs) > 0:
		return headline("needs " + strings.Join(step.Needs, ", "))
	case step.State == plan.Waiting && len(step.parts) == 0 && step.Parent != "":
		return headline("after what " + step.Parent + " needs")
	case step.State == plan.Waiting || step.State.Settled() || step.Boxes == 0:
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

// requirementWord is the state, or the verdict where that says more.
func requirementWord(r plan.Requirement) string {
	if r.Verdict == "" && r.State == "open" && r.ReadyToJudge() {
		return "to judge"
	}
	return cmp.Or(r.Verdict, r.State)
}

func printRequirements(p *terminal.Printer, requirements []plan.Requirement) {
	var rows [][]any
	for _, r := range requirements {
		progress := ""
		if len(r.Steps)+r.Archived > 0 {
			progress = fmt.Sprintf("%d/%d", r.Archived+r.Done, r.Archived+r.Done+r.Open)
		}
		rows = append(rows, []any{terminal.State(requirementWord(r)), r.ID, progress, headline(r.Text), terminal.Dim.Of(r.Evidence)})
	}
	if rows != nil {
		p.Line("")
		p.Table("  ", rows)
	}
}
