package main

import (
	"fmt"
	"strings"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

func printImport(p *terminal.Printer, i *flow.Imported, sayNext bool) {
	if i.Found != nil {
		printFound(p, i.Found)
		return
	}
	if len(i.Steps)+len(i.Requirements) > 0 {
		printImported(p, i)
	}
	for _, note := range i.Report {
		where := note.File
		if note.Line > 0 {
			where = fmt.Sprintf("%s:%d", where, note.Line)
		}
		p.Line("%s: %s [%s]", terminal.Yellow.Of(where), note.Message, note.Code)
	}
	switch {
	case i.Draft == nil && i.Revision == "" && len(i.Steps)+len(i.Requirements) == 0 && i.Format != "flow":
		p.Line("nothing new in %s", strings.Join(i.Sources, ", "))
	case i.DryRun:
		p.Line("nothing was written; without --dry-run this goes into %s", i.Dir)
	case i.Draft != nil:
		printDraft(p, i.Draft, sayNext)
	default:
		p.Line("started a plan in %s", i.Dir)
	}
	if sayNext && i.Revision != "" && !i.DryRun && len(i.Steps)+len(i.Requirements) > 0 {
		p.Line(nextIsStart)
	}
}

func printFound(p *terminal.Printer, found []flow.FoundSource) {
	var rows [][]any
	for _, f := range found {
		about := fmt.Sprintf("%s: %s, %d done", f.Format, plural(f.Steps, "step"), f.Done)
		switch {
		case f.Imported:
			about = "imported already"
		case f.Format == "":
			about = "cannot be read as it is; import it by name to see why"
		case f.Requirements > 0:
			about += ", " + plural(f.Requirements, "requirement")
		}
		rows = append(rows, []any{f.Path, terminal.Dim.Of(about)})
	}
	p.Line("found %s:", plural(len(found), "task list"))
	p.Table("  ", rows)
}

// printImported lists the steps, each under its parent, and then the requirements.
func printImported(p *terminal.Printer, i *flow.Imported) {
	steps, done, edges, depth := 0, 0, 0, map[string]int{}
	var rows [][]any
	for _, step := range i.Steps {
		if edges += len(step.Needs); !step.Group {
			if steps++; step.Status == plan.MarkedDone {
				done++
			}
		}
		title := headline(step.Title)
		if step.Updated {
			title += " (updated)"
		}
		depth[step.ID] = depth[step.Parent] + 1
		rows = append(rows, []any{strings.Repeat("  ", depth[step.ID]-1) + step.ID, terminal.State(step.Status), title})
	}
	more := ""
	if steps < len(i.Steps) {
		more = ", " + plural(len(i.Steps)-steps, "group")
	}
	if len(i.Requirements) > 0 {
		more += ", " + plural(len(i.Requirements), "requirement")
	}
	for _, r := range i.Requirements {
		rows = append(rows, []any{r.ID, "", headline(r.Text)})
	}
	p.Line("read %s: %s, %s done, %s%s, from %s", i.Format, plural(steps, "step"), done, plural(edges, "edge"), more, strings.Join(i.Sources, ", "))
	p.Table("  ", rows)
}

// printSources points to the task lists beside a plan that has no steps.
func printSources(p *terminal.Printer, sources []string) {
	if len(sources) == 1 {
		p.Line("There are tasks in %s. Bring them in with: flow import", sources[0])
	} else if len(sources) > 1 {
		p.Line("There are tasks in %s and %s. List them with: flow import", sources[0], plural(len(sources)-1, "other file"))
	}
}
