package main

import (
	"strings"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

// printReview reports whether it left out a part of the diff.
func (a *app) printReview(p *terminal.Printer, r *flow.Review) (shortened bool) {
	p.Line("draft %s is %s (%s), by %s, on revision %s", terminal.Bold.Of(r.ID), terminal.State(r.State), terminal.State(r.Class), who(r.Author, r.Agent), r.Base)
	p.Block("    ", r.Message)
	if len(r.Effects) > 0 {
		p.Line("\n%s", terminal.Bold.Of("What it changes:"))
		printEffects(p, r.Effects, len(r.Effects))
	}
	if len(r.MustNots) > 0 {
		p.Line("\n%s", terminal.Bold.Of("The goal says that it must not:"))
		for _, text := range r.MustNots {
			p.Line("  %s", text)
		}
	}
	p.Line("")
	// A whole new plan would push what only a person can approve off their screen. An agent reads it all.
	rest, newSteps := withoutNewSteps(r.Diff)
	if shortened = newSteps > mostNewStepsShown && !a.actor().Agent; shortened {
		p.Diff(rest)
		p.Line("%s the files of the %s, with their text and boxes: flow diff %s", terminal.Yellow.Of("not shown:"), plural(newSteps, "new step"), r.ID)
	} else {
		p.Diff(r.Diff)
	}
	if r.Code != "" {
		p.Line("\n%s", terminal.Bold.Of("The code:"))
		p.Diff(r.Code)
	}
	p.Line("")
	a.printDiagnostics(p, a.planDir, r.Diagnostics)
	printOverlaps(p, r.Draft)
	printNotes(p, r.Notes)
	printVerdicts(p, r.Draft)
	return shortened
}

const mostNewStepsShown = 3

// withoutNewSteps takes the step files that a diff creates out of it, and counts them.
func withoutNewSteps(diff string) (rest string, newSteps int) {
	const start = "\ndiff --git "
	var kept []string
	for _, file := range strings.Split("\n"+strings.TrimSuffix(diff, "\n"), start) {
		if strings.Contains(file, "/"+string(plan.StepFile)+"\nnew file mode ") {
			newSteps++
		} else {
			kept = append(kept, file)
		}
	}
	return strings.TrimPrefix(strings.Join(kept, start), "\n"), newSteps
}

func printChoices(p *terminal.Printer, d *flow.Draft) {
	if d.State != flow.DraftPending {
		printNext(p, d)
		return
	}
	p.Line("It needs %s:", d.Awaits)
	for _, role := range d.Dissents {
		p.Line("  flow review %s --reply %s -m TEXT", d.ID, role)
	}
	if len(d.Missing) > 0 {
		p.Line("  flow review %s --run", d.ID)
	}
	p.Line("  flow review %s --seen %s --approve --commit", d.ID, d.Digest)
	p.Line("  flow review %s --reject -m WHY", d.ID)
}
