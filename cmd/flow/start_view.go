package main

import (
	"slices"
	"strings"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

// printPlanDraft shows a draft of the goal as one reads a plan: new text as text, and each new step in two lines.
func printPlanDraft(p *terminal.Printer, r *flow.Review) (shortened bool) {
	p.Line("\n%s", terminal.Bold.Of("The planner proposes:"))
	p.Block("  ", r.Message)
	rest, newSteps := withoutNewSteps(r.Diff)
	for _, file := range strings.Split("\n"+rest, "\ndiff --git ")[1:] {
		head, hunks, _ := strings.Cut(file, "\n@@")
		_, name, _ := strings.Cut(head, "\n+++ b/")
		if role := plan.RoleOf(name); strings.Contains(hunks, "\n-") || role != plan.GoalFile && role != plan.StandardsFile {
			if role != plan.WorkflowFile { // it only lists the steps below
				p.Line("")
				p.Diff("diff --git " + file)
			}
			continue
		}
		p.Line("\n%s", terminal.Bold.Of(name+" gets:"))
		for line := range strings.Lines(hunks) {
			if text, added := strings.CutPrefix(line, "+"); added && strings.TrimSpace(text) != "" {
				p.Block("  ", text)
			}
		}
	}
	if ofSteps := slices.DeleteFunc(slices.Clone(r.Effects), func(e plan.Effect) bool { return e.Step == "" }); len(ofSteps) > 0 {
		p.Line("\n%s", terminal.Bold.Of("Steps:"))
		printEffects(p, ofSteps, len(ofSteps))
	}
	p.Line("")
	return newSteps > 0
}
